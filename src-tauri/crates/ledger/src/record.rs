//! One operation as the ledger keeps it.

use jiff::SignedDuration;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use vestibule_custody::ConnectedAccount;
use vestibule_protocol::{
    Code, Comparison, Guards, Operation, Result, Sheet, SourceMessage, Status, Timestamp, Warning,
    Write,
};
use vestibule_support::clock;

const PENDING_FOR: SignedDuration = SignedDuration::from_hours(72);
/// MCP clients retry silently, so for this long an equal request still means the one that ended.
pub const REPEAT_WINDOW: SignedDuration = SignedDuration::from_mins(10);
pub const MAY_BE_UNSETTLED: &str =
    "An earlier request like this may have been written already, so this could make two";
const MAY_BE_RESTORED: &str = "This request waited in a home that has since been restored, moved \
    or upgraded. If that was from a backup, it may have been written already: check before you \
    approve.";

/// A write that a provider has resolved, with what helps the owner judge it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Proposal {
    pub write: Write,
    /// What it acts on within the account: a message, a set of recipients, an issue or a project.
    pub target: String,
    pub warnings: Vec<Warning>,
    pub source: Option<SourceMessage>,
    pub new_recipients: Vec<String>,
}

impl Proposal {
    pub fn new(write: Write, target: String) -> Self {
        Self {
            write,
            target,
            warnings: Vec::new(),
            source: None,
            new_recipients: Vec::new(),
        }
    }
}

/// On disk before the write is sent: all that is needed to find it again.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Attempt {
    /// Unguessable, and written into the item where the provider has a place for it.
    pub marker: String,
    pub started: Timestamp,
    /// Items that are known not to be this write.
    pub ruled_out: Vec<String>,
    /// The provider's id, once it is known.
    pub id: Option<String>,
}

impl Attempt {
    pub fn new(ruled_out: Vec<String>) -> Result<Self> {
        let marker = hex::encode(vestibule_envelope::random_bytes::<16>()?);
        Ok(Self {
            marker,
            started: clock::now(),
            ruled_out,
            id: None,
        })
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    pub receipt: Operation,
    /// The agent's id. `None` for the owner's own test draft.
    pub agent: Option<String>,
    /// The account's key.
    pub account: String,
    /// A hash of the tool call, to recognise its repetition.
    pub request: String,
    pub proposal: Proposal,
    /// The first operation of the chain that this one revises.
    pub revises: Option<String>,
    /// `None` until just before the write is sent, so without one nothing was written.
    pub attempt: Option<Attempt>,
    /// The time of the agent's latest read, which is after the request's own if the clock went back
    /// between them.
    pub last_read: Option<Timestamp>,
    /// What the agent asked for, once the owner has changed it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unedited: Option<Proposal>,
    /// The sheet of the version that it revises, while it is open.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub revised: Option<Sheet>,
    /// With that, or with the text that it overwrites.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub comparison: Option<Comparison>,
    /// Its place in the queue: when it, or the request that it revises, began to wait. It is finer
    /// than a second, in which an agent can ask for many.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub waiting_since: Option<Timestamp>,
    /// The saved item that it replaces, in words.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replaces_summary: Option<String>,
    /// The agent's, when the message that it answers or forwards was read for it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub guards: Option<Guards>,
    /// The disk has an older state of it.
    #[serde(skip)]
    pub unsaved: bool,
}

impl Record {
    pub fn id(&self) -> &str {
        &self.receipt.operation
    }

    pub fn status(&self) -> Status {
        self.receipt.status
    }

    /// What the agent asked for, whatever the owner has made of it.
    pub(crate) fn as_asked(&self) -> &Proposal {
        self.unedited.as_ref().unwrap_or(&self.proposal)
    }

    pub fn expires(&self) -> Timestamp {
        clock::plus(self.receipt.created, PENDING_FOR)
    }

    pub fn is_waiting(&self) -> bool {
        self.status() == Status::Pending && Timestamp::now() < self.expires()
    }

    /// Open, or ended so lately that a retry may still mean it.
    pub fn is_live(&self) -> bool {
        self.status().is_open()
            || self.unsaved
            || Timestamp::now() < clock::plus(self.receipt.updated, REPEAT_WINDOW)
    }

    /// The only way to another status.
    pub(crate) fn move_to(&mut self, next: Status) -> Result<()> {
        if !self.status().can_become(next) {
            return Err(Code::StaleApproval.into());
        }
        self.receipt.status = next;
        self.receipt.updated = clock::now();
        if !next.is_open() {
            self.proposal.source = None;
            self.unedited
                .iter_mut()
                .for_each(|asked| asked.source = None);
            (self.revised, self.comparison) = (None, None);
            self.attempt
                .iter_mut()
                .for_each(|attempt| attempt.ruled_out.clear());
        }
        Ok(())
    }

    /// Covers the account, its present consent, the resolved write and what the owner is shown of
    /// it.
    pub(crate) fn digest(&self, account: &ConnectedAccount, sheet: &Sheet) -> Result<String> {
        hash(&(
            // A yes to what was shown before the warning must not fit.
            if self.warns_of_restore() {
                "vestibule approval v1, restored"
            } else {
                "vestibule approval v1"
            },
            self.id(),
            &account.key,
            &account.subject,
            account.generation,
            &self.proposal.write,
            sheet,
        ))
    }

    /// Those of its warnings that are about how it was asked for, and not about what it writes.
    pub(crate) fn warnings_of_ledger(&self) -> Vec<Warning> {
        let is_own =
            |it: &&Warning| it.text == MAY_BE_RESTORED || it.text.starts_with(MAY_BE_UNSETTLED);
        self.proposal
            .warnings
            .iter()
            .filter(is_own)
            .cloned()
            .collect()
    }

    pub(crate) fn warn_of_restore(&mut self) {
        if !self.warns_of_restore() {
            self.proposal.warnings.push(Warning {
                severe: true,
                text: MAY_BE_RESTORED.to_owned(),
            });
        }
    }

    fn warns_of_restore(&self) -> bool {
        self.proposal
            .warnings
            .iter()
            .any(|warning| warning.text == MAY_BE_RESTORED)
    }
}

pub fn hash(value: &impl Serialize) -> Result<String> {
    Ok(hex::encode(Sha256::digest(
        serde_json::to_vec(value).map_err(|_| Code::Internal)?,
    )))
}
