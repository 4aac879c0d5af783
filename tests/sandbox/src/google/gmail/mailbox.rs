//! One user's mail.

use std::collections::BTreeMap;

use super::{
    Decoded, Mail,
    drafts::Draft,
    history::{Change, Kind},
    message::Message,
};
use crate::wire::now;

/// An address that the user may send from.
#[derive(Clone, Debug, Default)]
pub struct Alias {
    pub email: String,
    /// Empty for the account's own address, unless its owner has typed one in.
    pub display_name: String,
    pub reply_to: String,
    /// HTML, or empty.
    pub signature: String,
    pub verified: bool,
}

#[derive(Clone, Debug)]
pub struct Delivered {
    /// Gmail's id of the message.
    pub id: String,
    pub thread: String,
    /// The Message-ID header, with its angle brackets.
    pub message_id: String,
    pub(super) references: String,
}

pub struct Mailbox {
    /// The account's own address comes first.
    pub aliases: Vec<Alias>,
    /// The names of the user's own labels, by id.
    pub labels: BTreeMap<String, String>,
    pub(super) address: String,
    pub(super) messages: BTreeMap<String, Message>,
    pub(super) drafts: BTreeMap<String, Draft>,
    pub(super) draft_listings: u64,
    /// Counts changes. It starts elsewhere in each mailbox, so that ids differ between them.
    pub(super) history: u64,
    pub(super) oldest_history: u64,
    pub(super) changes: Vec<Change>,
}

impl Mailbox {
    pub(in crate::google) fn new(number: usize, email: &str) -> Self {
        let own = Alias {
            email: email.into(),
            verified: true,
            ..Alias::default()
        };
        let history = (number as u64 + 1) * 10_000_000;
        Self {
            aliases: vec![own],
            labels: BTreeMap::new(),
            address: email.into(),
            messages: BTreeMap::new(),
            drafts: BTreeMap::new(),
            draft_listings: 0,
            history,
            oldest_history: history,
            changes: Vec::new(),
        }
    }

    pub fn deliver(&mut self, mail: Mail) -> Delivered {
        let (thread, labels, date) = (mail.thread.clone(), mail.labels.clone(), mail.date);
        let labels: Vec<_> = labels.iter().map(String::as_str).collect();
        self.store(
            mail.into_raw(&self.address),
            thread.as_deref(),
            &labels,
            date,
        )
    }

    /// Puts any bytes in the inbox, unread and in a thread of their own.
    pub fn deliver_raw(&mut self, raw: impl Into<Vec<u8>>) -> Delivered {
        self.store(raw.into(), None, &["INBOX", "UNREAD"], now())
    }

    /// Stores any bytes with a chosen thread, label ids and time in seconds since the epoch.
    pub fn store(
        &mut self,
        raw: Vec<u8>,
        thread: Option<&str>,
        labels: &[&str],
        date: i64,
    ) -> Delivered {
        let id = format!("{:016x}", 0x19b0_0000_0000_0000 + (self.history + 1) * 7919);
        let mut message = Message {
            id: id.clone(),
            thread: thread.unwrap_or(&id).into(),
            labels: labels.iter().map(|label| label.to_string()).collect(),
            date,
            ..Message::of(raw)
        };
        message.history = self.record(Kind::MessageAdded, &message, Vec::new());
        let delivered = receipt(&message);
        self.messages.insert(id, message);
        delivered
    }

    /// The newest message whose subject contains this. Panics when there is none.
    pub fn find(&self, subject: &str) -> Delivered {
        let found = self
            .messages
            .values()
            .filter(|message| message.header("Subject").contains(subject));
        receipt(
            found
                .max_by_key(|message| message.date)
                .expect("a message with that subject"),
        )
    }

    pub fn message(&self, id: &str) -> Option<Decoded> {
        let message = self.messages.get(id)?;
        let (id, thread, account) = (
            message.id.clone(),
            message.thread.clone(),
            self.address.clone(),
        );
        Some(Decoded {
            message: id.clone(),
            id,
            thread,
            account,
            ..Decoded::of(&message.raw)
        })
    }

    /// Replaces a message's label ids. Panics when there is no such message.
    pub fn set_labels(&mut self, id: &str, labels: &[&str]) {
        let mut message = self.messages.remove(id).expect("a message with that id");
        let after: Vec<_> = labels.iter().map(|label| label.to_string()).collect();
        let before = std::mem::replace(&mut message.labels, after.clone());
        for (kind, labels, others) in [
            (Kind::LabelAdded, &after, &before),
            (Kind::LabelRemoved, &before, &after),
        ] {
            let changed: Vec<_> = labels
                .iter()
                .filter(|label| !others.contains(label))
                .cloned()
                .collect();
            if !changed.is_empty() {
                message.history = self.record(kind, &message, changed);
            }
        }
        self.messages.insert(id.into(), message);
    }

    pub fn delete(&mut self, id: &str) {
        self.remove(id);
        self.drafts.retain(|_, draft| draft.message != id);
    }

    /// Removes every message and draft.
    pub fn clear(&mut self) {
        for message in std::mem::take(&mut self.messages).into_values() {
            self.record(Kind::MessageDeleted, &message, Vec::new());
        }
        self.drafts.clear();
    }

    pub(super) fn remove(&mut self, id: &str) {
        if let Some(message) = self.messages.remove(id) {
            self.record(Kind::MessageDeleted, &message, Vec::new());
        }
    }

    pub(super) fn in_thread<'a>(&'a self, thread: &'a str) -> impl Iterator<Item = &'a Message> {
        self.messages
            .values()
            .filter(move |message| message.thread == thread)
    }
}

fn receipt(message: &Message) -> Delivered {
    Delivered {
        id: message.id.clone(),
        thread: message.thread.clone(),
        message_id: message.header("Message-ID").into(),
        references: message.header("References").into(),
    }
}
