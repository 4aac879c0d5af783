//! Google's own approval of a call.

use base64::prelude::*;
use serde_json::{Value, json};

use super::{protocol_error, tool_error};
use crate::wire::{Outcome, Request};

/// `None` if the call carries the user's yes. Otherwise the result that takes its place.
pub(super) fn unless_given(request: &Request, params: &Value) -> Outcome<Option<Value>> {
    let capabilities = &params["_meta"]["io.modelcontextprotocol/clientCapabilities"];
    if !capabilities["elicitation"]["form"].is_object() {
        return Err(protocol_error(
            request,
            400,
            -32021,
            "Missing required client capability",
        ));
    }
    // It holds only for the identical call.
    let state = BASE64_STANDARD.encode(format!("{} {}", params["name"], params["arguments"]));
    if params["requestState"] == state {
        let answer = &params["inputResponses"]["approval_choice"];
        let choice = answer["content"]["approval_choice"]
            .as_str()
            .unwrap_or_default();
        let is_yes = answer["action"] == "accept" && choice.starts_with("ALLOW_");
        return Ok(
            (!is_yes).then(|| tool_error(request, "The user denied it.", Some("UserDeniedAction")))
        );
    }
    let choice = json!({
        "type": "string",
        "title": "Choose",
        "enum": ["ALLOW_ONCE", "ALLOW_OWNER_ALWAYS", "DENY_ONCE"],
        "enumNames": ["Allow once", "Always allow for this sender", "Deny"],
    });
    let form = json!({
        "message": "Allow this agent to read data from **outside your organisation**?",
        "requestedSchema": {"type": "object", "properties": {"approval_choice": choice}},
    });
    Ok(Some(json!({
        "resultType": "input_required",
        "requestState": state,
        "inputRequests": {"approval_choice": {"method": "elicitation/create", "params": form}},
    })))
}
