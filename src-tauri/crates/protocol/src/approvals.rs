//! What waits for the owner, and their answer.

use crate::{ActivityEntry, Comparison, Mailbox, Provider, Sheet, Timestamp, Warning, Write};
use serde::{Deserialize, Serialize};
use std::borrow::Cow;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Approval {
    pub id: String,
    /// Covers the account, its consent, `write` and `sheet`. An answer must repeat it.
    pub digest: String,
    pub agent: String,
    pub provider: Provider,
    pub account: String,
    pub created: Timestamp,
    pub expires: Timestamp,
    pub write: Write,
    /// A body from before there were sheets sends none, so read it through [`Self::sheet`].
    #[serde(default)]
    pub sheet: Option<Sheet>,
    /// Severe ones first.
    pub warnings: Vec<Warning>,
    /// The message that a reply answers.
    pub source: Option<SourceMessage>,
    /// Addresses that the owner has never written to, but for the sender who is being answered.
    pub new_recipients: Vec<String>,
    /// The latest of what the agent read in the day before, newest first, and then of the subjects
    /// and titles that its receipts told it. Any of it may have steered the agent.
    pub recent_reads: Vec<ActivityEntry>,
    /// A saved draft that this one replaces, for the owner to delete.
    pub replaces_link: Option<String>,
    #[serde(flatten)]
    pub background: Background,
}

/// How a request came to be as it is. A body from before there were edits sends none of this.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Background {
    /// The first operation of the chain that this one revises.
    pub revises: Option<String>,
    /// Its place in the queue: when it, or the request that it revises, began to wait. It is finer
    /// than a second, in which an agent can ask for many.
    pub waiting_since: Option<Timestamp>,
    /// The saved item that it replaces, in words.
    pub replaces: Option<String>,
    /// The labels of the fields that the owner has changed.
    pub edited: Vec<String>,
    /// With the version that it revises, or with the text that it overwrites.
    pub comparison: Option<Comparison>,
    /// How many reads the agent made in the day before.
    pub read_count: Option<u32>,
}

impl Approval {
    /// The same for a request and all its revisions.
    pub fn chain(&self) -> &str {
        self.background.revises.as_deref().unwrap_or(&self.id)
    }

    /// Its place in the queue.
    pub fn waiting_since(&self) -> Timestamp {
        self.background.waiting_since.unwrap_or(self.created)
    }

    /// A label that counts the agent's reads, and what it read last.
    pub fn last_read(&self) -> Option<(String, &str)> {
        let label = match self
            .background
            .read_count
            .unwrap_or(self.recent_reads.len() as u32)
        {
            0 => return None,
            1 => "The agent's last read".to_owned(),
            count => format!("The last of the agent's {count} reads"),
        };
        Some((label, &self.recent_reads.first()?.summary))
    }

    /// What [`Self::source`] is to the write.
    pub fn source_title(&self) -> &'static str {
        match &self.write {
            Write::Draft(draft) if draft.forwards.is_some() => "It forwards",
            _ => "In reply to",
        }
    }

    /// Such as "Edited by you: Subject, Text".
    pub fn edited_in_words(&self) -> Option<String> {
        let edited = &self.background.edited;
        (!edited.is_empty()).then(|| format!("Edited by you: {}", edited.join(", ")))
    }

    pub fn sheet(&self) -> Cow<'_, Sheet> {
        let drawn_here = match (&self.sheet, &self.write) {
            (Some(sheet), _) => return Cow::Borrowed(sheet),
            (None, Write::Draft(draft)) => draft.sheet(&self.new_recipients),
            (None, Write::Work(work)) => work.sheet(),
            (None, Write::Other(write)) => Sheet {
                verb: "Write".to_owned(),
                intent: "write this".to_owned(),
                text: Some(format!("{write:#}")),
                ..Sheet::default()
            },
        };
        Cow::Owned(Sheet {
            warnings: self.warnings.clone(),
            ..drawn_here
        })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SourceMessage {
    pub from: Vec<Mailbox>,
    pub date: Option<Timestamp>,
    pub subject: String,
    pub text: String,
    pub link: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "SentApprovals")]
pub struct Approvals {
    /// Oldest first. A revision has the place of the request that it withdrew.
    pub approvals: Vec<Approval>,
}

/// The list as a paired device gets it. An app from before there were sheets cannot show a kind or
/// a field that it does not know, so such requests travel in a field that it ignores.
#[derive(Serialize, Deserialize)]
pub struct SentApprovals {
    pub approvals: Vec<Approval>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub other_kinds: Vec<Approval>,
}

impl From<Approvals> for SentApprovals {
    fn from(Approvals { approvals }: Approvals) -> Self {
        let (other_kinds, approvals) = approvals.into_iter().partition(|it| it.write.needs_sheet());
        Self {
            approvals,
            other_kinds,
        }
    }
}

impl From<SentApprovals> for Approvals {
    fn from(
        SentApprovals {
            mut approvals,
            other_kinds,
        }: SentApprovals,
    ) -> Self {
        if !other_kinds.is_empty() {
            approvals.extend(other_kinds);
            approvals.sort_by_key(Approval::waiting_since);
        }
        Self { approvals }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Decide {
    pub id: String,
    /// Not needed from an operator of the desktop's body, whose `approve` only raises the dialog.
    #[serde(default)]
    pub digest: String,
    pub approve: bool,
    /// For the agent, with a denial.
    #[serde(default)]
    pub note: Option<String>,
}

/// Says no to several requests at once. Those that no longer wait are passed over.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DenyMany {
    pub ids: Vec<String>,
    /// All of this agent's too.
    pub agent: Option<String>,
    /// For each one's agent.
    pub note: Option<String>,
}
