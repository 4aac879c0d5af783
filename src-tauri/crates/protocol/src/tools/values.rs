//! Reading one argument's value as models and clients spell it.

use crate::{Priority, StatusFilter, WorkStatus};
use serde_json::Value;

pub(super) fn plain_name(name: &str) -> String {
    name.replace(['_', '-', ' ', '\''], "").to_lowercase()
}

/// What models put into a field that they do not mean to use.
pub(super) fn is_blank(value: &Value) -> bool {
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
                _ if matches!(field, "to" | "cc" | "people" | "time_zones") => {
                    Ok(Some(split_recipients(&text)))
                }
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
pub fn split_recipients(text: &str) -> Vec<String> {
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

impl Field for Option<Priority> {
    /// The numbers are Linear's. Its zero means none, but from a model it is a filler.
    fn read(field: &str, value: Value) -> Result<Self, String> {
        Ok(Some(
            match word(field, value)?.map(|text| plain_name(&text)).as_deref() {
                None | Some("0" | "null" | "undefined" | "unchanged") => return Ok(None),
                Some("none" | "nopriority") => Priority::None,
                Some("urgent" | "critical" | "1") => Priority::Urgent,
                Some("high" | "2") => Priority::High,
                Some("medium" | "normal" | "3") => Priority::Medium,
                Some("low" | "4") => Priority::Low,
                _ => return Err(one_of(Priority::ALL)),
            },
        ))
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
