//! The tools of each server, with the names of their arguments.

use serde_json::{Map, Value, json};

use crate::google::Api;

const PAGING: &str = "pageSize pageToken";
const DRAFT: &str = "to cc bcc subject body htmlBody attachments";

/// Those that the product must never call are here too.
const TOOLS: &[(Api, &str, &[&str])] = &[
    (
        Api::Gmail,
        "search_threads",
        &["query includeTrash view", PAGING],
    ),
    (Api::Gmail, "get_thread", &["threadId messageFormat"]),
    (Api::Gmail, "get_message", &["messageId messageFormat"]),
    (
        Api::Gmail,
        "create_draft",
        &[DRAFT, "replyToMessageId includeSignature"],
    ),
    (Api::Gmail, "get_draft", &["draftId messageFormat"]),
    (Api::Gmail, "list_drafts", &["query view", PAGING]),
    (Api::Gmail, "update_draft", &[DRAFT, "draftId"]),
    (Api::Gmail, "send_message", &[DRAFT]),
    (Api::Gmail, "trash_message", &["messageId"]),
    (Api::Gmail, "label_message", &["messageId labelIds"]),
    (
        Api::Calendar,
        "list_events",
        &[
            "calendarId startTime endTime timeZone fullText orderBy eventType",
            PAGING,
        ],
    ),
    (Api::Calendar, "list_calendars", &[PAGING]),
    (
        Api::Drive,
        "search_files",
        &["query orderBy excludeContentSnippets", PAGING],
    ),
    (
        Api::Drive,
        "get_file_metadata",
        &["fileId excludeContentSnippets"],
    ),
];

fn of(api: Api) -> impl Iterator<Item = (&'static str, Vec<&'static str>)> {
    let own = TOOLS.iter().filter(move |(own, ..)| *own == api);
    own.map(|(_, name, groups)| (*name, groups.iter().flat_map(|it| it.split(' ')).collect()))
}

pub(super) fn list(api: Api) -> Value {
    let schema = |name: &str| match name {
        "pageSize" => json!({"type": "integer", "format": "int32"}),
        "includeTrash" | "includeSignature" | "excludeContentSnippets" => {
            json!({"type": "boolean"})
        }
        "to" | "cc" | "bcc" | "attachments" | "eventType" | "labelIds" => json!({"type": "array"}),
        _ => json!({"type": "string"}),
    };
    let describe = |(name, arguments): (&str, Vec<&str>)| {
        let properties: Map<_, _> = arguments
            .into_iter()
            .map(|it| (it.into(), schema(it)))
            .collect();
        json!({"name": name, "inputSchema": {"type": "object", "properties": properties}})
    };
    of(api).map(describe).collect()
}

/// Whether the server has that tool, and it takes all of `arguments`.
pub(super) fn takes(api: Api, tool: &str, arguments: &Value) -> bool {
    let mut given = arguments.as_object().into_iter().flatten();
    let known = of(api).find(|(name, _)| *name == tool);
    known.is_some_and(|(_, known)| {
        given.all(|(name, value)| known.contains(&&**name) && !value.is_null())
    })
}
