//! Making an approved write once, and finding out what became of it.

use super::book::{self, Unsaved};
use super::{Attempt, Finding, Record, upkeep, withdraw_disallowed};
use crate::accounts::StoredAccount;
use crate::core::Core;
use crate::custody::{Session, WriteError};
use crate::store::State;
use std::sync::Arc;
use std::time::Duration;
use vestibule_protocol::{Code, Operation, Problem, Result, Status};

/// Listings lag behind writes, so an unknown one is looked for again after each of these pauses.
const LOOK_AGAIN_SECONDS: [u64; 6] = [1, 3, 10, 30, 120, 600];
/// How often a write is sent that the provider refuses in passing, and the pause before it is looked for and sent again.
const MAX_SENDS: usize = 3;
const SEND_AGAIN_AFTER: Duration = Duration::from_secs(1);
const MAX_CANDIDATES: usize = 5;

/// The right to send one write. Only this module makes one, after the attempt is on disk, and sending consumes it.
pub struct Permit {
    account: String,
    generation: u64,
}

impl Permit {
    /// The last check before the wire: the consent that the owner approved under is still the account's.
    pub fn spend(self, state: &State, account: &str) -> Result<()> {
        match state.account(account) {
            Ok(now) if (&now.key, now.generation) == (&self.account, self.generation) => Ok(()),
            _ => Err(Code::Superseded.into()),
        }
    }
}

pub(super) async fn run(core: &Arc<Core>, account: &StoredAccount, record: &Record) -> Result<Operation> {
    let (session, id) = (Session::new(core, account), record.id());
    let record = match begin(&session, record).await {
        Err(problem) if may_pass(&problem) => return Err(put_back(core, id, &problem)),
        Err(problem) => fail(core, id, problem)?,
        Ok(attempt) => match post(&session, record, attempt).await {
            Ok(record) => read_back(&session, &record).await?,
            Err(WriteError::Unknown) => read_back(&session, &*core.ledger.find(&core.store, id)?).await?,
            Err(WriteError::NotWritten(problem) | WriteError::RefusedInPassing(problem)) => fail(core, id, problem)?,
        },
    };
    if record.status() == Status::Unknown {
        keep_looking(core, record.id());
    }
    Ok(record.receipt.clone())
}

/// Checks the target a last time, and puts the attempt on disk.
async fn begin(session: &Session, record: &Record) -> Result<Attempt> {
    let ruled_out = session.service().prepare(session, &record.proposal.write).await?;
    let attempt = Attempt::new(ruled_out)?;
    book::change(&session.core, record.id(), Unsaved::Refuse, |record| {
        if record.attempt.replace(attempt.clone()).is_some() { Err(Code::Internal.into()) } else { Ok(()) }
    })?;
    Ok(attempt)
}

/// Whether the same write will work once the provider's wait is over, or the owner has mended the account.
fn may_pass(problem: &Problem) -> bool {
    use Code::*;
    problem.retry_after.is_some()
        || matches!(problem.error, QuotaSpent | RateLimited | Reconnect | TestingExpired | GhUnavailable | SsoRequired)
        || matches!(problem.error, ClientDeleted | ClientRejected | AdminBlocked | OrganisationOnly | ApiDisabled)
}

/// For a write without an attempt, of which nothing was sent. It needs a new yes.
fn put_back(core: &Core, id: &str, problem: &Problem) -> Problem {
    let waiting = book::change(core, id, Unsaved::Keep, |record| {
        record.receipt.decided_by = None;
        record.move_to(Status::Pending)
    });
    // The agent may have lost its grant while this ran.
    withdraw_disallowed(core);
    waiting.map_or_else(|other| other, |_| still_waits(problem))
}

pub(super) fn still_waits(cause: &Problem) -> Problem {
    let message = format!("Nothing was written, and the request still waits. {} Then approve it again.", cause.message);
    Problem { message, ..cause.clone() }
}

async fn post(session: &Session, record: &Record, attempt: Attempt) -> Result<Arc<Record>, WriteError> {
    let (core, service, write) = (&session.core, session.service(), &record.proposal.write);
    let mut sends = 0;
    let id = loop {
        sends += 1;
        let permit = Permit { account: session.account.key.clone(), generation: session.account.generation };
        let refusal = match service.post(session, permit, write, &attempt).await {
            Err(WriteError::RefusedInPassing(problem)) if sends < MAX_SENDS => problem,
            outcome => break outcome?,
        };
        // The refusal says that nothing was written. A look must bear that out before anything is sent again.
        tokio::time::sleep(SEND_AGAIN_AFTER).await;
        match service.verify(session, write, &attempt).await {
            Ok(Finding::Found { id, .. }) => break id,
            Ok(Finding::NotFound { candidates, .. }) if candidates.is_empty() => {}
            Ok(Finding::NotFound { .. }) => return Err(WriteError::Unknown),
            Err(_) => return Err(WriteError::NotWritten(refusal)),
        }
    };
    // The proof that it was written, so it is stored before anything else is tried.
    let stored = book::change(core, record.id(), Unsaved::Keep, |record| {
        record.receipt.id = Some(id.clone());
        record.attempt = Some(Attempt { id: Some(id), ..attempt });
        Ok(())
    });
    stored.map_err(|_| WriteError::Unknown)
}

pub(super) fn fail(core: &Core, id: &str, problem: Problem) -> Result<Arc<Record>> {
    book::change(core, id, Unsaved::Keep, |record| {
        record.receipt.problem = Some(problem);
        record.move_to(Status::Failed)
    })
}

async fn read_back(session: &Session, record: &Record) -> Result<Arc<Record>> {
    let attempt = record.attempt.as_ref().ok_or(Code::Internal)?;
    let finding = session.service().verify(session, &record.proposal.write, attempt).await;
    settle(session, record.id(), finding)
}

pub(super) fn settle(session: &Session, id: &str, finding: Result<Finding>) -> Result<Arc<Record>> {
    let core = &session.core;
    let settled = book::change(core, id, Unsaved::Keep, |record| {
        if record.status() != Status::Unknown {
            record.receipt.link = session.service().where_to_look(&session.account, &record.proposal.write);
        }
        let receipt = &mut record.receipt;
        receipt.problem = finding.as_ref().err().cloned();
        match finding {
            Ok(Finding::Found { id, link, differences }) => {
                let status = if differences.is_empty() { Status::Confirmed } else { Status::Differs };
                (receipt.id, receipt.link, receipt.differences, receipt.candidates) =
                    (Some(id), link, differences, Vec::new());
                return record.move_to(status);
            }
            Ok(Finding::NotFound { candidates, ruled_out }) => {
                for link in candidates {
                    if receipt.candidates.len() < MAX_CANDIDATES && !receipt.candidates.contains(&link) {
                        receipt.candidates.push(link);
                    }
                }
                record.attempt.iter_mut().for_each(|attempt| attempt.ruled_out.extend(ruled_out.iter().cloned()));
            }
            Err(_) => {}
        }
        if record.status() == Status::Unknown { Ok(()) } else { record.move_to(Status::Unknown) }
    });
    // Another look, or the owner, may have settled it meanwhile.
    settled.or_else(|_| core.ledger.find(&core.store, id))
}

/// Looks for an unknown write again. It only reads.
pub async fn check(core: &Arc<Core>, id: &str) -> Result<Arc<Record>> {
    upkeep::expire(core);
    let record = core.ledger.find(&core.store, id)?;
    if record.status() != Status::Unknown {
        return Ok(record);
    }
    read_back(&Session::new(core, core.store.state().account(&record.account)?), &record).await
}

pub(super) fn keep_looking(core: &Arc<Core>, id: &str) {
    let (looker, id) = (core.clone(), id.to_owned());
    core.spawn(async move {
        let mut record = looker.ledger.find(&looker.store, &id)?;
        for seconds in LOOK_AGAIN_SECONDS {
            // A look during the provider's wait would be wasted.
            let wait = record.receipt.problem.as_ref().and_then(|problem| problem.retry_after).unwrap_or(0);
            tokio::time::sleep(Duration::from_secs(seconds.max(wait))).await;
            record = check(&looker, &id).await?;
            if record.status() != Status::Unknown {
                break;
            }
        }
        Result::<_>::Ok(())
    });
}

pub fn dismiss(core: &Core, id: &str) -> Result<Operation> {
    core.ledger.find(&core.store, id)?;
    Ok(book::change(core, id, Unsaved::Refuse, |record| record.move_to(Status::Dismissed))?.receipt.clone())
}
