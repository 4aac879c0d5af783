//! A message in Gmail's four formats.

use base64::prelude::*;
use serde_json::{Value, json};

use super::message::{Message, Part};
use crate::{
    google::{Switches, api::Call},
    secrets::random,
    wire::{Outcome, sparse},
};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Format {
    Full,
    Metadata,
    Minimal,
    Raw,
}

impl Format {
    pub fn of(call: &Call) -> Outcome<Self> {
        match &*call
            .request
            .param("format")
            .unwrap_or("full")
            .to_lowercase()
        {
            "full" => Ok(Self::Full),
            "metadata" => Ok(Self::Metadata),
            "minimal" => Ok(Self::Minimal),
            "raw" => Ok(Self::Raw),
            _ => Err(call.invalid("value at 'format'")),
        }
    }

    pub fn has_content(self) -> bool {
        matches!(self, Self::Full | Self::Raw)
    }

    pub fn units(self) -> u64 {
        if self.has_content() { 60 } else { 20 }
    }
}

pub(super) fn message(
    message: &Message,
    format: Format,
    wanted: &[&str],
    switches: &Switches,
) -> Value {
    let root = &message.root;
    let payload = match format {
        Format::Full => part(root, "", switches),
        Format::Metadata => {
            sparse(json!({"mimeType": root.mime, "headers": headers(root, wanted)}))
        }
        Format::Minimal | Format::Raw => Value::Null,
    };
    sparse(json!({
        "id": message.id,
        "threadId": message.thread,
        "labelIds": message.labels,
        "snippet": message.snippet,
        "payload": payload,
        "sizeEstimate": message.raw.len(),
        "raw": (format == Format::Raw).then(|| BASE64_URL_SAFE.encode(&message.raw)),
        "historyId": message.history.to_string(),
        "internalDate": (message.date * 1000).to_string(),
    }))
}

fn headers(part: &Part, wanted: &[&str]) -> Vec<Value> {
    let chosen = |name: &str| {
        wanted.is_empty()
            || wanted
                .iter()
                .any(|wanted| wanted.eq_ignore_ascii_case(name))
    };
    part.headers
        .iter()
        .filter(|(name, _)| chosen(name))
        .map(|(name, value)| json!({"name": name, "value": value}))
        .collect()
}

fn part(this: &Part, id: &str, switches: &Switches) -> Value {
    let size = this.data.len();
    let body = if size == 0 {
        json!({"size": 0})
    } else if this.filename.is_empty()
        && this.mime.starts_with("text/")
        && size <= switches.inline_text_limit
    {
        json!({"size": size, "data": BASE64_URL_SAFE.encode(&this.data)})
    } else {
        // Gmail gives another id for the same part on every read.
        json!({
            "attachmentId": format!("ANGjdJ{}_{}", random(40), id.replace('.', "-")),
            "size": size
        })
    };
    let prefix = if id.is_empty() {
        String::new()
    } else {
        format!("{id}.")
    };
    let parts = this
        .children
        .iter()
        .enumerate()
        .map(|(at, child)| part(child, &format!("{prefix}{at}"), switches));
    let mut value = json!({"partId": id, "mimeType": this.mime, "filename": this.filename});
    value["headers"] = headers(this, &[]).into();
    value["body"] = body;
    value["parts"] = parts.collect();
    sparse(value)
}

pub(super) fn attachment(message: &Message, id: &str) -> Option<Value> {
    let mut steps = id.split_once('_')?.1.split_terminator('-');
    let part = steps.try_fold(&message.root, |part, step| {
        part.children.get(step.parse::<usize>().ok()?)
    })?;
    Some(json!({"size": part.data.len(), "data": BASE64_URL_SAFE.encode(&part.data)}))
}
