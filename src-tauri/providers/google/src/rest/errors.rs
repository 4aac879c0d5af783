//! Google's errors as closed codes. The reason decides, because a 403 is often not about
//! permission.

use super::Quota;
use serde_json::Value;
use vestibule_custody::Response;
use vestibule_protocol::{Code, Problem, Timestamp};

const NO_CALENDAR: &str = "This Google account has no Google Calendar. Its administrator can \
    switch that on; until then, use another account for events.";

/// What an answer's `error` says. Its message is only looked at, never passed on.
struct Said(Value);

impl Said {
    fn of(response: &Response) -> Self {
        Self(
            response
                .json::<Value>()
                .ok()
                .and_then(|mut body| body.get_mut("error").map(Value::take))
                .unwrap_or_default(),
        )
    }

    fn entries(&self) -> impl Iterator<Item = &Value> {
        ["errors", "details"]
            .into_iter()
            .flat_map(|list| self.0[list].as_array().into_iter().flatten())
    }

    fn has_reason(&self, reasons: &[&str]) -> bool {
        self.entries()
            .any(|entry| reasons.iter().any(|reason| entry["reason"] == *reason))
    }

    fn messages(&self) -> impl Iterator<Item = &str> {
        [&self.0]
            .into_iter()
            .chain(self.entries())
            .filter_map(|entry| entry["message"].as_str())
    }

    fn is_failed_precondition(&self) -> bool {
        self.has_reason(&["failedPrecondition"]) || self.0["status"] == "FAILED_PRECONDITION"
    }

    fn has_no_mailbox(&self) -> bool {
        self.messages()
            .any(|message| message.contains("Mail service not enabled"))
    }

    /// As in "User-rate limit exceeded.  Retry after 2026-03-01T09:15:00.000Z (Mail sending)".
    fn retry_time(&self) -> Option<Timestamp> {
        let mut times = self
            .messages()
            .filter_map(|message| message.split_once("Retry after ")?.1.split(' ').next());
        times.find_map(|time| {
            time.trim_end_matches(|c: char| !c.is_ascii_alphanumeric())
                .parse()
                .ok()
        })
    }

    /// When the minute whose quota is spent will end.
    fn end_of_minute(&self) -> Option<Timestamp> {
        let start = self.entries().find_map(|it| {
            it["metadata"]["window_start_time"]
                .as_str()?
                .parse::<i64>()
                .ok()
        });
        Timestamp::from_second(start?.saturating_add(60)).ok()
    }
}

/// Healthy accounts get "Precondition check failed." now and then, and the same request works the
/// next time.
pub fn is_passing_refusal(response: &Response) -> bool {
    let said = Said::of(response);
    response.status == 400 && said.is_failed_precondition() && !said.has_no_mailbox()
}

/// `quota` is the account's, if the answer is Gmail's.
pub fn refusal(quota: Option<&Quota>, response: &Response) -> Problem {
    let (said, status) = (Said::of(response), response.status.as_u16());
    let is_rate_limit = said.has_reason(&[
        "rateLimitExceeded",
        "userRateLimitExceeded",
        "RATE_LIMIT_EXCEEDED",
    ]);
    if let Some(time) = said.retry_time() {
        return Problem::from(Code::RateLimited).with_retry_after(response.seconds_until(time));
    }
    match (status, quota) {
        (429, _) => Code::RateLimited.into(),
        _ if said.has_reason(&["accessNotConfigured", "SERVICE_DISABLED"]) => {
            Code::ApiDisabled.into()
        }
        // Calendar and Drive have no minute to wait out, and ask for a back-off.
        (_, None) if is_rate_limit => Code::RateLimited.into(),
        (_, Some(quota)) if is_rate_limit => {
            quota.note_refusal();
            let by_minute = || {
                said.end_of_minute().map_or_else(
                    || quota.seconds_until_free(),
                    |end| response.seconds_until(end),
                )
            };
            Problem::from(Code::QuotaSpent).with_retry_after(
                response
                    .retry_after()
                    .unwrap_or_else(|| by_minute().min(60)),
            )
        }
        _ if said.has_reason(&["dailyLimitExceeded"]) => Code::QuotaSpent.saying(
            "The Cloud project's daily quota is spent. Try again after midnight, Pacific time.",
        ),
        _ if said.has_reason(&["insufficientPermissions", "ACCESS_TOKEN_SCOPE_INSUFFICIENT"]) => {
            Code::ScopeMissing.into()
        }
        _ if said.has_reason(&["exportSizeLimitExceeded"]) => Code::TooLarge.saying(
            "Google exports no more than 10 MB of a file, and this one is larger. The owner can \
             open it themselves.",
        ),
        _ if said.has_reason(&["cannotDownloadAbusiveFile"]) => Code::ProviderRefused.saying(
            "Google has marked this file as malware or spam, so it was not opened. \
             Tell the owner.",
        ),
        _ if said.has_reason(&["cannotDownloadFile", "cannotExportFile"]) => {
            super::drive::no_download()
        }
        _ if said.has_reason(&["domainPolicy"]) => Code::AdminBlocked.into(),
        _ if said.has_reason(&["notACalendarUser"]) => Code::AdminBlocked.saying(NO_CALENDAR),
        (400, _) if said.has_no_mailbox() => Code::NoMailbox.into(),
        (400, _) if said.is_failed_precondition() => Code::ProviderUnavailable.into(),
        (404 | 410, _) => Code::NotFound.into(),
        (400, _) => Code::BadRequest
            .saying("Google found the request not valid. Check its ids and values, and try again."),
        _ => Code::ProviderRefused.into(),
    }
}
