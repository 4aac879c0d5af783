//! Starting and ending a GitHub grant, and borrowing the `gh` login instead.

use super::WEB;
use super::rest::{self, API, RULES};
use super::shapes::User;
use crate::access::Caller;
use crate::accounts::{self, Consent, Identified, Intent};
use crate::core::Core;
use crate::custody::{ApiRequest, Credential, Field, Issuer, Session, Token, gh_token};
use crate::settings;
use crate::sign_in::DeviceFlow;
use http::{Method, StatusCode};
use std::sync::Arc;
use url::Url;
use vestibule_protocol::{Account, Code, Grant, Problem, Provider, Result, StartGithub};

pub fn sign_in(core: &Core, caller: &Caller, request: &StartGithub) -> Result<DeviceFlow> {
    let intent = Intent::new(&core.store.state(), caller, Provider::Github, request.account.as_deref())?;
    let client_id = settings::apps(core)?.github_client_id.ok_or_else(|| {
        let advice = "GitHub needs a client id. Register an OAuth app with device flow on, then set its id under \
                      Accounts in Vestibule or with `vestibule accounts apps set`.";
        Code::Unconfigured.saying(advice).with_link(format!("{WEB}/settings/applications/new"))
    })?;
    let url = |path| Url::parse(&format!("{WEB}/login/{path}")).map_err(|_| Code::Internal);
    let issuer = Issuer { client_id, token_url: url("oauth/access_token")?, revoke_url: None, resource: None };
    Ok(DeviceFlow { intent, issuer, code_url: url("device/code")?, scope: "repo" })
}

/// The owner may have chosen any account in the browser, so GitHub is asked.
pub async fn identify(core: &Core, token: &Token) -> Result<Identified> {
    let request = rest::versioned(ApiRequest::get(API, &["user"])?).bearer(token);
    let response = match core.transport.sign_in(RULES, request).await {
        Ok(response) if response.status.is_success() => response,
        Ok(response) if response.status == StatusCode::UNAUTHORIZED => return Err(Code::SignInFailed.into()),
        other => {
            let problem = other.err().filter(Problem::is_passing).unwrap_or_else(|| Code::ProviderUnavailable.into());
            return Err(problem.reworded(
                "GitHub did not say whose sign-in this is, so nothing was connected. Start connecting again.",
            ));
        }
    };
    let user: User = response.json()?;
    let scopes = response.header("x-oauth-scopes").unwrap_or_default().split([',', ' ']);
    Ok(Identified {
        subject: user.id.to_string(),
        name: user.login,
        person_name: None,
        scopes: scopes.filter(|scope| !scope.is_empty()).map(str::to_owned).collect(),
        // A GitHub App's token has no scopes: its permissions belong to the app.
        capabilities: [Grant::WorkRead, Grant::WorkWrite].into(),
        ends: None,
    })
}

pub async fn use_gh_login(core: &Arc<Core>, caller: &Caller) -> Result<Account> {
    if !accounts::gh_offered(core) {
        return Err(Code::GhUnavailable.saying(
            "A headless body or a sandbox home never uses the gh login. Instead, connect GitHub to Vestibule.",
        ));
    }
    adopt_gh_login(core, caller).await
}

pub(super) async fn adopt_gh_login(core: &Arc<Core>, caller: &Caller) -> Result<Account> {
    let intent = Intent::new(&core.store.state(), caller, Provider::Github, None)?;
    let identified = identify(core, &gh_token(None).await?).await.map_err(|problem| match problem.error {
        Code::SignInFailed => Code::GhUnavailable.into(),
        _ => problem,
    })?;
    accounts::connect(core, &intent, Consent { identified, credential: Credential::GhLogin }).await
}

/// gh before 2.40 has one login and no `--user`, so there GitHub is asked whose token it gives.
pub async fn borrow_gh_token(session: &Session) -> Result<Token> {
    if let Ok(token) = gh_token(Some(&session.account.name)).await {
        return Ok(token);
    }
    session.check_no_wait()?;
    let token = gh_token(None).await?;
    match identify(&session.core, &token).await {
        Ok(identified) if identified.subject == session.account.subject => Ok(token),
        Err(problem) if problem.is_passing() => {
            Err(problem.reworded("GitHub did not say whose login gh has. Try again."))
        }
        _ => Err(Code::GhUnavailable.into()),
    }
}

pub async fn revoke(session: &Session) -> Result<bool> {
    let core = &session.core;
    let (Some(issuer), Some(secret)) = (session.account.credential.issuer(), core.store.state().github_secret.clone())
    else {
        return Ok(false);
    };
    // Only a token that works can name its grant.
    match rest::me(session).await {
        Err(problem) if accounts::needs_reconnect(&problem) => return Ok(false),
        answer => answer?,
    };
    let Credential::Oauth { tokens, .. } = session.renewed().await?.credential else { return Ok(false) };
    let request = rest::versioned(ApiRequest::to(Method::DELETE, API, &["applications", &issuer.client_id, "grant"])?)
        .basic(&issuer.client_id, &secret)
        .json_fields(&[("access_token", Field::Secret(&tokens.access))]);
    match core.transport.sign_in(RULES, request).await?.status.as_u16() {
        204 => Ok(true),
        // The secret is wrong, or another app's.
        401 | 404 | 422 => Ok(false),
        _ => Err(Code::RevokeFailed.into()),
    }
}
