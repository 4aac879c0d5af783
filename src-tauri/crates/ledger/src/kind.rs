//! What the ledger needs to know of a kind of write.

use crate::{Attempt, Ledger, Proposal, Record};
use async_trait::async_trait;
use serde_json::Value;
use vestibule_custody::{ApiRequest, ConnectedAccount, Reader, Response, WriteError};
use vestibule_protocol::{Allowed, Changes, Code, Grant, Provider, Result, Sheet, Warning};

/// Finds the kind of a provider's write. `None` if this build does not know it.
pub type Kinds = for<'a> fn(Provider, &'a Proposal) -> Option<Box<dyn WriteKind + 'a>>;

/// One resolved write. It can read and it can describe its request; only the ledger can send that.
#[async_trait]
pub trait WriteKind: Send + Sync {
    /// Must show everything that [`Self::request`] writes, and depend on the proposal alone.
    fn sheet(&self) -> Sheet;

    fn needs(&self) -> Needs<'_>;

    /// Equal for two writes that would put the same thing in the same place. Its fingerprint is
    /// kept for ever.
    fn essence(&self) -> Value;

    /// For a write that sets fields of an item, their names. Making such a write twice doubles
    /// nothing.
    fn updated_fields(&self) -> Option<Vec<&'static str>> {
        None
    }

    /// Whether an agent can ask for a new version in its place.
    fn can_be_revised(&self) -> bool {
        false
    }

    /// The id of the message that it answers or forwards.
    fn answers(&self) -> Option<&str> {
        None
    }

    /// The names of attachments that belong to what is written, and are not written.
    fn attachments_left_behind(&self) -> &[String] {
        &[]
    }

    /// The write with the owner's `changes`, checked as an agent's call is, and resolved against
    /// how things stand now. The changes name only fields that the sheet calls editable.
    async fn resolve_again(&self, reader: &Reader, changes: &Changes) -> Result<Proposal>;

    /// Whether the sheet's summary can quote what someone else wrote.
    fn quotes_others(&self) -> bool;

    /// A warning that depends on what the agent read in the day before that is private, such as
    /// "your mail".
    fn warning(&self, _private_read: Option<&str>) -> Option<Warning> {
        None
    }

    /// Runs between the approval and the write. Refuses if the target has changed, and gives the
    /// ids of existing items that must not be taken for the new one.
    async fn check_target(&self, reader: &Reader) -> Result<Vec<String>>;

    /// The one request that makes the write. `marker` goes into the item where the provider has a
    /// place for it.
    async fn request(&self, reader: &Reader, marker: &str) -> Result<ApiRequest>;

    /// The provider's id for what was written, from its successful answer.
    async fn written_id(&self, reader: &Reader, response: &Response) -> Result<String, WriteError>;

    /// Reads back what was written or, without an id, looks for it.
    async fn find(&self, reader: &Reader, attempt: &Attempt) -> Result<Finding>;

    /// Where the owner can look for a write whose outcome is unknown.
    fn where_to_look(&self, account: &ConnectedAccount) -> String;
}

/// What an agent must be allowed, for as long as its request waits.
pub struct Needs<'a> {
    /// The account must have this one too.
    pub to_write: Grant,
    pub to_read: Option<Grant>,
    pub project: Option<&'a str>,
    /// The name and the id of the channel that it goes to.
    pub channel: Option<[&'a str; 2]>,
}

/// What a read-back showed.
pub enum Finding {
    /// It is this write, by its id or its marker. No `differences` earns the receipt.
    Found {
        id: String,
        link: Option<String>,
        differences: Vec<String>,
        /// The provider's own changes that were not counted among them, in words.
        allowed_for: Vec<String>,
    },
    /// Which proves nothing. `candidates` are links to items with equal content.
    NotFound {
        candidates: Vec<String>,
        ruled_out: Vec<String>,
    },
}

impl Finding {
    /// The write was found. Each check is a field's name, and whether that field is as approved.
    pub fn checked(id: &str, link: String, checks: &[(&str, bool)]) -> Self {
        let failed = checks.iter().filter(|(_, holds)| !holds);
        Self::Found {
            id: id.to_owned(),
            link: Some(link),
            differences: failed.map(|(name, _)| (*name).to_owned()).collect(),
            allowed_for: Vec::new(),
        }
    }
}

impl Ledger {
    pub fn kind<'a>(&self, record: &'a Record) -> Result<Box<dyn WriteKind + 'a>> {
        self.kind_of(record.receipt.provider, &record.proposal)
    }

    pub(crate) fn kind_of<'a>(
        &self,
        provider: Provider,
        proposal: &'a Proposal,
    ) -> Result<Box<dyn WriteKind + 'a>> {
        (self.kinds)(provider, proposal).ok_or_else(|| {
            Code::StoreTooNew.saying("A newer Vestibule took this request. Update to work on it.")
        })
    }

    pub(crate) fn digest(&self, record: &Record, account: &ConnectedAccount) -> Result<String> {
        record.digest(account, &self.kind(record)?.sheet())
    }

    /// Whether the agent that asked could still ask for this.
    pub(crate) fn is_allowed(&self, record: &Record) -> bool {
        match &record.agent {
            Some(agent) => self
                .agents
                .allowed(agent)
                .is_some_and(|it| self.is_within(record, &it)),
            None => self.kind(record).is_ok(),
        }
    }

    pub(crate) fn is_within(&self, record: &Record, allowed: &Allowed) -> bool {
        self.kind(record).is_ok_and(|kind| {
            let Needs {
                to_write,
                to_read,
                project,
                channel,
            } = kind.needs();
            to_read
                .into_iter()
                .chain([to_write])
                .all(|grant| allowed.may(&record.account, grant))
                && project.is_none_or(|project| allowed.has_project(project))
                && channel.is_none_or(|names| allowed.guards.allows_channel(&names))
        })
    }

    pub(crate) fn updated_fields(&self, record: &Record) -> Option<Vec<&'static str>> {
        self.kind(record).ok()?.updated_fields()
    }
}
