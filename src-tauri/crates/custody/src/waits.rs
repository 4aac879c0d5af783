//! The pauses that providers have asked for. Nothing is sent to an address until its pause has
//! ended.

use parking_lot::Mutex;
use std::collections::HashMap;
use std::time::Duration;
use vestibule_protocol::{Code, Problem, Result};
use vestibule_support::clock::Deadline;

/// A pause up to this long is sat out. A longer one is the caller's to wait for.
pub const SHORT_SECONDS: u64 = 5;
/// So that a mistaken time cannot shut an account out for good.
const MAX_SECONDS: u64 = 24 * 3600;

/// By the beginning of the hosts and paths that each covers.
#[derive(Default)]
pub struct Waits(Mutex<HashMap<String, (Deadline, Code)>>);

impl Waits {
    /// Does nothing for a problem that names no time.
    pub fn note(&self, covers: &str, problem: &Problem) {
        let Some(seconds) = problem.retry_after else {
            return;
        };
        // What is left of a wait is passed on rounded up, and must not renew it.
        if self
            .longest(covers)
            .is_none_or(|(left, _)| left.as_secs() + 1 < seconds)
        {
            self.0.lock().insert(
                covers.to_owned(),
                (
                    Deadline::after(seconds.min(MAX_SECONDS) as u32),
                    problem.error,
                ),
            );
        }
    }

    /// The long pause that holds back requests to `place`, if there is one.
    pub fn check(&self, place: &str) -> Result<()> {
        match self
            .longest(place)
            .map(|(left, code)| (left.as_secs_f64().ceil() as u64, code))
        {
            Some((seconds, code)) if seconds > SHORT_SECONDS => {
                Err(Problem::from(code).with_retry_after(seconds))
            }
            _ => Ok(()),
        }
    }

    /// Returns when a request may go to `place`.
    pub async fn sit_out(&self, place: &str) -> Result<()> {
        while let Some((left, _)) = self.longest(place) {
            self.check(place)?;
            tokio::time::sleep(left).await;
        }
        Ok(())
    }

    fn longest(&self, place: &str) -> Option<(Duration, Code)> {
        let mut waits = self.0.lock();
        waits.retain(|_, (until, _)| !until.passed());
        let covering = waits
            .iter()
            .filter(|(covers, _)| place.starts_with(covers.as_str()));
        covering
            .map(|(_, (until, code))| (until.left(), *code))
            .max()
    }
}
