//! The bodies that the app knows, and its present connection to each.

use crate::shell::Shell;
use parking_lot::Mutex;
use std::collections::HashMap;
use tokio_util::sync::{CancellationToken, DropGuard};
use url::{Position, Url};
use vestibule_client::BodyConnection;
use vestibule_envelope::Client;
use vestibule_protocol::window::{BUILT_IN, BodyState};
use vestibule_protocol::{Call, Code, Problem, Request, Result};

#[derive(Default)]
struct Links(Mutex<HashMap<String, Link>>);

struct Link {
    client: Option<Client>,
    _stop_on_drop: DropGuard,
}

pub fn state(shell: &Shell, id: &str) -> Result<BodyState> {
    let found = shell
        .state
        .borrow()
        .bodies
        .iter()
        .find(|body| body.id == id)
        .cloned();
    found.ok_or_else(|| {
        Code::NotRunning
            .saying("That server has not started, or is no longer paired. Choose another.")
    })
}

pub fn client(shell: &Shell, id: &str) -> Result<Client> {
    let problem = state(shell, id)?.problem;
    let client = shell
        .part::<Links>()
        .0
        .lock()
        .get(id)
        .and_then(|link| link.client.clone());
    client.ok_or_else(|| problem.unwrap_or_else(|| Code::Unreachable.into()))
}

/// The name by which dialogs tell a paired body from the built-in one.
pub fn remote_name(shell: &Shell, id: &str) -> Option<String> {
    state(shell, id)
        .ok()
        .filter(|body| body.id != BUILT_IN)
        .map(|body| body.name)
}

pub fn host_of(url: &Url) -> &str {
    &url[Position::BeforeHost..Position::AfterPort]
}

/// The token is cancelled when the body is removed, or the app quits.
pub fn add(shell: &Shell, body: BodyState) -> CancellationToken {
    let stop = shell.quitting.child_token();
    let link = Link {
        client: None,
        _stop_on_drop: stop.clone().drop_guard(),
    };
    shell.part::<Links>().0.lock().insert(body.id.clone(), link);
    shell.update(|state| state.bodies.push(body));
    stop
}

pub fn remove(shell: &Shell, id: &str) {
    shell.part::<Links>().0.lock().remove(id);
    shell.update(|state| {
        state.bodies.retain(|body| body.id != id);
        if state.selected == id {
            state.selected = BUILT_IN.to_owned();
        }
    });
}

pub fn set_client(shell: &Shell, id: &str, client: Result<&Client, &Problem>) {
    if let Some(link) = shell.part::<Links>().0.lock().get_mut(id) {
        link.client = client.ok().cloned();
    }
    change(shell, id, |body| {
        (body.online, body.problem, body.waiting) = (client.is_ok(), client.err().cloned(), 0)
    });
}

pub fn change(shell: &Shell, id: &str, change: impl FnOnce(&mut BodyState)) {
    shell.update(|state| {
        state
            .bodies
            .iter_mut()
            .find(|body| body.id == id)
            .map(change)
    });
}

/// To one body, over whichever connection it has at the time.
pub struct ChosenBody {
    pub shell: &'static Shell,
    pub id: String,
}

impl BodyConnection for ChosenBody {
    async fn call<C: Call + Send>(&self, call: C) -> Result<C::Reply> {
        client(self.shell, &self.id)?.call(call).await
    }
}

/// Refuses a request of which that body would ignore a limit.
pub async fn check_understood(shell: &'static Shell, id: &str, request: &Request) -> Result<()> {
    let id = id.to_owned();
    vestibule_client::check_understood(&ChosenBody { shell, id }, request).await
}
