//! How hard one account is used: requests at once, and Gmail's quota units.
//!
//! The meter refuses nothing by itself. A project has 6,000 or 15,000 units a minute and does not say which, so
//! Google's refusal is the limit, and the meter tells when it will lift.

use parking_lot::Mutex;
use std::collections::VecDeque;
use std::time::{Duration, Instant};
use tokio::sync::{Semaphore, SemaphorePermit};

/// Enough for a page of search rows in one wave, and under the 48 that Gmail has been seen to take.
const MOST_AT_ONCE: u32 = 32;
const MINUTE: Duration = Duration::from_secs(60);

pub struct Pace {
    places: Semaphore,
    /// How many places a request takes since Google last found them too many, and when that was.
    crowded: Mutex<Option<(u32, Instant)>>,
    spends: Mutex<VecDeque<(Instant, u32)>>,
}

pub struct Turn<'a> {
    weight: u32,
    _places: Option<SemaphorePermit<'a>>,
}

impl Default for Pace {
    fn default() -> Self {
        Self { places: Semaphore::new(MOST_AT_ONCE as usize), crowded: Mutex::default(), spends: Mutex::default() }
    }
}

impl Pace {
    fn weight(&self) -> u32 {
        self.crowded.lock().filter(|(_, since)| since.elapsed() < MINUTE).map_or(1, |(weight, _)| weight)
    }

    pub async fn turn(&self) -> Turn<'_> {
        loop {
            let weight = self.weight();
            let places = self.places.acquire_many(weight).await.ok();
            if self.weight() <= weight {
                return Turn { weight, _places: places };
            }
        }
    }

    /// From 32 at once to 8, then 2, then 1. A whole wave of refusals counts once.
    pub fn slow_down(&self, refused: Turn) {
        let weight = self.weight().max(MOST_AT_ONCE.min(refused.weight * 4));
        *self.crowded.lock() = Some((weight, Instant::now()));
    }

    pub fn spend(&self, units: u32) {
        if units > 0 {
            self.last_minute().push_back((Instant::now(), units));
        }
    }

    pub fn spent(&self) -> u32 {
        self.last_minute().iter().map(|(_, units)| units).sum()
    }

    /// Until the last minute's spending has all run out of Google's window.
    pub fn seconds_until_free(&self) -> u64 {
        self.last_minute().back().map_or(MINUTE, |(at, _)| MINUTE.saturating_sub(at.elapsed())).as_secs() + 1
    }

    fn last_minute(&self) -> parking_lot::MutexGuard<'_, VecDeque<(Instant, u32)>> {
        let mut spends = self.spends.lock();
        while spends.pop_front_if(|(at, _)| at.elapsed() >= MINUTE).is_some() {}
        spends
    }
}
