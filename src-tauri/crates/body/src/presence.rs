//! Who is connected now, and cutting them off.

use parking_lot::Mutex;
use std::collections::HashMap;
use std::sync::{Arc, Weak};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio_util::sync::CancellationToken;
use vestibule_protocol::{Code, Result};

/// Each session of an MCP client is a connection of its own.
const MAX_CONNECTIONS_PER_PEER: usize = 128;
const MAX_CALLS_PER_PEER: usize = 128;

#[derive(Default)]
pub struct Presence {
    connected: Mutex<HashMap<String, Weak<CancellationToken>>>,
    calls: Mutex<HashMap<String, Arc<Semaphore>>>,
}

impl Presence {
    /// The peer is online while this is held, and must leave when it is cancelled.
    pub fn arrive(&self, peer: &str) -> Option<Arc<CancellationToken>> {
        let mut present = self.connected.lock();
        let entry = present.entry(peer.to_owned()).or_default();
        let token = entry.upgrade().unwrap_or_default();
        *entry = Arc::downgrade(&token);
        (Arc::strong_count(&token) <= MAX_CONNECTIONS_PER_PEER).then_some(token)
    }

    /// Counted for the peer and not its connection, because a call runs on after its caller hangs
    /// up.
    pub fn begin_call(&self, peer: &str) -> Result<OwnedSemaphorePermit> {
        let calls = self
            .calls
            .lock()
            .entry(peer.to_owned())
            .or_insert_with(|| Arc::new(Semaphore::new(MAX_CALLS_PER_PEER)))
            .clone();
        calls.try_acquire_owned().map_err(|_| Code::Busy.into())
    }

    pub fn is_online(&self, peer: &str) -> bool {
        self.connected
            .lock()
            .get(peer)
            .is_some_and(|token| token.strong_count() > 0)
    }

    pub fn cut_off(&self, peer: &str) {
        self.calls.lock().remove(peer);
        if let Some(token) = self
            .connected
            .lock()
            .remove(peer)
            .and_then(|token| token.upgrade())
        {
            token.cancel();
        }
    }
}
