//! Paired keys: devices with Take Control, and agents with less.

use crate::accounts::choose;
use crate::store::State;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use vestibule_envelope::PublicKey;
use vestibule_protocol::{Allowance, Code, Grant, Provider, Result, Timestamp};

const MAX_PEERS: usize = 200;
const MAX_PROJECTS: usize = 100;

#[derive(Clone, Serialize, Deserialize)]
pub struct Peer {
    pub id: String,
    pub name: String,
    pub key: PublicKey,
    /// `None` for a device with Take Control.
    pub allowed: Option<Allowed>,
    pub added: Timestamp,
    pub first_connected: Option<Timestamp>,
}

/// An [`Allowance`] whose accounts are keys, so that it never reaches an account connected later under the same name.
#[derive(Clone, Serialize, Deserialize)]
pub struct Allowed {
    pub grants: BTreeSet<Grant>,
    pub accounts: BTreeSet<String>,
    /// Empty means every project.
    pub projects: BTreeSet<String>,
}

impl Allowed {
    pub fn resolve(state: &State, allowance: &Allowance) -> Result<Self> {
        let accounts = allowance.accounts.iter().map(|name| Ok(choose(&state.accounts, Some(name))?.key.clone()));
        let projects: BTreeSet<_> = allowance.projects.iter().map(|project| project.trim().to_owned()).collect();
        if projects.len() > MAX_PROJECTS || !projects.iter().all(|project| is_project(project)) {
            return Err(Code::BadRequest
                .saying(format!("Name at most {MAX_PROJECTS} projects, each as github:OWNER/REPO or linear:TEAM.")));
        }
        Ok(Self { grants: allowance.grants.clone(), accounts: accounts.collect::<Result<_>>()?, projects })
    }

    /// For a new agent, where naming no account means each provider's only one.
    pub fn resolve_new(state: &State, allowance: &Allowance) -> Result<Self> {
        let mut allowed = Self::resolve(state, allowance)?;
        if allowed.grants.is_empty() {
            return Err(Code::BadRequest.saying("Allow the agent at least one thing, such as mail-read."));
        }
        if allowance.accounts.is_empty() {
            for &provider in Provider::ALL {
                if allowed.grants.iter().any(|grant| grant.applies_to(provider))
                    && state.accounts_of(provider).next().is_some()
                {
                    allowed.accounts.insert(choose(state.accounts_of(provider), None)?.key.clone());
                }
            }
        }
        Ok(allowed)
    }

    pub fn has_project(&self, project: &str) -> bool {
        self.projects.is_empty() || self.projects.iter().any(|own| own.eq_ignore_ascii_case(project))
    }

    pub fn view(&self, state: &State) -> Allowance {
        let accounts =
            self.accounts.iter().filter_map(|key| state.account(key).ok()).map(|account| state.label(account));
        Allowance { grants: self.grants.clone(), accounts: accounts.collect(), projects: self.projects.clone() }
    }
}

fn is_project(project: &str) -> bool {
    let plain = project.len() <= 150 && !project.contains(char::is_control);
    plain
        && match project.split_once(':') {
            Some(("github", name)) => name.split('/').map(str::is_empty).eq([false, false]),
            Some(("linear", team)) => !team.is_empty(),
            _ => false,
        }
}

impl State {
    pub fn agents(&self) -> impl Iterator<Item = (&Peer, &Allowed)> {
        self.peers.iter().filter_map(|peer| Some((peer, peer.allowed.as_ref()?)))
    }

    pub fn agent(&self, id: &str) -> Result<(&Peer, &Allowed)> {
        self.agents().find(|(peer, _)| peer.id == id).ok_or_else(|| Code::Refused.into())
    }

    /// Ignoring case, as some file systems do with the agent's key file.
    pub fn agent_named(&mut self, name: &str) -> Result<&mut Peer> {
        let mut agents = self.peers.iter_mut().filter(|peer| peer.allowed.is_some());
        agents.find(|peer| peer.name.eq_ignore_ascii_case(name)).ok_or_else(|| Code::UnknownAgent.into())
    }

    pub fn add_peer(&mut self, name: &str, key: PublicKey, allowed: Option<Allowed>) -> Result<Peer> {
        if (allowed.is_some() && self.agent_named(name).is_ok()) || self.peers.iter().any(|peer| peer.key == key) {
            return Err(Code::NameTaken.into());
        }
        if self.peers.len() >= MAX_PEERS {
            return Err(
                Code::TooLarge.saying(format!("A body has at most {MAX_PEERS} agents and devices. Remove one first."))
            );
        }
        let peer = Peer {
            id: crate::ids::short()?,
            name: name.to_owned(),
            key,
            allowed,
            added: crate::clock::now(),
            first_connected: None,
        };
        self.peers.push(peer.clone());
        Ok(peer)
    }
}
