//! The keys that may call this body.

mod caller;
mod peers;
mod revocations;

pub use caller::Caller;
pub use peers::{Peer, Peers, begin_home, check_home_fits};

use std::sync::Arc;
use vestibule_home::Home;
use vestibule_ledger::Agents;
use vestibule_protocol::{Allowed, Result};
use vestibule_store::{Section, Store};
use vestibule_support::Tasks;

pub struct Roster {
    section: Section<Peers>,
    home: Home,
    tasks: Tasks,
}

impl Roster {
    pub fn open(store: &Arc<Store>, home: &Home, tasks: &Tasks) -> Result<Self> {
        let roster = Self {
            section: Section::open(store)?,
            home: home.clone(),
            tasks: tasks.clone(),
        };
        roster.apply_unsaved_revocations();
        Ok(roster)
    }

    pub fn get(&self) -> Arc<Peers> {
        self.section.get()
    }

    pub fn commit<T>(&self, change: impl FnOnce(&mut Peers) -> Result<T>) -> Result<T> {
        self.section.commit(change)
    }

    pub fn is_revoked(&self, caller: &Caller) -> bool {
        caller
            .peer_id()
            .is_some_and(|id| self.get().peers.iter().all(|peer| peer.id != id))
    }
}

impl Agents for Roster {
    fn allowed(&self, agent: &str) -> Option<Allowed> {
        self.get()
            .agent(agent)
            .ok()
            .map(|(_, allowed)| allowed.clone())
    }
}
