//! GitHub: the device flow, and issues by REST.

#[cfg(all(test, unix))]
mod gh_tests;
mod rest;
mod shapes;
mod sign_in;
mod status;
mod tracker;

pub use sign_in::{sign_in, use_gh_login};

use super::Service;
use crate::accounts::{Identified, StoredAccount};
use crate::core::Core;
use crate::custody::oauth::{self, Issued};
use crate::custody::{Issuer, Response, Rule, Session, Token, WriteError};
use crate::ledger::{Attempt, Finding, Permit};
use crate::settings;
use crate::tools::work::{self, Tracker};
use async_trait::async_trait;
use std::sync::Arc;
use vestibule_protocol::{Check, Code, Problem, Result, Write};

const WEB: &str = "https://github.com";

#[derive(Default)]
pub struct Github;

#[async_trait]
impl Service for Github {
    fn rules(&self) -> &'static [Rule] {
        rest::RULES
    }

    fn refusal(&self, _: &StoredAccount, response: &Response) -> Problem {
        rest::refusal(response)
    }

    /// Search has a quota of its own. A limit on the rate of requests covers them all.
    fn wait_covers(&self, place: &str, problem: &Problem) -> &'static str {
        const SEARCH: &str = "api.github.com/search/";
        if problem.error == Code::QuotaSpent && place.starts_with(SEARCH) { SEARCH } else { "" }
    }

    fn is_configured(&self, core: &Core) -> Result<bool> {
        Ok(settings::apps(core)?.github_client_id.is_some())
    }

    async fn identify(&self, core: &Arc<Core>, _: &Issuer, issued: &Issued, _: &str) -> Result<Identified> {
        Ok(Identified { scopes: issued.scopes.clone(), ..sign_in::identify(core, &issued.tokens.access).await? })
    }

    async fn borrow_token(&self, session: &Session) -> Result<Token> {
        sign_in::borrow_gh_token(session).await
    }

    fn refresh_refused(&self, _: &StoredAccount, error: &str) -> Problem {
        match error {
            // GitHub has been seen to say this of a spent refresh token.
            "incorrect_client_credentials" => Code::Reconnect.into(),
            _ => oauth::code_for(error, Code::Reconnect).into(),
        }
    }

    async fn revoke(&self, session: &Session) -> Result<bool> {
        sign_in::revoke(session).await
    }

    fn manage_url(&self, account: &StoredAccount) -> Option<String> {
        Some(format!("{WEB}/settings/connections/applications/{}", account.credential.issuer()?.client_id))
    }

    async fn probe(&self, session: &Session) -> Vec<Check> {
        let answer = rest::me(session).await.map(|_| "Answers.".to_owned());
        vec![Check::of(format!("GitHub ({})", session.account.name), answer)]
    }

    async fn check_assumptions(&self, session: &Session) -> Vec<Check> {
        work::check_reads(self, session).await
    }

    fn tracker(&self) -> Option<&dyn Tracker> {
        Some(self)
    }

    async fn prepare(&self, session: &Session, write: &Write) -> Result<Vec<String>> {
        work::prepare(self, session, work::of(write)?).await
    }

    async fn post(&self, session: &Session, permit: Permit, write: &Write, _: &Attempt) -> Result<String, WriteError> {
        tracker::post(session, permit, work::of(write).map_err(WriteError::NotWritten)?).await
    }

    async fn verify(&self, session: &Session, write: &Write, attempt: &Attempt) -> Result<Finding> {
        work::verify(self, session, work::of(write)?, attempt).await
    }

    fn where_to_look(&self, _: &StoredAccount, write: &Write) -> Option<String> {
        let write = work::of(write).ok()?;
        let issues = format!("{WEB}/{}/issues", tracker::repository_of(write));
        Some(write.item.as_ref().map_or(issues, |item| item.link.clone()))
    }
}
