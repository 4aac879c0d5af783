//! What waits for the owner, and their answer.

use crate::book::Unsaved;
use crate::execute::still_waits;
use crate::{Ledger, Record};
use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use vestibule_activity::{Reads, told_by_receipts};
use vestibule_custody::ConnectedAccounts;
use vestibule_protocol::{
    ActivityEntry, Approval, Approvals, Background, Code, Decide, Operation, Privacy, Result,
    Sheet, Status,
};

const RECEIPTS_SHOWN: usize = 3;
const MAX_NOTE_CHARS: usize = 2000;
/// Keeps the list within what the envelope carries, although a text can be in it four times. The
/// rest follow as these are answered.
const MAX_LISTED_TEXT_BYTES: usize = 8 * 1024 * 1024;

/// What an agent read in the day before a request.
#[derive(Default)]
struct Taint {
    latest: Vec<ActivityEntry>,
    count: u32,
    /// What the agent has read that is private, in words.
    private: Option<&'static str>,
}

impl Ledger {
    pub fn list_approvals(self: &Arc<Self>) -> Result<Approvals> {
        self.expire();
        let accounts = self.custody.connected();
        let mut waiting = self.matching(|record| {
            record.is_waiting()
                && accounts.account(&record.account).is_ok()
                && self.kind(record).is_ok()
        });
        waiting.sort_by_key(|record| record.waiting_since.unwrap_or(record.receipt.created));
        let sizes = waiting.iter().map(|record| {
            let sheet = self
                .kind(record)
                .map(|kind| kind.sheet())
                .unwrap_or_default();
            let earlier = record
                .revised
                .as_ref()
                .and_then(|revised| revised.text.as_ref());
            let texts = [&sheet.text, &sheet.replaced_text]
                .into_iter()
                .flatten()
                .chain(earlier);
            (record.agent.as_deref(), texts.map(String::len).sum())
        });
        let listed = fair_share(sizes, MAX_LISTED_TEXT_BYTES).into_iter();
        Ok(Approvals {
            approvals: listed
                .map(|index| self.approval(&accounts, &waiting[index]))
                .collect::<Result<_>>()?,
        })
    }

    pub(crate) fn approval(
        self: &Arc<Self>,
        accounts: &ConnectedAccounts,
        record: &Record,
    ) -> Result<Approval> {
        let (receipt, proposal) = (&record.receipt, record.proposal.clone());
        let (account, kind) = (accounts.account(&record.account)?, self.kind(record)?);
        let mut warnings = [self.present_warnings(account, record)?, proposal.warnings].concat();
        let taint = self.taint(record)?;
        warnings.extend(kind.warning(taint.private));
        warnings.sort_by_key(|warning| !warning.severe);
        let sheet = kind.sheet();
        let background = Background {
            revises: record.revises.clone(),
            replaces: record.replaces_summary.clone(),
            waiting_since: record.waiting_since,
            edited: Self::edited_labels(record, &sheet),
            comparison: record.comparison.clone(),
            read_count: Some(taint.count),
        };
        Ok(Approval {
            id: receipt.operation.clone(),
            digest: record.digest(account, &sheet)?,
            agent: receipt.agent.clone(),
            provider: receipt.provider,
            account: account.name.clone(),
            created: receipt.created,
            expires: record.expires(),
            write: proposal.write,
            sheet: Some(Sheet {
                warnings: warnings.clone(),
                ..sheet
            }),
            warnings,
            source: proposal.source,
            new_recipients: proposal.new_recipients,
            recent_reads: taint.latest,
            background,
            replaces_link: receipt.replaces_link.clone(),
        })
    }

    fn taint(&self, record: &Record) -> Result<Taint> {
        let Some(agent) = &record.agent else {
            return Ok(Taint::default());
        };
        let (log, by_receipts) = (&*self.activity, told_by_receipts(agent));
        let [reads, told] = [agent, &by_receipts]
            .map(|reader| Reads::before(reader, record.receipt.created, record.last_read));
        let mut latest = reads.latest(log, false)?;
        // Harmless reads must not push a hostile one out of sight unnoticed.
        let mut earlier_private = reads.latest(log, true)?;
        earlier_private.retain(|read| !latest.contains(read));
        latest.extend(earlier_private);
        latest.extend(told.latest(log, false)?.into_iter().take(RECEIPTS_SHOWN));
        let has = |it| -> Result<bool> {
            Ok(reads.count(log, Some(it))? + told.count(log, Some(it))? > 0)
        };
        let private = match (has(Privacy::Mail)?, has(Privacy::ChatOrNotes)?) {
            (true, true) => Some("your mail, and private chat or notes"),
            (true, false) => Some("your mail"),
            (false, true) => Some("your private chat or notes"),
            (false, false) => None,
        };
        Ok(Taint {
            latest,
            count: reads.count(log, None)?,
            private,
        })
    }

    /// The sheet of a write, whatever has become of it.
    pub fn sheet_of(&self, id: &str) -> Result<Sheet> {
        let record = self.find(id)?;
        Ok(Sheet {
            editable: Vec::new(),
            ..self.kind(&record)?.sheet()
        })
    }

    /// Records the answer of `decider` and, for a yes, makes the write.
    pub async fn decide(self: &Arc<Self>, decider: &str, answer: Decide) -> Result<Operation> {
        if answer
            .note
            .as_ref()
            .is_some_and(|note| note.chars().count() > MAX_NOTE_CHARS)
        {
            return Err(
                Code::TooLarge.saying(format!("Keep the note to {MAX_NOTE_CHARS} characters."))
            );
        }
        self.expire();
        let asked = self.find(&answer.id)?;
        let fits = |accounts: &ConnectedAccounts, record: &Record| {
            Result::<_>::Ok(
                self.digest(record, accounts.account(&record.account)?)? == answer.digest,
            )
        };
        if answer.approve && asked.is_waiting() && fits(&self.custody.connected(), &asked)? {
            self.check_can_be_written(&asked).await?;
            self.store.outdate_copies()?;
        }
        let _unfinished = answer.approve.then(|| self.tasks.unfinished.token());
        let accounts = self.custody.connected();
        let record = self.change(&answer.id, Unsaved::Refuse, |record| {
            // A no is safe whatever the owner was shown, so it may leave the digest out.
            let fits = fits(&accounts, record)? || (!answer.approve && answer.digest.is_empty());
            if !(fits && record.is_waiting() && self.is_allowed(record)) {
                return Err(Code::StaleApproval.into());
            }
            if answer.approve && self.tasks.unfinished.is_closed() {
                return Err(still_waits(
                    &Code::NotRunning.saying("Vestibule is closing."),
                ));
            }
            if answer.approve && self.winding_up.lock().contains(&record.account) {
                return Err(Code::NotConnected
                    .saying("The account is being disconnected, so nothing was written."));
            }
            record.receipt.decided_by = Some(decider.to_owned());
            record.receipt.note = answer
                .note
                .clone()
                .filter(|note| !answer.approve && !note.trim().is_empty());
            record.move_to(if answer.approve {
                Status::Running
            } else {
                Status::Denied
            })
        })?;
        if record.status() == Status::Running {
            // With the account as it was when the digest was checked: the write is bound to that
            // consent.
            return self
                .execute(accounts.account(&record.account)?, &record)
                .await;
        }
        Ok(record.receipt.clone())
    }

    /// A yes is not spent on a write that is known to fail.
    async fn check_can_be_written(self: &Arc<Self>, record: &Record) -> Result<()> {
        let obstacle = || self.obstacle(self.custody.connected().account(&record.account)?, record);
        if obstacle()?.is_some_and(|problem| !problem.is_passing()) {
            // It may have been put right at the provider, which only a request shows.
            self.custody
                .reader(self.custody.connected().account(&record.account)?)
                .probe()
                .await;
        }
        obstacle()?.map_or(Ok(()), |problem| Err(still_waits(&problem)))
    }
}

/// Which of these agents' requests to list in `room` bytes. What is left out is the newest of
/// whoever has asked most, so that one agent's flood hides nothing of another's.
fn fair_share<'a>(
    sizes: impl Iterator<Item = (Option<&'a str>, usize)>,
    room: usize,
) -> BTreeSet<usize> {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_that_fills_the_list_hides_no_other_agents_request() {
        let sizes = [(Some("flood"), 4); 5]
            .into_iter()
            .chain([(Some("other"), 4), (None, 1)]);
        assert_eq!(fair_share(sizes.clone(), 13), [0, 1, 5, 6].into());
        assert_eq!(fair_share(sizes, 25).len(), 7);
    }
}
