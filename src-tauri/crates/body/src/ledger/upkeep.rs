//! What the ledger does by itself: recover at start, and expire what waited too long.

use super::book::{self, Unsaved};
use super::{Attempt, Finding, Record, execute, fingerprints, rows, withdraw_disallowed};
use crate::activity;
use crate::core::Core;
use crate::custody::Session;
use std::sync::Arc;
use std::time::Duration;
use vestibule_protocol::{ActivityKind, Code, Result, Status, set_aside_warning};

/// A steady timer can stand still in sleep, so the wall clock is looked at this often while something waits.
const EXPIRY_CHECK: Duration = Duration::from_secs(30);

/// Before anyone can ask or answer. What a full disk keeps from being stored is done again at the next start.
pub fn recover_at_start(core: &Core) -> Result<()> {
    let _ = fingerprints::add_missing(&core.store);
    if let Some(warning) = rows::set_damaged_aside(&core.store).ok().and_then(set_aside_warning) {
        let _ = activity::record(
            core,
            activity::entry(ActivityKind::Setup, "Vestibule", "Set aside", &warning),
            None,
            None,
        );
    }
    if core.store.may_be_restored()? {
        let open = core.ledger.matching(|record| record.status().is_open());
        let doubted = open.iter().map(|record| book::change(core, record.id(), Unsaved::Keep, doubt));
        if doubted.collect::<Result<Vec<_>>>()?.iter().all(|record| !record.unsaved) {
            let _ = core.store.outdate_copies();
        }
    }
    Ok(())
}

/// The original of a copied home may have gone on to write this.
fn doubt(record: &mut Record) -> Result<()> {
    match record.status() {
        Status::Pending => record.warn_of_restore(),
        Status::Running if record.attempt.is_none() => record.attempt = Some(Attempt::new(Vec::new())?),
        _ => {}
    }
    Ok(())
}

pub fn start_upkeep(core: &Arc<Core>) {
    for record in core.ledger.matching(|record| matches!(record.status(), Status::Running | Status::Unknown)) {
        if record.status() == Status::Unknown || recover(core, &record).is_ok() {
            execute::keep_looking(core, record.id());
        }
    }
    withdraw_disallowed(core);
    expire(core);
    core.spawn(keep_expiring(core.clone()));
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
