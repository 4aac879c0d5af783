//! A resolved write: exactly what the owner approves, and what its digest covers.

use crate::{Mailbox, WorkAction, WorkWrite, list_mailboxes};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Write {
    Draft(DraftWrite),
    Work(WorkWrite),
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
    // These two are left out when absent, so that a request from before they existed keeps its digest.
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

impl Write {
    /// The approving button's label.
    pub const fn action(&self) -> &'static str {
        match self {
            Self::Draft(_) => "Save draft",
            Self::Work(work) => match work.action {
                WorkAction::Create => "Create issue",
                WorkAction::Update => "Update issue",
                WorkAction::Comment => "Post comment",
            },
        }
    }

    /// One line for lists.
    pub fn summary(&self) -> String {
        match self {
            Self::Draft(draft) => format!("Draft to {}: {}", list_mailboxes(&draft.to), draft.subject),
            Self::Work(work) => match (&work.item, work.action) {
                (Some(item), WorkAction::Comment) => format!("Comment on {}: {}", item.id, item.title),
                (Some(item), _) => format!("Update {}: {}", item.id, item.title),
                (None, _) => format!("New issue in {}: {}", work.project, work.after.title.as_deref().unwrap_or("")),
            },
        }
    }

    /// Everything that is written but the long text, as label and value.
    pub fn rows(&self) -> Vec<(&'static str, String)> {
        match self {
            Self::Draft(draft) => {
                let mut rows = vec![("From", draft.from.to_string()), ("To", list_mailboxes(&draft.to))];
                rows.extend((!draft.cc.is_empty()).then(|| ("Cc", list_mailboxes(&draft.cc))));
                rows.extend(draft.reply_to.as_ref().map(|address| ("Reply-To", address.to_string())));
                rows.push(("Subject", draft.subject.clone()));
                let has_images = draft.signature.as_ref().is_some_and(|it| it.html.to_lowercase().contains("<img"));
                rows.extend(has_images.then(|| ("Signature", "Yours from Gmail, with its images".to_owned())));
                rows
            }
            Self::Work(work) => {
                let mut rows = vec![("Project", work.project.clone())];
                rows.extend(work.item.iter().map(|item| ("Issue", format!("{} {}", item.id, item.title))));
                let before = work.before.rows();
                rows.extend(work.after.rows().into_iter().map(|(label, after)| {
                    match before.iter().find(|(field, _)| *field == label) {
                        Some((_, before)) if *before != after => (label, format!("{before} → {after}")),
                        _ => (label, after),
                    }
                }));
                rows
            }
        }
    }

    /// The long text that is written, if any.
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Draft(draft) => Some(&draft.body),
            Self::Work(work) => work.after.body.as_deref(),
        }
    }

    /// The long text that is overwritten, if any.
    pub fn replaced_text(&self) -> Option<&str> {
        match self {
            Self::Draft(_) => None,
            Self::Work(work) => work.before.body.as_deref(),
        }
    }
}
