//! Linear: two OAuth servers and API keys, all used at its MCP server.

mod carrier;
mod failures;
mod listing;
mod markup;
mod mcp;
mod rules;
mod shapes;
mod sign_in;
mod status;
mod teams;
mod tracker;

pub use sign_in::{add_key, sign_in};

use super::Service;
use crate::accounts::{Identified, StoredAccount};
use crate::core::Core;
use crate::custody::oauth::{self, Issued};
use crate::custody::{Issuer, Response, Rule, Session, WriteError};
use crate::doctor::Assumptions;
use crate::ledger::{Attempt, Finding, Permit};
use crate::tools::work::{self, Tracker};
use async_trait::async_trait;
use std::sync::Arc;
use vestibule_protocol::{Check, Code, Problem, Result, Write};

const WEB: &str = "https://linear.app";
const MCP_ORIGIN: &str = "https://mcp.linear.app";
const MCP_URL: &str = "https://mcp.linear.app/mcp";

#[derive(Default)]
pub struct Linear {
    connections: mcp::Connections,
}

#[async_trait]
impl Service for Linear {
    fn rules(&self) -> &'static [Rule] {
        rules::RULES
    }

    fn refusal(&self, _: &StoredAccount, response: &Response) -> Problem {
        carrier::refusal(response)
    }

    /// Vestibule registers itself.
    fn is_configured(&self, _: &Core) -> Result<bool> {
        Ok(true)
    }

    async fn identify(&self, core: &Arc<Core>, _: &Issuer, issued: &Issued, _: &str) -> Result<Identified> {
        sign_in::identify(core, &issued.tokens.access, &issued.scopes).await
    }

    fn refresh_refused(&self, account: &StoredAccount, error: &str) -> Problem {
        let registered_by_us = account.credential.issuer().is_some_and(|issuer| issuer.resource.is_some());
        match oauth::code_for(error, Code::Reconnect) {
            // Registrations lapse, and connecting again makes a new one.
            Code::ClientRejected if registered_by_us => Code::Reconnect.into(),
            code => code.into(),
        }
    }

    async fn revoke(&self, session: &Session) -> Result<bool> {
        sign_in::revoke(session).await
    }

    fn manage_url(&self, _: &StoredAccount) -> Option<String> {
        Some(format!("{WEB}/settings/account/security"))
    }

    async fn probe(&self, session: &Session) -> Vec<Check> {
        let answer = self.person(session, "me").await.map(|_| "Answers.".to_owned());
        vec![Check::of(format!("Linear ({})", session.account.name), answer)]
    }

    async fn check_assumptions(&self, session: &Session) -> Vec<Check> {
        let mut checks = Assumptions::default();
        let connection = self.connections.of(session).await;
        let offered = connection
            .and_then(|it| tracker::CALLS.iter().try_for_each(|(tool, names)| it.takes(tool, names.iter().copied())));
        checks.note("Linear offers each tool with the arguments that Vestibule gives", offered, |()| true);
        [checks.into(), work::check_reads(self, session).await].concat()
    }

    fn forget(&self, account_key: &str) {
        self.connections.forget(account_key);
    }

    fn tracker(&self) -> Option<&dyn Tracker> {
        Some(self)
    }

    async fn prepare(&self, session: &Session, write: &Write) -> Result<Vec<String>> {
        work::prepare(self, session, work::of(write)?).await
    }

    async fn post(&self, session: &Session, permit: Permit, write: &Write, _: &Attempt) -> Result<String, WriteError> {
        let (tool, arguments) = tracker::call_for(work::of(write).map_err(WriteError::NotWritten)?);
        let saved = mcp::write(session, permit, tool, arguments).await?;
        saved["id"].as_str().map(str::to_owned).ok_or(WriteError::Unknown)
    }

    async fn verify(&self, session: &Session, write: &Write, attempt: &Attempt) -> Result<Finding> {
        work::verify(self, session, work::of(write)?, attempt).await
    }

    fn where_to_look(&self, _: &StoredAccount, write: &Write) -> Option<String> {
        Some(work::of(write).ok()?.item.as_ref().map_or(WEB, |item| &item.link).to_owned())
    }
}
