//! Whether an account's consent works, and telling the owner when it stops.

use crate::traffic::AccountTraffic;
use crate::{ConnectedAccount, Custody};
use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;
use vestibule_protocol::{AccountStatus, Code, Event, Problem, Result, Timestamp, Topic};

/// A steady timer can stand still in sleep, so the wall clock is looked at this often.
const LAPSE_CHECK: Duration = Duration::from_secs(30);
/// A single failure is soon forgotten, and not worth the owner's attention.
const FAILURES_TO_TELL: u32 = 3;

fn blocks(problem: &Problem) -> bool {
    matches!(
        problem.error,
        Code::ClientDeleted | Code::ClientRejected | Code::AdminBlocked | Code::OrganisationOnly
    )
}

impl Custody {
    /// The account's status, and what is wrong with it. One that is connected can have a problem
    /// too.
    pub fn health(
        self: &Arc<Self>,
        account: &ConnectedAccount,
    ) -> (AccountStatus, Option<Problem>) {
        let problem = account
            .problem
            .clone()
            .or_else(|| self.service(account.provider).notice(&self.reader(account)));
        let status = match &problem {
            Some(problem) if problem.needs_reconnect() => AccountStatus::Reconnect,
            Some(_) if account.problem.is_some() => AccountStatus::Blocked,
            _ => AccountStatus::Connected,
        };
        (status, problem)
    }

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

    /// Tells the owner once when a consent's known end has come, before an agent runs into it.
    /// Nothing is stored, because the clock may be wrong.
    pub async fn announce_lapses(self: Arc<Self>) {
        let mut told = HashSet::new();
        loop {
            tokio::time::sleep(LAPSE_CHECK).await;
            for account in self
                .connected()
                .accounts
                .iter()
                .filter(|it| it.ends.is_some() && it.problem.is_none())
            {
                let has_lapsed = self.health(account).0 == AccountStatus::Reconnect;
                if has_lapsed && told.insert((account.key.clone(), account.generation)) {
                    self.announce_end(account);
                }
            }
        }
    }

    fn announce_end(&self, account: &ConnectedAccount) {
        self.announcer.changed(Topic::Accounts);
        // What waits now says that it cannot be written.
        self.announcer.changed(Topic::Approvals);
        self.announcer.emit(Event::NeedsReconnect {
            provider: account.provider,
            account: account.name.clone(),
        });
    }
}
