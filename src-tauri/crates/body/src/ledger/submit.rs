//! Taking a request for a write, or recognising it as one already taken.

use super::book::{self, Unsaved};
use super::{Proposal, Record, Requested, rows, upkeep};
use crate::core::Core;
use crate::{activity, clock, ids};
use std::sync::Arc;
use vestibule_protocol::{Code, Operation, Result, Status, Timestamp, Warning, Write, shorten};

const MAX_PENDING: usize = 50;
/// Within the repeat window. Each revision raises a dialog and is stored, so a loop of them must end.
const MAX_WITHDRAWN: usize = 100;

pub fn submit(core: &Core, requested: &Requested, proposal: Proposal, replaces: Option<&str>) -> Result<Arc<Record>> {
    upkeep::expire(core);
    let first = replaces.and_then(|id| core.ledger.find(&core.store, id).ok()?.revises.clone());
    let last_read = requested.agent.map(|agent| activity::last_read(core, agent)).transpose()?.flatten();
    let mut live = core.ledger.live.lock();
    live.retain(|record| record.is_live());
    let earlier = requested
        .earlier(&live, |record| record.request == requested.request || record.proposal.write == proposal.write);
    let mut record = pending(requested, proposal, last_read)?;
    let replaces = replaces
        .map(|id| latest_revision(&live, requested, first.as_deref().unwrap_or(id)).unwrap_or_else(|| id.to_owned()));
    let replaces = replaces.as_deref().filter(|id| earlier.as_ref().is_none_or(|earlier| earlier.id() != *id));
    let mut changed =
        Vec::from_iter(replaces.map(|id| replace(core, &live, &mut record, id)).transpose()?.flatten().map(Arc::new));
    let record = match earlier {
        Some(earlier) => earlier,
        None => {
            admit(core, &live, &mut record, replaces)?;
            let record = Arc::new(record);
            changed.push(record.clone());
            record
        }
    };

    rows::save(&core.store, &changed.iter().map(Arc::as_ref).collect::<Vec<_>>())?;
    for record in &changed {
        match live.iter_mut().find(|known| known.id() == record.id()) {
            Some(known) => *known = record.clone(),
            None => live.push(record.clone()),
        }
    }
    drop(live);
    changed.iter().for_each(|record| book::announce(core, record, true));
    Ok(record)
}

/// Models often name the first draft in each revision of it.
fn latest_revision(live: &[Arc<Record>], requested: &Requested, first: &str) -> Option<String> {
    let latest = live.iter().rfind(|record| requested.made(record) && record.revises.as_deref() == Some(first));
    latest.map(|record| record.id().to_owned())
}

/// Checks that a new request may wait, and warns if one like it may have been written.
fn admit(core: &Core, live: &[Arc<Record>], new: &mut Record, replaces: Option<&str>) -> Result<()> {
    let is_replaced = |other: &Record| Some(other.id()) == replaces;
    if live.iter().filter(|other| other.agent == new.agent && other.is_waiting() && !is_replaced(other)).count()
        >= MAX_PENDING
    {
        return Err(Code::TooManyPending.into());
    }
    let withdrawn = live.iter().filter(|other| other.agent == new.agent && other.status() == Status::Withdrawn);
    if replaces.is_some() && withdrawn.count() >= MAX_WITHDRAWN {
        return Err(
            Code::Busy.saying("This agent has revised too many drafts. Wait ten minutes, or for the owner's answer.")
        );
    }
    if !new.is_allowed(&core.store.state()) {
        return Err(Code::NotGranted.into());
    }
    let mut unsettled = live
        .iter()
        .filter(|other| matches!(other.status(), Status::Running | Status::Unknown) && other.account == new.account);
    if let Some(twin) = unsettled.find(|other| other.proposal.target == new.proposal.target || is_replaced(other))
        // The approval says it of an equal one by its fingerprint.
        && (twin.request != new.request || twin.attempt.is_none())
    {
        let text = format!(
            "An earlier request like this may have been written already, so this could make two: {}",
            twin.receipt.summary
        );
        new.proposal.warnings.push(Warning { severe: true, text });
    }
    Ok(())
}

fn pending(requested: &Requested, proposal: Proposal, last_read: Option<Timestamp>) -> Result<Record> {
    let now = clock::now();
    let receipt = Operation {
        operation: ids::short()?,
        status: Status::Pending,
        agent: requested.name.to_owned(),
        provider: requested.account.provider,
        account: requested.account.name.clone(),
        summary: shorten(&proposal.write.summary(), 200),
        created: now,
        updated: now,
        link: None,
        id: None,
        note: None,
        problem: None,
        differences: Vec::new(),
        candidates: Vec::new(),
        replaces_link: None,
        decided_by: None,
    };
    let (agent, account) = (requested.agent.map(str::to_owned), requested.account.key.clone());
    Ok(Record {
        receipt,
        agent,
        account,
        request: requested.request.clone(),
        proposal,
        revises: None,
        attempt: None,
        last_read,
        unsaved: false,
    })
}

/// Links `new` to what it replaces, and gives the old request, withdrawn, if that was still waiting.
fn replace(core: &Core, live: &[Arc<Record>], new: &mut Record, id: &str) -> Result<Option<Record>> {
    let old = match live.iter().find(|record| record.id() == id) {
        Some(record) => Some(Record::clone(record)),
        None => rows::find(&core.store, id)?,
    };
    let mut old =
        old.filter(|old| old.agent == new.agent && matches!(old.proposal.write, Write::Draft(_))).ok_or_else(|| {
            Code::NotFound.saying(
                "`replaces` must be the `operation` of one of this agent's drafts. See operation_status for them.",
            )
        })?;
    new.revises = Some(old.revises.as_deref().unwrap_or(id).to_owned());
    // Through a chain of revisions, the saved draft at its start is still the one to delete.
    new.receipt.replaces_link = old.receipt.link.clone().or_else(|| old.receipt.replaces_link.clone());
    if old.status() == Status::Running {
        // It has no link yet.
        let (state, service) = (core.store.state(), core.services.of(old.receipt.provider));
        new.receipt.replaces_link = service.where_to_look(state.account(&old.account)?, &old.proposal.write);
    }
    if !old.is_waiting() {
        return Ok(None);
    }
    old.move_to(Status::Withdrawn)?;
    Ok(Some(old))
}

/// After an agent was removed or narrowed, what it could no longer ask for does not wait for the owner.
pub fn withdraw_disallowed(core: &Core) {
    let state = core.store.state();
    for record in core.ledger.matching(|record| record.status() == Status::Pending && !record.is_allowed(&state)) {
        // Failing means that it was answered meanwhile.
        let _ = book::change(core, record.id(), Unsaved::Keep, |record| record.move_to(Status::Withdrawn));
    }
}
