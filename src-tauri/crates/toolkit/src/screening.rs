//! Withholding secrets from a whole result, whichever tool made it.

use crate::withheld::{Origin, Withholder};
use serde_json::{Map, Value};
use vestibule_custody::ConnectedAccounts;
use vestibule_protocol::Result;

/// Fields that hold no free text. Most of them the agent must be able to repeat.
const NOT_FREE_TEXT: [&str; 18] = [
    "id",
    "thread",
    "cursor",
    "link",
    "account",
    "operation",
    "project",
    "channel",
    "calendar",
    "date",
    "created",
    "updated",
    "start",
    "end",
    "untrusted",
    "labels",
    "state",
    "time_zone",
];

pub struct Screening<'a> {
    pub withholder: &'a Withholder,
    pub connected: &'a ConnectedAccounts,
}

impl Screening<'_> {
    /// The texts of one object are judged together, since a title can name the code that a
    /// description gives. What an object does not say of its origin, it has from the one around it.
    pub fn screen(&self, value: &mut Value, around: &Origin) -> Result<()> {
        match value {
            Value::Array(items) => items
                .iter_mut()
                .try_for_each(|item| self.screen(item, around)),
            Value::Object(fields) => {
                let origin = self.origin_of(fields, around);
                let content = fields.iter().filter(|(name, _)| is_content(name));
                let content: Vec<_> = content.flat_map(|(_, value)| texts(value)).collect();
                let secrets = self.withholder.secrets_in(&origin.subject, &content);
                if !secrets.is_empty() {
                    let mask = self.withholder.mask_for(origin.clone(), &secrets)?;
                    // A link can repeat the words of a title.
                    let content = fields
                        .iter_mut()
                        .filter(|(name, _)| is_content(name) || *name == "link");
                    content.for_each(|(_, value)| replace_texts(value, &mask));
                }
                fields
                    .values_mut()
                    .try_for_each(|value| self.screen(value, &origin))
            }
            _ => Ok(()),
        }
    }

    fn origin_of(&self, fields: &Map<String, Value>, around: &Origin) -> Origin {
        let first = |names: &[&str]| names.iter().find_map(|name| fields.get(*name)?.as_str());
        let own = |names: &[&str], outer: &str| first(names).unwrap_or(outer).to_owned();
        let account = first(&["account"])
            .and_then(|name| self.connected.accounts.iter().find(|it| it.is_named(name)));
        Origin {
            account: account
                .map_or(&around.account, |account| &account.key)
                .clone(),
            id: format!(
                "{} {} {}",
                around.id,
                own(&["operation", "id"], ""),
                own(&["author"], "")
            ),
            sender: own(&["from", "author", "organizer"], &around.sender),
            subject: own(&["subject", "title", "summary"], &around.subject),
        }
    }
}

fn is_content(field: &str) -> bool {
    !NOT_FREE_TEXT.contains(&field)
}

/// The value if it is a text, or the texts in it if it is a list.
fn texts(value: &Value) -> impl Iterator<Item = &str> {
    value
        .as_array()
        .map_or(std::slice::from_ref(value), Vec::as_slice)
        .iter()
        .filter_map(Value::as_str)
}

fn replace_texts(value: &mut Value, mask: &impl Fn(&str) -> String) {
    match value {
        Value::String(text) => *text = mask(text),
        Value::Array(items) => items.iter_mut().for_each(|item| replace_texts(item, mask)),
        Value::Object(fields) => fields
            .iter_mut()
            .filter(|(name, _)| is_content(name))
            .for_each(|(_, it)| replace_texts(it, mask)),
        _ => {}
    }
}

/// Visits every text in `value`, with the name of the field that holds it.
pub fn each_text<'a>(name: &str, value: &'a Value, visit: &mut impl FnMut(&str, &'a str)) {
    match value {
        Value::String(text) => visit(name, text),
        Value::Array(items) => items.iter().for_each(|item| each_text(name, item, visit)),
        Value::Object(fields) => fields
            .iter()
            .for_each(|(name, value)| each_text(name, value, visit)),
        _ => {}
    }
}
