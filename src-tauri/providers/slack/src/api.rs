//! Every request that Vestibule can make to Slack, and what its errors mean. Slack gives nearly all
//! of them with status 200.

use http::StatusCode;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use vestibule_custody::Purpose::{Read, SignIn, Write};
use vestibule_custody::{ApiRequest, Reader, Response, Rule};
use vestibule_protocol::{Code, Problem, Result};

pub const API: &str = "https://slack.com/api";
const LISTING: &[&str] = &["types", "exclude_archived", "limit", "cursor"];
const HISTORY: &[&str] = &[
    "channel",
    "ts",
    "oldest",
    "latest",
    "inclusive",
    "limit",
    "cursor",
];

pub const RULES: &[Rule] = &[
    Rule::new(SignIn, "POST", "slack.com/api/oauth.v2.access"),
    Rule::new(SignIn, "POST", "slack.com/api/auth.revoke"),
    Rule::new(SignIn, "GET", "slack.com/api/auth.test"),
    Rule::new(Read, "GET", "slack.com/api/auth.test"),
    Rule::new(Read, "GET", "slack.com/api/users.info").with_query(&["user"]),
    Rule::new(Read, "GET", "slack.com/api/users.conversations").with_query(LISTING),
    Rule::new(Read, "GET", "slack.com/api/conversations.list").with_query(LISTING),
    Rule::new(Read, "GET", "slack.com/api/conversations.info")
        .with_query(&["channel", "include_num_members"]),
    Rule::new(Read, "GET", "slack.com/api/conversations.history").with_query(HISTORY),
    Rule::new(Read, "GET", "slack.com/api/conversations.replies").with_query(HISTORY),
    Rule::new(Read, "POST", "slack.com/api/assistant.search.context"),
    Rule::new(Write, "POST", "slack.com/api/chat.postMessage").with_body(is_quiet),
];

const DEAD_TOKEN: &[&str] = &[
    "invalid_auth",
    "not_authed",
    "token_expired",
    "token_revoked",
    "account_inactive",
];
/// Slack may have acted before any of these.
pub const FAULTS: &[&str] = &[
    "internal_error",
    "fatal_error",
    "service_unavailable",
    "request_timeout",
];
/// The beginnings of the errors with which Slack turns a message down before it posts.
const REFUSALS: &[&str] = &[
    "channel_not_found",
    "not_in_channel",
    "is_archived",
    "no_text",
    "invalid_",
    "restricted_action",
    "missing_scope",
    "msg_too_long",
    "msg_blocks_too_long",
    "no_permission",
    "access_denied",
    "ekm_access_denied",
    "cannot_reply_to_message",
    "not_allowed_token_type",
    "team_access_not_granted",
];

fn is_quiet(body: &[u8]) -> bool {
    let post: Value = serde_json::from_slice(body).unwrap_or_default();
    ["unfurl_links", "unfurl_media", "link_names"]
        .iter()
        .all(|option| post[option] == false)
        && post["reply_broadcast"].is_null()
}

pub fn listed_place(place: &str) -> &'static str {
    let mut listed = RULES
        .iter()
        .filter_map(|rule| rule.place_for(Read).or(rule.place_for(Write)));
    listed.find(|listed| *listed == place).unwrap_or_default()
}

#[derive(Deserialize)]
struct Verdict {
    ok: bool,
    #[serde(default)]
    error: String,
}

pub fn status_of(response: &Response) -> StatusCode {
    if response.status != StatusCode::OK {
        return response.status;
    }
    let Ok(Verdict { ok, error }) = response.json() else {
        return StatusCode::BAD_GATEWAY;
    };
    let is_refusal = REFUSALS.iter().any(|refusal| error.starts_with(refusal));
    match error.as_str() {
        _ if ok => StatusCode::OK,
        "ratelimited" | "rate_limited" => StatusCode::TOO_MANY_REQUESTS,
        error if DEAD_TOKEN.contains(&error) => StatusCode::UNAUTHORIZED,
        error if FAULTS.contains(&error) => StatusCode::INTERNAL_SERVER_ERROR,
        // An error that is not known does not prove that nothing was posted.
        _ if response.place.ends_with("chat.postMessage") && !is_refusal => {
            StatusCode::INTERNAL_SERVER_ERROR
        }
        _ => StatusCode::BAD_REQUEST,
    }
}

pub fn refusal(response: &Response) -> Problem {
    if response.status == StatusCode::TOO_MANY_REQUESTS {
        return Problem::from(Code::RateLimited)
            .with_retry_after(response.retry_after().unwrap_or(60));
    }
    let error = response
        .json::<Verdict>()
        .map(|verdict| verdict.error)
        .unwrap_or_default();
    match error.as_str() {
        "channel_not_found" | "thread_not_found" | "message_not_found" | "user_not_found" => {
            Code::NotFound.into()
        }
        "missing_scope" => Code::ScopeMissing.into(),
        "invalid_cursor" => Code::BadCursor.into(),
        "not_in_channel" => Code::ProviderRefused
            .saying("The owner is not in that channel. They can join it in Slack."),
        "is_archived" => Code::ProviderRefused.saying("That channel is archived. Choose another."),
        "feature_not_enabled" => Code::ProviderRefused.saying(
            "Slack's search is not open to apps in this workspace, which can depend on its plan. \
             Use slack_read on a channel.",
        ),
        error if error.starts_with("restricted_action") => Code::ProviderRefused.saying(
            "The workspace's settings do not let the owner post there. Choose another channel.",
        ),
        _ => Code::ProviderRefused.into(),
    }
}

/// Where a list goes on.
#[derive(Default, Deserialize)]
pub struct Paging {
    next_cursor: Option<String>,
}

impl Paging {
    pub fn next(self) -> Option<String> {
        self.next_cursor.filter(|cursor| !cursor.is_empty())
    }
}

/// An empty value is left out.
pub async fn get<T: DeserializeOwned>(
    reader: &Reader,
    method: &str,
    query: &[(&str, &str)],
) -> Result<T> {
    let given = query.iter().filter(|(_, value)| !value.is_empty());
    let request = given.fold(
        ApiRequest::get(API, &[method])?,
        |request, (name, value)| request.query(name, value),
    );
    read(reader, &request).await
}

pub async fn read<T: DeserializeOwned>(reader: &Reader, request: &ApiRequest) -> Result<T> {
    match reader.read(request).await? {
        response if response.status.is_success() => response.json(),
        response => Err(reader.refusal(&response)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn the_only_write_is_a_quiet_post() {
        assert_eq!(
            Rule::list(RULES, Write),
            ["POST slack.com/api/chat.postMessage"]
        );
        let quiet = json!({"unfurl_links": false, "unfurl_media": false, "link_names": false});
        assert!(is_quiet(quiet.to_string().as_bytes()));
        for option in [
            "unfurl_links",
            "unfurl_media",
            "link_names",
            "reply_broadcast",
        ] {
            let mut loud = quiet.clone();
            loud[option] = true.into();
            assert!(!is_quiet(loud.to_string().as_bytes()), "{option}");
        }
    }
}
