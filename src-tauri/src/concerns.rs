//! What needs the owner at all bodies together, for when the window is closed.

use crate::{links, shell::Shell};
use std::convert::Infallible;
use std::time::Duration;
use tokio::sync::Notify;
use vestibule_envelope::Client;
use vestibule_protocol::window::ShellState;
use vestibule_protocol::{
    Concern, ListAccounts, ListAgents, ListOperations, Result, Timestamp, reveal_line, shorten,
    waiting_in_words,
};

/// A sign-in nears its end without any event.
const LOOK_AGAIN: Duration = Duration::from_secs(3600);
/// Changes come in bursts, and a dialog that is about to open goes first.
const SETTLE: Duration = Duration::from_millis(300);

#[derive(Default, PartialEq)]
pub struct Standing {
    pub waiting: usize,
    concerns: Vec<String>,
    paused: usize,
    is_quiet: bool,
}

impl Standing {
    pub fn of(state: &ShellState) -> Self {
        let bodies = || state.bodies.iter();
        let offline = bodies()
            .filter(|body| !body.online && body.problem.is_some())
            .map(|body| format!("{} is offline", body.name));
        Self {
            waiting: bodies().map(|body| body.waiting).sum(),
            concerns: offline
                .chain(bodies().flat_map(|body| body.concerns.clone()))
                .collect(),
            paused: bodies().map(|body| body.paused).sum(),
            is_quiet: state.is_quiet,
        }
    }

    pub fn needs_owner(&self) -> bool {
        self.waiting > 0 || !self.concerns.is_empty()
    }

    /// The first says what waits.
    pub fn lines(&self) -> Vec<String> {
        let waiting = waiting_in_words(self.waiting);
        let concerns = match self.concerns.as_slice() {
            [] => None,
            [only] => Some(reveal_line(&shorten(only, 70))),
            many => Some(format!("{} things need fixing", many.len())),
        };
        let paused = match self.paused {
            0 => None,
            1 => Some("1 agent is paused".to_owned()),
            many => Some(format!("{many} agents are paused")),
        };
        let quiet = self.is_quiet.then(|| "Quiet hours".to_owned());
        [Some(waiting), concerns, paused, quiet]
            .into_iter()
            .flatten()
            .collect()
    }
}

/// Keeps one body's part of the state current.
pub async fn follow(shell: &Shell, body: &str, client: &Client, changed: &Notify) -> Infallible {
    loop {
        let _ = tokio::time::timeout(LOOK_AGAIN, changed.notified()).await;
        tokio::time::sleep(SETTLE).await;
        // A connection that fails is reported by its listener.
        let _ = look(shell, body, client).await;
    }
}

async fn look(shell: &Shell, body: &str, client: &Client) -> Result<()> {
    let accounts = client.call(ListAccounts {}).await?;
    let operations = client.call(ListOperations {}).await?;
    let agents = client.call(ListAgents {}).await?.agents;
    let concerns = Concern::all(&accounts, &operations, Timestamp::now());
    links::change(shell, body, |body| {
        body.concerns = concerns.iter().map(Concern::headline).collect();
        body.paused = agents.iter().filter(|agent| agent.paused).count();
    });
    Ok(())
}
