//! What waits for the owner, and their answer.

use super::book::{self, Unsaved};
use super::{Record, execute, upkeep, warnings};
use crate::activity;
use crate::core::Core;
use crate::custody::Session;
use crate::store::State;
use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::time::Duration;
use vestibule_protocol::{Approval, Approvals, Code, Decide, Event, Operation, Result, Status, Warning, Write};

const MAX_NOTE_CHARS: usize = 2000;
/// Keeps the list within what the envelope carries. The rest follow as these are answered.
const MAX_LISTED_TEXT_BYTES: usize = 16 * 1024 * 1024;
const ANSWER_LIMIT: Duration = Duration::from_secs(120);

pub fn list_approvals(core: &Arc<Core>) -> Result<Approvals> {
    upkeep::expire(core);
    let state = core.store.state();
    let waiting = core.ledger.matching(|record| record.is_waiting() && state.account(&record.account).is_ok());
    let sizes = waiting.iter().map(|record| {
        let write = &record.proposal.write;
        (record.agent.as_deref(), [write.text(), write.replaced_text()].iter().flatten().map(|text| text.len()).sum())
    });
    let listed = fair_share(sizes, MAX_LISTED_TEXT_BYTES).into_iter();
    Ok(Approvals { approvals: listed.map(|index| approval(core, &state, &waiting[index])).collect::<Result<_>>()? })
}

/// Which of these agents' requests to list in `room` bytes. What is left out is the newest of whoever has asked most,
/// so that one agent's flood hides nothing of another's.
fn fair_share<'a>(sizes: impl Iterator<Item = (Option<&'a str>, usize)>, room: usize) -> BTreeSet<usize> {
    let (mut totals, mut ranked, mut used) = (HashMap::new(), BTreeSet::new(), 0);
    for (index, (agent, size)) in sizes.enumerate() {
        let total = totals.entry(agent).or_insert(0);
        *total += size;
        ranked.insert((*total, index, size));
    }
    let fitting = ranked.into_iter().take_while(|(_, _, size)| {
        used += size;
        used <= room
    });
    fitting.map(|(_, index, _)| index).collect()
}

fn approval(core: &Arc<Core>, state: &State, record: &Record) -> Result<Approval> {
    let (receipt, proposal) = (&record.receipt, record.proposal.clone());
    let mut warnings = [warnings::present(core, state.account(&record.account)?, record)?, proposal.warnings].concat();
    let (mut recent_reads, mut read_mail) = (Vec::new(), false);
    if let Some(agent) = &record.agent {
        let reads = activity::Reads::before(agent, receipt.created, record.last_read);
        recent_reads = reads.latest(core, false)?;
        let mail_reads = reads.latest(core, true)?;
        // Harmless reads must not push a hostile one out of sight unnoticed.
        let earlier_mail: Vec<_> = mail_reads.iter().filter(|read| !recent_reads.contains(read)).cloned().collect();
        recent_reads.extend(earlier_mail);
        read_mail = reads.count(core, true)? > 0;
        let count = reads.count(core, false)?;
        if count > activity::READS_SHOWN {
            let text = format!("The agent made {count} reads in the last day. Only Activity lists them all.");
            warnings.push(Warning { severe: false, text });
        }
    }
    if matches!(&proposal.write, Write::Work(work) if work.public) {
        let text = if read_mail {
            "This repository is PUBLIC, and the agent has just read your mail. Check that nothing private is in the text."
        } else {
            "This repository is public: anyone can read what is written."
        };
        warnings.push(Warning { severe: read_mail, text: text.to_owned() });
    }
    warnings.sort_by_key(|warning| !warning.severe);
    Ok(Approval {
        id: receipt.operation.clone(),
        digest: record.digest(state)?,
        agent: receipt.agent.clone(),
        provider: receipt.provider,
        account: state.account(&record.account)?.name.clone(),
        created: receipt.created,
        expires: record.expires(),
        write: proposal.write,
        warnings,
        source: proposal.source,
        new_recipients: proposal.new_recipients,
        recent_reads,
        replaces_link: receipt.replaces_link.clone(),
    })
}

/// Records the answer of `decider` and, for a yes, makes the write.
pub async fn decide(core: &Arc<Core>, decider: &str, answer: Decide) -> Result<Operation> {
    if answer.note.as_ref().is_some_and(|note| note.chars().count() > MAX_NOTE_CHARS) {
        return Err(Code::TooLarge.saying(format!("Keep the note to {MAX_NOTE_CHARS} characters.")));
    }
    upkeep::expire(core);
    let asked = core.ledger.find(&core.store, &answer.id)?;
    if answer.approve && asked.is_waiting() && asked.digest(&core.store.state())? == answer.digest {
        check_can_be_written(core, &asked).await?;
        core.store.outdate_copies()?;
    }
    let _unfinished = answer.approve.then(|| core.unfinished.token());
    let state = core.store.state();
    let record = book::change(core, &answer.id, Unsaved::Refuse, |record| {
        // A no is safe whatever the owner was shown, so it may leave the digest out.
        let fits = record.digest(&state)? == answer.digest || (!answer.approve && answer.digest.is_empty());
        if !(fits && record.is_waiting() && record.is_allowed(&state)) {
            return Err(Code::StaleApproval.into());
        }
        if answer.approve && core.unfinished.is_closed() {
            return Err(execute::still_waits(&Code::NotRunning.saying("Vestibule is closing.")));
        }
        if answer.approve && core.ledger.winding_up.lock().contains(&record.account) {
            return Err(Code::NotConnected.saying("The account is being disconnected, so nothing was written."));
        }
        record.receipt.decided_by = Some(decider.to_owned());
        record.receipt.note = answer.note.filter(|note| !answer.approve && !note.trim().is_empty());
        record.move_to(if answer.approve { Status::Running } else { Status::Denied })
    })?;
    if record.status() == Status::Running {
        // With the account as it was when the digest was checked: the permit is bound to that consent.
        return execute::run(core, state.account(&record.account)?, &record).await;
    }
    Ok(record.receipt.clone())
}

/// A yes is not spent on a write that is known to fail.
async fn check_can_be_written(core: &Arc<Core>, record: &Record) -> Result<()> {
    let obstacle = || {
        Result::<_>::Ok(warnings::obstacle(core, core.store.state().account(&record.account)?, &record.proposal.write))
    };
    if obstacle()?.is_some_and(|problem| !problem.is_passing()) {
        // It may have been put right at the provider, which only a request shows.
        let session = Session::new(core, core.store.state().account(&record.account)?);
        session.service().probe(&session).await;
    }
    obstacle()?.map_or(Ok(()), |problem| Err(execute::still_waits(&problem)))
}

/// An operator's `approve` on the desktop's body: it raises the write's own dialog, and approves nothing.
pub async fn await_answer(core: &Core, id: &str) -> Result<Operation> {
    if !core.ledger.find(&core.store, id)?.is_waiting() {
        return Err(Code::StaleApproval.into());
    }
    let _turn = core.questions.take_turn()?;
    core.emit(Event::Raise { approval: id.to_owned() });
    let record = core
        .ledger
        .wait(&core.store, id, ANSWER_LIMIT, |status| !matches!(status, Status::Pending | Status::Running))
        .await?;
    match record.status() {
        // Without a yes, the operator learns nothing of the request.
        Status::Pending | Status::Denied | Status::Expired | Status::Withdrawn => Err(Code::NotConfirmed.into()),
        _ => Ok(record.receipt.clone()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_that_fills_the_list_hides_no_other_agents_request() {
        let sizes = [(Some("flood"), 4); 5].into_iter().chain([(Some("other"), 4), (None, 1)]);
        assert_eq!(fair_share(sizes.clone(), 13), [0, 1, 5, 6].into());
        assert_eq!(fair_share(sizes, 25).len(), 7);
    }
}
