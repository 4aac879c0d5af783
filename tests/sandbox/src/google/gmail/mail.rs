//! A builder for mail that tests deliver.

use mail_builder::{
    MessageBuilder,
    headers::{address::Address, raw::Raw},
};

use super::Delivered;
use crate::{
    secrets::random,
    wire::{now, strings},
};

/// An unread message in the inbox, to the mailbox's own address, unless told otherwise.
///
/// People are written `billing@example.org` or `Billing <billing@example.org>`.
#[derive(Clone)]
#[must_use]
pub struct Mail {
    builder: MessageBuilder<'static>,
    to: Vec<Address<'static>>,
    cc: Vec<Address<'static>>,
    pub(super) labels: Vec<String>,
    pub(super) thread: Option<String>,
    pub(super) date: i64,
}

fn person(written: &str) -> Address<'static> {
    match written
        .strip_suffix('>')
        .and_then(|rest| rest.rsplit_once('<'))
    {
        Some((name, address)) => (name.trim().to_owned(), address.to_owned()).into(),
        None => written.to_owned().into(),
    }
}

impl Mail {
    pub fn new(from: &str, subject: &str) -> Self {
        Self {
            builder: MessageBuilder::new()
                .from(person(from))
                .subject(subject.to_owned()),
            to: Vec::new(),
            cc: Vec::new(),
            labels: strings(["INBOX", "UNREAD"]),
            thread: None,
            date: now(),
        }
    }

    /// Adds a recipient.
    pub fn to(mut self, recipient: &str) -> Self {
        self.to.push(person(recipient));
        self
    }

    pub fn cc(mut self, recipient: &str) -> Self {
        self.cc.push(person(recipient));
        self
    }

    pub fn reply_to(self, address: &str) -> Self {
        Self {
            builder: self.builder.reply_to(person(address)),
            ..self
        }
    }

    pub fn text(self, text: &str) -> Self {
        Self {
            builder: self.builder.text_body(text.to_owned()),
            ..self
        }
    }

    pub fn html(self, html: &str) -> Self {
        Self {
            builder: self.builder.html_body(html.to_owned()),
            ..self
        }
    }

    pub fn attach(self, name: &str, mime: &str, content: impl Into<Vec<u8>>) -> Self {
        Self {
            builder: self
                .builder
                .attachment(mime.to_owned(), name.to_owned(), content.into()),
            ..self
        }
    }

    pub fn header(self, name: &str, value: &str) -> Self {
        Self {
            builder: self
                .builder
                .header(name.to_owned(), Raw::new(value.to_owned())),
            ..self
        }
    }

    /// Replaces the label ids, as in `["SENT"]`.
    pub fn labels<const N: usize>(self, labels: [&str; N]) -> Self {
        Self {
            labels: strings(labels),
            ..self
        }
    }

    pub fn hours_ago(self, hours: i64) -> Self {
        Self {
            date: now() - hours * 3600,
            ..self
        }
    }

    /// Joins the earlier message's thread, with the reply headers.
    pub fn answering(self, earlier: &Delivered) -> Self {
        let chain = format!("{} {}", earlier.references, earlier.message_id);
        let mail = self
            .header("In-Reply-To", &earlier.message_id)
            .header("References", chain.trim());
        Self {
            thread: Some(earlier.thread.clone()),
            ..mail
        }
    }

    pub(super) fn into_raw(mut self, owner: &str) -> Vec<u8> {
        if self.to.is_empty() {
            self = self.to(owner);
        }
        let mut builder = self
            .builder
            .to(self.to)
            .date(self.date)
            .message_id(format!("{}@mail.example.net", random(24)));
        if !self.cc.is_empty() {
            builder = builder.cc(self.cc);
        }
        let mut raw = Vec::new();
        if !self.labels.iter().any(|label| label == "SENT") {
            raw.extend(format!("Delivered-To: {owner}\r\n").bytes());
        }
        builder.write_to(&mut raw).expect("writing to memory");
        raw
    }
}
