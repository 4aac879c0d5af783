//! Google: Gmail, Calendar and Drive. Every REST call is in `rest`, below mail text, approvals and the ledger.

mod calendar;
mod clients;
mod draft;
mod drive;
mod identity;
mod links;
mod live_check;
mod mail;
mod memory;
mod read_checks;
mod rest;
mod sign_in;

pub use calendar::calendar_events;
pub use clients::{StoredClient, import_client, remove_client};
pub use draft::mail_draft;
pub use drive::{drive_file, drive_search};
pub use live_check::{check_test_draft, propose_test_draft};
pub use mail::{mail_read, mail_search, mail_thread};
pub use sign_in::sign_in;

use super::Service;
use crate::accounts::{Identified, StoredAccount};
use crate::clock;
use crate::core::Core;
use crate::custody::oauth::{self, Issued};
use crate::custody::{Issuer, Response, Rule, Session, Token, WriteError};
use crate::ledger::{Attempt, Finding, Permit};
use crate::store::State;
use async_trait::async_trait;
use futures::future::join_all;
use std::sync::Arc;
use vestibule_protocol::{Check, Code, Problem, Result, Write};

/// How far this machine's clock may be from Google's.
const CLOCK_SKEW_SECONDS: u32 = 300;

#[derive(Default)]
pub struct Google {
    memories: memory::Memories,
    keys: identity::SigningKeys,
}

#[async_trait]
impl Service for Google {
    fn rules(&self) -> &'static [Rule] {
        rest::RULES
    }

    fn refusal(&self, account: &StoredAccount, response: &Response) -> Problem {
        let memory = self.memories.of(&account.key);
        rest::refusal(Some(&memory.quota).filter(|_| rest::Api::at(&response.place) == rest::Api::Gmail), response)
    }

    fn refuses_in_passing(&self, response: &Response) -> bool {
        rest::is_passing_refusal(response)
    }

    fn wait_covers(&self, place: &str, _: &Problem) -> &'static str {
        rest::Api::at(place).place()
    }

    fn is_configured(&self, core: &Core) -> Result<bool> {
        Ok(!core.store.state().google_clients.is_empty())
    }

    fn client_secret(&self, state: &State, client_id: &str) -> Option<Token> {
        state.google_clients.iter().find(|client| client.public.id == client_id)?.secret.clone()
    }

    async fn identify(&self, core: &Arc<Core>, issuer: &Issuer, issued: &Issued, nonce: &str) -> Result<Identified> {
        identity::identify(core, &self.keys, &issuer.client_id, issued, nonce).await
    }

    fn person_name(&self, account: &StoredAccount, issued: &Issued) -> Option<String> {
        identity::name_after_refresh(account, issued)
    }

    fn refresh_refused(&self, account: &StoredAccount, error: &str) -> Problem {
        match oauth::code_for(error, Code::Reconnect) {
            Code::Reconnect => sign_in::lapse(account, clock::from_now(CLOCK_SKEW_SECONDS.into()))
                .unwrap_or_else(|| Code::Reconnect.into()),
            Code::ClientDeleted => Problem::from(Code::ClientDeleted).with_link(links::CLIENTS),
            Code::SignInFailed if error == "invalid_request" => Code::ClientRejected.into(),
            code => code.into(),
        }
    }

    async fn revoke(&self, session: &Session) -> Result<bool> {
        sign_in::revoke(session).await.map(|()| true)
    }

    fn manage_url(&self, _: &StoredAccount) -> Option<String> {
        Some(links::CONNECTIONS.to_owned())
    }

    async fn probe(&self, session: &Session) -> Vec<Check> {
        let check = async |api: rest::Api| {
            Check::of(format!("{} ({})", api.title(), session.account.name), api.probe(session).await)
        };
        join_all(rest::Api::usable_by(&session.account).map(check)).await
    }

    async fn check_assumptions(&self, session: &Session) -> Vec<Check> {
        read_checks::run(session).await
    }

    fn notice(&self, account: &StoredAccount) -> Option<Problem> {
        sign_in::lapse(account, clock::now()).or_else(|| self.memories.of(&account.key).trouble())
    }

    fn forget(&self, account_key: &str) {
        self.memories.forget(account_key);
    }

    async fn prepare(&self, session: &Session, _: &Write) -> Result<Vec<String>> {
        draft::existing(session).await
    }

    async fn post(
        &self,
        session: &Session,
        permit: Permit,
        write: &Write,
        attempt: &Attempt,
    ) -> Result<String, WriteError> {
        draft::post(session, permit, draft::of(write).map_err(WriteError::NotWritten)?, &attempt.marker).await
    }

    async fn verify(&self, session: &Session, write: &Write, attempt: &Attempt) -> Result<Finding> {
        draft::verify(session, draft::of(write)?, attempt).await
    }

    fn where_to_look(&self, account: &StoredAccount, _: &Write) -> Option<String> {
        Some(links::drafts(account))
    }
}
