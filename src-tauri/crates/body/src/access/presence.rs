//! Who is connected now, and cutting them off.

use parking_lot::Mutex;
use std::collections::HashMap;
use std::sync::{Arc, Weak};
use tokio_util::sync::CancellationToken;

/// Each session of an MCP client is a connection of its own.
const MAX_CONNECTIONS_PER_PEER: usize = 128;

#[derive(Default)]
pub struct Presence(Mutex<HashMap<String, Weak<CancellationToken>>>);

impl Presence {
    /// The peer is online while this is held, and must leave when it is cancelled.
    pub fn arrive(&self, peer: &str) -> Option<Arc<CancellationToken>> {
        let mut present = self.0.lock();
        let entry = present.entry(peer.to_owned()).or_default();
        let token = entry.upgrade().unwrap_or_default();
        *entry = Arc::downgrade(&token);
        (Arc::strong_count(&token) <= MAX_CONNECTIONS_PER_PEER).then_some(token)
    }

    pub fn is_online(&self, peer: &str) -> bool {
        self.0.lock().get(peer).is_some_and(|token| token.strong_count() > 0)
    }

    pub fn cut_off(&self, peer: &str) {
        if let Some(token) = self.0.lock().remove(peer).and_then(|token| token.upgrade()) {
            token.cancel();
        }
    }
}
