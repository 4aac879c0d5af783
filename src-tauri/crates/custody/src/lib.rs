//! The only code that can read a token. A provider describes requests; custody checks each against
//! that provider's list, attaches the token, and bounds time and size. It knows no provider by
//! name.
//!
//! A provider's code gets a [`Reader`] for one account, or a [`SignInSender`]. The one [`Writer`]
//! goes to the ledger.

#![cfg_attr(
    not(test),
    deny(clippy::unwrap_used, clippy::expect_used, clippy::panic)
)]

mod accounts;
mod clients;
mod health;
pub mod json;
mod oauth;
mod provider;
mod refresh;
mod request;
mod response;
mod rules;
mod shapes;
mod standing;
mod token;
mod traffic;
mod transport;
mod vault;
mod waits;
mod writer;

pub use accounts::{ConnectedAccount, ConnectedAccounts, Issuer, choose};
pub use clients::Clients;
pub use oauth::{TokenAnswer, code_for};
pub use provider::*;
pub use request::ApiRequest;
pub use response::Response;
pub use rules::{Purpose, Rule};
pub use shapes::Shapes;
pub use transport::LARGE_ANSWER_BYTES;
pub use writer::{WriteError, Writer};

use parking_lot::Mutex;
use std::collections::HashMap;
use std::sync::Arc;
use vestibule_protocol::{Provider, Result, Sandbox, Timestamp};
use vestibule_store::{Section, Store};
use vestibule_support::{Announcer, Tasks};

pub struct Custody {
    vault: Section<vault::Vault>,
    store: Arc<Store>,
    services: fn(Provider) -> &'static dyn Service,
    transport: transport::Transport,
    traffic: traffic::Traffic,
    refreshes: refresh::Refreshes,
    /// What providers keep in memory for each account, by its key.
    memories: Mutex<HashMap<String, http::Extensions>>,
    /// The generation at which each account was last disconnected, by provider and subject.
    removals: Mutex<HashMap<(Provider, String), u64>>,
    tasks: Tasks,
    announcer: Announcer,
}

impl Custody {
    /// This is the only way to get a [`Writer`].
    pub fn open(
        store: &Arc<Store>,
        services: fn(Provider) -> &'static dyn Service,
        sandbox: Option<Sandbox>,
        tasks: &Tasks,
        announcer: &Announcer,
    ) -> Result<(Arc<Self>, Writer)> {
        let custody = Self {
            vault: Section::open(store)?,
            store: store.clone(),
            services,
            transport: transport::Transport::new(sandbox),
            traffic: Default::default(),
            refreshes: Default::default(),
            memories: Mutex::default(),
            removals: Mutex::default(),
            tasks: tasks.clone(),
            announcer: announcer.clone(),
        };
        Ok((Arc::new(custody), Writer::new()))
    }

    /// The accounts as last committed.
    pub fn connected(&self) -> Arc<ConnectedAccounts> {
        self.vault.get().connected.clone()
    }

    /// The time in the latest answer since this was last asked. It does not depend on this
    /// machine's clock.
    pub fn take_providers_time(&self) -> Option<Timestamp> {
        self.transport.take_providers_time()
    }

    /// For a body that stops. What providers keep can hold a [`Reader`], and with it all of this.
    pub fn drop_memories(&self) {
        drop(std::mem::take(&mut *self.memories.lock()));
    }

    fn service(&self, provider: Provider) -> &'static dyn Service {
        (self.services)(provider)
    }
}
