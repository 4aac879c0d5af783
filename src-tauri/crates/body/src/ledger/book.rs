//! The operations that can still change or be repeated, held in memory and changed under one lock.

use super::{Record, rows};
use crate::activity;
use crate::core::Core;
use crate::store::Store;
use parking_lot::Mutex;
use std::sync::Arc;
use std::time::Duration;
use tokio::sync::watch;
use vestibule_protocol::{ActivityEntry, ActivityKind, Code, Operation, Operations, Result, Status, Topic};

const RECENT: u32 = 30;

pub struct Ledger {
    /// In the order in which they were requested.
    pub(super) live: Mutex<Vec<Arc<Record>>>,
    pub(super) changes: watch::Sender<()>,
    /// The keys of accounts that are being disconnected, once for each such request.
    pub(super) winding_up: Mutex<Vec<String>>,
}

/// What becomes of a change that the disk will not take.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Unsaved {
    /// It did not happen. For all that comes before a write.
    Refuse,
    /// It holds in memory until there is room. For a write's outcome, which the next start would find out again.
    Keep,
}

impl Ledger {
    pub fn load(store: &Store) -> Result<Self> {
        Ok(Self {
            live: Mutex::new(rows::live(store)?.into_iter().map(Arc::new).collect()),
            changes: watch::Sender::new(()),
            winding_up: Mutex::default(),
        })
    }

    pub fn find(&self, store: &Store, id: &str) -> Result<Arc<Record>> {
        if let Some(record) = self.live.lock().iter().find(|record| record.id() == id) {
            return Ok(record.clone());
        }
        rows::find(store, id)?
            .map(Arc::new)
            .ok_or_else(|| Code::NotFound.saying("No operation has that id. Check it against the list of recent ones."))
    }

    pub(super) fn matching(&self, is_it: impl Fn(&Record) -> bool) -> Vec<Arc<Record>> {
        self.live.lock().iter().filter(|record| is_it(record)).cloned().collect()
    }

    /// The account's writes that are running or unknown.
    pub fn unsettled(&self, account_key: &str) -> Vec<Arc<Record>> {
        self.matching(|it| it.account == account_key && matches!(it.status(), Status::Running | Status::Unknown))
    }

    /// Waits until `done` holds of the operation, but no longer than `limit`.
    pub async fn wait(
        &self,
        store: &Store,
        id: &str,
        limit: Duration,
        done: impl Fn(Status) -> bool,
    ) -> Result<Arc<Record>> {
        let mut changes = self.changes.subscribe();
        let deadline = tokio::time::Instant::now() + limit;
        let mut record = self.find(store, id)?;
        while !done(record.status()) && tokio::time::timeout_at(deadline, changes.changed()).await.is_ok() {
            record = self.find(store, id).map_err(|problem| match problem.error {
                Code::NotFound => Code::NotConnected.saying(
                    "The owner disconnected the account, which erased this request. Ask them before trying again.",
                ),
                _ => problem,
            })?;
        }
        Ok(record)
    }

    pub fn list(&self, store: &Store) -> Result<Operations> {
        let in_memory =
            self.matching(|record| record.unsaved || matches!(record.status(), Status::Running | Status::Unknown));
        let mut operations: Vec<_> = in_memory.iter().rev().map(|record| record.receipt.clone()).collect();
        operations.extend(rows::latest_ended(store, RECENT)?.into_iter().map(|record| record.receipt));
        operations.sort_by_key(|operation| std::cmp::Reverse(operation.updated));
        Ok(Operations { operations, set_aside: rows::count_set_aside(store)? })
    }

    pub fn latest_of(&self, store: &Store, agent: &str) -> Result<Vec<Operation>> {
        let stored = rows::latest_of(store, agent, RECENT)?;
        stored.iter().map(|record| Ok(self.find(store, record.id())?.receipt.clone())).collect()
    }

    pub fn forget_account(&self, key: &str) {
        self.live.lock().retain(|record| record.account != key);
        self.changes.send_replace(());
    }
}

/// Changes one operation. Of two changes that cross, the second sees the first, so only one answer can win.
pub(super) fn change(
    core: &Core,
    id: &str,
    unsaved: Unsaved,
    edit: impl FnOnce(&mut Record) -> Result<()>,
) -> Result<Arc<Record>> {
    let mut live = core.ledger.live.lock();
    let slot = live.iter_mut().find(|record| record.id() == id).ok_or(Code::StaleApproval)?;
    let mut record = Record::clone(slot);
    edit(&mut record)?;
    record.unsaved = match rows::save(&core.store, &[&record]) {
        Err(problem) if unsaved == Unsaved::Refuse => return Err(problem),
        saved => saved.inspect_err(|_| core.unsaved.notify_one()).is_err(),
    };
    let before = std::mem::replace(slot, Arc::new(record));
    let record = slot.clone();
    drop(live);
    if before.receipt != record.receipt {
        announce(core, &record, before.status() != record.status() && !record.unsaved);
    }
    Ok(record)
}

/// Stores the outcomes that the disk would not take before. Says whether none are left.
pub fn save_unsaved(core: &Core) -> bool {
    core.ledger.matching(|record| record.unsaved).iter().all(|record| {
        change(core, record.id(), Unsaved::Refuse, |_| Ok(())).map(|saved| announce(core, &saved, true)).is_ok()
    })
}

pub(super) fn announce(core: &Core, record: &Record, new_status: bool) {
    let receipt = &record.receipt;
    if let (true, Ok(account)) =
        (new_status && receipt.status != Status::Running, core.store.state().account(&record.account))
    {
        let entry = ActivityEntry {
            link: receipt.link.clone(),
            operation: Some(receipt.operation.clone()),
            status: Some(receipt.status),
            ..activity::entry(ActivityKind::Write, &receipt.agent, record.proposal.write.action(), &receipt.summary)
        };
        // The ledger has the record; a full disk must not hide its outcome.
        let _ = activity::record(core, entry, Some(account), None);
    }
    core.ledger.changes.send_replace(());
    core.changed(Topic::Approvals);
}
