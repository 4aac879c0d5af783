//! The body: who is calling, the routes, and the list of providers, on top of the layers that keep
//! every secret and make every provider call. Little more than "start" and "give me a connection"
//! is exported.

#![cfg_attr(
    not(test),
    deny(clippy::unwrap_used, clippy::expect_used, clippy::panic)
)]

mod access;
mod accounts;
mod allowances;
mod assembly;
mod doctor;
mod gate;
#[cfg(all(test, unix))]
mod gh_tests;
mod guards;
mod inventory;
mod listener;
mod older_apps;
mod options;
mod pairing;
mod presence;
mod providers;
mod questions;
mod retention;
mod roster;
mod routes;
mod server;
mod settings;
mod setup_log;
mod sign_in;
mod tool_calls;
mod upkeep;
mod waiting;

pub use options::Options;

use assembly::Assembled;
use roster::Roster;
use server::Envelopes;
use std::path::PathBuf;
use std::sync::Arc;
use upkeep::Upkeep;
use vestibule_envelope::{Client, Events, Identity, KeyPair, Wire};
use vestibule_home::Home;
use vestibule_protocol::{Code, Result};

pub struct Body {
    upkeep: Arc<Upkeep>,
    roster: Arc<Roster>,
    envelopes: Arc<Envelopes>,
    addresses: server::Addresses,
    /// The key of the program that hosts this body. It lasts for this run only.
    host_keys: KeyPair,
}

impl Body {
    pub async fn start(options: Options) -> Result<Self> {
        let host_keys = KeyPair::generate()?;
        let opening = options.clone();
        // The keyring blocks, and may wait for an unlock prompt.
        let opening = tokio::task::spawn_blocking(move || assembly::open(&opening));
        let layers = opening.await.map_err(|_| Code::Internal)??;
        let Assembled {
            routes,
            upkeep,
            roster,
            tasks,
            announcer,
        } = assembly::assemble(&options, host_keys.public, layers);
        routes.access.copy_grants();
        let (routes, upkeep) = (Arc::new(routes), Arc::new(upkeep));
        let envelopes = Arc::new(Envelopes::new(routes.clone(), tasks.clone(), announcer));
        let listening = server::start(&options, routes, envelopes.clone(), &tasks).await;
        let addresses = listening.inspect_err(|_| tasks.stopping.cancel())?;
        upkeep.start();
        Ok(Self {
            upkeep,
            roster,
            envelopes,
            addresses,
            host_keys,
        })
    }

    /// A key file here is found without being named.
    pub fn default_key_file(home: &Home) -> PathBuf {
        vestibule_store::default_key_file(home)
    }

    /// Says whether a body could get this home's key from the keyring.
    pub async fn check_keyring(home: &Home) -> Result<String> {
        let home = home.clone();
        tokio::task::spawn_blocking(move || doctor::check_keyring(&home))
            .await
            .map_err(|_| Code::Internal)?
    }

    /// An envelope inside this process, for a device with Take Control.
    pub async fn connect(&self) -> Result<(Client, Events)> {
        let (near, far) = Wire::in_process();
        tokio::spawn(self.envelopes.clone().serve(far));
        let body_key = self.roster.get().keys.public;
        Client::connect(
            near,
            &Identity {
                url: None,
                body_key,
                keys: self.host_keys.clone(),
            },
        )
        .await
    }

    pub fn operator_url(&self) -> &str {
        &self.addresses.operator
    }

    pub fn envelope_url(&self) -> &str {
        &self.addresses.envelope
    }

    pub fn fingerprint(&self) -> String {
        self.roster.get().keys.public.fingerprint()
    }

    /// The host's keys to other bodies, which the store seals for it.
    pub fn remotes(&self) -> Vec<Identity> {
        self.roster.get().remotes.clone()
    }

    pub fn set_remotes(&self, remotes: Vec<Identity>) -> Result<()> {
        self.roster.commit(|peers| {
            peers.remotes = remotes;
            Ok(())
        })
    }

    /// Stops listening, and gives writes and refreshes under way a moment to be recorded.
    pub async fn stop(&self) {
        self.upkeep.stop().await;
    }
}

impl Drop for Body {
    fn drop(&mut self) {
        self.upkeep.abandon();
    }
}
