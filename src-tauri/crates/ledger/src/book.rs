//! The operations that can still change or be repeated, held in memory and changed under one lock.

use crate::{Ledger, Record, rows};
use parking_lot::MutexGuard;
use std::sync::Arc;
use std::time::Duration;
use vestibule_protocol::{
    ActivityEntry, ActivityKind, Code, Operation, Operations, Result, Status, Topic,
};
use vestibule_support::lock_aside;

const RECENT: u32 = 30;

/// What becomes of a change that the disk will not take.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Unsaved {
    /// It did not happen. For all that comes before a write.
    Refuse,
    /// It holds in memory until there is room. For a write's outcome, which the next start would
    /// find out again.
    Keep,
}

impl Ledger {
    /// A change holds this lock while it waits for the disk, so others must not wait for it on a
    /// worker.
    pub(crate) fn live(&self) -> MutexGuard<'_, Vec<Arc<Record>>> {
        lock_aside(&self.live)
    }

    pub fn find(&self, id: &str) -> Result<Arc<Record>> {
        if let Some(record) = self.live().iter().find(|record| record.id() == id) {
            return Ok(record.clone());
        }
        rows::find(&self.store, id)?.map(Arc::new).ok_or_else(|| {
            Code::NotFound
                .saying("No operation has that id. Check it against the list of recent ones.")
        })
    }

    pub(crate) fn matching(&self, is_it: impl Fn(&Record) -> bool) -> Vec<Arc<Record>> {
        self.live()
            .iter()
            .filter(|record| is_it(record))
            .cloned()
            .collect()
    }

    pub fn waiting(&self) -> Vec<Operation> {
        self.matching(Record::is_waiting)
            .iter()
            .map(|record| record.receipt.clone())
            .collect()
    }

    /// The account's writes that are running or unknown.
    pub fn unsettled(&self, account_key: &str) -> Vec<Arc<Record>> {
        self.matching(|it| {
            it.account == account_key && matches!(it.status(), Status::Running | Status::Unknown)
        })
    }

    /// Waits until `done` holds of the operation, but no longer than `limit`.
    pub async fn wait(
        &self,
        id: &str,
        limit: Duration,
        done: impl Fn(Status) -> bool,
    ) -> Result<Arc<Record>> {
        let mut changes = self.changes.subscribe();
        let deadline = tokio::time::Instant::now() + limit;
        let mut record = self.find(id)?;
        while !done(record.status())
            && tokio::time::timeout_at(deadline, changes.changed())
                .await
                .is_ok()
        {
            record = self.find(id).map_err(|problem| match problem.error {
                Code::NotFound => Code::NotConnected.saying(
                    "The owner disconnected the account, which erased this request. Ask them \
                     before trying again.",
                ),
                _ => problem,
            })?;
        }
        Ok(record)
    }

    pub fn list(&self) -> Result<Operations> {
        let in_memory = self.matching(|record| {
            record.unsaved || matches!(record.status(), Status::Running | Status::Unknown)
        });
        let mut operations: Vec<_> = in_memory
            .iter()
            .rev()
            .map(|record| record.receipt.clone())
            .collect();
        operations.extend(
            rows::latest_ended(&self.store, RECENT)?
                .into_iter()
                .map(|record| record.receipt),
        );
        operations.sort_by_key(|operation| std::cmp::Reverse(operation.updated));
        Ok(Operations {
            operations,
            set_aside: rows::count_set_aside(&self.store)?,
        })
    }

    pub fn latest_of(&self, agent: &str) -> Result<Vec<Operation>> {
        let stored = rows::latest_of(&self.store, agent, RECENT)?;
        stored
            .iter()
            .map(|record| Ok(self.find(record.id())?.receipt.clone()))
            .collect()
    }

    /// The lists leave these out. Reads every record.
    pub fn count_damaged(&self) -> Result<usize> {
        Ok(rows::all(&self.store)?.filter(Result::is_err).count())
    }

    pub fn forget_account(&self, key: &str) {
        self.live().retain(|record| record.account != key);
        self.changes.send_replace(());
    }
}

impl Ledger {
    /// Changes one operation. Of two changes that cross, the second sees the first, so only one
    /// answer can win.
    pub(crate) fn change(
        &self,
        id: &str,
        unsaved: Unsaved,
        edit: impl FnOnce(&mut Record) -> Result<()>,
    ) -> Result<Arc<Record>> {
        let mut live = self.live();
        let slot = live
            .iter_mut()
            .find(|record| record.id() == id)
            .ok_or(Code::StaleApproval)?;
        let mut record = Record::clone(slot);
        edit(&mut record)?;
        record.unsaved = match self.save(&[&record]) {
            Err(problem) if unsaved == Unsaved::Refuse => return Err(problem),
            saved => saved
                .inspect_err(|_| self.tasks.unsaved.notify_one())
                .is_err(),
        };
        let before = std::mem::replace(slot, Arc::new(record));
        let record = slot.clone();
        drop(live);
        if before.receipt != record.receipt {
            self.announce(
                &record,
                before.status() != record.status() && !record.unsaved,
            );
        }
        Ok(record)
    }

    /// Writes all of `records` or none, synced.
    pub(crate) fn save(&self, records: &[&Record]) -> Result<()> {
        self.store.synced(|database| {
            let transaction = database.unchecked_transaction()?;
            for record in records {
                // Nothing of an account may be stored after it was disconnected.
                self.custody.connected().account(&record.account)?;
                rows::put(&self.store, &transaction, record)?;
                self.save_fingerprints(&transaction, record)?;
            }
            Ok(transaction.commit()?)
        })
    }

    /// Stores the outcomes that the disk would not take before. Says whether none are left.
    pub fn save_unsaved(&self) -> bool {
        self.matching(|record| record.unsaved).iter().all(|record| {
            self.change(record.id(), Unsaved::Refuse, |_| Ok(()))
                .map(|saved| self.announce(&saved, true))
                .is_ok()
        })
    }

    pub(crate) fn announce(&self, record: &Record, new_status: bool) {
        let receipt = &record.receipt;
        if let (true, Ok(account)) = (
            new_status && receipt.status != Status::Running,
            self.custody.connected().account(&record.account),
        ) {
            let verb = self
                .kind(record)
                .map(|kind| kind.sheet().verb)
                .unwrap_or_default();
            let entry = ActivityEntry {
                link: receipt.link.clone(),
                operation: Some(receipt.operation.clone()),
                status: Some(receipt.status),
                done: Some(receipt.provider.facts().done.to_owned()),
                ..vestibule_activity::entry(
                    ActivityKind::Write,
                    &receipt.agent,
                    &verb,
                    &receipt.summary,
                )
            };
            // The ledger has the record; a full disk must not hide its outcome.
            let _ = self.activity.record(entry, Some(account), None);
            let is_written = matches!(receipt.status, Status::Confirmed | Status::Differs);
            if let Some(agent) = record
                .agent
                .as_ref()
                .filter(|_| is_written || record.is_waiting())
            {
                self.activity.tally(agent, 0, is_written.into());
            }
        }
        self.changes.send_replace(());
        self.announcer.changed(Topic::Approvals);
    }
}
