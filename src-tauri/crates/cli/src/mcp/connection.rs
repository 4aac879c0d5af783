//! An agent's envelope to its body, opened at the first call and again whenever it has closed.

use jiff::{SignedDuration, Timestamp};
use serde_json::Value;
use std::time::Instant;
use tokio::sync::Mutex;
use vestibule_envelope::{Client, Home};
use vestibule_protocol::{Code, Result, tools::Tool};

/// Well inside the time for which the body recognises a repeated write.
const REPEAT_WITHIN: SignedDuration = SignedDuration::from_mins(5);

pub struct Connection {
    home: Home,
    agent: String,
    latest: Mutex<Option<Attempt>>,
}

struct Attempt {
    ended: Instant,
    outcome: Result<Client>,
}

impl Connection {
    pub fn new(home: Home, agent: String) -> Self {
        Self { home, agent, latest: Mutex::default() }
    }

    pub async fn call(&self, tool: Tool) -> Result<Value> {
        let client = self.client().await?;
        let sent = Timestamp::now();
        match client.request(tool.clone().into()).await {
            // A connection can die unnoticed, as in sleep. Repeating is safe: a write tool only asks, and the body
            // takes an equal request for the same operation, though not for ever.
            Err(problem) if matches!(problem.error, Code::NotRunning | Code::Unreachable) => {
                if Timestamp::now().duration_since(sent) > REPEAT_WITHIN {
                    return Err(problem.error.saying(
                        "The connection ended during this call. If it was a write, look for it with \
                         operation_status before asking again.",
                    ));
                }
                self.client().await?.request(tool.into()).await
            }
            outcome => outcome,
        }
    }

    /// Calls that wait for the same attempt share its failure, instead of each timing out in turn.
    async fn client(&self) -> Result<Client> {
        let asked = Instant::now();
        let mut latest = self.latest.lock().await;
        match &*latest {
            Some(Attempt { outcome: Ok(client), .. }) if !client.is_closed() => Ok(client.clone()),
            Some(Attempt { outcome: Err(problem), ended }) if *ended > asked => Err(problem.clone()),
            _ => {
                let outcome = self.connect().await;
                latest.insert(Attempt { ended: Instant::now(), outcome }).outcome.clone()
            }
        }
    }

    /// Reads the key each time, so that an agent that is added or joined later needs no restart.
    async fn connect(&self) -> Result<Client> {
        let (client, _) = self.home.load_agent(&self.agent)?.connect(&self.home).await?;
        Ok(client)
    }
}
