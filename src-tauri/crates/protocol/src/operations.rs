//! Where a requested write stands, and its receipt.

use crate::{Changes, Problem, Provider, Status, Timestamp, reveal_line, shorten};
use serde::{Deserialize, Serialize};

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
    /// What the provider changed by itself, which does not count as a difference.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub allowed_for: Vec<String>,
    /// Links to items with equal content, which prove nothing.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub candidates: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replaces_link: Option<String>,
    /// Who answered: a device, or the command line.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub decided_by: Option<String>,
    /// What the owner changed before approving, with the new values. A long text is cut.
    #[serde(default, skip_serializing_if = "Changes::is_empty")]
    pub edited: Changes,
    /// The names of a forwarded message's attachments, which the draft does not have.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub attachments_left_behind: Vec<String>,
}

impl Operation {
    /// One that has just been asked for.
    pub fn pending(
        id: String,
        agent: &str,
        provider: Provider,
        account: &str,
        summary: String,
        now: Timestamp,
    ) -> Self {
        Self {
            operation: id,
            status: Status::Pending,
            agent: agent.to_owned(),
            provider,
            account: account.to_owned(),
            summary,
            created: now,
            updated: now,
            link: None,
            id: None,
            note: None,
            problem: None,
            differences: Vec::new(),
            allowed_for: Vec::new(),
            candidates: Vec::new(),
            replaces_link: None,
            decided_by: None,
            edited: Changes::new(),
            attachments_left_behind: Vec::new(),
        }
    }

    pub fn meaning(&self) -> String {
        match (self.status, &self.id, self.allowed_for.as_slice()) {
            // A request to see something is confirmed with no item written.
            (Status::Confirmed, None, _) => "Allowed. Nothing was written.".to_owned(),
            (Status::Confirmed, _, changes @ [_, ..]) => {
                format!(
                    "Written, and read back as approved apart from {}.",
                    changes.join(" and ")
                )
            }
            (status, ..) => status.meaning().to_owned(),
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

impl Operations {
    /// To be said before a change that would withdraw these.
    pub fn withdrawal_warning(&self) -> Option<String> {
        let summaries = self.operations.iter().map(|it| it.summary.clone());
        withdrawal_warning(summaries.collect())
    }
}

/// Names the waiting requests that a change to their agent would withdraw.
pub fn withdrawal_warning(summaries: Vec<String>) -> Option<String> {
    const NAMED: usize = 3;
    let named = summaries.iter().take(NAMED);
    let mut names: Vec<_> = named.map(|it| reveal_line(&shorten(it, 70))).collect();
    if summaries.len() > NAMED {
        names.push(format!("and {} more", summaries.len() - NAMED));
    }
    (!names.is_empty()).then(|| format!("This withdraws what waits for you: {}.", names.join("; ")))
}

/// What to tell the owner of [`Operations::set_aside`].
pub fn set_aside_warning(count: usize) -> Option<String> {
    let advice = "It may or may not have been written, so check at the service before you approve \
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

/// Asks for the sheet of a write, whatever has become of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ShowOperation {
    pub id: String,
}

/// Makes a new request of a write that was certainly not made.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AskAgain {
    pub id: String,
}
