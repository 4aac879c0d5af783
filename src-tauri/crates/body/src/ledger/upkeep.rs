//! What the ledger does by itself: recover at start, expire what waited too long, and erase what is old.

use super::book::{self, Unsaved};
use super::{Finding, Record, execute, rows, withdraw_disallowed};
use crate::core::Core;
use crate::custody::Session;
use crate::{activity, clock};
use std::sync::Arc;
use std::time::Duration;
use vestibule_protocol::{Code, RETENTION_DAYS, Result, Status, Timestamp};

/// A steady timer can stand still in sleep, so the wall clock is looked at this often while something waits.
const EXPIRY_CHECK: Duration = Duration::from_secs(30);
/// Long enough after a start for a wrong clock to have been set right.
const FIRST_ERASE: Duration = Duration::from_secs(600);
const ERASE_EVERY: Duration = Duration::from_secs(3600);
const DAY_SECONDS: i64 = 24 * 3600;

pub fn start_upkeep(core: &Arc<Core>) {
    for record in core.ledger.matching(|record| matches!(record.status(), Status::Running | Status::Unknown)) {
        if record.status() == Status::Unknown || recover(core, &record).is_ok() {
            execute::keep_looking(core, record.id());
        }
    }
    withdraw_disallowed(core);
    expire(core);
    core.spawn(keep_expiring(core.clone()));
    core.spawn(keep_erasing(core.clone()));
}

/// The body stopped during this write.
fn recover(core: &Arc<Core>, record: &Record) -> Result<Arc<Record>> {
    if record.attempt.is_none() {
        return execute::fail(
            core,
            record.id(),
            Code::NotRunning.saying("Vestibule stopped before it began to write. Ask again."),
        );
    }
    let session = Session::new(core, core.store.state().account(&record.account)?);
    execute::settle(&session, record.id(), Ok(Finding::NotFound { candidates: Vec::new(), ruled_out: Vec::new() }))
}

/// Also done before each look at what waits, so that what once seemed expired stays so if the clock goes back.
pub(super) fn expire(core: &Core) {
    for record in core.ledger.matching(|record| record.status() == Status::Pending && !record.is_waiting()) {
        // Failing means that it was withdrawn meanwhile.
        let _ = book::change(core, record.id(), Unsaved::Keep, |record| record.move_to(Status::Expired));
    }
}

async fn keep_expiring(core: Arc<Core>) {
    let mut changes = core.ledger.changes.subscribe();
    loop {
        if core.ledger.matching(|record| record.status() == Status::Pending).is_empty() {
            let _ = changes.changed().await;
        } else {
            tokio::time::sleep(EXPIRY_CHECK).await;
            expire(&core);
        }
    }
}

async fn keep_erasing(core: Arc<Core>) {
    let mut pause = FIRST_ERASE;
    loop {
        let before = Timestamp::now();
        tokio::time::sleep(std::mem::replace(&mut pause, ERASE_EVERY)).await;
        // A clock that has just leapt may be wrong, and erasing cannot be undone.
        if Timestamp::now().duration_since(before).as_secs() < 7 * DAY_SECONDS {
            let cutoff = clock::from_now(-RETENTION_DAYS * DAY_SECONDS);
            // Tried again in an hour.
            let _ = core.store.with(|database| {
                Ok(rows::erase_ended_before(database, cutoff).and(activity::erase_before(database, cutoff))?)
            });
        }
    }
}
