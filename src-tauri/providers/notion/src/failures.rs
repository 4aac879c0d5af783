//! The failures of Notion's tools. Their words can echo secrets, so each becomes a closed code
//! here.

use serde_json::Value;
use vestibule_custody::json::parse;
use vestibule_mcp::{Failed, ToolResult};
use vestibule_protocol::{Code, Problem};

/// Notion's answers have no version, and change without notice.
pub fn not_understood(what: &str) -> Problem {
    Code::BadProviderReply.saying(format!(
        "Notion said {what} in a form that Vestibule does not understand. Use Notion itself for \
         now, and update Vestibule."
    ))
}

pub fn read_result(result: ToolResult) -> Result<Value, Failed> {
    let in_text = parse::<Value>(result.text.as_bytes())
        .ok()
        .filter(Value::is_object);
    let structured = result.structured.filter(Value::is_object);
    let said = [&structured, &in_text]
        .into_iter()
        .flatten()
        .find_map(|answer| {
            [&answer["error"], answer]
                .into_iter()
                .find(|it| it["code"].is_string())
        });
    if result.is_error || said.is_some() {
        return Err(failed(said.unwrap_or(&Value::Null)));
    }
    in_text
        .or(structured)
        .ok_or_else(|| Failed::Unclear(not_understood("its answer")))
}

/// Only these codes come before Notion acts. A 503 can follow a save.
fn failed(said: &Value) -> Failed {
    Failed::Refused(match said["code"].as_str().unwrap_or_default() {
        "rate_limited" => {
            let seconds = said["retry_after_seconds"]
                .as_f64()
                .map_or(60, |it| it.ceil() as u64);
            Problem::from(Code::RateLimited).with_retry_after(seconds)
        }
        "object_not_found" => Code::NotFound.saying(
            "Notion has no such page, or the owner cannot see it. Take the `id` from \
             notion_search.",
        ),
        "validation_error" | "invalid_request" | "restricted_resource" | "unauthorized" => {
            Code::ProviderRefused.into()
        }
        _ => return Failed::Unclear(Code::ProviderUnavailable.into()),
    })
}
