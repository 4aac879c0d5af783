//! Notion: pages, through its hosted MCP server.

#![cfg_attr(
    not(test),
    deny(clippy::unwrap_used, clippy::expect_used, clippy::panic)
)]

mod create;
mod failures;
mod ids;
mod live_check;
mod markdown;
mod page;
mod read;
mod rules;
mod search;

use async_trait::async_trait;
use serde_json::{Value, json};
use vestibule_custody::{
    Candidate, ConnectedAccount, Granted, Identified, Plan, Reader, Response, Revoker, Rule,
    Service, TokenAnswer,
};
use vestibule_ledger::{Proposal, Record, WriteKind};
use vestibule_mcp::Server;
use vestibule_protocol::tools::Tool;
use vestibule_protocol::{
    Check, Code, Grant, NOTION_DEEP_LINK, Problem, Result, StartSignIn, check_redirect,
};
use vestibule_support::clock;
use vestibule_toolkit::text::line;
use vestibule_toolkit::{Context, Integration, Setup, Toolset};

static SERVER: Server = Server {
    title: "Notion",
    url: "https://mcp.notion.com/mcp",
    may_ask_owner: false,
    refusal: vestibule_mcp::refusal,
    read_result: failures::read_result,
};
/// Notion ends a grant after this long, however often it is refreshed.
const GRANT_SECONDS: i64 = 180 * 24 * 3600;

pub struct Notion;

#[async_trait]
impl Service for Notion {
    fn rules(&self) -> &'static [Rule] {
        rules::RULES
    }

    fn token_answer(&self) -> TokenAnswer {
        TokenAnswer {
            details: &["user_id", "workspace_id", "workspace_name"],
            ..TokenAnswer::default()
        }
    }

    fn refusal(&self, _: &Reader, response: &Response) -> Problem {
        vestibule_mcp::refusal(response)
    }

    /// Only the answer to the code names the workspace, and a person has one id in all of theirs.
    async fn identify(&self, _: &Candidate, granted: &Granted) -> Result<Identified> {
        let detail = |name| {
            granted
                .details
                .get(name)
                .filter(|text| !text.trim().is_empty())
        };
        let (workspace, user) = detail("workspace_id")
            .zip(detail("user_id"))
            .ok_or_else(|| failures::not_understood("whose sign-in this is"))?;
        Ok(Identified {
            subject: format!("{workspace}:{user}"),
            name: line(detail("workspace_name").map_or("Notion workspace", |name| name.trim())),
            person_name: None,
            scopes: vec!["default".to_owned()],
            capabilities: [Grant::NotionRead, Grant::NotionWrite].into(),
            ends: Some(clock::from_now(GRANT_SECONDS)),
        })
    }

    fn refresh_refused(&self, account: &ConnectedAccount, error: &str) -> Problem {
        vestibule_mcp::sign_in::refresh_refused(account, error)
    }

    async fn revoke(&self, revoker: &Revoker) -> Result<bool> {
        vestibule_mcp::sign_in::revoke(revoker).await
    }

    async fn probe(&self, reader: &Reader) -> Vec<Check> {
        let answer = SERVER
            .read::<Value>(reader, "notion-get-users", json!({"user_id": "self"}))
            .await;
        vec![Check::of(
            format!("Notion ({})", reader.account().name),
            answer.map(|_| "Answers.".to_owned()),
        )]
    }
}

#[async_trait]
impl Integration for Notion {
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
        let redirect_uri = start.redirect_uri.as_deref().unwrap_or(NOTION_DEEP_LINK);
        check_redirect(redirect_uri, NOTION_DEEP_LINK)?;
        let flow = SERVER
            .plan_sign_in(&setup.sender, redirect_uri.to_owned(), None)
            .await?;
        Ok(Plan::Code(Box::new(flow)))
    }

    fn manage_url(&self, _: &ConnectedAccount) -> Option<String> {
        Some("https://www.notion.so/my-connections".to_owned())
    }

    fn write_kind<'a>(&'a self, proposal: &'a Proposal) -> Option<Box<dyn WriteKind + 'a>> {
        Some(Box::new(proposal.write.as_other::<create::NewPage>()?))
    }

    async fn check_assumptions(&self, reader: &Reader) -> Vec<Check> {
        live_check::check_reads(reader).await
    }

    async fn propose_test_write(&self, reader: &Reader, place: Option<&str>) -> Result<Proposal> {
        live_check::propose_test_page(reader, place.unwrap_or_default()).await
    }

    async fn check_test_write(
        &self,
        reader: &Reader,
        record: &Record,
        id: &str,
    ) -> Result<Vec<Check>> {
        let written = record.proposal.write.as_other().ok_or(Code::Internal)?;
        Ok(live_check::check_test_page(reader, &written, &record.receipt, id).await)
    }
}

#[async_trait]
impl Toolset for Notion {
    async fn answer(&self, context: &Context<'_>) -> Option<Result<Value>> {
        Some(match context.tool {
            Tool::NotionSearch(it) => search::notion_search(context, it).await,
            Tool::NotionRead(it) => read::notion_read(context, it).await,
            Tool::NotionCreatePage(it) => create::notion_create_page(context, it).await,
            _ => return None,
        })
    }
}
