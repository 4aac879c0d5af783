//! The failures of Linear's tools. They are text that can echo secrets, so each becomes a closed
//! code here.

use serde_json::Value;
use vestibule_mcp::{Failed, ToolResult};
use vestibule_protocol::{Code, Problem};

/// Recorded words of Linear's checks of the arguments, which come before it acts. Looser words
/// could also be those of a crash after the write.
const REFUSALS: &[&str] = &[
    "are required when creating",
    "cannot be combined with",
    "not exclusive child labels",
];

pub fn read_result(result: ToolResult) -> Result<Value, Failed> {
    if result.is_error || reads_as_failure(&result.text) {
        return Err(tool_failed(&result.text));
    }
    vestibule_custody::json::parse(result.text.as_bytes()).map_err(Failed::Unclear)
}

/// For a result that is not flagged as an error.
fn reads_as_failure(text: &str) -> bool {
    ["Error:", "Entity not found", "{\"error\":"]
        .iter()
        .any(|opening| text.starts_with(opening))
}

/// Linear words a failure in one of three ways: a validation message, a sentence, or JSON with an
/// HTTP status.
fn tool_failed(text: &str) -> Failed {
    let details: Value = vestibule_custody::json::parse(text.as_bytes()).unwrap_or_default();
    let message = details["message"].as_str().unwrap_or(text).to_lowercase();
    let message = message
        .trim_start_matches("mcp error -32602: ")
        .trim_start_matches("error: ");
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| message.contains(phrase));
    let begins = |phrases: &[&str]| phrases.iter().any(|phrase| message.starts_with(phrase));

    let status = details["status"].as_u64();
    let (is_full, is_missing) = (
        says(&["issue limit", "usage limit exceeded"]),
        says(&["could not find", "not found"]),
    );
    let is_refusal = match status {
        Some(status) => matches!(status, 400 | 401 | 403 | 404 | 422 | 429),
        None => {
            is_full
                || says(REFUSALS)
                || begins(&[
                    "input validation error",
                    "could not find",
                    "entity not found",
                ])
        }
    };
    let problem = match status {
        Some(500..) => Code::ProviderUnavailable.into(),
        _ if status == Some(429) || says(&["rate limit"]) => {
            Problem::from(Code::RateLimited).with_retry_after(60)
        }
        _ if status == Some(404) || is_missing => Code::NotFound.into(),
        _ if is_full => Code::ProviderRefused.saying(
            "The workspace has reached its plan's limit on issues, so no new issue will work, \
             whatever its values. The owner must archive some or upgrade the plan.",
        ),
        _ if says(&["not exclusive"]) => Code::BadRequest.saying(
            "`labels` has two of one group, of which an issue takes one. Drop one of them.",
        ),
        _ if is_refusal => Code::ProviderRefused.into(),
        _ => Code::ProviderUnavailable.into(),
    };
    if is_refusal {
        Failed::Refused(problem)
    } else {
        Failed::Unclear(problem)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_wording_has_its_code_and_only_a_refusal_rules_a_write_out() {
        let json = |status: u16, message: &str| {
            serde_json::json!({"error": "x", "message": message, "status": status}).to_string()
        };
        for (text, code, is_refusal) in [
            (
                json(400, "Could not find referenced Issue."),
                Code::NotFound,
                true,
            ),
            ("Entity not found: Issue".to_owned(), Code::NotFound, true),
            (
                "Error: Could not find team \"X\"".to_owned(),
                Code::NotFound,
                true,
            ),
            ("Error: User X not found".to_owned(), Code::NotFound, false),
            (
                json(
                    400,
                    "You've exceeded the free issue limit for this workspace.",
                ),
                Code::ProviderRefused,
                true,
            ),
            (
                "Error: releases cannot be combined with addReleases".to_owned(),
                Code::ProviderRefused,
                true,
            ),
            (
                json(400, "labelIds not exclusive child labels"),
                Code::BadRequest,
                true,
            ),
            (json(429, "Slow down"), Code::RateLimited, true),
            (
                json(502, "Upstream not found"),
                Code::ProviderUnavailable,
                false,
            ),
            (
                "Error: The data argument must be a string".to_owned(),
                Code::ProviderUnavailable,
                false,
            ),
            (
                "Error: A reader is required".to_owned(),
                Code::ProviderUnavailable,
                false,
            ),
            (
                "Error: fetch failed".to_owned(),
                Code::ProviderUnavailable,
                false,
            ),
        ] {
            let failed = tool_failed(&text);
            assert_eq!(
                (
                    matches!(failed, Failed::Refused(_)),
                    Problem::from(failed).error
                ),
                (is_refusal, code),
                "{text}"
            );
        }
    }
}
