//! How an account stands now, by what requests have shown and by what its provider foresees.

use crate::{ConnectedAccount, Custody};
use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;
use vestibule_protocol::{AccountStatus, Problem};

/// A steady timer can stand still in sleep, so the wall clock is looked at this often.
const LAPSE_CHECK: Duration = Duration::from_secs(30);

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
}
