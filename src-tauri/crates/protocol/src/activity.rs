//! Who read or wrote what, and when.

use crate::{Status, Timestamp, WithheldKind, names};
use serde::{Deserialize, Serialize};

pub const RETENTION_DAYS: i64 = 90;
/// Begins the summary of a call that was refused.
pub const REFUSED: &str = "Refused: ";

names! {
    ActivityKind {
        Read = "read",
        Write = "write",
        /// A change to accounts, agents or devices.
        Setup = "setup",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ActivityEntry {
    pub at: Timestamp,
    pub kind: ActivityKind,
    /// An agent, a device, or the command line.
    pub actor: String,
    /// The tool's or the request's name.
    pub action: String,
    pub account: Option<String>,
    pub summary: String,
    pub link: Option<String>,
    pub operation: Option<String>,
    pub status: Option<Status>,
    /// Its provider's word for a write that was made, such as "Sent". Older entries have none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub done: Option<String>,
    /// Subject and sender of each message in a search's or a thread's result.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub disclosed: Vec<String>,
    /// One for each secret that was kept from the agent.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub withheld: Vec<WithheldKind>,
}

impl ActivityEntry {
    /// The name of a tool or a request means nothing to the owner. A write's action is the label of
    /// the button that approved it.
    pub fn action_in_words(&self) -> &str {
        match self.kind {
            ActivityKind::Setup => "Change",
            // Of a refused call, only the tool's name says what was tried.
            ActivityKind::Read if !self.summary.starts_with(REFUSED) => "Read",
            ActivityKind::Read | ActivityKind::Write => &self.action,
        }
    }

    /// Such as "Withheld 1 code, 2 links".
    pub fn withheld_in_words(&self) -> Option<String> {
        let count =
            |kind: &WithheldKind| match self.withheld.iter().filter(|own| *own == kind).count() {
                0 => None,
                1 => Some(format!("1 {kind}")),
                count => Some(format!("{count} {kind}s")),
            };
        let counts: Vec<_> = WithheldKind::ALL.iter().filter_map(count).collect();
        (!counts.is_empty()).then(|| format!("Withheld {}", counts.join(", ")))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ListActivity {
    /// Words that must all occur in an entry.
    pub query: Option<String>,
    pub limit: Option<u32>,
    /// `next` of the page before.
    pub before: Option<i64>,
    /// An agent's name, or another `actor`.
    pub agent: Option<String>,
    pub account: Option<String>,
    pub kind: Option<ActivityKind>,
    pub since: Option<Timestamp>,
    /// Not included.
    pub until: Option<Timestamp>,
    /// Of the entries of one write, only the one that says how it stands now.
    pub one_per_write: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Activity {
    /// Newest first.
    pub entries: Vec<ActivityEntry>,
    pub next: Option<i64>,
    pub retention_days: i64,
}
