//! An agent's envelope to its body, opened at the first call and again whenever it has closed.

use jiff::{SignedDuration, Timestamp};
use serde_json::Value;
use std::time::{Duration, Instant};
use tokio::sync::Mutex;
use tokio::task::spawn_blocking;
use vestibule_envelope::{Client, OperationSlot};
use vestibule_home::Home;
use vestibule_protocol::tools::{OperationStatus, Tool};
use vestibule_protocol::{Code, Event, Problem, Result};

/// Clients give up after a minute. The body answers sooner by itself, unless it or the way to it
/// stalls.
const CALL_LIMIT: Duration = Duration::from_secs(49);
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

struct Call {
    tool: Tool,
    operation: OperationSlot,
    was_sent: bool,
}

impl Call {
    /// A write goes on without its call, so "try again" would be bad advice.
    fn explain(&self, lost: Problem) -> Problem {
        let cause = match lost.error {
            Code::NotRunning => "Vestibule stopped during this call. Ask the owner to start it.",
            _ => "The connection to Vestibule ended or stalled during this call.",
        };
        let advice = match self.operation.get() {
            Some(id) => format!(
                "The request is kept as operation {id}, and may have been written. Do not ask \
                 again: call operation_status with that operation."
            ),
            None if self.tool.effect().writes() => {
                "The request may have been taken. Before asking again, call \
                operation_status without `operation` to see."
                    .to_owned()
            }
            None => return lost,
        };
        Problem {
            operation: self.operation.get().cloned(),
            ..lost.error.saying(format!("{cause} {advice}"))
        }
    }
}

fn is_lost(problem: &Problem) -> bool {
    matches!(problem.error, Code::NotRunning | Code::Unreachable)
}

impl Connection {
    pub fn new(home: Home, agent: String) -> Self {
        Self {
            home,
            agent,
            latest: Mutex::default(),
        }
    }

    /// Reaches the body at an agent's first start, so that the owner sees that the set-up works.
    pub async fn introduce_once(&self) -> Result<()> {
        let mark = self.home.started_file(&self.agent)?;
        if mark.exists() {
            return Ok(());
        }
        self.client().await?;
        let writing = spawn_blocking(move || vestibule_home::write_private(&mark, &[]));
        writing.await.map_err(|_| Code::Internal)?
    }

    pub async fn call(&self, tool: Tool) -> Result<Value> {
        let mut call = Call {
            tool,
            operation: OperationSlot::default(),
            was_sent: false,
        };
        let outcome = tokio::time::timeout(CALL_LIMIT, self.send(&mut call))
            .await
            .unwrap_or_else(|_| {
                Err(Code::Unreachable.saying(
                    "Vestibule did not answer in time. If this lasts, ask the owner to check it.",
                ))
            });
        outcome.map_err(|problem| {
            if call.was_sent && is_lost(&problem) {
                call.explain(problem)
            } else {
                problem
            }
        })
    }

    async fn send(&self, call: &mut Call) -> Result<Value> {
        let client = self.client().await?;
        let sent = Timestamp::now();
        call.was_sent = true;
        let problem = match client
            .request_noting(call.tool.clone().into(), &call.operation)
            .await
        {
            Err(problem) if is_lost(&problem) => problem,
            outcome => return outcome,
        };
        // A connection can die unnoticed, as in sleep. Repeating a call is safe: a write tool only
        // asks, and the body takes an equal request for the same operation, though not for ever.
        let again = match call.operation.get() {
            Some(id) => Tool::OperationStatus(OperationStatus {
                operation: Some(id.clone()),
                wait: (!call.tool.waits()).then_some(false),
            }),
            None if Timestamp::now().duration_since(sent) <= REPEAT_WITHIN => call.tool.clone(),
            None => return Err(problem),
        };
        self.client()
            .await?
            .request_noting(again.into(), &call.operation)
            .await
    }

    /// Calls that wait for the same attempt share its failure, instead of each timing out in turn.
    async fn client(&self) -> Result<Client> {
        let asked = Instant::now();
        let mut latest = self.latest.lock().await;
        match &*latest {
            Some(Attempt {
                outcome: Ok(client),
                ..
            }) if !client.is_closed() => Ok(client.clone()),
            Some(Attempt {
                outcome: Err(problem),
                ended,
            }) if *ended > asked => Err(problem.clone()),
            _ => {
                let outcome = self.connect().await;
                latest
                    .insert(Attempt {
                        ended: Instant::now(),
                        outcome,
                    })
                    .outcome
                    .clone()
            }
        }
    }

    /// Reads the key each time, so that an agent that is added or joined later needs no restart.
    async fn connect(&self) -> Result<Client> {
        let (client, mut events) =
            vestibule_client::connect(&self.home.load_agent(&self.agent)?, &self.home).await?;
        let (home, agent) = (self.home.clone(), self.agent.clone());
        if let Some(grants) = &client.welcome().grants {
            note_grants(&home, &agent, grants.clone()).await;
        }
        tokio::spawn(async move {
            while let Some(event) = events.recv().await {
                if let Event::Grants { grants } = event {
                    note_grants(&home, &agent, grants).await;
                }
            }
        });
        Ok(client)
    }
}

/// Waits for the disk on another thread, because this program has only one for all its calls.
async fn note_grants(home: &Home, agent: &str, grants: Vec<String>) {
    let (home, agent) = (home.clone(), agent.to_owned());
    let _ = spawn_blocking(move || home.note_grants(&agent, grants)).await;
}
