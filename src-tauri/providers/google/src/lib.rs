//! Google: Gmail, Calendar and Drive. The two routes, `rest` and `mcp`, are below mail text,
//! approvals and the ledger.

#![cfg_attr(
    not(test),
    deny(clippy::unwrap_used, clippy::expect_used, clippy::panic)
)]

mod api;
mod calendar;
mod clients;
mod draft;
mod drive;
mod identity;
mod links;
mod live_check;
mod mail;
mod mcp;
mod probe;
mod read_checks;
mod rest;
mod route;
mod sign_in;

pub use calendar::list_calendars;
pub use clients::import_client;

use api::{Api, Troubles};
use async_trait::async_trait;
use futures::future::join_all;
use serde_json::Value;
use vestibule_custody::{
    Candidate, ConnectedAccount, Granted, Identified, Plan, Reader, Response, Revoker, Rule,
    Service, code_for,
};
use vestibule_ledger::{Proposal, Record, WriteKind};
use vestibule_protocol::tools::Tool;
use vestibule_protocol::{ApiRoute, Check, Code, GoogleClient, Problem, Result, StartSignIn};
use vestibule_support::clock;
use vestibule_toolkit::{Context, Integration, Setup, Toolset};

/// How far this machine's clock may be from Google's.
const CLOCK_SKEW_SECONDS: u32 = 300;

pub struct Google;

#[async_trait]
impl Service for Google {
    fn rules(&self) -> &'static [Rule] {
        rest::RULES
    }

    fn rules_on(&self, route: ApiRoute) -> &'static [Rule] {
        match route {
            ApiRoute::Rest => rest::RULES,
            ApiRoute::Mcp => mcp::RULES,
        }
    }

    fn fresh_token_rejected(&self, account: &ConnectedAccount) -> Problem {
        match account.route {
            ApiRoute::Rest => Code::ProviderUnavailable.into(),
            ApiRoute::Mcp => mcp::unmarked_client(),
        }
    }

    fn refusal(&self, reader: &Reader, response: &Response) -> Problem {
        let (api, quota) = (Api::at(&response.place), reader.memory::<rest::Quota>());
        let problem = match reader.account().route {
            ApiRoute::Rest => rest::refusal((api == Api::Gmail).then_some(&*quota), response),
            ApiRoute::Mcp => mcp::refusal(response),
        };
        api.name_in(reader.account(), problem)
    }

    fn refuses_in_passing(&self, response: &Response) -> bool {
        rest::is_passing_refusal(response)
    }

    fn wait_covers(&self, place: &str, _: &Problem) -> &'static str {
        let mut places = ApiRoute::ALL
            .iter()
            .map(|route| Api::at(place).place(*route));
        places
            .find(|own| place.starts_with(own))
            .unwrap_or_default()
    }

    async fn identify(&self, candidate: &Candidate, granted: &Granted) -> Result<Identified> {
        identity::identify(candidate, granted).await
    }

    fn person_name(&self, account: &ConnectedAccount, id_token: &str) -> Option<String> {
        identity::name_after_refresh(account, id_token)
    }

    fn refresh_refused(&self, account: &ConnectedAccount, error: &str) -> Problem {
        match code_for(error, Code::Reconnect) {
            Code::Reconnect => sign_in::lapse(account, clock::from_now(CLOCK_SKEW_SECONDS.into()))
                .unwrap_or_else(|| Code::Reconnect.into()),
            Code::ClientDeleted => Problem::from(Code::ClientDeleted).with_link(links::CLIENTS),
            Code::SignInFailed if error == "invalid_request" => Code::ClientRejected.into(),
            code => code.into(),
        }
    }

    async fn revoke(&self, revoker: &Revoker) -> Result<bool> {
        sign_in::revoke(revoker).await.map(|()| true)
    }

    async fn probe(&self, reader: &Reader) -> Vec<Check> {
        let check = async |api: Api| {
            Check::of(
                format!("{} ({})", api.title(), reader.account().name),
                probe::probe(reader, api).await,
            )
        };
        join_all(Api::usable_by(reader.account()).map(check)).await
    }

    fn notice(&self, reader: &Reader) -> Option<Problem> {
        sign_in::lapse(reader.account(), clock::now())
            .or_else(|| reader.memory::<Troubles>().first())
    }
}

#[async_trait]
impl Integration for Google {
    fn is_configured(&self, setup: &Setup) -> Result<bool> {
        Ok(!setup.clients.list::<GoogleClient>().is_empty())
    }

    async fn plan_sign_in(
        &self,
        setup: &Setup,
        start: &StartSignIn,
        known: Option<&ConnectedAccount>,
    ) -> Result<Plan> {
        Ok(Plan::Code(Box::new(sign_in::plan(
            &setup.clients.list(),
            start,
            known,
        )?)))
    }

    fn route_for(&self, start: &StartSignIn) -> Option<ApiRoute> {
        start.route
    }

    fn manage_url(&self, _: &ConnectedAccount) -> Option<String> {
        Some(links::CONNECTIONS.to_owned())
    }

    fn write_kind<'a>(&'a self, proposal: &'a Proposal) -> Option<Box<dyn WriteKind + 'a>> {
        draft::kind(proposal)
    }

    async fn mail_labels(&self, reader: &Reader) -> Result<Vec<(String, String)>> {
        Ok(route::reads(reader)
            .labels()
            .await?
            .into_iter()
            .map(|label| (label.id, label.name))
            .collect())
    }

    async fn check_assumptions(&self, reader: &Reader) -> Vec<Check> {
        read_checks::run(reader).await
    }

    async fn propose_test_write(&self, reader: &Reader, _: Option<&str>) -> Result<Proposal> {
        live_check::propose_test_draft(reader).await
    }

    async fn check_test_write(
        &self,
        reader: &Reader,
        record: &Record,
        id: &str,
    ) -> Result<Vec<Check>> {
        let attempt = record.attempt.as_ref().ok_or(Code::Internal)?;
        live_check::check_test_draft(reader, draft::of(&record.proposal.write)?, attempt, id).await
    }
}

#[async_trait]
impl Toolset for Google {
    async fn answer(&self, context: &Context<'_>) -> Option<Result<Value>> {
        Some(match context.tool {
            Tool::MailSearch(it) => mail::mail_search(context, it).await,
            Tool::MailRead(it) => mail::mail_read(context, it).await,
            Tool::MailThread(it) => mail::mail_thread(context, it).await,
            Tool::MailAttachment(it) => mail::mail_attachment(context, it).await,
            Tool::MailDraft(it) => draft::mail_draft(context, it).await,
            Tool::CalendarEvents(it) => calendar::calendar_events(context, it).await,
            Tool::CalendarFree(it) => calendar::calendar_free(context, it).await,
            Tool::DriveRead(it) => drive::drive_read(context, it).await,
            Tool::DriveSearch(it) => drive::drive_search(context, it).await,
            Tool::DriveFile(it) => drive::drive_file(context, it).await,
            _ => return None,
        })
    }
}
