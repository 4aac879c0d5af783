//! Gmail's quota units, as far as Vestibule has spent them for one account.
//!
//! A project has 6,000 or 15,000 units a minute and does not say which. So the meter only shortens
//! searches, and Google's refusal is the limit.

use parking_lot::Mutex;
use std::collections::VecDeque;
use std::time::{Duration, Instant};

const NEW_PROJECT: u32 = 6_000;
const OLD_PROJECT: u32 = 15_000;
/// What searches leave for reading the mail that they found, and for drafts.
const RESERVE: u32 = 900;
const MINUTE: Duration = Duration::from_secs(60);

#[derive(Default)]
pub struct Quota(Mutex<Meter>);

#[derive(Default)]
struct Meter {
    spends: VecDeque<(Instant, u32)>,
    /// The most that has been spent in a minute.
    peak: u32,
    /// Known once Google has refused.
    limit: Option<u32>,
}

impl Meter {
    fn spent(&mut self) -> u32 {
        while self
            .spends
            .pop_front_if(|(at, _)| at.elapsed() >= MINUTE)
            .is_some()
        {}
        self.spends.iter().map(|(_, units)| units).sum()
    }
}

impl Quota {
    /// Before the request is sent, so that a wave of them cannot overspend. Gives what
    /// [`Self::refund`] takes.
    pub fn spend(&self, units: u32) -> (Instant, u32) {
        let (mut meter, spend) = (self.0.lock(), (Instant::now(), units));
        while meter
            .spends
            .pop_front_if(|(at, _)| at.elapsed() >= MINUTE)
            .is_some()
        {}
        meter.spends.extend(Some(spend).filter(|_| units > 0));
        spend
    }

    pub fn refund(&self, spend: (Instant, u32)) {
        let mut meter = self.0.lock();
        let place = meter.spends.iter().rposition(|known| *known == spend);
        place.and_then(|place| meter.spends.remove(place));
    }

    pub fn spent(&self) -> u32 {
        self.0.lock().spent()
    }

    pub fn note_refusal(&self) {
        let mut meter = self.0.lock();
        // Google's minute is fixed and ours slides, so ours can hold two of a new project's.
        meter.limit = Some(if meter.spent() > 2 * NEW_PROJECT + RESERVE {
            OLD_PROJECT
        } else {
            NEW_PROJECT
        });
    }

    pub fn is_low(&self) -> bool {
        let mut meter = self.0.lock();
        let spent = meter.spent();
        meter.peak = meter.peak.max(spent);
        let likely = [NEW_PROJECT, OLD_PROJECT]
            .into_iter()
            .find(|limit| meter.peak <= *limit);
        meter
            .limit
            .or(likely)
            .is_some_and(|limit| spent + RESERVE >= limit)
    }

    /// Until the last minute's spending has all run out of Google's window.
    pub fn seconds_until_free(&self) -> u64 {
        self.0
            .lock()
            .spends
            .back()
            .map_or(MINUTE, |(at, _)| MINUTE.saturating_sub(at.elapsed()))
            .as_secs()
            + 1
    }
}
