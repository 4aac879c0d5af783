//! Time limits that neither sleep nor a changed clock can stretch.

use jiff::{SignedDuration, Timestamp};
use std::time::{Duration, Instant};

/// The wall clock counts sleep but can be set back; the steady one cannot, but may stand still in
/// sleep.
#[derive(Clone, Copy, Debug)]
pub struct Deadline {
    wall: Timestamp,
    steady: Instant,
}

impl Deadline {
    pub fn after(seconds: u32) -> Self {
        let wall = plus(Timestamp::now(), SignedDuration::from_secs(seconds.into()));
        Self {
            wall,
            steady: Instant::now() + Duration::from_secs(seconds.into()),
        }
    }

    pub fn passed(self) -> bool {
        self.left().is_zero()
    }

    pub fn left(self) -> Duration {
        let by_wall =
            Duration::try_from(self.wall.duration_since(Timestamp::now())).unwrap_or_default();
        by_wall.min(self.steady.saturating_duration_since(Instant::now()))
    }
}

/// To the second, which is all that anyone is shown.
pub fn now() -> Timestamp {
    from_now(0)
}

pub fn from_now(seconds: i64) -> Timestamp {
    Timestamp::from_second(Timestamp::now().as_second().saturating_add(seconds))
        .unwrap_or(Timestamp::MAX)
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
        assert!(
            Deadline {
                wall: from_now(-1),
                ..open
            }
            .passed(),
            "the machine slept"
        );
        assert!(
            Deadline {
                steady: Instant::now(),
                ..open
            }
            .passed(),
            "the clock was set back"
        );
    }
}
