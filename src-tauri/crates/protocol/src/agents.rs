//! Agents, and what each may use.

use crate::{Grant, Guards, Provider, Timestamp};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

/// For some accounts, the grants that an agent does not have there.
pub type Exceptions = BTreeMap<String, BTreeSet<Grant>>;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Allowance {
    pub grants: BTreeSet<Grant>,
    /// Addresses, logins or workspaces; ids work too. Empty when adding an agent means each
    /// provider's only account.
    pub accounts: BTreeSet<String>,
    /// `github:OWNER/REPO` or `linear:TEAM`. Empty means every project of the accounts.
    pub projects: BTreeSet<String>,
    /// Left out of a change, they stay as they are, so that an app which knows no guards lifts
    /// none.
    pub guards: Option<Guards>,
    /// Left out of a change, they stay too.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub except: Option<Exceptions>,
}

impl Allowance {
    /// Whether the grant holds in that account, if it applies to its provider.
    pub fn may(&self, account: &str, grant: Grant) -> bool {
        let excepted = self.except.as_ref().and_then(|except| except.get(account));
        self.grants.contains(&grant)
            && self.accounts.contains(account)
            && !excepted.is_some_and(|it| it.contains(&grant))
    }

    /// Such as "work@example.org: Ask to save drafts".
    pub fn exceptions_in_words(&self) -> Vec<String> {
        let in_words = |(account, grants): (&String, &BTreeSet<Grant>)| {
            let titles: Vec<_> = grants.iter().map(|grant| grant.title()).collect();
            format!("{account}: {}", titles.join(", "))
        };
        self.except.iter().flatten().map(in_words).collect()
    }

    /// Whether this allows nothing that `wider` does not.
    pub fn is_within(&self, wider: &Self) -> bool {
        let guards = self.guards.as_ref().zip(wider.guards.as_ref());
        let mut excepted = wider.except.iter().flatten();
        let keeps_exceptions = self.except.is_none()
            || excepted.all(|(account, grants)| grants.iter().all(|it| !self.may(account, *it)));
        keeps_exceptions
            && guards.is_none_or(|(own, looser)| own.are_within(looser))
            && self.grants.is_subset(&wider.grants)
            && self.accounts.is_subset(&wider.accounts)
            && (wider.projects.is_empty()
                || (!self.projects.is_empty() && self.projects.is_subset(&wider.projects)))
    }
}

/// An [`Allowance`] whose accounts are keys, so that it never reaches an account connected later
/// under the same name.
#[derive(Clone, Serialize, Deserialize)]
pub struct Allowed {
    pub grants: BTreeSet<Grant>,
    pub accounts: BTreeSet<String>,
    /// Empty means every project.
    pub projects: BTreeSet<String>,
    #[serde(default)]
    pub guards: Guards,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub except: Exceptions,
}

impl Allowed {
    /// `account` is its key.
    pub fn may(&self, account: &str, grant: Grant) -> bool {
        self.grants.contains(&grant)
            && self.accounts.contains(account)
            && !self
                .except
                .get(account)
                .is_some_and(|it| it.contains(&grant))
    }

    pub fn has_project(&self, project: &str) -> bool {
        self.projects.is_empty()
            || self
                .projects
                .iter()
                .any(|own| own.eq_ignore_ascii_case(project))
    }
}

impl Provider {
    /// Whether an agent that is limited to these projects can still use this provider.
    pub fn is_open_under(self, projects: &BTreeSet<String>) -> bool {
        let is_own = |project: &String| project.starts_with(self.as_str());
        self.facts().is_project_name.is_none() || projects.is_empty() || projects.iter().any(is_own)
    }
}

/// Names become file names and command arguments, so they are kept plain.
pub fn check_agent_name(name: &str) -> crate::Result<()> {
    let plain = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
    if name.len() <= 40
        && name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name
            .split(' ')
            .all(|word| !word.is_empty() && word.chars().all(plain))
    {
        return Ok(());
    }
    Err(crate::Code::BadRequest.saying(
        "Name the agent with 1 to 40 letters, digits, spaces, - or _, such as Claude Code.",
    ))
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Agent {
    pub id: String,
    pub name: String,
    #[serde(flatten)]
    pub allowance: Allowance,
    pub added: Timestamp,
    pub first_connected: Option<Timestamp>,
    pub online: bool,
    #[serde(default)]
    pub paused: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Agents {
    pub agents: Vec<Agent>,
}

/// The agent's key is made on its own machine; only the public half comes here.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AddAgent {
    pub name: String,
    pub allowance: Allowance,
    /// Hex.
    pub public_key: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AgentAdded {
    pub agent: Agent,
    /// The body's public key, hex.
    pub body_key: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct UpdateAgent {
    pub name: String,
    pub allowance: Allowance,
}

/// Like `UpdateAgent`, but refused if it would allow anything new, so it needs no dialog.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct RestrictAgent(pub UpdateAgent);

/// Asks which waiting requests this change would withdraw, and changes nothing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct ListWithdrawals(pub UpdateAgent);

/// Asks for the projects or channels of some accounts, to which an agent can be limited.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ListPlaces {
    pub accounts: BTreeSet<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Places {
    /// As an allowance names them.
    pub places: BTreeSet<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RemoveAgent {
    pub name: String,
}
