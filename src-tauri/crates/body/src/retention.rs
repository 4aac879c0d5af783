//! Erasing activity and receipts after 90 days. That cannot be undone, so this machine's clock is
//! not taken on trust.

use std::sync::Arc;
use std::time::Duration;
use vestibule_activity::ActivityLog;
use vestibule_custody::Custody;
use vestibule_protocol::{RETENTION_DAYS, Result, Timestamp};
use vestibule_store::Store;
use vestibule_support::clock;

const FIRST_ERASE: Duration = Duration::from_secs(600);
const ERASE_EVERY: Duration = Duration::from_secs(3600);
const DAY_SECONDS: i64 = 24 * 3600;
/// With no provider to bear the clock out, an hour of running is believed to be a day at most.
const CATCH_UP_FACTOR: i64 = 24;
/// The note of the time, in seconds, up to which the clock is believed.
const BELIEVED_TIME: &str = "believed time";

pub struct Retention {
    pub store: Arc<Store>,
    pub custody: Arc<Custody>,
    pub activity: Arc<ActivityLog>,
}

impl Retention {
    pub async fn keep_erasing(self) {
        // Each failure here is tried again in an hour.
        let _ = self.last_believed();
        let mut pause = FIRST_ERASE;
        loop {
            tokio::time::sleep(pause).await;
            let _ = self.erase(std::mem::replace(&mut pause, ERASE_EVERY));
        }
    }

    /// A home that has no such time yet begins with that of its latest activity.
    fn last_believed(&self) -> Result<i64> {
        if let Some(time) = self.store.note(BELIEVED_TIME)? {
            return Ok(time);
        }
        let time = self
            .activity
            .latest_time()?
            .unwrap_or(i64::MAX)
            .min(clock::now().as_second());
        self.store.set_note(BELIEVED_TIME, time).map(|()| time)
    }

    fn erase(&self, running_for: Duration) -> Result<()> {
        let caught_up = self
            .last_believed()?
            .saturating_add(CATCH_UP_FACTOR * running_for.as_secs().cast_signed());
        let borne_out = self
            .custody
            .take_providers_time()
            .map_or(caught_up, Timestamp::as_second);
        let believed = borne_out.min(clock::now().as_second());
        let cutoff =
            Timestamp::from_second(believed - RETENTION_DAYS * DAY_SECONDS).unwrap_or_default();
        self.store.with(|database| {
            Ok(vestibule_ledger::erase_ended_before(database, cutoff)
                .and(vestibule_activity::erase_before(database, cutoff))?)
        })?;
        self.store.set_note(BELIEVED_TIME, believed)
    }
}
