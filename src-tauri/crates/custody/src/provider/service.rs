//! What custody needs to know of a provider.

use crate::oauth::{TokenAnswer, code_for};
use crate::{Candidate, ConnectedAccount, Reader, Response, Revoker, Rule, SignInSender};
use async_trait::async_trait;
use http::StatusCode;
use std::collections::{BTreeMap, BTreeSet};
use vestibule_protocol::{ApiRoute, Check, Code, Entered, Grant, Problem, Result, Timestamp};

#[async_trait]
pub trait Service: Send + Sync {
    /// Every request that custody lets through.
    fn rules(&self) -> &'static [Rule];

    /// The reads and writes that it lets through for an account on this route.
    fn rules_on(&self, _route: ApiRoute) -> &'static [Rule] {
        self.rules()
    }

    /// The status that an answer from the API stands for. Some providers give their errors as 200.
    fn status_of(&self, response: &Response) -> StatusCode {
        response.status
    }

    fn token_answer(&self) -> TokenAnswer {
        TokenAnswer::default()
    }

    /// The closed code for a 4xx answer from the API.
    fn refusal(&self, reader: &Reader, response: &Response) -> Problem;

    /// Whether this 4xx answer is one that the provider gives at random, without acting.
    fn refuses_in_passing(&self, _response: &Response) -> bool {
        false
    }

    /// The beginning of the hosts and paths to which a wait applies that was given for `place`. By
    /// default, all.
    fn wait_covers(&self, _place: &str, _problem: &Problem) -> &'static str {
        ""
    }

    /// Finds out whose new token this is, and what it allows.
    async fn identify(&self, candidate: &Candidate, granted: &Granted) -> Result<Identified>;

    /// What the ID token of a refresh says that the account's person is called.
    fn person_name(&self, _account: &ConnectedAccount, _id_token: &str) -> Option<String> {
        None
    }

    /// The token of an account whose sign-in another program keeps.
    async fn borrow_token(&self, _reader: &Reader, _line: &SignInSender) -> Result<Candidate> {
        Err(Code::Internal.into())
    }

    /// What it means when such a token is rejected twice.
    fn borrowed_token_rejected(&self) -> Problem {
        Code::Reconnect.into()
    }

    /// What it means when a token is rejected that was refreshed just now. That says nothing
    /// against the consent, so the account keeps its status.
    fn fresh_token_rejected(&self, _account: &ConnectedAccount) -> Problem {
        Code::ProviderUnavailable.into()
    }

    /// What the token endpoint's `error` means for a refresh.
    fn refresh_refused(&self, _account: &ConnectedAccount, error: &str) -> Problem {
        code_for(error, Code::Reconnect).into()
    }

    /// Ends the grant at the provider. `Ok(false)` if only the owner can.
    async fn revoke(&self, revoker: &Revoker) -> Result<bool>;

    /// Trouble to show beside an account that is still connected.
    fn notice(&self, _reader: &Reader) -> Option<Problem> {
        None
    }

    /// One cheap read of each API that the account may use.
    async fn probe(&self, reader: &Reader) -> Vec<Check>;
}

/// What a token endpoint said besides the tokens, and what it was asked.
pub struct Granted {
    pub client_id: String,
    /// What the ID token must repeat.
    pub nonce: String,
    /// Empty if the answer named none.
    pub scopes: Vec<String>,
    pub id_token: Option<Entered>,
    pub can_be_renewed: bool,
    pub refresh_ends: Option<Timestamp>,
    /// Those of [`TokenAnswer::details`] that the answer had.
    pub details: BTreeMap<String, String>,
}

/// Whose credential it is, as the provider vouches.
#[derive(Clone)]
pub struct Identified {
    pub subject: String,
    pub name: String,
    pub person_name: Option<String>,
    pub scopes: Vec<String>,
    pub capabilities: BTreeSet<Grant>,
    /// When the provider will end the consent by itself.
    pub ends: Option<Timestamp>,
}
