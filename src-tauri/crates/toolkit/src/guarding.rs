//! What the guards keep between calls.

use crate::agent_memory::AgentMemory;
use crate::asks::{Asks, PACE_TOPIC};
use parking_lot::Mutex;
use std::collections::HashMap;
use std::sync::Arc;
use vestibule_protocol::Operation;

pub struct Guarding {
    pub asks: Arc<Asks>,
    memories: Mutex<HashMap<String, Arc<AgentMemory>>>,
}

impl Guarding {
    pub fn new(asks: Asks) -> Self {
        Self {
            asks: Arc::new(asks),
            memories: Mutex::default(),
        }
    }

    pub(crate) fn memory_of(&self, agent: &str) -> Arc<AgentMemory> {
        let mut memories = self.memories.lock();
        memories.entry(agent.to_owned()).or_default().clone()
    }

    /// For an agent that was changed: what it could ask for before may be outside its rules now.
    /// Its pace goes on.
    pub fn forget_secrets(&self, agent: &str) {
        self.memories
            .lock()
            .get(agent)
            .iter()
            .for_each(|memory| memory.withholder.forget());
        self.asks.withdraw_of(agent, is_for_secret);
    }

    /// What [`Self::forget_secrets`] would withdraw.
    pub fn waiting_for_secrets(&self, agent: &str) -> Vec<Operation> {
        self.asks.waiting_of(agent, is_for_secret)
    }

    /// For an agent that was removed.
    pub fn forget(&self, agent: &str) {
        self.memories.lock().remove(agent);
        self.asks.withdraw_of(agent, |_| true);
    }
}

fn is_for_secret(topic: &str) -> bool {
    topic != PACE_TOPIC
}
