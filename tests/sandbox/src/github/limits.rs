//! Rate limits, shared by all users.

use super::api::error;
use crate::wire::{Outcome, Reply, Request, now};

/// So many uses in a window of time.
#[derive(Clone, Debug)]
pub struct Meter {
    pub limit: u64,
    /// Set it to spend or restore the allowance.
    pub used: u64,
    window: i64,
    reset: i64,
}

impl Meter {
    fn new(limit: u64, window: i64) -> Self {
        Self {
            limit,
            used: 0,
            window,
            reset: now() + window,
        }
    }

    fn take(&mut self) -> bool {
        if now() >= self.reset {
            *self = Self::new(self.limit, self.window);
        }
        let allowed = self.used < self.limit;
        self.used += u64::from(allowed);
        allowed
    }

    pub(super) fn stamp(&self, reply: Reply) -> Reply {
        reply
            .header("x-ratelimit-limit", self.limit)
            .header(
                "x-ratelimit-remaining",
                self.limit.saturating_sub(self.used),
            )
            .header("x-ratelimit-reset", self.reset)
    }
}

#[derive(Clone, Debug)]
pub struct Limits {
    /// Requests in an hour.
    pub primary: Meter,
    /// Searches in a minute.
    pub search: Meter,
    /// New issues and comments in a minute: a secondary limit.
    pub creations: Meter,
    /// GitHub refuses with 403 or 429.
    pub status: u16,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            primary: Meter::new(5000, 3600),
            search: Meter::new(30, 60),
            creations: Meter::new(80, 60),
            status: 403,
        }
    }
}

impl Limits {
    pub fn none() -> Self {
        let endless = || Meter::new(u32::MAX.into(), 3600);
        Self {
            primary: endless(),
            search: endless(),
            creations: endless(),
            status: 403,
        }
    }

    pub(super) fn meter(&mut self, request: &Request) -> &mut Meter {
        if request.path.starts_with("/search/") {
            &mut self.search
        } else {
            &mut self.primary
        }
    }

    pub(super) fn admit(&mut self, request: &Request) -> Outcome<()> {
        if !self.meter(request).take() {
            Err(error(
                request,
                self.status,
                "API rate limit exceeded for user.",
            ))
        } else if request.method == "POST" && !self.creations.take() {
            Err(Reply {
                status: self.status,
                ..secondary(request, self.creations.reset - now())
            })
        } else {
            Ok(())
        }
    }
}

pub(super) fn secondary(request: &Request, seconds: i64) -> Reply {
    error(request, 403, "You have exceeded a secondary rate limit.").header("retry-after", seconds)
}
