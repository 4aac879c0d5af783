//! Recognising a request as one that was taken already. MCP clients repeat calls without telling anyone.

use super::Record;
use super::record::hash;
use crate::accounts::StoredAccount;
use crate::core::Core;
use serde::Serialize;
use std::sync::Arc;
use vestibule_protocol::{Result, Status, WorkAction, WorkFields, Write};

/// Who asks for a write, in which account, with which call.
pub struct Requested<'a> {
    pub(super) agent: Option<&'a str>,
    pub(super) name: &'a str,
    pub(super) account: &'a StoredAccount,
    pub(super) request: String,
}

impl<'a> Requested<'a> {
    pub fn new(
        agent: Option<&'a str>,
        name: &'a str,
        account: &'a StoredAccount,
        call: &impl Serialize,
    ) -> Result<Self> {
        Ok(Self { agent, name, account, request: hash(call)? })
    }

    pub(super) fn made(&self, record: &Record) -> bool {
        record.agent.as_deref() == self.agent && record.account == self.account.key
    }

    /// The operation that an equal request still stands for.
    pub(super) fn earlier(&self, live: &[Arc<Record>], is_equal: impl Fn(&Record) -> bool) -> Option<Arc<Record>> {
        let own: Vec<_> = live.iter().filter(|record| self.made(record)).collect();
        let place = own.iter().rposition(|record| is_equal(record))?;
        let (equal, mut later) = (own[place], own[place + 1..].iter());
        let is_overtaken = later.any(|later| overtakes(later, equal));
        // Setting a value back is a new wish. Asking again for a draft, an issue or a comment never is.
        let is_still_meant = !is_overtaken || updated_fields(&equal.proposal.write).is_none();
        let stands = match equal.status() {
            Status::Pending => equal.is_waiting() && is_still_meant,
            Status::Running | Status::Unknown => is_still_meant,
            Status::Confirmed | Status::Differs => is_still_meant && equal.is_live(),
            Status::Denied => !is_overtaken && equal.is_live(),
            Status::Expired | Status::Withdrawn | Status::Failed | Status::Dismissed => false,
        };
        stands.then(|| equal.clone())
    }
}

/// The operation that this call repeats. Asked before resolving, which a write that was made can make fail.
pub fn repeated(core: &Core, requested: &Requested) -> Option<Arc<Record>> {
    requested.earlier(&core.ledger.live.lock(), |record| record.request == requested.request)
}

/// Whether the agent asked for `later` in place of `earlier`. A comment does not take the place of an update, and
/// neither does an update of other fields.
fn overtakes(later: &Record, earlier: &Record) -> bool {
    let fields = (updated_fields(&later.proposal.write), updated_fields(&earlier.proposal.write));
    let was_not_written =
        matches!(later.status(), Status::Denied | Status::Expired | Status::Withdrawn | Status::Failed);
    later.proposal.target == earlier.proposal.target
        && match fields {
            (Some(_), Some(_)) if was_not_written && earlier.status() != Status::Denied => false,
            (Some(later), Some(earlier)) => later.into_iter().zip(earlier).any(|(later, earlier)| later && earlier),
            (None, None) => true,
            _ => false,
        }
}

/// For an update, which of its fields it sets.
pub(super) fn updated_fields(write: &Write) -> Option<[bool; 5]> {
    let Write::Work(work) = write else { return None };
    let WorkFields { title, body, status, labels, assignee, .. } = &work.after;
    let set = [title.is_some(), body.is_some(), status.is_some(), labels.is_some(), assignee.is_some()];
    (work.action == WorkAction::Update).then_some(set)
}
