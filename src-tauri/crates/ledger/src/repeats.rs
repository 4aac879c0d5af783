//! Recognising a request as one that was taken already. MCP clients repeat calls without telling
//! anyone.

use crate::record::hash;
use crate::{Ledger, Record};
use serde::Serialize;
use std::sync::Arc;
use vestibule_custody::ConnectedAccount;
use vestibule_protocol::{Result, Status};

/// Who asks for a write, in which account, with which call.
pub struct Requested<'a> {
    pub(crate) agent: Option<&'a str>,
    pub(crate) name: &'a str,
    pub(crate) account: &'a ConnectedAccount,
    pub(crate) request: String,
}

impl<'a> Requested<'a> {
    pub fn new(
        agent: Option<&'a str>,
        name: &'a str,
        account: &'a ConnectedAccount,
        call: &impl Serialize,
    ) -> Result<Self> {
        Ok(Self {
            agent,
            name,
            account,
            request: hash(call)?,
        })
    }

    pub(crate) fn made(&self, record: &Record) -> bool {
        record.agent.as_deref() == self.agent && record.account == self.account.key
    }
}

impl Ledger {
    /// The operation that an equal request still stands for.
    pub(crate) fn earlier(
        &self,
        requested: &Requested,
        live: &[Arc<Record>],
        is_equal: impl Fn(&Record) -> bool,
    ) -> Option<Arc<Record>> {
        let own: Vec<_> = live
            .iter()
            .filter(|record| requested.made(record))
            .collect();
        let place = own.iter().rposition(|record| is_equal(record))?;
        let (equal, mut later) = (own[place], own[place + 1..].iter());
        let is_overtaken = later.any(|later| self.overtakes(later, equal));
        // Setting a value back after another update is a new wish. Asking again for a new item
        // never is.
        let is_still_meant = !is_overtaken || self.updated_fields(equal).is_none();
        let stands = match equal.status() {
            Status::Pending => equal.is_waiting() && is_still_meant,
            Status::Running | Status::Unknown => is_still_meant,
            Status::Confirmed | Status::Differs => is_still_meant && equal.is_live(),
            Status::Denied => !is_overtaken && equal.is_live(),
            Status::Expired | Status::Withdrawn | Status::Failed | Status::Dismissed => false,
        };
        stands.then(|| equal.clone())
    }

    /// The operation that this call repeats. Asked before resolving, which a write that was made
    /// can make fail.
    pub fn repeated(&self, requested: &Requested) -> Option<Arc<Record>> {
        self.earlier(requested, &self.live(), |record| {
            record.request == requested.request
        })
    }

    /// Whether the agent asked for `later` in place of `earlier`. Only an update of one of the same
    /// fields takes the place of an update.
    fn overtakes(&self, later: &Record, earlier: &Record) -> bool {
        let fields = (self.updated_fields(later), self.updated_fields(earlier));
        let was_not_written = matches!(
            later.status(),
            Status::Denied | Status::Expired | Status::Withdrawn | Status::Failed
        );
        later.proposal.target == earlier.proposal.target
            && match fields {
                (Some(_), Some(_)) if was_not_written && earlier.status() != Status::Denied => {
                    false
                }
                (Some(later), Some(earlier)) => later.iter().any(|field| earlier.contains(field)),
                (None, None) => true,
                _ => false,
            }
    }
}
