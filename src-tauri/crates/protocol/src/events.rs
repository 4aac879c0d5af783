//! What the body pushes to devices. An agent hears only of its own calls and grants.

use crate::{Provider, Question, names};
use serde::{Deserialize, Serialize};

names! {
    Topic {
        Accounts = "accounts",
        /// Approvals and operations.
        Approvals = "approvals",
        /// Agents and devices.
        Agents = "agents",
        Activity = "activity",
        Settings = "settings",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Event {
    /// Ask again for what is shown of this topic.
    Changed {
        topic: Topic,
    },
    /// An operator's request waits for a native yes. Reply with `Answer`.
    Ask {
        id: String,
        question: Question,
    },
    /// The operator gave up, or another device answered.
    Answered {
        id: String,
    },
    /// An operator asked to approve this write: raise its own dialog.
    Raise {
        approval: String,
    },
    NeedsReconnect {
        provider: Provider,
        account: String,
    },
    /// The agent on this connection now has these. They are text, because it may not know them all.
    Grants {
        grants: Vec<String>,
    },
    /// The request `call` on this connection now waits for `operation`, which outlasts the
    /// connection.
    Waiting {
        call: u64,
        operation: String,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    pub id: String,
    pub yes: bool,
}
