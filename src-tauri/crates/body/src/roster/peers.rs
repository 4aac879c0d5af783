//! Paired keys: devices with Take Control, and agents with less.

use crate::options::Options;
use serde::{Deserialize, Serialize};
use vestibule_envelope::{Identity, KeyPair, PublicKey};
use vestibule_protocol::{Allowed, Code, Host, Result, Timestamp};
use vestibule_store::{Fields, Part};
use vestibule_support::{clock, ids};

const MAX_PEERS: usize = 200;

#[derive(Clone, Serialize, Deserialize)]
pub struct Peer {
    pub id: String,
    pub name: String,
    pub key: PublicKey,
    /// `None` for a device with Take Control.
    pub allowed: Option<Allowed>,
    pub added: Timestamp,
    pub first_connected: Option<Timestamp>,
    #[serde(default)]
    pub paused: bool,
}

/// The body's fields of the sealed state.
#[derive(Clone)]
pub struct Peers {
    /// The body's own.
    pub keys: KeyPair,
    pub peers: Vec<Peer>,
    /// The host's keys to other bodies.
    pub remotes: Vec<Identity>,
}

impl Part for Peers {
    fn read(fields: &Fields) -> Result<Self> {
        Ok(Self {
            keys: fields.get("keys")?,
            peers: fields.get("peers")?,
            remotes: fields.get("remotes")?,
        })
    }

    fn write(&self, fields: &mut Fields) -> Result<()> {
        fields.set("keys", &self.keys)?;
        fields.set("peers", &self.peers)?;
        fields.set("remotes", &self.remotes)
    }
}

pub fn begin_home(options: &Options, fields: &mut Fields) -> Result<()> {
    fields.set("host", &options.host)?;
    fields.set("sandbox", &options.sandbox.is_some())?;
    Peers {
        keys: KeyPair::generate()?,
        peers: Vec::new(),
        remotes: Vec::new(),
    }
    .write(fields)
}

/// Hosting the app's home headless would skip its dialogs, and sandboxing a real home would
/// redirect its tokens.
pub fn check_home_fits(options: &Options, fields: &Fields) -> Result<()> {
    if fields.get::<Host>("host")? != options.host {
        return Err(Code::WrongHost.into());
    }
    if fields.get::<bool>("sandbox")? != options.sandbox.is_some() {
        return Err(Code::SandboxMismatch.into());
    }
    Ok(())
}

impl Peers {
    pub fn agents(&self) -> impl Iterator<Item = (&Peer, &Allowed)> {
        self.peers
            .iter()
            .filter_map(|peer| Some((peer, peer.allowed.as_ref()?)))
    }

    pub fn agent(&self, id: &str) -> Result<(&Peer, &Allowed)> {
        self.agents()
            .find(|(peer, _)| peer.id == id)
            .ok_or_else(|| Code::Refused.into())
    }

    pub fn agent_called(&self, name: &str) -> Result<(&Peer, &Allowed)> {
        self.agents()
            .find(|(peer, _)| peer.name.eq_ignore_ascii_case(name))
            .ok_or_else(|| Code::UnknownAgent.into())
    }

    /// Ignoring case, as some file systems do with the agent's key file.
    pub fn agent_called_mut(&mut self, name: &str) -> Result<&mut Peer> {
        let mut agents = self.peers.iter_mut().filter(|peer| peer.allowed.is_some());
        agents
            .find(|peer| peer.name.eq_ignore_ascii_case(name))
            .ok_or_else(|| Code::UnknownAgent.into())
    }

    pub fn add_peer(
        &mut self,
        name: &str,
        key: PublicKey,
        allowed: Option<Allowed>,
    ) -> Result<Peer> {
        if (allowed.is_some() && self.agent_called(name).is_ok())
            || self.peers.iter().any(|peer| peer.key == key)
        {
            return Err(Code::NameTaken.into());
        }
        if self.peers.len() >= MAX_PEERS {
            return Err(Code::TooLarge.saying(format!(
                "A body has at most {MAX_PEERS} agents and devices. Remove one first."
            )));
        }
        let peer = Peer {
            id: ids::short()?,
            name: name.to_owned(),
            key,
            allowed,
            added: clock::now(),
            first_connected: None,
            paused: false,
        };
        self.peers.push(peer.clone());
        Ok(peer)
    }
}
