//! Taking a request for a write, or recognising it as one already taken.

use crate::compare::compare;
use crate::record::MAY_BE_UNSETTLED;
use crate::{Ledger, Proposal, Record, Requested, rows};
use std::sync::Arc;
use vestibule_protocol::{
    Code, Guards, Operation, Result, Sheet, Status, Timestamp, Warning, shorten,
};
use vestibule_support::{clock, ids};

const MAX_PENDING: usize = 50;
/// The most requests that an agent can withdraw within the repeat window. Each revision raises a
/// dialog and is stored, so an agent that revises in a loop has to be stopped.
const MAX_WITHDRAWN: usize = 100;

impl Ledger {
    /// Gives the operation that stands for this request: an earlier one that it repeats, or else a
    /// new one that waits for the owner. `replaces` is the id of an operation that the agent is
    /// revising.
    pub fn submit(
        &self,
        requested: &Requested,
        proposal: Proposal,
        replaces: Option<&str>,
    ) -> Result<Arc<Record>> {
        self.expire();
        // Revisions form a chain. Models often name its first operation each time, and mean its
        // latest.
        let first_in_chain = replaces.map(|id| {
            self.find(id)
                .ok()
                .and_then(|it| it.revises.clone())
                .unwrap_or(id.into())
        });
        let mut new = self.new_record(requested, proposal)?;

        // The lock is held until the change is stored, so that two equal requests cannot both be
        // taken as new.
        let mut live = self.live();
        live.retain(|record| record.is_live());
        let is_equal = |other: &Record| {
            other.request == new.request
                || [&other.proposal, other.as_asked()]
                    .iter()
                    .any(|it| it.write == new.proposal.write)
        };
        let repeated = self.earlier(requested, &live, is_equal);
        let latest_in_chain =
            first_in_chain.and_then(|first| latest_revision(&live, requested, &first));
        // A revision that is sent twice finds itself as the latest in its chain, and must not
        // withdraw itself.
        let replaced = latest_in_chain
            .as_deref()
            .or(replaces)
            .filter(|id| repeated.as_ref().is_none_or(|it| it.id() != *id));

        let mut changed = Vec::new();
        if let Some(id) = replaced {
            changed.extend(self.replace(&live, &mut new, id)?.map(Arc::new));
        }
        let operation = match repeated {
            Some(repeated) => repeated,
            None => {
                let new = self.let_wait(&live, new, replaced)?;
                changed.push(new.clone());
                new
            }
        };

        self.save(&changed.iter().map(Arc::as_ref).collect::<Vec<_>>())?;
        for record in &changed {
            match live.iter_mut().find(|known| known.id() == record.id()) {
                Some(known) => *known = record.clone(),
                None => live.push(record.clone()),
            }
        }
        drop(live);
        self.note_answer(&operation);
        changed
            .iter()
            .for_each(|record| self.announce(record, true));
        Ok(operation)
    }

    pub(crate) fn new_record(&self, requested: &Requested, proposal: Proposal) -> Result<Record> {
        let account = requested.account;
        let mut record = Record {
            receipt: Operation::pending(
                ids::short()?,
                requested.name,
                account.provider,
                &account.name,
                String::new(),
                clock::now(),
            ),
            agent: requested.agent.map(str::to_owned),
            account: account.key.clone(),
            request: requested.request.clone(),
            proposal,
            revises: None,
            attempt: None,
            last_read: requested
                .agent
                .map(|agent| self.activity.last_read(agent))
                .transpose()?
                .flatten(),
            unedited: None,
            revised: None,
            comparison: None,
            waiting_since: Some(Timestamp::now()),
            replaces_summary: None,
            guards: None,
            unsaved: false,
        };
        if self.kind(&record)?.answers().is_some() {
            record.guards = self.present_guards(&record);
        }
        self.describe(&mut record)?;
        Ok(record)
    }

    pub(crate) fn present_guards(&self, record: &Record) -> Option<Guards> {
        Some(self.agents.allowed(record.agent.as_ref()?)?.guards)
    }

    /// Brings all that follows from the record's write up to date.
    pub(crate) fn describe(&self, record: &mut Record) -> Result<()> {
        let (sheet, left_behind) = {
            let kind = self.kind(record)?;
            (kind.sheet(), kind.attachments_left_behind().to_vec())
        };
        record.receipt.summary = shorten(&sheet.summary, 200);
        record.receipt.attachments_left_behind = left_behind;
        record.comparison = compare(&sheet, record.revised.as_ref());
        Ok(())
    }

    /// The last checks of a new request, which gives it ready to be stored.
    pub(crate) fn let_wait(
        &self,
        live: &[Arc<Record>],
        mut new: Record,
        replaced: Option<&str>,
    ) -> Result<Arc<Record>> {
        self.check_may_wait(live, &new, replaced)?;
        new.proposal
            .warnings
            .extend(warning_of_unsettled(live, &new, replaced));
        Ok(Arc::new(new))
    }

    /// Fails if the agent has asked for too much, or has lost its grant since the call began.
    fn check_may_wait(
        &self,
        live: &[Arc<Record>],
        new: &Record,
        replaced: Option<&str>,
    ) -> Result<()> {
        let own = || live.iter().filter(|other| other.agent == new.agent);
        if own()
            .filter(|other| other.is_waiting() && Some(other.id()) != replaced)
            .count()
            >= MAX_PENDING
        {
            return Err(Code::TooManyPending.into());
        }
        if replaced.is_some()
            && own()
                .filter(|other| other.status() == Status::Withdrawn)
                .count()
                >= MAX_WITHDRAWN
        {
            return Err(Code::Busy.saying(
                "This agent has revised too many requests. Wait ten minutes, or for the owner's \
                 answer.",
            ));
        }
        if self.is_allowed(new) {
            Ok(())
        } else {
            Err(Code::NotGranted.into())
        }
    }

    /// Links `new` to the operation `id`. If that one still waits, gives it withdrawn, for the
    /// caller to store.
    fn replace(&self, live: &[Arc<Record>], new: &mut Record, id: &str) -> Result<Option<Record>> {
        let old = match live.iter().find(|record| record.id() == id) {
            Some(record) => Some(Record::clone(record)),
            None => rows::find(&self.store, id)?,
        };
        let can_be_revised = |old: &Record| self.kind(old).is_ok_and(|kind| kind.can_be_revised());
        let mut old = old
            .filter(|old| old.agent == new.agent && can_be_revised(old))
            .ok_or_else(|| {
                Code::NotFound.saying(
                    "`replaces` must be the `operation` of one of this agent's drafts. See \
                     operation_status for them.",
                )
            })?;
        if old.is_waiting() && old.unedited.is_some() {
            return Err(Code::BadRequest.saying(
                "The owner has edited that request, and their version stands, so it was not \
                 replaced. Call operation_status to see their changes and their answer.",
            ));
        }
        new.revised = Some(Sheet {
            editable: Vec::new(),
            ..self.kind(&old)?.sheet()
        });
        self.describe(new)?;
        new.revises = Some(old.revises.as_deref().unwrap_or(id).to_owned());
        // The owner is shown which saved item to delete. If the old request was not saved, one
        // before it may have been.
        new.receipt.replaces_link = old
            .receipt
            .link
            .clone()
            .or_else(|| old.receipt.replaces_link.clone());
        new.replaces_summary = match old.receipt.link.is_some() || old.status() == Status::Running {
            true => Some(old.receipt.summary.clone()),
            false => old.replaces_summary.clone(),
        };
        if old.status() == Status::Running {
            // A running write has no link yet, so the owner gets the place where it will be.
            let place = self
                .kind(&old)?
                .where_to_look(self.custody.connected().account(&old.account)?);
            new.receipt.replaces_link = Some(place);
        }
        if !old.is_waiting() {
            return Ok(None);
        }
        new.waiting_since = old.waiting_since.or(Some(old.receipt.created));
        old.move_to(Status::Withdrawn)?;
        Ok(Some(old))
    }
}

/// The id of the agent's latest revision of the operation `first`.
fn latest_revision(live: &[Arc<Record>], requested: &Requested, first: &str) -> Option<String> {
    let latest = live
        .iter()
        .rfind(|record| requested.made(record) && record.revises.as_deref() == Some(first));
    latest.map(|record| record.id().to_owned())
}

/// Warns of a running or unknown write that has the same target, or that `new` replaces.
fn warning_of_unsettled(
    live: &[Arc<Record>],
    new: &Record,
    replaced: Option<&str>,
) -> Option<Warning> {
    let unsettled = live.iter().find(|other| {
        matches!(other.status(), Status::Running | Status::Unknown)
            && other.account == new.account
            && (other.proposal.target == new.proposal.target || Some(other.id()) == replaced)
    })?;
    // An equal request that was sent has left a fingerprint, and the approval warns of that
    // already.
    let has_fingerprint = unsettled.request == new.request && unsettled.attempt.is_some();
    (!has_fingerprint).then(|| Warning {
        severe: true,
        text: format!("{MAY_BE_UNSETTLED}: {}", unsettled.receipt.summary),
    })
}
