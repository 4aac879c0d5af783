//! Starting and ending a GitHub grant.

use crate::WEB;
use crate::rest::{self, API};
use crate::shapes::User;
use http::{Method, StatusCode};
use url::Url;
use vestibule_custody::{ApiRequest, Candidate, DeviceFlow, Identified, Issuer, Revoker};
use vestibule_protocol::{Apps, Code, Grant, Problem, Result};

pub fn plan(apps: Apps) -> Result<DeviceFlow> {
    let client_id = apps.github_client_id.ok_or_else(|| {
        let advice = "GitHub needs a client id. Register an OAuth app with device flow on, then \
            set its id under Accounts in Vestibule or with `vestibule accounts apps set`.";
        Code::Unconfigured
            .saying(advice)
            .with_link(format!("{WEB}/settings/applications/new"))
    })?;
    let url = |path| Url::parse(&format!("{WEB}/login/{path}")).map_err(|_| Code::Internal);
    let issuer = Issuer {
        client_id,
        token_url: url("oauth/access_token")?,
        revoke_url: None,
        resource: None,
    };
    Ok(DeviceFlow {
        issuer,
        code_url: url("device/code")?,
        scope: "repo",
    })
}

/// The owner may have chosen any account in the browser, so GitHub is asked.
pub async fn identify(candidate: &Candidate) -> Result<Identified> {
    let request = rest::versioned(ApiRequest::get(API, &["user"])?);
    let response = match candidate.send(request).await {
        Ok(response) if response.status.is_success() => response,
        Ok(response) if response.status == StatusCode::UNAUTHORIZED => {
            return Err(Code::SignInFailed.into());
        }
        other => {
            let problem = other
                .err()
                .filter(Problem::is_passing)
                .unwrap_or_else(|| Code::ProviderUnavailable.into());
            return Err(problem.reworded(
                "GitHub did not say whose sign-in this is, so nothing was connected. Start \
                 connecting again.",
            ));
        }
    };
    let user: User = response.json()?;
    let scopes = response
        .header("x-oauth-scopes")
        .unwrap_or_default()
        .split([',', ' ']);
    Ok(Identified {
        subject: user.id.to_string(),
        name: user.login,
        person_name: None,
        scopes: scopes
            .filter(|scope| !scope.is_empty())
            .map(str::to_owned)
            .collect(),
        // A GitHub App's token has no scopes: its permissions belong to the app.
        capabilities: [Grant::WorkRead, Grant::WorkWrite].into(),
        ends: None,
    })
}

pub async fn revoke(revoker: &Revoker) -> Result<bool> {
    let Some(issuer) = revoker
        .reader()
        .account()
        .issuer()
        .filter(|_| revoker.has_app_secret())
    else {
        return Ok(false);
    };
    // Only a token that works can name its grant.
    match rest::me(revoker.reader()).await {
        Err(problem) if problem.needs_reconnect() => return Ok(false),
        answer => answer?,
    };
    let request = ApiRequest::to(
        Method::DELETE,
        API,
        &["applications", &issuer.client_id, "grant"],
    )?;
    match revoker
        .send_as_app(rest::versioned(request))
        .await?
        .status
        .as_u16()
    {
        204 => Ok(true),
        // The secret is wrong, or another app's.
        401 | 404 | 422 => Ok(false),
        _ => Err(Code::RevokeFailed.into()),
    }
}
