//! A requested write from its approval to its receipt.

use crate::{ActivityEntry, Mailbox, Problem, Provider, Sheet, Status, Timestamp, Warning, Write};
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
    /// Addresses that the owner has never written to.
    pub new_recipients: Vec<String>,
    /// What the agent read in the day before, newest first. Any of it may have steered the agent.
    pub recent_reads: Vec<ActivityEntry>,
    /// A saved draft that this one replaces, for the owner to delete.
    pub replaces_link: Option<String>,
}

impl Approval {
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
    /// Oldest first.
    pub approvals: Vec<Approval>,
}

/// The list as a paired device gets it. An app from before there were sheets cannot read a list
/// that holds a kind which it does not know, so such requests travel in a field that it ignores.
#[derive(Serialize, Deserialize)]
pub struct SentApprovals {
    pub approvals: Vec<Approval>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub other_kinds: Vec<Approval>,
}

impl From<Approvals> for SentApprovals {
    fn from(Approvals { approvals }: Approvals) -> Self {
        let (other_kinds, approvals) = approvals
            .into_iter()
            .partition(|it| matches!(it.write, Write::Other(_)));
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
            approvals.sort_by_key(|approval| approval.created);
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

/// Where a write stands, and its receipt.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Operation {
    pub operation: String,
    pub status: Status,
    pub agent: String,
    pub provider: Provider,
    pub account: String,
    pub summary: String,
    pub created: Timestamp,
    pub updated: Timestamp,
    /// What was written or, while unknown, where to look.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub link: Option<String>,
    /// The id of what was written.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// Why it failed, or why it could not be checked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub problem: Option<Problem>,
    /// The fields that are not as approved.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub differences: Vec<String>,
    /// Links to items with equal content, which prove nothing.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub candidates: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replaces_link: Option<String>,
    /// Who answered: a device, or the command line.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub decided_by: Option<String>,
}

impl Operation {
    /// A request to see something is confirmed with no item written.
    pub fn meaning(&self) -> &'static str {
        match (self.status, &self.id) {
            (Status::Confirmed, None) => "Allowed. Nothing was written.",
            (status, _) => status.meaning(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Operations {
    /// All that are running or unknown, and the latest that ended; newest first.
    pub operations: Vec<Operation>,
    /// Open ones whose records were damaged, and are not in any list.
    #[serde(default)]
    pub set_aside: usize,
}

/// What to tell the owner of [`Operations::set_aside`].
pub fn set_aside_warning(count: usize) -> Option<String> {
    let advice = "It may or may not have been written, so check at the provider before you approve \
        one like it.";
    match count {
        0 => None,
        1 => Some(format!(
            "The record of one unfinished request was damaged, and is set aside. {advice}"
        )),
        _ => Some(format!(
            "The records of {count} unfinished requests were damaged, and are set aside. For each: \
             {advice}"
        )),
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CheckOperation {
    pub id: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DismissOperation {
    pub id: String,
}
