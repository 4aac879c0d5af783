//! Staying connected to the built-in body and to every paired one.

use crate::{dialogs, shell::Shell};
use parking_lot::Mutex;
use std::collections::HashMap;
use std::time::{Duration, Instant};
use tokio::sync::oneshot;
use tokio_util::sync::{CancellationToken, DropGuard};
use url::{Position, Url};
use vestibule_body::Body;
use vestibule_envelope::{Client, Events, Identity};
use vestibule_protocol::window::{BUILT_IN, BodyState, Notice};
use vestibule_protocol::{Code, Event, ListApprovals, Problem, Result, Topic, reveal_line};

const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(15);

#[derive(Default)]
pub struct Links(Mutex<HashMap<String, Link>>);

struct Link {
    client: Option<Client>,
    _stop_on_drop: DropGuard,
}

pub fn state(shell: &Shell, id: &str) -> Result<BodyState> {
    let found = shell.state.borrow().bodies.iter().find(|body| body.id == id).cloned();
    found.ok_or_else(|| Code::NotRunning.saying("That body has not started, or is no longer paired. Choose another."))
}

pub fn client(shell: &Shell, id: &str) -> Result<Client> {
    let problem = state(shell, id)?.problem;
    let client = shell.links.0.lock().get(id).and_then(|link| link.client.clone());
    client.ok_or_else(|| problem.unwrap_or_else(|| Code::Unreachable.into()))
}

/// The name by which dialogs tell a paired body from the built-in one.
pub fn remote_name(shell: &Shell, id: &str) -> Option<String> {
    state(shell, id).ok().filter(|body| body.id != BUILT_IN).map(|body| body.name)
}

pub fn host_of(url: &Url) -> &str {
    &url[Position::BeforeHost..Position::AfterPort]
}

/// Returns once the built-in body is connected. The paired ones follow in their own time.
pub async fn attach_all(shell: &'static Shell, body: &Body) {
    let built_in = attach(shell, BUILT_IN.to_owned(), body.fingerprint(), None);
    for identity in body.remotes() {
        attach_remote(shell, identity);
    }
    let _ = built_in.await;
}

/// A paired body's id is its fingerprint. The receiver ends when the first try has.
pub fn attach_remote(shell: &'static Shell, identity: Identity) -> oneshot::Receiver<()> {
    let fingerprint = identity.body_key.fingerprint();
    attach(shell, fingerprint.clone(), fingerprint, Some(identity))
}

fn attach(shell: &'static Shell, id: String, fingerprint: String, remote: Option<Identity>) -> oneshot::Receiver<()> {
    detach(shell, &id);
    let url = remote.as_ref().and_then(|identity| identity.url.as_ref());
    let name = url.map_or("This computer", host_of).to_owned();
    let url = url.map(Url::to_string);
    let body = BodyState { id: id.clone(), name, url, fingerprint, online: false, problem: None, waiting: 0 };
    shell.update(|state| state.bodies.push(body));

    let (stop, (tried, first_try)) = (shell.quitting.child_token(), oneshot::channel());
    shell.links.0.lock().insert(id.clone(), Link { client: None, _stop_on_drop: stop.clone().drop_guard() });
    tokio::spawn(CancellationToken::run_until_cancelled_owned(stop, stay_connected(shell, id, remote, tried)));
    first_try
}

pub fn detach(shell: &Shell, id: &str) {
    shell.links.0.lock().remove(id);
    dialogs::forget(shell, id);
    shell.update(|state| {
        state.bodies.retain(|body| body.id != id);
        if state.selected == id {
            state.selected = BUILT_IN.to_owned();
        }
    });
}

async fn stay_connected(shell: &'static Shell, id: String, remote: Option<Identity>, tried: oneshot::Sender<()>) {
    let (mut tried, mut pause) = (Some(tried), FIRST_PAUSE);
    loop {
        let connected = match (&remote, shell.body()) {
            (Some(identity), _) => identity.connect(&shell.home).await,
            (None, Ok(body)) => body.connect().await,
            (None, Err(problem)) => Err(problem),
        };
        set_client(shell, &id, connected.as_ref().map(|(client, _)| client));
        drop(tried.take());
        if let Ok((client, events)) = connected {
            let since = Instant::now();
            let problem = listen(shell, &id, &client, events).await;
            set_client(shell, &id, Err(&problem));
            dialogs::forget(shell, &id);
            if since.elapsed() > pause {
                pause = FIRST_PAUSE;
            }
        }
        tokio::time::sleep(pause).await;
        pause = LONGEST_PAUSE.min(pause * 2);
    }
}

fn set_client(shell: &Shell, id: &str, client: Result<&Client, &Problem>) {
    if let Some(link) = shell.links.0.lock().get_mut(id) {
        link.client = client.ok().cloned();
    }
    change(shell, id, |body| (body.online, body.problem, body.waiting) = (client.is_ok(), client.err().cloned(), 0));
}

fn change(shell: &Shell, id: &str, change: impl FnOnce(&mut BodyState)) {
    shell.update(|state| state.bodies.iter_mut().find(|body| body.id == id).map(change));
}

/// Returns why the connection ended.
async fn listen(shell: &'static Shell, id: &str, client: &Client, mut events: Events) -> Problem {
    // Anything may have changed while there was no connection.
    let mut batch: Vec<_> = Topic::ALL.iter().map(|&topic| Event::Changed { topic }).collect();
    loop {
        if batch.iter().any(|event| matches!(event, Event::Changed { topic: Topic::Approvals } | Event::Raise { .. })) {
            let approvals = match client.call(ListApprovals {}).await {
                Ok(listed) => listed.approvals,
                Err(problem) => return problem,
            };
            change(shell, id, |body| body.waiting = approvals.len());
            dialogs::change_queue(shell, |queue| queue.set_approvals(id, approvals));
        }
        batch.dedup();
        batch.drain(..).for_each(|event| on_event(shell, id, event));
        if events.recv_many(&mut batch, 256).await == 0 {
            return Code::Unreachable.into();
        }
    }
}

fn on_event(shell: &Shell, body: &str, event: Event) {
    match event {
        Event::Changed { .. } => {
            shell.page.tell(&shell.app, Notice::Body { body: body.to_owned(), event });
        }
        Event::Ask { id, question } => dialogs::change_queue(shell, |queue| queue.add_question(body, id, question)),
        Event::Answered { id } => dialogs::change_queue(shell, |queue| queue.remove_question(body, &id)),
        Event::Raise { approval } => dialogs::change_queue(shell, |queue| queue.raise(body, &approval)),
        // Only an agent's calls wait for an operation.
        Event::Waiting { .. } => {}
        Event::NeedsReconnect { provider, account } => {
            let place = remote_name(shell, body).map(|name| format!(" on {name}")).unwrap_or_default();
            let account = reveal_line(&account);
            shell.notify(
                &format!("Reconnect {} in Vestibule", provider.title()),
                &format!("Agents cannot use {account}{place} until you choose Reconnect under Accounts."),
            );
        }
    }
}
