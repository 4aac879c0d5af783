//! Tests of a request's body, for custody's rules. A server has all its tools at one address, also
//! those that send and delete, so only the message tells what a request does.

use serde_json::Value;

const WITHOUT_EFFECT: &[&str] = &[
    "server/discover",
    "initialize",
    "notifications/initialized",
    "tools/list",
];

/// Whether it is part of the handshake, or calls one of `tools`.
pub fn only_reads(body: &[u8], tools: &[&str]) -> bool {
    let message: Value = serde_json::from_slice(body).unwrap_or_default();
    WITHOUT_EFFECT
        .iter()
        .any(|method| message["method"] == *method)
        || arguments_of_call(body, tools).is_some()
}

/// `None` unless it calls one of `tools`.
pub fn arguments_of_call(body: &[u8], tools: &[&str]) -> Option<Value> {
    let message: Value = serde_json::from_slice(body).ok()?;
    let params = &message["params"];
    (message["method"] == "tools/call" && tools.iter().any(|tool| params["name"] == *tool))
        .then(|| params["arguments"].clone())
}
