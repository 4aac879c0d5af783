//! Google's errors as closed codes. The reason decides, because a 403 is often not about permission.

use crate::custody::Response;
use crate::providers::google::memory::Memory;
use serde_json::Value;
use vestibule_protocol::{Code, Problem, Timestamp};

pub fn refusal(memory: &Memory, response: &Response) -> Problem {
    let body: Value = response.json().unwrap_or_default();
    let entries = |list: &str| body["error"][list].as_array().into_iter().flatten();
    let says = |reasons: &[&str]| {
        entries("errors").chain(entries("details")).any(|entry| reasons.iter().any(|reason| entry["reason"] == *reason))
    };
    match response.status.as_u16() {
        429 => match response.header("retry-after").and_then(|seconds| seconds.parse().ok()) {
            Some(seconds @ 5..) => Problem::from(Code::RateLimited).with_retry_after(seconds),
            _ => Code::RateLimited.into(),
        },
        _ if says(&["accessNotConfigured", "SERVICE_DISABLED"]) => Code::ApiDisabled.into(),
        _ if says(&["rateLimitExceeded", "userRateLimitExceeded", "RATE_LIMIT_EXCEEDED"]) => {
            let window = entries("details")
                .find_map(|detail| detail["metadata"]["window_start_time"].as_str()?.parse::<i64>().ok());
            let left = window.and_then(|start| {
                u64::try_from(start.saturating_add(60).saturating_sub(Timestamp::now().as_second())).ok()
            });
            Problem::from(Code::QuotaSpent)
                .with_retry_after(left.unwrap_or_else(|| memory.pace.seconds_until_free()).clamp(1, 60))
        }
        _ if says(&["dailyLimitExceeded"]) => {
            Code::QuotaSpent.saying("The Cloud project's daily quota is spent. Try again after midnight, Pacific time.")
        }
        _ if says(&["insufficientPermissions", "ACCESS_TOKEN_SCOPE_INSUFFICIENT"]) => Code::ScopeMissing.into(),
        _ if says(&["domainPolicy"]) => Code::AdminBlocked.into(),
        400 if says(&["failedPrecondition"]) => Code::NoMailbox.into(),
        404 | 410 => Code::NotFound.into(),
        400 => Code::BadRequest.saying("Google found the request not valid. Check its ids and values, and try again."),
        _ => Code::ProviderRefused.into(),
    }
}
