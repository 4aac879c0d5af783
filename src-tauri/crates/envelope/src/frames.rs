//! The messages inside the envelope.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::time::Duration;
use vestibule_protocol::Result;

pub const MAX_REQUEST_BYTES: usize = 1024 * 1024;
pub const MAX_REPLY_BYTES: usize = 64 * 1024 * 1024;
pub(crate) const MAX_GREETING_BYTES: usize = 1024;
/// Well under the minute after which gateways drop a quiet connection.
pub(crate) const PING_EVERY: Duration = Duration::from_secs(15);
pub const SILENCE_LIMIT: Duration = Duration::from_secs(40);

/// The first transport message. It proves that the handshake was no replay.
#[derive(Debug, Serialize, Deserialize)]
pub struct Hello {
    /// What a new device would like to be called.
    pub name: String,
    /// The `NAMES_REVISION` of the peer's program.
    #[serde(default)]
    pub revision: u32,
}

impl Hello {
    pub fn new(name: String) -> Self {
        Self {
            name,
            revision: vestibule_protocol::NAMES_REVISION,
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Welcome {
    /// What the body calls this peer.
    pub name: String,
    pub agent: bool,
    /// An agent's. An older body does not tell.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub grants: Option<Vec<String>>,
}

/// A request or an event stays plain JSON here, so one that a newer peer added does not end the
/// channel.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ToBody<R = Value> {
    Request { id: u64, request: R },
    Ping,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FromBody<E = Value> {
    Reply { id: u64, result: Result<Value> },
    Event(E),
    Pong,
}
