//! Starting and ending a grant to the owner's own Slack app.

use crate::api::{self, API};
use http::StatusCode;
use serde::Deserialize;
use url::Url;
use vestibule_custody::{
    ApiRequest, Candidate, CodeFlow, ConnectedAccount, Expected, Granted, Identified, Issuer,
    Response, Revoker,
};
use vestibule_protocol::{
    Code, Grant, Problem, Provider, Result, SLACK_DEEP_LINK, StartSignIn, check_redirect,
    slack_manifest_link,
};
use vestibule_toolkit::Setup;
use vestibule_toolkit::text::line;

pub fn plan(
    setup: &Setup,
    start: &StartSignIn,
    known: Option<&ConnectedAccount>,
) -> Result<CodeFlow> {
    let redirect_uri = start.redirect_uri.as_deref().unwrap_or(SLACK_DEEP_LINK);
    check_redirect(redirect_uri, SLACK_DEEP_LINK)?;
    let mut wanted = start.clone();
    wanted
        .capabilities
        .extend(known.iter().flat_map(|account| &account.capabilities));
    let scopes: Vec<_> = Provider::Slack
        .facts()
        .asked_scopes(&wanted)
        .iter()
        .map(|scope| scope.id)
        .collect();
    let url = |text: &str| Url::parse(text).map_err(|_| Code::Internal);
    Ok(CodeFlow {
        issuer: Issuer {
            client_id: client_id(setup, start, known)?,
            token_url: url("https://slack.com/api/oauth.v2.access")?,
            revoke_url: None,
            resource: None,
        },
        consent_page: url("https://slack.com/oauth/v2/authorize")?,
        redirect_uri: redirect_uri.to_owned(),
        // `scope` is for a bot, which this app does not have.
        parameters: vec![("scope", String::new()), ("user_scope", scopes.join(","))],
        nonce: String::new(),
        iss: Expected {
            issuer: "https://slack.com".to_owned(),
            required: false,
        },
        on_own_page: false,
    })
}

/// An app belongs to one workspace, so an account keeps its own for as long as Slack takes it.
fn client_id(
    setup: &Setup,
    start: &StartSignIn,
    known: Option<&ConnectedAccount>,
) -> Result<String> {
    let is_rejected = |account: &ConnectedAccount| {
        account
            .problem
            .as_ref()
            .is_some_and(|it| it.error == Code::ClientRejected)
    };
    let own = known
        .filter(|account| !is_rejected(account))
        .and_then(ConnectedAccount::issuer);
    if let Some(id) = start
        .client
        .as_ref()
        .or(own.map(|issuer| &issuer.client_id))
    {
        return Ok(id.trim().to_owned());
    }
    setup.apps.clone()?.slack_client_id.ok_or_else(|| {
        let advice = "Slack needs an app of your own. Make it at the link, then set its client id \
            under Accounts in Vestibule or with `vestibule accounts apps set --slack-client-id \
            ID`.";
        Code::Unconfigured
            .saying(advice)
            .with_link(slack_manifest_link())
    })
}

/// What `auth.test` says.
#[derive(Deserialize)]
pub struct Identity {
    pub url: String,
    pub team: String,
    pub team_id: String,
    pub user_id: String,
}

pub async fn identify(candidate: &Candidate, granted: &Granted) -> Result<Identified> {
    let response = candidate
        .send(ApiRequest::get(API, &["auth.test"])?)
        .await?;
    let identity: Identity = match api::status_of(&response) {
        StatusCode::OK => response.json()?,
        StatusCode::UNAUTHORIZED => return Err(Code::SignInFailed.into()),
        _ => return Err(Code::ProviderUnavailable.saying(
            "Slack did not say whose sign-in this is, so nothing was connected. Start connecting \
             again.",
        )),
    };
    // Scopes add up over consents, and the header has them all.
    let scopes = response.header("x-oauth-scopes").map_or_else(
        || granted.scopes.clone(),
        |listed| {
            listed
                .split(',')
                .map(|scope| scope.trim().to_owned())
                .collect()
        },
    );
    let is_held = |grant: &Grant| {
        let mut needed = Provider::Slack
            .facts()
            .scopes
            .iter()
            .filter(|scope| scope.grants.contains(grant));
        grant.applies_to(Provider::Slack)
            && needed.all(|scope| scopes.iter().any(|id| id == scope.id))
    };
    Ok(Identified {
        subject: format!("{}:{}", identity.team_id, identity.user_id),
        name: line(&identity.team),
        person_name: None,
        capabilities: Grant::ALL.iter().copied().filter(is_held).collect(),
        scopes,
        ends: None,
    })
}

/// The id of the workspace, and the owner's in it.
pub fn ids_of(account: &ConnectedAccount) -> (&str, &str) {
    account.subject.split_once(':').unwrap_or_default()
}

pub fn refresh_refused(error: &str) -> Problem {
    match error {
        "invalid_refresh_token"
        | "invalid_grant"
        | "token_revoked"
        | "token_expired"
        | "account_inactive" => Code::Reconnect,
        "invalid_client_id" | "bad_client_secret" => Code::ClientRejected,
        "ratelimited" => Code::RateLimited,
        error if api::FAULTS.contains(&error) => Code::ProviderUnavailable,
        _ => Code::SignInFailed,
    }
    .into()
}

/// Slack ends only the token that it is given, so both are sent.
pub async fn revoke(revoker: &Revoker) -> Result<bool> {
    let _no_refresh = revoker.hold_refreshes().await;
    let request = ApiRequest::post(API, &["auth.revoke"])?;
    let is_ended = |response: Response| match api::status_of(&response) {
        StatusCode::OK | StatusCode::UNAUTHORIZED => Ok(true),
        StatusCode::BAD_REQUEST => Ok(false),
        _ => Err(Code::RevokeFailed),
    };
    let access_ended = is_ended(revoker.post_access_token(request.clone()).await?)?;
    let can_be_renewed = revoker.reader().account().can_be_renewed();
    Ok((!can_be_renewed || is_ended(revoker.post_token(request, &[]).await?)?) && access_ended)
}
