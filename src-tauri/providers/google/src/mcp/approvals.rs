//! Google's own approval of a read. Its form goes to the owner, and only their answer goes back.

use serde_json::{Value, json};
use vestibule_custody::Reader;
use vestibule_protocol::{Code, Result, Sheet, SheetField, shorten};

const FORM: &str = "approval_choice";
/// Google may also offer approvals for 90 days. They cannot be taken back, so we never give one.
const ONCE: &str = "ALLOW_ONCE";
const MAX_MESSAGE_CHARS: usize = 8_000;

/// Whether the owner allows it, and the `call` again with their answer to what Google `asked`.
pub async fn answer(reader: &Reader, call: &Value, asked: &Value) -> Result<(bool, Value)> {
    let form = &asked["inputRequests"][FORM]["params"];
    let choices = form["requestedSchema"]["properties"][FORM]["enum"].as_array();
    let is_known = asked["inputRequests"]
        .as_object()
        .is_some_and(|forms| forms.len() == 1)
        && choices.is_some_and(|choices| choices.contains(&ONCE.into()));
    let message = form["message"]
        .as_str()
        .filter(|_| is_known)
        .ok_or_else(|| {
            Code::BadProviderReply.saying(
                "Google asks a question about this read that Vestibule \
            cannot show. Update Vestibule.",
            )
        })?;
    let asker = reader.requester.asker.as_ref().ok_or_else(|| {
        Code::ProviderRefused.saying(
            "Google wants your approval of this read. You are asked for \
            it when an agent makes one.",
        )
    })?;
    let tool = call["name"].as_str().unwrap_or_default();
    // A yes holds for the words that the owner saw.
    let topic = format!("{tool} {} {message}", call["arguments"]);
    let is_allowed = asker
        .ask(reader.account(), &topic, sheet(tool, message))
        .await?
        .ok_or_else(|| {
            Code::TooManyPending.saying(
                "Google wants the owner's approval of this read, and they \
            have not answered yet. Call again to keep waiting.",
            )
        })?;
    let mut answered = call.clone();
    answered["requestState"] = asked["requestState"].clone();
    answered["inputResponses"] = match is_allowed {
        true => json!({FORM: {"action": "accept", "content": {FORM: ONCE}}}),
        false => json!({FORM: {"action": "decline"}}),
    };
    Ok((is_allowed, answered))
}

fn sheet(tool: &str, message: &str) -> Sheet {
    let what = tool.replace('_', " ");
    Sheet {
        title: "Google asks for your approval".to_owned(),
        verb: "Allow once".to_owned(),
        intent: "read something for which Google wants your approval".to_owned(),
        summary: format!("A read that Google asks about: {what}"),
        fields: vec![
            SheetField::new("Asked by", "Google"),
            SheetField::new("Read", what),
        ],
        text: Some(shorten(message, MAX_MESSAGE_CHARS)),
        ..Sheet::default()
    }
}
