//! What tells one provider's MCP server from another's.

use http::StatusCode;
use serde_json::Value;
use vestibule_custody::Response;
use vestibule_protocol::{Code, Problem};

pub struct Server {
    /// The provider's name, for advice.
    pub title: &'static str,
    pub url: &'static str,
    /// Whether it is told that we can put its forms to the owner.
    pub may_ask_owner: bool,
    /// The closed code for an answer whose HTTP status is no success.
    pub refusal: fn(&Response) -> Problem,
    /// What a tool's result holds, or what its failure means.
    pub read_result: fn(ToolResult) -> Result<Value, Failed>,
}

/// Has no `Debug`: a server's words can echo secrets.
pub struct ToolResult {
    pub is_error: bool,
    /// Of the first block that has any.
    pub text: String,
    pub structured: Option<Value>,
    pub meta: Value,
}

pub enum Failed {
    /// The server certainly did not act.
    Refused(Problem),
    Unclear(Problem),
}

impl From<Failed> for Problem {
    fn from((Failed::Refused(problem) | Failed::Unclear(problem)): Failed) -> Self {
        problem
    }
}

/// What a status means at any MCP server.
pub fn refusal(response: &Response) -> Problem {
    match response.status {
        StatusCode::TOO_MANY_REQUESTS => {
            Problem::from(Code::RateLimited).with_retry_after(response.retry_after().unwrap_or(60))
        }
        StatusCode::UNAUTHORIZED => Code::SignInFailed.into(),
        StatusCode::FORBIDDEN => Code::ProviderRefused.into(),
        // The session has ended, or the server has moved to another revision of MCP.
        StatusCode::BAD_REQUEST | StatusCode::NOT_FOUND => Code::BadProviderReply.into(),
        _ => response.with_wait(Code::ProviderUnavailable.into()),
    }
}
