//! The body: it runs every sign-in, keeps every secret and makes every provider call.
//!
//! Little more than "start" and "give me a connection" is exported, so no other crate can name a token.

#![cfg_attr(not(test), deny(clippy::unwrap_used, clippy::expect_used, clippy::panic))]

mod access;
mod accounts;
mod activity;
mod clock;
mod core;
mod custody;
mod dispatch;
mod doctor;
#[cfg(test)]
mod fuzz;
mod ids;
mod inventory;
mod ledger;
mod load;
mod providers;
mod retention;
mod server;
mod settings;
mod sign_in;
mod store;
mod tools;

use crate::core::Core;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;
use vestibule_envelope::{Client, Events, Home, Identity, KeyPair, Sandbox, Wire};
use vestibule_protocol::{Code, Host, Result};

#[derive(Clone, Debug)]
pub struct Options {
    pub home: Home,
    pub host: Host,
    /// Seals a new home with this file in place of the keyring, or opens one that was made so.
    pub key_file: Option<PathBuf>,
    /// For the envelope and the Web-client sign-in pages. By default a free port on loopback.
    pub listen: Option<SocketAddr>,
    pub sandbox: Option<Sandbox>,
}

pub struct Body {
    core: Arc<Core>,
    addresses: server::Addresses,
    /// The key of the program that hosts this body. It lasts for this run only.
    host_keys: KeyPair,
}

impl Body {
    pub async fn start(options: Options) -> Result<Self> {
        let host_keys = KeyPair::generate()?;
        let host_key = host_keys.public;
        // The keyring blocks, and may wait for an unlock prompt.
        let opening = tokio::task::spawn_blocking(move || Core::open(options, host_key).and_then(Core::recovered));
        let core = Arc::new(opening.await.map_err(|_| Code::Internal)??);
        let addresses = server::start(&core).await.inspect_err(|_| core.stopping.cancel())?;
        core.start_upkeep();
        Ok(Self { core, addresses, host_keys })
    }

    /// A key file here is found without being named.
    pub fn default_key_file(home: &Home) -> PathBuf {
        store::default_key_file(home)
    }

    /// Says whether a body could get this home's key from the keyring.
    pub async fn check_keyring(home: &Home) -> Result<String> {
        let home = home.clone();
        tokio::task::spawn_blocking(move || doctor::check_keyring(&home)).await.map_err(|_| Code::Internal)?
    }

    /// An envelope inside this process, for a device with Take Control.
    pub async fn connect(&self) -> Result<(Client, Events)> {
        let (near, far) = Wire::in_process();
        tokio::spawn(server::serve_envelope(self.core.clone(), far));
        let body_key = self.core.store.state().keys.public;
        Client::connect(near, &Identity { url: None, body_key, keys: self.host_keys.clone() }).await
    }

    pub fn operator_url(&self) -> &str {
        &self.addresses.operator
    }

    pub fn envelope_url(&self) -> &str {
        &self.addresses.envelope
    }

    pub fn fingerprint(&self) -> String {
        self.core.store.state().keys.public.fingerprint()
    }

    /// The host's keys to other bodies, which the store seals for it.
    pub fn remotes(&self) -> Vec<Identity> {
        self.core.store.state().remotes.clone()
    }

    pub fn set_remotes(&self, remotes: Vec<Identity>) -> Result<()> {
        self.core.store.commit(|state| {
            state.remotes = remotes;
            Ok(())
        })
    }

    /// Stops listening, and gives writes and refreshes under way a moment to be recorded.
    pub async fn stop(&self) {
        self.core.stop().await;
    }
}

impl Drop for Body {
    fn drop(&mut self) {
        self.core.stopping.cancel();
    }
}
