//! Time limits that neither sleep nor a changed clock can stretch.

use jiff::{SignedDuration, Timestamp};
use std::time::{Duration, Instant};

/// The wall clock counts sleep but can be set back; the steady one cannot, but may stand still in sleep.
#[derive(Clone, Copy, Debug)]
pub struct Deadline {
    pub wall: Timestamp,
    steady: Instant,
}

impl Deadline {
    pub fn after(seconds: u32) -> Self {
        Self { wall: from_now(seconds.into()), steady: Instant::now() + Duration::from_secs(seconds.into()) }
    }

    pub fn passed(self) -> bool {
        Timestamp::now() >= self.wall || Instant::now() >= self.steady
    }
}

/// To the second, which is all that anyone is shown.
pub fn now() -> Timestamp {
    from_now(0)
}

pub fn from_now(seconds: i64) -> Timestamp {
    Timestamp::from_second(Timestamp::now().as_second().saturating_add(seconds)).unwrap_or(Timestamp::MAX)
}

pub fn plus(time: Timestamp, duration: SignedDuration) -> Timestamp {
    time.saturating_add(duration).unwrap_or(time)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn either_clock_ends_a_deadline() {
        let open = Deadline::after(600);
        assert!(!open.passed());
        assert!(Deadline { wall: from_now(-1), ..open }.passed(), "the machine slept");
        assert!(Deadline { steady: Instant::now(), ..open }.passed(), "the clock was set back");
    }
}
