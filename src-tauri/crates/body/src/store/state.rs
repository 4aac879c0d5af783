//! Everything that a home remembers, apart from its ledger and its activity.

use crate::Options;
use crate::access::Peer;
use crate::accounts::StoredAccount;
use crate::custody::{Token, stored};
use crate::providers::google::StoredClient;
use serde::{Deserialize, Serialize};
use vestibule_envelope::{Identity, KeyPair};
use vestibule_protocol::{Code, Host, Result};

#[derive(Clone, Serialize, Deserialize)]
pub struct State {
    host: Host,
    sandbox: bool,
    pub keys: KeyPair,
    /// Counts consents and disconnects, which puts them in order.
    pub generation: u64,
    pub accounts: Vec<StoredAccount>,
    pub google_clients: Vec<StoredClient>,
    #[serde(with = "stored::optional")]
    pub github_secret: Option<Token>,
    pub peers: Vec<Peer>,
    pub remotes: Vec<Identity>,
}

impl State {
    pub(super) fn new(options: &Options) -> Result<Self> {
        Ok(Self {
            host: options.host,
            sandbox: options.sandbox.is_some(),
            keys: KeyPair::generate()?,
            generation: 0,
            accounts: Vec::new(),
            google_clients: Vec::new(),
            github_secret: None,
            peers: Vec::new(),
            remotes: Vec::new(),
        })
    }

    /// Hosting the app's home headless would skip its dialogs, and sandboxing a real home would redirect its tokens.
    pub(super) fn check_fits(&self, options: &Options) -> Result<()> {
        if self.host != options.host {
            return Err(Code::WrongHost.into());
        }
        if self.sandbox != options.sandbox.is_some() {
            return Err(Code::SandboxMismatch.into());
        }
        Ok(())
    }
}
