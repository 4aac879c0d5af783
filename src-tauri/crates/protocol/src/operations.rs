//! A requested write from its approval to its receipt.

use crate::{ActivityEntry, Mailbox, Problem, Provider, Timestamp, Write, names};
use serde::{Deserialize, Serialize};

names! {
    Status {
        Pending = "pending",
        Denied = "denied",
        Expired = "expired",
        Withdrawn = "withdrawn",
        Running = "running",
        Confirmed = "confirmed",
        /// Written, but not as approved.
        Differs = "differs",
        /// Certainly not written.
        Failed = "failed",
        /// Perhaps written. Looked into again, never posted again.
        Unknown = "unknown",
        Dismissed = "dismissed",
    }
}

impl Status {
    /// A running write waits again if it could not be begun, for a cause that will pass or that the owner can mend.
    pub const fn can_become(self, next: Self) -> bool {
        use Status::*;
        matches!(
            (self, next),
            (Pending, Denied | Expired | Withdrawn | Running)
                | (Running, Confirmed | Differs | Failed | Unknown | Pending)
                | (Unknown, Confirmed | Differs | Dismissed)
        )
    }

    /// Whether it can still change.
    pub const fn is_open(self) -> bool {
        matches!(self, Self::Pending | Self::Running | Self::Unknown)
    }

    pub const fn meaning(self) -> &'static str {
        match self {
            Self::Pending => "Waiting for the owner's answer in Vestibule. Nothing is written yet.",
            Self::Denied => "The owner said no. Nothing was written.",
            Self::Expired => "No answer came within 72 hours. Nothing was written.",
            Self::Withdrawn => "Withdrawn before it was answered. Nothing was written.",
            Self::Running => "Approved, and being written.",
            Self::Confirmed => "Written, and read back exactly as approved.",
            Self::Differs => "Written, but not as approved. Open it to check.",
            Self::Failed => "Approved, but certainly not written.",
            Self::Unknown => {
                "It may or may not have been written. Vestibule will not write it again; open the link to check."
            }
            Self::Dismissed => "The owner stopped looking into it. It may or may not have been written.",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Approval {
    pub id: String,
    /// Covers the account, its consent and `write`. An answer must repeat it.
    pub digest: String,
    pub agent: String,
    pub provider: Provider,
    pub account: String,
    pub created: Timestamp,
    pub expires: Timestamp,
    pub write: Write,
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

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Warning {
    pub severe: bool,
    pub text: String,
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
pub struct Approvals {
    /// Oldest first.
    pub approvals: Vec<Approval>,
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
    let advice = "It may or may not have been written, so check at the provider before you approve one like it.";
    match count {
        0 => None,
        1 => Some(format!("The record of one unfinished request was damaged, and is set aside. {advice}")),
        _ => Some(format!(
            "The records of {count} unfinished requests were damaged, and are set aside. For each: {advice}"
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
