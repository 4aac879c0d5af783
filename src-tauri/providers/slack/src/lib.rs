//! Slack: the owner's own app, and messages by the Web API.

#![cfg_attr(
    not(test),
    deny(clippy::unwrap_used, clippy::expect_used, clippy::panic)
)]

mod api;
mod blocks;
mod channels;
mod links;
mod live_check;
mod markup;
mod messages;
mod people;
mod post;
mod read;
mod search;
mod sign_in;

use async_trait::async_trait;
use http::StatusCode;
use serde_json::Value;
use vestibule_custody::{
    Candidate, ConnectedAccount, Granted, Identified, Plan, Reader, Response, Revoker, Rule,
    Service, TokenAnswer,
};
use vestibule_ledger::{Proposal, Record, WriteKind};
use vestibule_protocol::tools::Tool;
use vestibule_protocol::{Check, Problem, Result, StartSignIn};
use vestibule_toolkit::{Context, Integration, Setup, Toolset};

pub struct Slack;

#[async_trait]
impl Service for Slack {
    fn rules(&self) -> &'static [Rule] {
        api::RULES
    }

    fn status_of(&self, response: &Response) -> StatusCode {
        api::status_of(response)
    }

    /// Only the answer to a code is nested. The answer to a refresh is not.
    fn token_answer(&self) -> TokenAnswer {
        TokenAnswer {
            nested_in: Some("authed_user"),
            ..TokenAnswer::default()
        }
    }

    fn refusal(&self, _: &Reader, response: &Response) -> Problem {
        api::refusal(response)
    }

    /// Each method has a limit of its own.
    fn wait_covers(&self, place: &str, _: &Problem) -> &'static str {
        api::listed_place(place)
    }

    async fn identify(&self, candidate: &Candidate, granted: &Granted) -> Result<Identified> {
        sign_in::identify(candidate, granted).await
    }

    fn refresh_refused(&self, _: &ConnectedAccount, error: &str) -> Problem {
        sign_in::refresh_refused(error)
    }

    async fn revoke(&self, revoker: &Revoker) -> Result<bool> {
        sign_in::revoke(revoker).await
    }

    async fn probe(&self, reader: &Reader) -> Vec<Check> {
        let answer = api::get::<Value>(reader, "auth.test", &[]).await;
        vec![Check::of(
            format!("Slack ({})", reader.account().name),
            answer.map(|_| "Answers.".to_owned()),
        )]
    }
}

#[async_trait]
impl Integration for Slack {
    fn is_configured(&self, setup: &Setup) -> Result<bool> {
        Ok(setup.apps.clone()?.slack_client_id.is_some())
    }

    async fn plan_sign_in(
        &self,
        setup: &Setup,
        start: &StartSignIn,
        known: Option<&ConnectedAccount>,
    ) -> Result<Plan> {
        Ok(Plan::Code(Box::new(sign_in::plan(setup, start, known)?)))
    }

    fn manage_url(&self, _: &ConnectedAccount) -> Option<String> {
        Some("https://slack.com/apps/manage".to_owned())
    }

    fn write_kind<'a>(&'a self, proposal: &'a Proposal) -> Option<Box<dyn WriteKind + 'a>> {
        Some(Box::new(proposal.write.as_other::<post::Post>()?))
    }

    async fn places(&self, reader: &Reader) -> Result<Vec<String>> {
        Ok(channels::own(reader)
            .await?
            .into_iter()
            .map(|it| it.name)
            .collect())
    }

    async fn check_assumptions(&self, reader: &Reader) -> Vec<Check> {
        live_check::check_reads(reader).await
    }

    async fn propose_test_write(&self, reader: &Reader, place: Option<&str>) -> Result<Proposal> {
        live_check::propose_test_post(reader, place.unwrap_or_default()).await
    }

    async fn check_test_write(
        &self,
        reader: &Reader,
        record: &Record,
        id: &str,
    ) -> Result<Vec<Check>> {
        live_check::check_test_post(reader, record, id).await
    }
}

#[async_trait]
impl Toolset for Slack {
    async fn answer(&self, context: &Context<'_>) -> Option<Result<Value>> {
        Some(match context.tool {
            Tool::SlackSearch(it) => search::slack_search(context, it).await,
            Tool::SlackRead(it) => read::slack_read(context, it).await,
            Tool::SlackPost(it) => post::slack_post(context, it).await,
            _ => return None,
        })
    }
}
