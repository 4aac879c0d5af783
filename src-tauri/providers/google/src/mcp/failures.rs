//! What the refusals of Google's MCP servers mean. Their words can echo secrets, so each becomes a
//! closed code here.

use crate::{links, rest};
use serde_json::Value;
use vestibule_custody::{Response, json};
use vestibule_mcp::{Failed, ToolResult};
use vestibule_protocol::{Code, Problem};

const NOT_ENROLLED: &str = "Developer Preview Program";

/// Such a client can list tools, and every call of one gets a 401.
pub fn unmarked_client() -> Problem {
    Code::ClientRejected.saying(
        "Google's MCP servers reject this client's tokens. They take only a client that was marked \
         as an AI-powered agent when it was created. The owner must create such a client, import \
         it, and reconnect with it.").with_link(links::CLIENTS)
}

fn refused_account() -> Problem {
    Code::AdminBlocked.saying(
        "Google's MCP servers do not serve this account or its Cloud project, and ask for a \
         preview enrolment. The owner can try again in some days, or reconnect with the REST \
         route.",
    )
}

pub fn denied() -> Problem {
    Code::ConsentDenied.saying(
        "Google asked for the owner's approval of this read, and they said no. Go on without it.",
    )
}

pub fn refusal(response: &Response) -> Problem {
    match response.status.as_u16() {
        403 if String::from_utf8_lossy(&response.body).contains(NOT_ENROLLED) => refused_account(),
        // Nobody has recorded these bodies. Google's other servers share one shape.
        403 => match rest::refusal(None, response) {
            problem if problem.error == Code::ProviderRefused => Code::ProviderRefused.saying(
                "Google's MCP server refused. The owner should check that the product's API and \
                 its MCP API are both enabled, and reconnect the account.",
            ),
            problem => problem,
        },
        429 => Code::RateLimited
            .saying(
                "Google's MCP server asks for a pause. If that lasts, the project's 5,000 \
                 requests for the day are spent, and return at midnight, Pacific time.",
            )
            .with_retry_after(response.retry_after().unwrap_or(60)),
        _ => vestibule_mcp::refusal(response),
    }
}

pub fn read_result(result: ToolResult) -> Result<Value, Failed> {
    if !result.is_error {
        let value = result
            .structured
            .or_else(|| json::parse(result.text.as_bytes()).ok());
        return value
            .filter(Value::is_object)
            .ok_or_else(|| Failed::Unclear(Code::BadProviderReply.into()));
    }
    let details = result.meta["google.com/error"]["details"].as_array();
    let has_reason = |reason: &str| {
        details
            .into_iter()
            .flatten()
            .any(|it| it["reason"] == reason)
    };
    let text = result.text.to_lowercase();
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| text.contains(phrase));
    Err(Failed::Refused(if has_reason("UserDeniedAction") {
        denied()
    } else if has_reason("AdminPolicyBlock") {
        Code::AdminBlocked.saying(
            "The Workspace administrator's policy for agents blocks this. \
            The owner can ask them to allow it.",
        )
    } else if result.text.contains(NOT_ENROLLED) {
        refused_account()
    } else if says(&["not found", "invalid id"]) {
        Code::NotFound.into()
    } else if says(&["insufficient authentication scopes"]) {
        Code::ScopeMissing.into()
    } else {
        // Any other words could also be those of a failure after a write.
        return Err(Failed::Unclear(Code::ProviderRefused.into()));
    }))
}
