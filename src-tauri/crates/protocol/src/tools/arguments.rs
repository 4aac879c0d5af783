//! Reading a tool's arguments as models and clients spell them. A spelling whose meaning is plain
//! is taken, and any other is refused with the field's name.

use crate::{Code, Problem, Result, StatusFilter, WorkStatus, reveal_line, shorten};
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
    "cc",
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
            // Given to another tool, a comment would take the place of the description.
            let is_comment = (tool, plain.as_str()) == ("work_comment", "comment");
            let Some(field) = field_meant_by(if is_comment { "body" } else { &plain }, fields)
            else {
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

fn plain_name(name: &str) -> String {
    name.replace(['_', '-', ' ', '\''], "").to_lowercase()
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

/// What models put into a field that they do not mean to use.
fn is_blank(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::String(text) => text.trim().is_empty(),
        Value::Array(items) => items.iter().all(is_blank),
        Value::Object(fields) => fields.is_empty(),
        Value::Bool(_) | Value::Number(_) => false,
    }
}

/// The type of a tool's field. An error finishes a sentence that begins with the field's name.
pub(super) trait Field: Sized {
    fn read(field: &str, value: Value) -> Result<Self, String>;
}

impl Field for String {
    fn read(field: &str, value: Value) -> Result<Self, String> {
        Option::read(field, value)?.ok_or_else(|| "is missing".to_owned())
    }
}

impl Field for Option<String> {
    fn read(_: &str, mut value: Value) -> Result<Self, String> {
        while let Some([only]) = value.as_array_mut().map(Vec::as_mut_slice) {
            value = only.take();
        }
        match value {
            // An empty text stays, because `work_update` takes it as "erase".
            Value::String(text) => Ok(Some(text)),
            Value::Number(number) => Ok(Some(number.to_string())),
            _ if is_blank(&value) => Ok(None),
            _ => Err("must be one text".to_owned()),
        }
    }
}

impl Field for Option<Vec<String>> {
    fn read(field: &str, value: Value) -> Result<Self, String> {
        match value {
            // Only the empty list itself means "erase".
            Value::Array(items) if items.is_empty() => Ok(Some(Vec::new())),
            _ if is_blank(&value) => Ok(None),
            Value::Array(items) => items
                .iter()
                .filter(|item| !is_blank(item))
                .map(list_item)
                .collect::<Result<_, _>>()
                .map(Some),
            Value::String(text) => match serde_json::from_str(&text) {
                Ok(list @ (Value::Array(_) | Value::Null)) => Self::read(field, list),
                _ if matches!(field, "to" | "cc") => Ok(Some(split_recipients(&text))),
                _ => Ok(Some(vec![text])),
            },
            one => Ok(Some(vec![list_item(&one)?])),
        }
    }
}

/// A text, or an object for a person or a label.
fn list_item(item: &Value) -> Result<String, String> {
    let text = |key| {
        item.get(key)
            .and_then(Value::as_str)
            .filter(|text| !text.trim().is_empty())
    };
    match (item, text("name"), text("email").or(text("address"))) {
        (Value::String(text), ..) => Ok(text.clone()),
        (Value::Number(number), ..) => Ok(number.to_string()),
        (_, Some(name), Some(address)) => Ok(crate::Mailbox {
            name: Some(name.to_owned()),
            address: address.to_owned(),
        }
        .to_string()),
        (_, Some(only), None) | (_, None, Some(only)) => Ok(only.to_owned()),
        _ => Err("must be a list of texts".to_owned()),
    }
}

/// Splits at each comma or semicolon that follows an address. One inside a name stays.
fn split_recipients(text: &str) -> Vec<String> {
    let (mut recipients, mut current) = (Vec::new(), String::new());
    let (mut in_quotes, mut is_escaped, mut has_address) = (false, false, false);
    for c in text.chars() {
        if matches!(c, ',' | ';') && has_address && !in_quotes {
            recipients.push(std::mem::take(&mut current));
            has_address = false;
            continue;
        }
        in_quotes ^= c == '"' && !is_escaped;
        is_escaped = c == '\\' && !is_escaped;
        has_address |= c == '@' && !in_quotes;
        current.push(c);
    }
    recipients.push(current);
    recipients
        .iter()
        .map(|one| one.trim_matches(' ').to_owned())
        .filter(|one| !one.trim().is_empty())
        .collect()
}

/// A number, a truth value or a choice, as text.
fn word(field: &str, value: Value) -> Result<Option<String>, String> {
    let text = match value {
        Value::Bool(truth) => Some(truth.to_string()),
        other => Option::<String>::read(field, other).map_err(|_| "must be one value")?,
    };
    Ok(text
        .map(|text| text.trim().to_owned())
        .filter(|text| !text.is_empty()))
}

impl Field for Option<u32> {
    /// Zero is a filler, and means the default.
    fn read(field: &str, value: Value) -> Result<Self, String> {
        match word(field, value)?.map(|text| text.parse::<f64>()) {
            None | Some(Ok(0.0)) => Ok(None),
            Some(Ok(number)) if number > 0.0 && number.fract() == 0.0 => Ok(Some(number as u32)),
            _ => Err("must be a whole number, 1 or more".to_owned()),
        }
    }
}

impl Field for Option<bool> {
    fn read(field: &str, value: Value) -> Result<Self, String> {
        match word(field, value)?.map(|text| plain_name(&text)).as_deref() {
            None => Ok(None),
            Some("true" | "yes" | "1") => Ok(Some(true)),
            Some("false" | "no" | "0") => Ok(Some(false)),
            _ => Err("must be true or false".to_owned()),
        }
    }
}

impl Field for Option<WorkStatus> {
    fn read(field: &str, value: Value) -> Result<Self, String> {
        match word(field, value)?.map(|text| plain_name(&text)).as_deref() {
            None | Some("unchanged") => Ok(None),
            Some("open" | "opened" | "reopen" | "reopened") => Ok(Some(WorkStatus::Todo)),
            Some("closed" | "close") => Ok(Some(WorkStatus::Done)),
            Some(word) => status(word)
                .map(Some)
                .ok_or_else(|| one_of(WorkStatus::ALL)),
        }
    }
}

impl Field for Option<StatusFilter> {
    fn read(field: &str, value: Value) -> Result<Self, String> {
        let Some(word) = word(field, value)?.map(|text| plain_name(&text)) else {
            return Ok(None);
        };
        let name = match word.as_str() {
            "opened" | "active" => "open",
            "any" => "all",
            word => status(word).map_or(word, |status| status.as_str()),
        };
        name.parse()
            .map(Some)
            .map_err(|_| one_of(StatusFilter::ALL))
    }
}

fn status(word: &str) -> Option<WorkStatus> {
    match word {
        "todo" | "unstarted" | "notstarted" => Some(WorkStatus::Todo),
        "inprogress" | "started" | "doing" => Some(WorkStatus::InProgress),
        "inreview" | "review" => Some(WorkStatus::InReview),
        "done" | "completed" | "complete" | "resolved" | "fixed" => Some(WorkStatus::Done),
        "canceled" | "cancelled" | "notplanned" | "wontfix" => Some(WorkStatus::Canceled),
        _ => None,
    }
}

fn one_of(choices: &[impl ToString]) -> String {
    format!(
        "must be one of: {}",
        choices
            .iter()
            .map(ToString::to_string)
            .collect::<Vec<_>>()
            .join(", ")
    )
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
