//! The stored account, and finding one by what a caller calls it.

use crate::custody::Credential;
use crate::store::State;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use vestibule_protocol::{AccountOptions, Code, Grant, Problem, Provider, Result, Timestamp};

#[derive(Clone, Serialize, Deserialize)]
pub struct StoredAccount {
    /// Random, so that unsealed columns can refer to the account without naming it.
    pub key: String,
    pub provider: Provider,
    /// The provider's lasting id. An address or login can change.
    pub subject: String,
    pub name: String,
    /// What the person is called, where the provider says.
    #[serde(default)]
    pub person_name: Option<String>,
    pub scopes: Vec<String>,
    pub capabilities: BTreeSet<Grant>,
    pub since: Timestamp,
    pub ends: Option<Timestamp>,
    /// Changes with each consent and never with a refresh. Approvals are bound to it.
    pub generation: u64,
    pub credential: Credential,
    /// Why the credential does not work.
    pub problem: Option<Problem>,
    pub options: AccountOptions,
    pub ask_agents: bool,
}

impl StoredAccount {
    pub fn id(&self) -> String {
        format!("{}:{}", self.provider, self.name)
    }

    /// Reconnect asks Google only for what the account has, so the advice names the way to more.
    pub fn check_capability(&self, grant: Grant) -> Result<()> {
        if self.capabilities.contains(&grant) {
            return Ok(());
        }
        let (name, job) = (&self.name, grant.title());
        let way = match self.provider {
            Provider::Google => format!(
                "open \"Add jobs\" on its card under Accounts in Vestibule and tick \"{job}\", or run \
                 `vestibule accounts connect google --account {name} --allow {grant}`"
            ),
            _ => "choose Reconnect under Accounts in Vestibule, and allow it".to_owned(),
        };
        Err(Code::ScopeMissing.saying(format!("{name} was connected without {grant}. The owner must {way}.")))
    }

    pub fn is_named(&self, name: &str) -> bool {
        let name = name.trim();
        self.name.eq_ignore_ascii_case(name) || self.id().eq_ignore_ascii_case(name)
    }
}

impl State {
    pub fn account(&self, key: &str) -> Result<&StoredAccount> {
        self.accounts.iter().find(|account| account.key == key).ok_or_else(|| Code::NotConnected.into())
    }

    pub fn account_mut(&mut self, key: &str) -> Result<&mut StoredAccount> {
        self.accounts.iter_mut().find(|account| account.key == key).ok_or_else(|| Code::NotConnected.into())
    }

    /// The account, if it still has this consent. Whatever comes back from the network late goes through here.
    pub fn consent_mut(&mut self, key: &str, generation: u64) -> Option<&mut StoredAccount> {
        self.account_mut(key).ok().filter(|account| account.generation == generation)
    }

    pub fn accounts_of(&self, provider: Provider) -> impl Iterator<Item = &StoredAccount> {
        self.accounts.iter().filter(move |account| account.provider == provider)
    }

    /// The shortest name that means only this account.
    pub fn label(&self, account: &StoredAccount) -> String {
        let namesakes = self.accounts.iter().filter(|other| other.is_named(&account.name)).count();
        if namesakes > 1 { account.id() } else { account.name.clone() }
    }
}

/// The one account that `name` means or, without a name, the only one.
pub fn choose<'a>(
    accounts: impl IntoIterator<Item = &'a StoredAccount>,
    name: Option<&str>,
) -> Result<&'a StoredAccount> {
    let accounts: Vec<_> = accounts.into_iter().collect();
    let fitting: Vec<_> =
        accounts.iter().copied().filter(|account| name.is_none_or(|name| account.is_named(name))).collect();
    let ids = |accounts: &[&StoredAccount]| accounts.iter().map(|account| account.id()).collect::<Vec<_>>().join(", ");
    match fitting[..] {
        [account] => Ok(account),
        [] if accounts.is_empty() => Err(Code::NotConnected.into()),
        [] => Err(Code::NotConnected.saying(format!("No account has that name here. Use one of: {}.", ids(&accounts)))),
        _ => {
            Err(Code::AccountAmbiguous
                .saying(format!("Several accounts fit. Set `account` to one of: {}.", ids(&fitting))))
        }
    }
}
