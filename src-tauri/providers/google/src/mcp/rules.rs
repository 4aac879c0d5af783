//! Every request that Vestibule can make for an account on this route. The servers also have tools
//! that send, trash, label and give a file's content, so the rules read the message.

use vestibule_custody::Purpose::{Read, Write};
use vestibule_custody::Rule;
use vestibule_mcp::messages::{arguments_of_call, only_reads};

const GMAIL_READS: &[&str] = &[
    "search_threads",
    "get_thread",
    "get_message",
    "get_draft",
    "list_drafts",
];
const CALENDAR_READS: &[&str] = &["list_events", "list_calendars"];
const DRIVE_READS: &[&str] = &["search_files", "get_file_metadata"];
/// Without Bcc and attachments, which no sheet shows.
pub const DRAFT_ARGUMENTS: &[&str] = &[
    "to",
    "cc",
    "subject",
    "body",
    "replyToMessageId",
    "includeSignature",
];

pub const RULES: &[Rule] = &[
    Rule::new(Read, "POST", "gmailmcp.googleapis.com/mcp/v1")
        .with_body(|body| only_reads(body, GMAIL_READS)),
    Rule::new(Read, "POST", "calendarmcp.googleapis.com/mcp/v1")
        .with_body(|body| only_reads(body, CALENDAR_READS)),
    Rule::new(Read, "POST", "drivemcp.googleapis.com/mcp/v1").with_body(reads_only_metadata),
    Rule::new(Write, "POST", "gmailmcp.googleapis.com/mcp/v1").with_body(creates_draft),
];

/// Unless it is told not to, Drive's server gives the opening of each file.
fn reads_only_metadata(body: &[u8]) -> bool {
    only_reads(body, &[])
        || arguments_of_call(body, DRIVE_READS)
            .is_some_and(|given| given["excludeContentSnippets"] == true)
}

fn creates_draft(body: &[u8]) -> bool {
    let given = arguments_of_call(body, &["create_draft"]).unwrap_or_default();
    given.as_object().is_some_and(|given| {
        given
            .keys()
            .all(|name| DRAFT_ARGUMENTS.contains(&name.as_str()))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::{Value, json};
    use vestibule_custody::{ApiRequest, Purpose};

    fn purposes(product: &str, tool: &str, arguments: Value) -> Vec<Purpose> {
        let call =
            json!({"method": "tools/call", "params": {"name": tool, "arguments": arguments}});
        let request = ApiRequest::post(&format!("https://{product}mcp.googleapis.com/mcp/v1"), &[])
            .unwrap()
            .json(&call);
        let is_allowed =
            |rules: &[Rule], purpose| rules.iter().any(|it| it.allows(purpose, &request));
        assert!(
            ![Read, Write]
                .into_iter()
                .any(|it| is_allowed(crate::rest::RULES, it))
        );
        [Read, Write]
            .into_iter()
            .filter(|it| is_allowed(RULES, *it))
            .collect()
    }

    #[test]
    fn only_the_named_reads_and_a_plain_draft_pass() {
        assert_eq!(purposes("gmail", "get_message", json!({})), [Read]);
        assert_eq!(
            purposes("gmail", "create_draft", json!({"body": ""})),
            [Write]
        );
        assert_eq!(
            purposes(
                "drive",
                "search_files",
                json!({"excludeContentSnippets": true})
            ),
            [Read]
        );
        for (product, tool, arguments) in [
            ("gmail", "send_message", json!({})),
            ("gmail", "reply", json!({})),
            ("gmail", "trash_message", json!({})),
            ("gmail", "label_thread", json!({})),
            ("gmail", "update_draft", json!({})),
            ("gmail", "create_draft", json!({"bcc": ["a@example.com"]})),
            ("gmail", "create_draft", json!({"attachments": []})),
            ("calendar", "create_event", json!({})),
            ("calendar", "create_draft", json!({})),
            ("drive", "search_files", json!({})),
            (
                "drive",
                "read_file_content",
                json!({"excludeContentSnippets": true}),
            ),
        ] {
            assert_eq!(purposes(product, tool, arguments), [], "{tool}");
        }
    }

    #[test]
    fn no_rest_request_passes() {
        let drafts = "https://gmail.googleapis.com/gmail/v1/users/me/drafts";
        let (list, create) = (ApiRequest::get(drafts, &[]), ApiRequest::post(drafts, &[]));
        for (purpose, request) in [(Read, list.unwrap()), (Write, create.unwrap())] {
            assert!(!RULES.iter().any(|rule| rule.allows(purpose, &request)));
        }
    }
}
