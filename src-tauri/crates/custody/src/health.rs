//! What requests have shown of an account's consent, and telling the owner when it stops.

use crate::traffic::AccountTraffic;
use crate::{ConnectedAccount, Custody};
use vestibule_protocol::{Code, Event, Problem, Result, Timestamp, Topic};

/// A single failure is soon forgotten, and not worth the owner's attention.
const FAILURES_TO_TELL: u32 = 3;

fn blocks(problem: &Problem) -> bool {
    matches!(
        problem.error,
        Code::ClientDeleted | Code::ClientRejected | Code::AdminBlocked | Code::OrganisationOnly
    )
}

impl Custody {
    pub fn failing_since(&self, account: &ConnectedAccount) -> Option<Timestamp> {
        let failures = *self.traffic.of(&account.key).failures.lock();
        failures
            .filter(|(_, count)| *count >= FAILURES_TO_TELL)
            .map(|(since, _)| since)
    }

    /// For each read that has had all its tries.
    pub(crate) fn note_read(&self, traffic: &AccountTraffic, has_failed: bool) {
        let mut failures = traffic.failures.lock();
        let (since, before) = failures.take().unwrap_or_else(|| (Timestamp::now(), 0));
        let count = if has_failed {
            before.saturating_add(1)
        } else {
            0
        };
        *failures = has_failed.then_some((since, count));
        if (before >= FAILURES_TO_TELL) != (count >= FAILURES_TO_TELL) {
            self.announcer.changed(Topic::Accounts);
        }
    }

    /// Keeps the provider's verdict on the consent. An outage is no verdict, and changes nothing.
    pub(crate) fn report(&self, account: &ConnectedAccount, problem: &Problem) {
        let is_known = self
            .connected()
            .account(&account.key)
            .is_ok_and(|now| now.problem.as_ref() == Some(problem));
        let is_verdict = problem.needs_reconnect() || blocks(problem);
        if is_verdict && !is_known && self.set_problem(account, Some(problem.clone())).is_ok() {
            self.announce_end(account);
        }
    }

    /// A token that cannot be renewed has just worked, so its earlier rejection was the provider's
    /// mistake.
    pub(crate) fn clear_rejection(&self, account: &ConnectedAccount) {
        let is_rejected = || {
            self.connected()
                .account(&account.key)
                .is_ok_and(|now| now.problem.is_some())
        };
        if !account.can_be_renewed() && is_rejected() && self.set_problem(account, None).is_ok() {
            self.announcer.changed(Topic::Accounts);
            self.announcer.changed(Topic::Approvals);
        }
    }

    fn set_problem(&self, account: &ConnectedAccount, problem: Option<Problem>) -> Result<()> {
        self.vault.commit(|vault| {
            vault
                .consent_mut(&account.key, account.generation)
                .ok_or(Code::Superseded)?
                .problem = problem;
            Ok(())
        })
    }

    pub(crate) fn announce_end(&self, account: &ConnectedAccount) {
        self.announcer.changed(Topic::Accounts);
        // What waits now says that it cannot be written.
        self.announcer.changed(Topic::Approvals);
        self.announcer.emit(Event::NeedsReconnect {
            provider: account.provider,
            account: account.name.clone(),
        });
    }
}
