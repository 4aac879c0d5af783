//! A resolved write: exactly what the owner approves, and what its digest covers.

use crate::{
    ApiRoute, EditableField, FieldValue, Mailbox, Mark, Sheet, SheetField, WorkWrite,
    list_mailboxes,
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Write {
    Draft(DraftWrite),
    Work(WorkWrite),
    /// Any other kind, with its name in `kind`. Only its provider's code reads it.
    #[serde(untagged)]
    Other(serde_json::Value),
}

impl Write {
    /// A write of another kind, which names that in a field `kind`.
    pub fn other(write: &impl Serialize) -> Self {
        Self::Other(serde_json::json!(write))
    }

    pub fn as_other<T: DeserializeOwned>(&self) -> Option<T> {
        match self {
            Self::Other(write) => T::deserialize(write).ok(),
            Self::Draft(_) | Self::Work(_) => None,
        }
    }

    /// Whether an app that draws writes by itself would leave something of this one out.
    pub fn needs_sheet(&self) -> bool {
        match self {
            Self::Draft(_) => false,
            Self::Work(work) => work.after.priority.is_some() || work.after.due.is_some(),
            Self::Other(_) => true,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct DraftWrite {
    pub from: Mailbox,
    pub to: Vec<Mailbox>,
    pub cc: Vec<Mailbox>,
    pub subject: String,
    /// With the signature, and the original that it quotes or forwards.
    pub body: String,
    pub reply: Option<ReplyBinding>,
    // The rest are left out when absent, so that a draft without them looks as it does to older
    // callers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub signature: Option<Signature>,
    /// Where the owner's Gmail settings send answers to `from`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reply_to: Option<Mailbox>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub original: Option<Original>,
    /// The id of the message that it forwards.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub forwards: Option<String>,
    #[serde(default, skip_serializing_if = "Remarks::is_empty")]
    pub remarks: Remarks,
    /// The route that it was worked out for.
    #[serde(default, skip_serializing_if = "ApiRoute::is_default")]
    pub route: ApiRoute,
}

/// Someone else's message at the end of a draft's body, after an empty line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Original {
    /// The byte of the body at which that empty line's two line breaks begin.
    pub start: usize,
    /// A reply quotes it, with `>` before each line. A forward does not.
    pub is_quoted: bool,
}

/// What the owner is told of a draft, beside what is written.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Remarks {
    /// The recipients' addresses that are not in the owner's organisation.
    pub outside: Vec<String>,
    /// Those of a reply that are not on the message which it answers.
    pub added_by_agent: Vec<String>,
    /// Everyone on that message but the owner, whether the reply reaches them or not.
    pub on_original: Vec<Mailbox>,
    /// The names of a forwarded message's attachments.
    pub left_behind: Vec<String>,
    /// The id of the message that it answered until the owner gave it another subject.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub once_answered: Option<String>,
}

impl Remarks {
    fn is_empty(&self) -> bool {
        *self == Self::default()
    }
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
    pub fn recipients(&self) -> impl Iterator<Item = &Mailbox> {
        self.to.iter().chain(&self.cc)
    }

    /// The body without the signature and the original.
    pub fn own_text(&self) -> &str {
        let signature = self.signature.as_ref().map(|it| it.place.start);
        let end = signature.or(self.original.map(|it| it.start));
        end.and_then(|end| self.body.get(..end))
            .unwrap_or(&self.body)
    }

    /// Puts `text` in the place of [`Self::own_text`].
    pub fn set_own_text(&mut self, text: &str) {
        let old_length = self.own_text().len();
        let text = if old_length < self.body.len() {
            text.trim_end()
        } else {
            text
        };
        self.body.replace_range(..old_length, text);
        let moved = |place: usize| place - old_length + text.len();
        if let Some(Signature { place, .. }) = &mut self.signature {
            *place = moved(place.start)..moved(place.end);
        }
        if let Some(original) = &mut self.original {
            original.start = moved(original.start);
        }
    }

    /// `new_recipients` are the addresses that the owner has never written to.
    pub fn sheet(&self, new_recipients: &[String]) -> Sheet {
        let (what, intent) = match (&self.reply, &self.forwards) {
            (Some(_), _) => ("Draft", "save a reply as a draft"),
            (None, Some(_)) => ("Forward", "save a forward as a draft"),
            (None, None) => ("Draft", "save a draft"),
        };
        let summary = format!("{what} to {}: {}", list_mailboxes(&self.to), self.subject);
        let people =
            |list: &[Mailbox]| FieldValue::List(list.iter().map(Mailbox::to_string).collect());
        Sheet {
            title: if self.subject.is_empty() {
                &summary
            } else {
                &self.subject
            }
            .clone(),
            verb: "Save draft".to_owned(),
            intent: intent.to_owned(),
            summary,
            fields: self.fields(new_recipients),
            text: Some(self.body.clone()),
            editable: vec![
                EditableField::new("to", "To", people(&self.to)),
                EditableField::new("cc", "Cc", people(&self.cc)),
                EditableField::new("subject", "Subject", FieldValue::Text(self.subject.clone())),
                EditableField::long_text(self.own_text()),
            ],
            ..Sheet::default()
        }
    }

    fn fields(&self, new_recipients: &[String]) -> Vec<SheetField> {
        let Remarks {
            outside,
            added_by_agent,
            on_original,
            left_behind,
            ..
        } = &self.remarks;
        let marked = |person: &Mailbox| {
            let marks = [
                (added_by_agent.as_slice(), Mark::loud("Added by the agent")),
                (new_recipients, Mark::quiet("First time")),
                (outside, Mark::quiet("Outside")),
            ];
            let own = marks
                .into_iter()
                .filter(|(addresses, _)| addresses.iter().any(|address| person.is(address)));
            (person.to_string(), own.map(|(_, mark)| mark).collect())
        };
        let people = |label, list: &[Mailbox]| SheetField::list(label, list.iter().map(marked));
        let is_left_out = |person: &&Mailbox| !self.recipients().any(|it| it.is(&person.address));
        let left_out: Vec<_> = on_original.iter().filter(is_left_out).cloned().collect();
        let has_images = self
            .signature
            .as_ref()
            .is_some_and(|it| it.html.to_lowercase().contains("<img"));
        let added = match self.reply {
            Some(_) => "Its quote of the original, and its redirect around links",
            None => "Its redirect around links",
        };
        let fields = [
            Some(SheetField::new("From", &self.from)),
            Some(people("To", &self.to)),
            (!self.cc.is_empty()).then(|| people("Cc", &self.cc)),
            self.reply_to
                .as_ref()
                .map(|address| SheetField::new("Reply-To", address)),
            Some(SheetField::content("Subject", &self.subject)),
            (!left_out.is_empty()).then(|| SheetField::new("Left out", list_mailboxes(&left_out))),
            (!left_behind.is_empty())
                .then(|| SheetField::new("Attachments left behind", left_behind.join(", "))),
            has_images.then(|| SheetField::new("Signature", "Yours from Gmail, with its images")),
            (self.route == ApiRoute::Mcp).then(|| SheetField::new("Google may add", added)),
        ];
        fields.into_iter().flatten().collect()
    }
}
