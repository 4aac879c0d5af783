//! Finding the field that each of a call's arguments is meant for. A spelling whose meaning is
//! plain is taken, and any other is refused with the field's name.

use super::values::{Field, is_blank, plain_name};
use crate::{Code, Problem, Result, reveal_line, shorten};
use serde_json::{Map, Value};

/// The only key of an object that stands in for an argument whose JSON could not be read.
pub const UNREADABLE: &str = "$unreadable";

/// Gemini CLI adds this to every tool, for its own scheduling.
const ADDED_BY_CLIENTS: &[&str] = &["waitforprevious"];

/// What other tools call these fields, without case or separators.
const OTHER_NAMES: &[(&str, &[&str])] = &[
    (
        "id",
        &[
            "messageid",
            "threadid",
            "thread",
            "fileid",
            "url",
            "link",
            "issueid",
            "issue",
            "issuenumber",
            "number",
        ],
    ),
    ("query", &["q", "search"]),
    ("name", &["q", "query", "search"]),
    ("limit", &["maxresults", "pagesize", "perpage"]),
    ("cursor", &["pagetoken", "nextcursor"]),
    ("body", &["text", "description", "content"]),
    ("project", &["repo", "repository", "team"]),
    ("status", &["state"]),
    ("label", &["labels"]),
    ("labels", &["label"]),
    ("assignee", &["assignees"]),
    ("start", &["timemin"]),
    ("end", &["timemax"]),
    ("reply_to_message", &["replytomessageid"]),
    ("forward_message", &["forward", "forwardmessageid"]),
    ("due", &["duedate"]),
    ("attachment", &["filename", "name"]),
    (
        "text",
        &["fulltext", "content", "contains", "body", "message"],
    ),
    ("channel", &["channelid", "id", "link", "url", "thread"]),
    ("thread", &["threadts", "replyto"]),
    ("people", &["attendees", "emails"]),
    ("minutes", &["duration", "durationminutes"]),
    ("time_zones", &["timezone"]),
    ("operation", &["id", "operationid"]),
];

/// No value of these fields could be a word such as "null", so there it means that the field is
/// left out.
const NEVER_A_WORD: &[&str] = &[
    "account",
    "cursor",
    "limit",
    "quoted",
    "status",
    "project",
    "start",
    "end",
    "replaces",
    "reply_to_message",
    "reply_all",
    "forward_message",
    "from",
    "wait",
    "due",
    "hours",
    "minutes",
    "weekends",
    "people",
    "time_zones",
    "cc",
    "thread",
];

/// A call's arguments, each under the name of the field that it is meant for.
pub(super) struct Arguments {
    tool: &'static str,
    values: Map<String, Value>,
}

impl Arguments {
    pub(super) fn sort(tool: &'static str, fields: &[&'static str], given: Value) -> Result<Self> {
        let given = match given {
            Value::Object(given) => given,
            Value::Null => Map::new(),
            _ => return Err(misfit(tool, "they must be a JSON object")),
        };
        let mut values = Map::new();
        for (name, value) in given {
            let plain = plain_name(&name);
            // Given to another tool, these mean something else.
            let meant = match (tool, plain.as_str()) {
                ("work_comment", "comment") => "body",
                ("mail_attachment", "number") => "attachment",
                (_, plain) => plain,
            };
            let Some(field) = field_meant_by(meant, fields) else {
                if is_blank(&value) || ADDED_BY_CLIENTS.contains(&plain.as_str()) {
                    continue;
                }
                let known = fields
                    .iter()
                    .map(|field| format!("`{field}`"))
                    .collect::<Vec<_>>()
                    .join(", ");
                let known = if fields.is_empty() {
                    "it takes none".to_owned()
                } else {
                    format!("use {known}")
                };
                return Err(misfit(
                    tool,
                    &format!(
                        "unknown field `{}`; {known}",
                        reveal_line(&shorten(&name, 60))
                    ),
                ));
            };
            // Under another name, a blank is a filler and never a wish to erase.
            if is_blank(&value) && (name != field || values.contains_key(field)) {
                continue;
            }
            if values
                .insert(field.to_owned(), value.clone())
                .is_some_and(|first| first != value && !is_blank(&first))
            {
                return Err(misfit(
                    tool,
                    &format!("`{field}` is given twice, under two names"),
                ));
            }
        }
        Ok(Self { tool, values })
    }

    pub(super) fn take<T: Field>(&mut self, field: &'static str) -> Result<T> {
        let value = self.values.remove(field).unwrap_or_default();
        if value.get(UNREADABLE).is_some() {
            let cause = "is not valid JSON. Half of an emoji, such as a lone \\ud83c, does that";
            return Err(misfit(self.tool, &format!("`{field}` {cause}")));
        }
        let word = value.as_str().map(plain_name).unwrap_or_default();
        let is_left_out =
            NEVER_A_WORD.contains(&field) && matches!(word.as_str(), "null" | "none" | "undefined");
        T::read(field, if is_left_out { Value::Null } else { value })
            .map_err(|cause| misfit(self.tool, &format!("`{field}` {cause}")))
    }
}

fn misfit(tool: &str, cause: &str) -> Problem {
    Code::BadRequest.saying(format!(
        "The arguments do not fit {tool}: {cause}. Correct them and call again."
    ))
}

fn field_meant_by(plain: &str, fields: &[&'static str]) -> Option<&'static str> {
    let has_other_name = |field: &&&str| {
        OTHER_NAMES
            .iter()
            .any(|(own, others)| own == *field && others.contains(&plain))
    };
    fields
        .iter()
        .find(|field| plain_name(field) == plain)
        .or_else(|| fields.iter().find(has_other_name))
        .copied()
}

#[cfg(test)]
mod tests {
    use crate::tools::Tool;
    use serde_json::{Value, json};

    #[test]
    fn plain_spellings_mean_the_same_as_the_schemas() {
        let two = json!({"to": ["\"Desk, Front\" <a@example.org>", "b@example.org"], "body": "x"});
        let one = json!({"to": ["a@example.org"], "body": "x"});
        for (tool, spelled, meant) in [
            (
                "mail_draft",
                json!({"to": "a@example.org", "body": "x", "cc": "", "bcc": []}),
                one.clone(),
            ),
            (
                "mail_draft",
                json!({"to": "[\"a@example.org\"]", "text": "x", "cc": [""]}),
                one.clone(),
            ),
            (
                "mail_draft",
                json!({"To": {"email": "a@example.org"}, "body": "x", "replaces": "null"}),
                one,
            ),
            (
                "mail_draft",
                json!({"to": "\"Desk, Front\" <a@example.org>; b@example.org,", "body": "x"}),
                two.clone(),
            ),
            (
                "mail_draft",
                json!({
                    "to": [{"name": "Desk, Front", "email": "a@example.org"}, "b@example.org"],
                    "body": "x"
                }),
                two,
            ),
            (
                "mail_search",
                json!({"limit": "5", "wait_for_previous": true}),
                json!({"limit": 5}),
            ),
            (
                "mail_search",
                json!({"maxResults": 5.0, "q": "x"}),
                json!({"limit": 5, "query": "x"}),
            ),
            (
                "mail_search",
                json!({"limit": 0, "cursor": "None", "account": []}),
                json!({}),
            ),
            (
                "mail_search",
                json!({"limit": 1e12}),
                json!({"limit": u32::MAX}),
            ),
            (
                "mail_read",
                json!({"message_id": "a", "quoted": "True"}),
                json!({"id": "a", "quoted": true}),
            ),
            (
                "work_show",
                json!({"id": 12, "repo": "a/b"}),
                json!({"id": "12", "project": "a/b"}),
            ),
            (
                "work_comment",
                json!({"id": "a", "comment": "x"}),
                json!({"id": "a", "body": "x"}),
            ),
            (
                "work_list",
                json!({"status": "In Progress"}),
                json!({"status": "in_progress"}),
            ),
            (
                "work_list",
                json!({"state": "CLOSED", "labels": ["x"]}),
                json!({"status": "closed", "label": "x"}),
            ),
            (
                "work_update",
                json!({"id": "a", "status": "closed"}),
                json!({"id": "a", "status": "done"}),
            ),
            (
                "work_update",
                json!({"id": "a", "status": "cancelled"}),
                json!({"id": "a", "status": "canceled"}),
            ),
            // Only the released spellings erase.
            (
                "work_update",
                json!({"id": "a", "status": "", "labels": "", "assignees": [], "text": ""}),
                json!({"id": "a"}),
            ),
            (
                "work_update",
                json!({"id": "a", "labels": [], "body": ""}),
                json!({"id": "a", "labels": [], "body": ""}),
            ),
        ] {
            let meant: Tool =
                serde_json::from_value(json!({"tool": tool, "arguments": meant})).unwrap();
            assert_eq!(Tool::parse(tool, spelled.clone()), Ok(meant), "{spelled}");
        }
    }

    #[test]
    fn anything_else_is_refused_by_name() {
        let refused = |tool, arguments: Value| Tool::parse(tool, arguments).unwrap_err().message;
        for (tool, arguments, words) in [
            (
                "mail_search",
                json!({"limit": "many"}),
                "`limit` must be a whole number",
            ),
            (
                "mail_search",
                json!({"limit": -1}),
                "`limit` must be a whole number",
            ),
            (
                "mail_search",
                json!({"q": "a", "query": "b"}),
                "`query` is given twice",
            ),
            (
                "mail_read",
                json!({"id": "a", "quoted": "perhaps"}),
                "`quoted` must be true or false",
            ),
            (
                "mail_read",
                json!({"id": ["a", "b"]}),
                "`id` must be one text",
            ),
            ("mail_read", json!({}), "`id` is missing"),
            (
                "mail_draft",
                json!({"body": "x", "to": [true]}),
                "`to` must be a list",
            ),
            (
                "mail_draft",
                json!({"body": "x", "bcc": "a@example.org"}),
                "unknown field `bcc`",
            ),
            (
                "work_update",
                json!({"id": "a", "comment": "Fixed."}),
                "unknown field `comment`",
            ),
            (
                "work_update",
                json!({"id": "a", "status": "blocked"}),
                "`status` must be one of: todo,",
            ),
        ] {
            assert!(
                refused(tool, arguments.clone()).contains(words),
                "{}",
                refused(tool, arguments)
            );
        }
    }
}
