//! Staying connected to the built-in body and to every paired one.

use crate::{concerns, dialogs, links, shell::Shell};
use std::time::{Duration, Instant};
use tokio::sync::{Notify, oneshot};
use tokio_util::sync::CancellationToken;
use url::Url;
use vestibule_body::Body;
use vestibule_envelope::{Client, Events, Identity};
use vestibule_protocol::window::{BUILT_IN, BodyState, Notice};
use vestibule_protocol::{Code, Event, ListApprovals, Problem, Topic, reveal_line};

const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(15);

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

fn attach(
    shell: &'static Shell,
    id: String,
    fingerprint: String,
    remote: Option<Identity>,
) -> oneshot::Receiver<()> {
    detach(shell, &id);
    let url = remote.as_ref().and_then(|identity| identity.url.as_ref());
    let name = url.map_or("This computer", links::host_of).to_owned();
    let url = url.map(Url::to_string);
    let body = BodyState {
        id: id.clone(),
        name,
        url,
        fingerprint,
        online: false,
        problem: None,
        waiting: 0,
        concerns: Vec::new(),
        paused: 0,
    };
    let (stop, (tried, first_try)) = (links::add(shell, body), oneshot::channel());
    tokio::spawn(CancellationToken::run_until_cancelled_owned(
        stop,
        stay_connected(shell, id, remote, tried),
    ));
    first_try
}

pub fn detach(shell: &Shell, id: &str) {
    links::remove(shell, id);
    dialogs::forget(shell, id);
}

async fn stay_connected(
    shell: &'static Shell,
    id: String,
    remote: Option<Identity>,
    tried: oneshot::Sender<()>,
) {
    let (mut tried, mut pause) = (Some(tried), FIRST_PAUSE);
    loop {
        let connected = match (&remote, shell.body()) {
            (Some(identity), _) => vestibule_client::connect(identity, &shell.home).await,
            (None, Ok(body)) => body.connect().await,
            (None, Err(problem)) => Err(problem),
        };
        links::set_client(shell, &id, connected.as_ref().map(|(client, _)| client));
        drop(tried.take());
        if let Ok((client, events)) = connected {
            let since = Instant::now();
            let changed = Notify::new();
            let problem = tokio::select! {
                problem = listen(shell, &id, &client, events, &changed) => problem,
                never = concerns::follow(shell, &id, &client, &changed) => match never {},
            };
            links::set_client(shell, &id, Err(&problem));
            dialogs::forget(shell, &id);
            if since.elapsed() > pause {
                pause = FIRST_PAUSE;
            }
        }
        tokio::time::sleep(pause).await;
        pause = LONGEST_PAUSE.min(pause * 2);
    }
}

/// Returns why the connection ended.
async fn listen(
    shell: &'static Shell,
    id: &str,
    client: &Client,
    mut events: Events,
    changed: &Notify,
) -> Problem {
    // Anything may have changed while there was no connection.
    let mut batch: Vec<_> = Topic::ALL
        .iter()
        .map(|&topic| Event::Changed { topic })
        .collect();
    loop {
        if batch.iter().any(|event| {
            matches!(
                event,
                Event::Changed {
                    topic: Topic::Approvals
                } | Event::Raise { .. }
            )
        }) {
            let approvals = match client.call(ListApprovals {}).await {
                Ok(listed) => listed.approvals,
                Err(problem) => return problem,
            };
            links::change(shell, id, |body| body.waiting = approvals.len());
            dialogs::change_queue(shell, |queue| queue.set_approvals(id, approvals));
        }
        if batch
            .iter()
            .any(|it| matches!(it, Event::Changed { topic } if *topic != Topic::Activity))
        {
            changed.notify_one();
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
            shell.page.tell(
                &shell.app,
                Notice::Body {
                    body: body.to_owned(),
                    event,
                },
            );
        }
        Event::Ask { id, question } => {
            dialogs::change_queue(shell, |queue| queue.add_question(body, id, question))
        }
        Event::Answered { id } => {
            dialogs::change_queue(shell, |queue| queue.remove_question(body, &id))
        }
        Event::Raise { approval } => {
            dialogs::change_queue(shell, |queue| queue.raise(body, &approval))
        }
        // These are for agents.
        Event::Waiting { .. } | Event::Grants { .. } => {}
        // The notification at the end of quiet hours tells of it.
        Event::NeedsReconnect { .. } if shell.state.borrow().is_quiet => {}
        Event::NeedsReconnect { provider, account } => {
            let place = links::remote_name(shell, body)
                .map(|name| format!(" on {name}"))
                .unwrap_or_default();
            let account = reveal_line(&account);
            shell.notify(
                &format!("Reconnect {} in Vestibule", provider.title()),
                &format!("Agents cannot use {account}{place} until you reconnect it, under Today."),
            );
        }
    }
}
