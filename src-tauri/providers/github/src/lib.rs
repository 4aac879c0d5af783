//! GitHub: the device flow, and issues by REST.

#![cfg_attr(
    not(test),
    deny(clippy::unwrap_used, clippy::expect_used, clippy::panic)
)]

mod gh_login;
mod rest;
mod shapes;
mod sign_in;
mod status;
mod tracker;

pub use gh_login::gh_login;

use async_trait::async_trait;
use vestibule_custody::{
    Candidate, ConnectedAccount, Granted, Identified, Plan, Reader, Response, Revoker, Rule,
    Service, SignInSender, code_for,
};
use vestibule_ledger::{Proposal, Record, WriteKind};
use vestibule_protocol::{Check, Code, Problem, Result, StartSignIn};
use vestibule_toolkit::{Integration, Setup};

const WEB: &str = "https://github.com";

pub struct Github;

#[async_trait]
impl Service for Github {
    fn rules(&self) -> &'static [Rule] {
        rest::RULES
    }

    fn refusal(&self, _: &Reader, response: &Response) -> Problem {
        rest::refusal(response)
    }

    /// Search has a quota of its own. A limit on the rate of requests covers them all.
    fn wait_covers(&self, place: &str, problem: &Problem) -> &'static str {
        const SEARCH: &str = "api.github.com/search/";
        if problem.error == Code::QuotaSpent && place.starts_with(SEARCH) {
            SEARCH
        } else {
            ""
        }
    }

    async fn identify(&self, candidate: &Candidate, granted: &Granted) -> Result<Identified> {
        Ok(Identified {
            scopes: granted.scopes.clone(),
            ..sign_in::identify(candidate).await?
        })
    }

    async fn borrow_token(&self, reader: &Reader, sender: &SignInSender) -> Result<Candidate> {
        gh_login::borrow_token(reader, sender).await
    }

    fn borrowed_token_rejected(&self) -> Problem {
        Code::GhUnavailable.into()
    }

    fn refresh_refused(&self, _: &ConnectedAccount, error: &str) -> Problem {
        match error {
            // GitHub has been seen to say this of a spent refresh token.
            "incorrect_client_credentials" => Code::Reconnect.into(),
            _ => code_for(error, Code::Reconnect).into(),
        }
    }

    async fn revoke(&self, revoker: &Revoker) -> Result<bool> {
        sign_in::revoke(revoker).await
    }

    async fn probe(&self, reader: &Reader) -> Vec<Check> {
        let answer = rest::me(reader).await.map(|_| "Answers.".to_owned());
        vec![Check::of(
            format!("GitHub ({})", reader.account().name),
            answer,
        )]
    }
}

#[async_trait]
impl Integration for Github {
    fn is_configured(&self, setup: &Setup) -> Result<bool> {
        Ok(setup.apps.clone()?.github_client_id.is_some())
    }

    async fn plan_sign_in(
        &self,
        setup: &Setup,
        _: &StartSignIn,
        _: Option<&ConnectedAccount>,
    ) -> Result<Plan> {
        Ok(Plan::Device(Box::new(sign_in::plan(setup.apps.clone()?)?)))
    }

    fn manage_url(&self, account: &ConnectedAccount) -> Option<String> {
        Some(format!(
            "{WEB}/settings/connections/applications/{}",
            account.issuer()?.client_id
        ))
    }

    async fn places(&self, reader: &Reader) -> Result<Vec<String>> {
        vestibule_work::project_names(self, reader).await
    }

    async fn check_assumptions(&self, reader: &Reader) -> Vec<Check> {
        vestibule_work::check_reads(self, reader).await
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
