//! A resolved write: exactly what the owner approves, and what its digest covers.

use crate::{Mailbox, Sheet, SheetField, WorkWrite, list_mailboxes};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Write {
    Draft(DraftWrite),
    Work(WorkWrite),
    /// Any other kind, with its name in `kind`. Only its provider's code reads it.
    #[serde(untagged)]
    Other(serde_json::Value),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DraftWrite {
    pub from: Mailbox,
    pub to: Vec<Mailbox>,
    pub cc: Vec<Mailbox>,
    pub subject: String,
    /// With the signature and the quoted original, where the account has them on.
    pub body: String,
    pub reply: Option<ReplyBinding>,
    // These two are left out when absent, so that a draft without them looks as it does to older
    // callers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub signature: Option<Signature>,
    /// Where the owner's Gmail settings send answers to `from`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reply_to: Option<Mailbox>,
}

/// The owner's Gmail signature, which the draft's HTML has in place of its plain form.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Signature {
    pub html: String,
    /// The bytes of the body that are its plain form.
    pub place: std::ops::Range<usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReplyBinding {
    pub message: String,
    pub thread: String,
    pub in_reply_to: Option<String>,
    pub references: Vec<String>,
}

impl DraftWrite {
    /// `new_recipients` are the addresses that the owner has never written to.
    pub fn sheet(&self, new_recipients: &[String]) -> Sheet {
        let people = |label, list: &[Mailbox]| {
            let mark = |person: &Mailbox| {
                new_recipients
                    .iter()
                    .any(|new| person.is(new))
                    .then_some("First time")
            };
            SheetField::list(
                label,
                list.iter().map(|person| (person.to_string(), mark(person))),
            )
        };
        let has_images = self
            .signature
            .as_ref()
            .is_some_and(|it| it.html.to_lowercase().contains("<img"));
        let fields = [
            Some(SheetField::new("From", &self.from)),
            Some(people("To", &self.to)),
            (!self.cc.is_empty()).then(|| people("Cc", &self.cc)),
            self.reply_to
                .as_ref()
                .map(|address| SheetField::new("Reply-To", address)),
            Some(SheetField::content("Subject", &self.subject)),
            has_images.then(|| SheetField::new("Signature", "Yours from Gmail, with its images")),
        ];
        let summary = format!("Draft to {}: {}", list_mailboxes(&self.to), self.subject);
        Sheet {
            title: if self.subject.is_empty() {
                &summary
            } else {
                &self.subject
            }
            .clone(),
            verb: "Save draft".to_owned(),
            intent: if self.reply.is_some() {
                "save a reply as a draft"
            } else {
                "save a draft"
            }
            .to_owned(),
            summary,
            fields: fields.into_iter().flatten().collect(),
            text: Some(self.body.clone()),
            ..Sheet::default()
        }
    }
}
