//! Erasing activity and receipts after 90 days. That cannot be undone, so this machine's clock is not taken on trust.

use crate::core::Core;
use crate::store::Note;
use crate::{activity, clock, ledger};
use std::sync::Arc;
use std::time::Duration;
use vestibule_protocol::{RETENTION_DAYS, Result, Timestamp};

const FIRST_ERASE: Duration = Duration::from_secs(600);
const ERASE_EVERY: Duration = Duration::from_secs(3600);
const DAY_SECONDS: i64 = 24 * 3600;
/// With no provider to bear the clock out, an hour of running is believed to be a day at most.
const CATCH_UP_FACTOR: i64 = 24;

pub async fn keep_erasing(core: Arc<Core>) {
    // Each failure here is tried again in an hour.
    let _ = last_believed(&core);
    let mut pause = FIRST_ERASE;
    loop {
        tokio::time::sleep(pause).await;
        let _ = erase(&core, std::mem::replace(&mut pause, ERASE_EVERY));
    }
}

/// A home that has no such time yet begins with that of its latest activity.
fn last_believed(core: &Core) -> Result<i64> {
    if let Some(time) = core.store.note(Note::BelievedTime)? {
        return Ok(time);
    }
    let time = activity::latest_time(core)?.unwrap_or(i64::MAX).min(clock::now().as_second());
    core.store.set_note(Note::BelievedTime, time).map(|()| time)
}

fn erase(core: &Core, running_for: Duration) -> Result<()> {
    let caught_up = last_believed(core)?.saturating_add(CATCH_UP_FACTOR * running_for.as_secs().cast_signed());
    let borne_out = core.transport.take_providers_time().map_or(caught_up, Timestamp::as_second);
    let believed = borne_out.min(clock::now().as_second());
    let cutoff = Timestamp::from_second(believed - RETENTION_DAYS * DAY_SECONDS).unwrap_or_default();
    core.store.with(|database| {
        Ok(ledger::erase_ended_before(database, cutoff).and(activity::erase_before(database, cutoff))?)
    })?;
    core.store.set_note(Note::BelievedTime, believed)
}
