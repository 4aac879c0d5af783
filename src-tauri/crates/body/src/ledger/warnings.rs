//! The warnings that depend on how things stand now, and not when the request was made.

use super::repeats::updated_fields;
use super::{Record, fingerprints};
use crate::accounts::{self, StoredAccount};
use crate::core::Core;
use crate::custody::Session;
use std::sync::Arc;
use vestibule_protocol::{AccountStatus, Grant, Problem, Result, Status, Warning, Write};

/// Why the write is known not to work at present.
pub fn obstacle(core: &Arc<Core>, account: &StoredAccount, write: &Write) -> Option<Problem> {
    let view = accounts::view(core, account);
    let grant = match write {
        Write::Draft(_) => Grant::MailDraft,
        Write::Work(_) => Grant::WorkWrite,
    };
    view.problem
        .filter(|_| view.status != AccountStatus::Connected)
        .or_else(|| account.check_capability(grant).err())
        .or_else(|| Session::new(core, account).check_no_wait().err())
}

pub fn present(core: &Arc<Core>, account: &StoredAccount, record: &Record) -> Result<Vec<Warning>> {
    let write = &record.proposal.write;
    // Setting a value twice doubles nothing.
    let (severe, harm) = match updated_fields(write) {
        None => (true, ", so this could make two"),
        Some(_) => (false, ""),
    };
    let earlier = fingerprints::find(&core.store, fingerprints::of(&core.store, record)?)?.map(|earlier| {
        let (verb, day) = (if earlier.is_certain { "was" } else { "may have been" }, earlier.at.strftime("%-d %B %Y"));
        Warning { severe, text: format!("An equal request {verb} written already, on {day}{harm}.") }
    });
    let is_twin = |other: &Record| {
        (&other.account, &other.proposal.write) == (&record.account, write)
            && other.id() != record.id()
            && (other.is_waiting() || other.status() == Status::Running && other.attempt.is_none())
    };
    let twin = core
        .ledger
        .matching(is_twin)
        .first()
        .map(|twin| Warning { severe, text: format!("The agent {} asks for the same{harm}.", twin.receipt.agent) });
    // A wait passes by itself, so this would soon be untrue.
    let obstacle = obstacle(core, account, write).filter(|problem| !problem.is_passing()).map(|problem| Warning {
        severe: true,
        text: format!("This cannot be written yet, and a yes leaves it waiting. {}", problem.message),
    });
    Ok([earlier, twin, obstacle].into_iter().flatten().collect())
}
