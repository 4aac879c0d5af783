//! Every requested write, from its approval to its receipt. A write happens at most once, and is
//! reported as done only after it has been read back. What a write is, the ledger leaves to its
//! [`WriteKind`].

#![cfg_attr(
    not(test),
    deny(clippy::unwrap_used, clippy::expect_used, clippy::panic)
)]

mod again;
mod answers;
mod approvals;
mod book;
mod compare;
mod edit;
mod execute;
mod fingerprints;
mod kind;
mod lapses;
mod record;
mod repeats;
mod rows;
mod submit;
#[cfg(test)]
mod tests;
mod upkeep;
mod warnings;
mod wind_up;

pub use edit::Screen;
pub use fingerprints::FINGERPRINTS_TABLE;
pub use kind::{Finding, Kinds, Needs, WriteKind};
pub use record::{Attempt, Proposal, Record};
pub use repeats::Requested;
pub use rows::{OPERATIONS_TABLE, erase_account, erase_ended_before};

use parking_lot::Mutex;
use std::sync::Arc;
use tokio::sync::watch;
use vestibule_activity::ActivityLog;
use vestibule_custody::{Custody, Writer};
use vestibule_protocol::{Allowed, Result};
use vestibule_store::Store;
use vestibule_support::{Announcer, Tasks};

pub struct Ledger {
    /// The operations that can still change or be repeated, in the order in which they were
    /// requested.
    live: Mutex<Vec<Arc<Record>>>,
    changes: watch::Sender<()>,
    /// The keys of accounts that are being disconnected, once for each such request.
    winding_up: Mutex<Vec<String>>,
    answers: answers::Index,
    writer: Writer,
    kinds: Kinds,
    agents: Arc<dyn Agents>,
    store: Arc<Store>,
    custody: Arc<Custody>,
    activity: Arc<ActivityLog>,
    tasks: Tasks,
    announcer: Announcer,
}

/// Says what each agent may do now.
pub trait Agents: Send + Sync {
    /// `None` once the agent has been removed.
    fn allowed(&self, agent: &str) -> Option<Allowed>;
}

/// The layers on which a ledger stands.
pub struct LedgerParts {
    pub store: Arc<Store>,
    pub custody: Arc<Custody>,
    pub activity: Arc<ActivityLog>,
    pub tasks: Tasks,
    pub announcer: Announcer,
}

impl Ledger {
    pub fn open(
        parts: LedgerParts,
        writer: Writer,
        kinds: Kinds,
        agents: Arc<dyn Agents>,
    ) -> Result<Self> {
        let LedgerParts {
            store,
            custody,
            activity,
            tasks,
            announcer,
        } = parts;
        Ok(Self {
            live: Mutex::new(rows::live(&store)?.into_iter().map(Arc::new).collect()),
            changes: watch::Sender::new(()),
            winding_up: Mutex::default(),
            answers: answers::Index::default(),
            writer,
            kinds,
            agents,
            store,
            custody,
            activity,
            tasks,
            announcer,
        })
    }
}
