//! A provider's answer.

use bytes::Bytes;
use http::{HeaderMap, StatusCode};
use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use serde::de::DeserializeOwned;
use std::sync::Arc;
use vestibule_protocol::{Problem, Result};
use vestibule_support::Turn;

/// Has no `Debug`: a provider's answer can echo secrets.
#[derive(Clone)]
pub struct Response {
    /// The host and path that were asked.
    pub place: Arc<str>,
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub body: Bytes,
    /// Held by a large answer, of which only a few are in memory at once.
    pub(crate) room: Option<Arc<Turn>>,
}

impl Response {
    pub fn json<T: DeserializeOwned>(&self) -> Result<T> {
        crate::json::parse(&self.body)
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    /// The provider's own clock.
    pub fn date(&self) -> Option<Timestamp> {
        DateTimeParser::new()
            .parse_timestamp(self.header("date")?)
            .ok()
    }

    /// From the answer until a `time` that it names, which does not depend on this machine's clock
    /// being right.
    pub fn seconds_until(&self, time: Timestamp) -> u64 {
        let left = time.duration_since(self.date().unwrap_or_else(Timestamp::now));
        left.as_secs_f64().ceil().max(1.0) as u64
    }

    /// `Retry-After`, which is a number of seconds or a date.
    pub fn retry_after(&self) -> Option<u64> {
        let value = self.header("retry-after")?.trim();
        let seconds = value
            .parse::<f64>()
            .ok()
            .map(|seconds| seconds.ceil().max(1.0) as u64);
        seconds.or_else(|| {
            Some(self.seconds_until(DateTimeParser::new().parse_timestamp(value).ok()?))
        })
    }

    /// `problem` with the wait that this answer asks for, if it names none yet.
    pub fn with_wait(&self, problem: Problem) -> Problem {
        match self.retry_after() {
            Some(seconds) if problem.is_passing() && problem.retry_after.is_none() => {
                problem.with_retry_after(seconds)
            }
            _ => problem,
        }
    }

    /// A success with nothing in it, as a broken proxy gives. A provider that means "nothing"
    /// answers 204.
    pub(crate) fn is_hollow(&self) -> bool {
        self.status == StatusCode::OK && matches!(self.body.trim_ascii(), b"" | b"{}" | b"null")
    }
}
