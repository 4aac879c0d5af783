//! What is particular to each provider. Sign-in state, refresh, disconnect, approvals and the ledger call this trait.

pub mod github;
pub mod google;
pub mod linear;

use crate::accounts::{Identified, StoredAccount};
use crate::core::Core;
use crate::custody::oauth::{self, Issued};
use crate::custody::{Issuer, Response, Rule, Session, Token, WriteError};
use crate::ledger::{Attempt, Finding, Permit};
use crate::store::State;
use crate::tools::work::Tracker;
use async_trait::async_trait;
use std::sync::Arc;
use vestibule_protocol::{Check, Code, Problem, Provider, Result, Write};

#[async_trait]
pub trait Service: Send + Sync {
    /// Every request that custody lets through.
    fn rules(&self) -> &'static [Rule];

    /// The closed code for a 4xx answer from the API.
    fn refusal(&self, account: &StoredAccount, response: &Response) -> Problem;

    /// Whether this 4xx answer is one that the provider gives at random, without acting.
    fn refuses_in_passing(&self, _response: &Response) -> bool {
        false
    }

    /// The beginning of the hosts and paths to which a wait applies that was given for `place`. By default, all.
    fn wait_covers(&self, _place: &str, _problem: &Problem) -> &'static str {
        ""
    }

    /// Whether a sign-in could start.
    fn is_configured(&self, core: &Core) -> Result<bool>;

    /// The secret that the token endpoint needs with this client, if any.
    fn client_secret(&self, _state: &State, _client_id: &str) -> Option<Token> {
        None
    }

    /// Finds out whose tokens these are, and what they allow. `nonce` is the one that the sign-in sent.
    async fn identify(&self, core: &Arc<Core>, issuer: &Issuer, issued: &Issued, nonce: &str) -> Result<Identified>;

    /// What a refresh says that the account's person is called.
    fn person_name(&self, _account: &StoredAccount, _issued: &Issued) -> Option<String> {
        None
    }

    /// The token of an account whose sign-in another program keeps.
    async fn borrow_token(&self, _session: &Session) -> Result<Token> {
        Err(Code::Internal.into())
    }

    /// What the token endpoint's `error` means for a refresh.
    fn refresh_refused(&self, _account: &StoredAccount, error: &str) -> Problem {
        oauth::code_for(error, Code::Reconnect).into()
    }

    /// Ends the grant at the provider. `Ok(false)` if only the owner can, at [`Self::manage_url`].
    async fn revoke(&self, session: &Session) -> Result<bool>;

    fn manage_url(&self, account: &StoredAccount) -> Option<String>;

    /// One cheap read of each API that the account may use.
    async fn probe(&self, session: &Session) -> Vec<Check>;

    /// Reads a little of everything that the tools read, and says which of our assumptions held. The checks' names and
    /// details hold nothing of the account.
    async fn check_assumptions(&self, session: &Session) -> Vec<Check>;

    /// Trouble to show beside an account that is still connected.
    fn notice(&self, _account: &StoredAccount) -> Option<Problem> {
        None
    }

    /// Drops what is held in memory for an account that was disconnected or consented anew.
    fn forget(&self, _account_key: &str) {}

    /// For a provider that has issues.
    fn tracker(&self) -> Option<&dyn Tracker> {
        None
    }

    /// Runs between the approval and the write. Refuses if the target has changed, and gives the ids of existing
    /// items that must not be taken for the new one.
    async fn prepare(&self, session: &Session, write: &Write) -> Result<Vec<String>>;

    /// Makes the one write, and gives the provider's id for what was written.
    async fn post(
        &self,
        session: &Session,
        permit: Permit,
        write: &Write,
        attempt: &Attempt,
    ) -> Result<String, WriteError>;

    /// Reads back what was written or, without an id, looks for it.
    async fn verify(&self, session: &Session, write: &Write, attempt: &Attempt) -> Result<Finding>;

    /// Where the owner can look for a write whose outcome is unknown.
    fn where_to_look(&self, account: &StoredAccount, write: &Write) -> Option<String>;
}

#[derive(Default)]
pub struct Services {
    pub google: google::Google,
    github: github::Github,
    linear: linear::Linear,
}

impl Services {
    pub fn of(&self, provider: Provider) -> &dyn Service {
        match provider {
            Provider::Google => &self.google,
            Provider::Github => &self.github,
            Provider::Linear => &self.linear,
        }
    }
}

impl Core {
    pub fn oauth_client<'a>(&'a self, provider: Provider, issuer: &'a Issuer) -> oauth::Client<'a> {
        let service = self.services.of(provider);
        let secret = service.client_secret(&self.store.state(), &issuer.client_id);
        oauth::Client { transport: &self.transport, rules: service.rules(), issuer, secret }
    }
}
