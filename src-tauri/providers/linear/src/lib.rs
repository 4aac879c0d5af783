//! Linear: two OAuth servers and API keys, all used at its MCP server.

#![cfg_attr(
    not(test),
    deny(clippy::unwrap_used, clippy::expect_used, clippy::panic)
)]

mod failures;
mod listing;
mod markup;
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
    Service,
};
use vestibule_ledger::{Proposal, Record, WriteKind};
use vestibule_mcp::Server;
use vestibule_protocol::{Check, Problem, Result, StartSignIn};
use vestibule_toolkit::{Assumptions, Integration, Setup};
use vestibule_work::Tracker;

const WEB: &str = "https://linear.app";
static SERVER: Server = Server {
    title: "Linear",
    url: "https://mcp.linear.app/mcp",
    may_ask_owner: false,
    refusal: vestibule_mcp::refusal,
    read_result: failures::read_result,
};

pub struct Linear;

#[async_trait]
impl Service for Linear {
    fn rules(&self) -> &'static [Rule] {
        rules::RULES
    }

    fn refusal(&self, _: &Reader, response: &Response) -> Problem {
        vestibule_mcp::refusal(response)
    }

    async fn identify(&self, candidate: &Candidate, granted: &Granted) -> Result<Identified> {
        sign_in::identify(candidate, &granted.scopes).await
    }

    fn refresh_refused(&self, account: &ConnectedAccount, error: &str) -> Problem {
        vestibule_mcp::sign_in::refresh_refused(account, error)
    }

    async fn revoke(&self, revoker: &Revoker) -> Result<bool> {
        vestibule_mcp::sign_in::revoke(revoker).await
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

    async fn places(&self, reader: &Reader) -> Result<Vec<String>> {
        vestibule_work::project_names(self, reader).await
    }

    async fn check_assumptions(&self, reader: &Reader) -> Vec<Check> {
        let mut checks = Assumptions::default();
        let connection = SERVER.connection(reader).await;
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
