//! How things stand at a glance: what each agent did, and what needs the owner.

use crate::{Account, AccountStatus, Accounts, Operation, Operations, Status, Timestamp};
use serde::{Deserialize, Serialize};

/// A sign-in that ends within this many seconds is worth renewing now.
const ENDS_SOON: i64 = 2 * 24 * 3600;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ShowToday {
    /// When each day begins in the owner's time zone, oldest first. The last is today.
    pub days: Vec<Timestamp>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Today {
    /// Of all agents together, for each day that was asked for.
    pub days: Vec<Counts>,
    pub agents: Vec<AgentToday>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Counts {
    pub reads: u32,
    /// Secrets.
    pub withheld: u32,
    pub writes: u32,
}

impl std::ops::AddAssign for Counts {
    fn add_assign(&mut self, more: Self) {
        self.reads += more.reads;
        self.withheld += more.withheld;
        self.writes += more.writes;
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AgentToday {
    pub name: String,
    /// Its latest read or request, on any day.
    pub last_active: Option<Timestamp>,
    #[serde(flatten)]
    pub counts: Counts,
}

/// Something that the owner can put right.
#[derive(Clone, Debug, PartialEq)]
pub enum Concern {
    SignedOut(Account),
    /// Its `problem` says what to do.
    Hindered(Account),
    EndsSoon(Account),
    KeepsFailing(Account),
    Unconfirmed(Operation),
}

impl Concern {
    pub fn all(accounts: &Accounts, operations: &Operations, now: Timestamp) -> Vec<Self> {
        let of_account = |account: &Account| {
            let ends_soon = account
                .ends
                .is_some_and(|end| end.as_second() - now.as_second() < ENDS_SOON);
            let concern = match account.status {
                AccountStatus::NotConnected | AccountStatus::Unconfigured => return None,
                AccountStatus::Reconnect => Self::SignedOut,
                _ if account.problem.is_some() => Self::Hindered,
                _ if ends_soon => Self::EndsSoon,
                _ if account.failing_since.is_some() => Self::KeepsFailing,
                _ => return None,
            };
            Some(concern(account.clone()))
        };
        let unknown = operations
            .operations
            .iter()
            .filter(|it| it.status == Status::Unknown);
        accounts
            .accounts
            .iter()
            .filter_map(of_account)
            .chain(unknown.cloned().map(Self::Unconfirmed))
            .collect()
    }

    /// Tells it from the others in the list.
    pub fn key(&self) -> String {
        match self {
            Self::SignedOut(it)
            | Self::Hindered(it)
            | Self::EndsSoon(it)
            | Self::KeepsFailing(it) => format!("{}:{:?}", it.provider, it.id),
            Self::Unconfirmed(it) => it.operation.clone(),
        }
    }

    /// It holds outside text.
    pub fn headline(&self) -> String {
        let name = |account: &Account| account.account.clone().unwrap_or_default();
        match self {
            Self::SignedOut(it) => format!("{} has signed out {}", it.provider.title(), name(it)),
            Self::Hindered(it) => format!(
                "{} does not fully work at {}",
                name(it),
                it.provider.title()
            ),
            Self::EndsSoon(it) => {
                format!("{} will soon sign out {}", it.provider.title(), name(it))
            }
            Self::KeepsFailing(it) => {
                format!("{} keeps failing for {}", it.provider.title(), name(it))
            }
            Self::Unconfirmed(it) => {
                format!("{} has not confirmed: {}", it.provider.title(), it.summary)
            }
        }
    }
}
