//! Linear: two OAuth servers and API keys, all used at its MCP server.

#![cfg_attr(
    not(test),
    deny(clippy::unwrap_used, clippy::expect_used, clippy::panic)
)]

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

pub use sign_in::api_key;

use async_trait::async_trait;
use vestibule_custody::{
    Candidate, ConnectedAccount, Granted, Identified, Plan, Reader, Response, Revoker, Rule,
    Service, code_for,
};
use vestibule_ledger::{Proposal, Record, WriteKind};
use vestibule_protocol::{Check, Code, Problem, Result, StartSignIn};
use vestibule_toolkit::{Assumptions, Integration, Setup};
use vestibule_work::Tracker;

const WEB: &str = "https://linear.app";
const MCP_ORIGIN: &str = "https://mcp.linear.app";
const MCP_URL: &str = "https://mcp.linear.app/mcp";

pub struct Linear;

#[async_trait]
impl Service for Linear {
    fn rules(&self) -> &'static [Rule] {
        rules::RULES
    }

    fn refusal(&self, _: &Reader, response: &Response) -> Problem {
        carrier::refusal(response)
    }

    async fn identify(&self, candidate: &Candidate, granted: &Granted) -> Result<Identified> {
        sign_in::identify(candidate, &granted.scopes).await
    }

    fn refresh_refused(&self, account: &ConnectedAccount, error: &str) -> Problem {
        let registered_by_us = account
            .issuer()
            .is_some_and(|issuer| issuer.resource.is_some());
        match code_for(error, Code::Reconnect) {
            // Registrations lapse, and connecting again makes a new one.
            Code::ClientRejected if registered_by_us => Code::Reconnect.into(),
            code => code.into(),
        }
    }

    async fn revoke(&self, revoker: &Revoker) -> Result<bool> {
        sign_in::revoke(revoker).await
    }

    async fn probe(&self, reader: &Reader) -> Vec<Check> {
        let answer = self
            .person(reader, "me")
            .await
            .map(|_| "Answers.".to_owned());
        vec![Check::of(
            format!("Linear ({})", reader.account().name),
            answer,
        )]
    }
}

#[async_trait]
impl Integration for Linear {
    /// Vestibule registers itself.
    fn is_configured(&self, _: &Setup) -> Result<bool> {
        Ok(true)
    }

    async fn plan_sign_in(
        &self,
        setup: &Setup,
        start: &StartSignIn,
        _: Option<&ConnectedAccount>,
    ) -> Result<Plan> {
        Ok(Plan::Code(Box::new(
            sign_in::plan(&setup.sender, setup.apps.clone()?, start).await?,
        )))
    }

    fn manage_url(&self, _: &ConnectedAccount) -> Option<String> {
        Some(format!("{WEB}/settings/account/security"))
    }

    async fn check_assumptions(&self, reader: &Reader) -> Vec<Check> {
        let mut checks = Assumptions::default();
        let connection = mcp::connection(reader).await;
        let offered = connection.and_then(|it| {
            tracker::CALLS
                .iter()
                .try_for_each(|(tool, names)| it.takes(tool, names.iter().copied()))
        });
        checks.note(
            "Linear offers each tool with the arguments that Vestibule gives",
            offered,
            |()| true,
        );
        [
            checks.into(),
            vestibule_work::check_reads(self, reader).await,
        ]
        .concat()
    }

    fn write_kind<'a>(&'a self, proposal: &'a Proposal) -> Option<Box<dyn WriteKind + 'a>> {
        vestibule_work::issue_write(self, proposal)
    }

    async fn propose_test_write(&self, reader: &Reader, project: Option<&str>) -> Result<Proposal> {
        vestibule_work::propose_test_issue(self, reader, project).await
    }

    async fn check_test_write(
        &self,
        reader: &Reader,
        record: &Record,
        id: &str,
    ) -> Result<Vec<Check>> {
        vestibule_work::check_test_issue(self, reader, &record.receipt, id).await
    }
}
