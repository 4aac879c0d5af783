//! What the ledger does by itself: recover at start, and expire what waited too long.

use crate::book::Unsaved;
use crate::{Attempt, Finding, Ledger, Record, rows};
use std::sync::Arc;
use std::time::Duration;
use vestibule_protocol::{Code, Result, Status, set_aside_warning};

/// A steady timer can stand still in sleep, so the wall clock is looked at this often while
/// something waits.
const EXPIRY_CHECK: Duration = Duration::from_secs(30);

impl Ledger {
    /// Before anyone can ask or answer. What a full disk keeps from being stored is done again at
    /// the next start.
    pub fn recover_at_start(&self) -> Result<()> {
        let _ = self.add_missing_fingerprints();
        if let Some(warning) = rows::set_damaged_aside(&self.store)
            .ok()
            .and_then(set_aside_warning)
        {
            self.activity
                .note_setup("Vestibule", "Set aside", &warning, None);
        }
        if self.store.may_be_restored()? {
            let open = self.matching(|record| record.status().is_open());
            let doubted = open
                .iter()
                .map(|record| self.change(record.id(), Unsaved::Keep, doubt));
            if doubted
                .collect::<Result<Vec<_>>>()?
                .iter()
                .all(|record| !record.unsaved)
            {
                let _ = self.store.outdate_copies();
            }
        }
        Ok(())
    }

    pub fn start_upkeep(self: &Arc<Self>) {
        for record in
            self.matching(|record| matches!(record.status(), Status::Running | Status::Unknown))
        {
            if record.status() == Status::Unknown || self.recover(&record).is_ok() {
                self.keep_looking(record.id());
            }
        }
        self.withdraw_disallowed();
        self.expire();
        let ledger = self.clone();
        self.tasks
            .spawn(async move { ledger.keep_expiring().await });
    }

    /// The body stopped during this write.
    fn recover(self: &Arc<Self>, record: &Record) -> Result<Arc<Record>> {
        if record.attempt.is_none() {
            return self.fail(
                record.id(),
                Code::NotRunning.saying("Vestibule stopped before it began to write. Ask again."),
            );
        }
        let reader = self
            .custody
            .reader(self.custody.connected().account(&record.account)?);
        self.settle(
            &reader,
            record.id(),
            Ok(Finding::NotFound {
                candidates: Vec::new(),
                ruled_out: Vec::new(),
            }),
        )
    }

    async fn keep_expiring(&self) {
        let mut changes = self.changes.subscribe();
        loop {
            if self
                .matching(|record| record.status() == Status::Pending)
                .is_empty()
            {
                let _ = changes.changed().await;
            } else {
                tokio::time::sleep(EXPIRY_CHECK).await;
                self.expire();
            }
        }
    }
}

/// The original of a copied home may have gone on to write this.
fn doubt(record: &mut Record) -> Result<()> {
    match record.status() {
        Status::Pending => record.warn_of_restore(),
        Status::Running if record.attempt.is_none() => {
            record.attempt = Some(Attempt::new(Vec::new())?)
        }
        _ => {}
    }
    Ok(())
}
