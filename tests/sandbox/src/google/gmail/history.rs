//! The record of every change to a mailbox, and `history.list`.

use serde_json::{Value, json};

use super::{Mailbox, READ, admit, message::Message};
use crate::{
    google::api::Call,
    wire::{Outcome, sparse},
};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    MessageAdded,
    MessageDeleted,
    LabelAdded,
    LabelRemoved,
}

/// Each kind's name in `historyTypes`, and its field in a record.
const NAMES: [(Kind, &str, &str); 4] = [
    (Kind::MessageAdded, "messageAdded", "messagesAdded"),
    (Kind::MessageDeleted, "messageDeleted", "messagesDeleted"),
    (Kind::LabelAdded, "labelAdded", "labelsAdded"),
    (Kind::LabelRemoved, "labelRemoved", "labelsRemoved"),
];

pub(super) struct Change {
    id: u64,
    kind: Kind,
    message: String,
    thread: String,
    /// The message's labels after the change.
    labels: Vec<String>,
    /// Those that were added or removed.
    changed: Vec<String>,
}

impl Change {
    fn render(&self) -> Value {
        let ids = json!({"id": self.message, "threadId": self.thread});
        let message =
            sparse(json!({"id": self.message, "threadId": self.thread, "labelIds": self.labels}));
        let mut record = json!({"id": self.id.to_string(), "messages": [ids]});
        for (_, _, field) in NAMES.iter().filter(|(kind, ..)| *kind == self.kind) {
            record[field] = json!([sparse(
                json!({"message": message, "labelIds": self.changed})
            )]);
        }
        record
    }
}

impl Mailbox {
    /// Gmail drops old records: from now on, a start before the present gets 404.
    pub fn expire_history(&mut self) {
        self.changes.clear();
        self.history += 1;
        self.oldest_history = self.history;
    }

    /// Moves the history on, and gives the new record's id.
    pub(super) fn record(&mut self, kind: Kind, message: &Message, changed: Vec<String>) -> u64 {
        self.history += 1;
        let (thread, labels) = (message.thread.clone(), message.labels.clone());
        self.changes.push(Change {
            id: self.history,
            kind,
            message: message.id.clone(),
            thread,
            labels,
            changed,
        });
        self.history
    }
}

pub(super) fn list(call: &mut Call) -> Outcome<Value> {
    admit(call, READ, 2)?;
    let (request, mailbox) = (call.request, &call.user.mailbox);
    let start = request
        .param("startHistoryId")
        .and_then(|start| start.parse::<u64>().ok());
    let start = start.ok_or_else(|| call.invalid("value at 'start_history_id'"))?;
    if !(mailbox.oldest_history..=mailbox.history).contains(&start) {
        return Err(call.not_found());
    }
    let kind = |asked: &str| {
        NAMES
            .iter()
            .find(|(_, name, _)| *name == asked)
            .map(|(kind, ..)| *kind)
    };
    let kinds: Option<Vec<_>> = request
        .query
        .all("historyTypes")
        .into_iter()
        .map(kind)
        .collect();
    let kinds = kinds.ok_or_else(|| call.invalid("value at 'history_types'"))?;
    let concerns = |change: &Change, label| {
        change
            .labels
            .iter()
            .chain(&change.changed)
            .any(|held| held == label)
    };
    let found = (mailbox.changes.iter())
        .filter(|change| change.id > start && (kinds.is_empty() || kinds.contains(&change.kind)))
        .filter(|change| {
            request
                .param("labelId")
                .is_none_or(|label| concerns(change, label))
        });
    let (page, next) = call.page(found.collect(), "maxResults", 100, 500)?;
    let records: Vec<_> = page.into_iter().map(Change::render).collect();
    Ok(sparse(json!({
        "history": records,
        "nextPageToken": next,
        "historyId": mailbox.history.to_string()
    })))
}
