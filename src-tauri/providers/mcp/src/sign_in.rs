//! Signing in at an MCP server that registers its clients itself, and ending such a grant.

use crate::Server;
use http::Method;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use url::Url;
use vestibule_custody::{
    ApiRequest, CodeFlow, ConnectedAccount, Expected, Issuer, Revoker, SignInSender, code_for,
};
use vestibule_protocol::{Code, Problem, Result};

/// RFC 9728.
#[derive(Deserialize)]
struct Resource {
    resource: String,
    authorization_servers: Vec<String>,
}

/// RFC 8414.
#[derive(Deserialize)]
struct Authority {
    issuer: String,
    authorization_endpoint: Url,
    token_endpoint: Url,
    registration_endpoint: Url,
    revocation_endpoint: Option<Url>,
    #[serde(default)]
    code_challenge_methods_supported: Vec<String>,
    #[serde(default)]
    authorization_response_iss_parameter_supported: bool,
}

impl Server {
    /// Finds the server's sign-in, and registers Vestibule there.
    pub async fn plan_sign_in(
        &self,
        sender: &SignInSender,
        redirect_uri: String,
        scope: Option<&str>,
    ) -> Result<CodeFlow> {
        let authority = self.discover(sender).await?;
        let registering = register(sender, authority.registration_endpoint, &redirect_uri);
        Ok(CodeFlow {
            issuer: Issuer {
                client_id: registering
                    .await
                    .map_err(|problem| self.unreached(problem))?,
                token_url: authority.token_endpoint,
                revoke_url: authority.revocation_endpoint,
                resource: Some(self.url.to_owned()),
            },
            consent_page: authority.authorization_endpoint,
            redirect_uri,
            parameters: scope
                .map(|scope| ("scope", scope.to_owned()))
                .into_iter()
                .collect(),
            nonce: String::new(),
            iss: Expected {
                issuer: authority.issuer,
                required: authority.authorization_response_iss_parameter_supported,
            },
            on_own_page: false,
        })
    }

    /// The problem in words for a sign-in, if it says that the server is not there.
    pub fn unreached(&self, problem: Problem) -> Problem {
        match problem.is_passing() {
            true => problem.reworded(format!(
                "{} could not be reached, so nothing was connected. Try again shortly.",
                self.title
            )),
            false => problem,
        }
    }

    async fn discover(&self, sender: &SignInSender) -> Result<Authority> {
        let (origin, path) = self.url.rsplit_once('/').ok_or(Code::Internal)?;
        let of_resource = [".well-known", "oauth-protected-resource", path];
        let (resource, authority): (Resource, Authority) = tokio::try_join!(
            well_known(sender, origin, &of_resource),
            well_known(
                sender,
                origin,
                &[".well-known", "oauth-authorization-server"]
            ),
        )
        .map_err(|problem| self.unreached(problem))?;
        let endpoints = [
            &authority.authorization_endpoint,
            &authority.token_endpoint,
            &authority.registration_endpoint,
        ];
        let is_pinned = |url: &Url| url.as_str().starts_with(&format!("{origin}/"));
        let trusted = resource.resource == self.url
            && authority.issuer == origin
            && resource.authorization_servers.contains(&authority.issuer)
            && endpoints
                .into_iter()
                .chain(&authority.revocation_endpoint)
                .all(is_pinned)
            && authority
                .code_challenge_methods_supported
                .iter()
                .any(|method| method == "S256");
        trusted.then_some(authority).ok_or_else(|| {
            Code::NotVerified.saying(format!(
                "{}'s sign-in server names another host or lacks PKCE, so nothing was started. \
                 Update Vestibule.",
                self.title
            ))
        })
    }
}

async fn well_known<T: DeserializeOwned>(
    sender: &SignInSender,
    origin: &str,
    path: &[&str],
) -> Result<T> {
    match sender
        .send(ApiRequest::get(origin, path)?)
        .await
        .map_err(as_outage)?
    {
        response if response.status.is_success() => response.json(),
        _ => Err(Code::ProviderUnavailable.into()),
    }
}

/// Afresh for each sign-in: registrations lapse, and a second grant to one would end the first.
async fn register(sender: &SignInSender, endpoint: Url, redirect_uri: &str) -> Result<String> {
    let request = ApiRequest::new(Method::POST, endpoint).json(&json!({
        "client_name": "Vestibule",
        "application_type": "native",
        "redirect_uris": [redirect_uri],
        "grant_types": ["authorization_code", "refresh_token"],
        "response_types": ["code"],
        "token_endpoint_auth_method": "none",
    }));
    let response = sender.send(request).await.map_err(as_outage)?;
    match response.status.as_u16() {
        200..=299 => Ok(response.json::<Value>()?["client_id"]
            .as_str()
            .ok_or(Code::BadProviderReply)?
            .to_owned()),
        400 => Err(Code::RedirectRefused.into()),
        _ => Err(Code::ProviderUnavailable.into()),
    }
}

fn as_outage(cause: Problem) -> Problem {
    if cause.is_passing() {
        cause
    } else {
        Code::ProviderUnavailable.into()
    }
}

/// What the token endpoint's `error` means for a refresh.
pub fn refresh_refused(account: &ConnectedAccount, error: &str) -> Problem {
    let registered_by_us = account
        .issuer()
        .is_some_and(|issuer| issuer.resource.is_some());
    match code_for(error, Code::Reconnect) {
        // Registrations lapse, and connecting again makes a new one.
        Code::ClientRejected if registered_by_us => Code::Reconnect.into(),
        code => code.into(),
    }
}

/// RFC 7009. `Ok(false)` if only the owner can end the grant.
pub async fn revoke(revoker: &Revoker) -> Result<bool> {
    let account = revoker.reader().account();
    let Some(Issuer {
        client_id,
        revoke_url: Some(url),
        ..
    }) = account.issuer()
    else {
        return Ok(false);
    };
    // A token that was rotated meanwhile would be unknown, and revoking an unknown token also
    // succeeds.
    let _no_refresh = revoker.hold_refreshes().await;
    let kind = if account.can_be_renewed() {
        "refresh_token"
    } else {
        "access_token"
    };
    let fields = [("token_type_hint", kind), ("client_id", client_id)];
    match revoker
        .post_token(ApiRequest::new(Method::POST, url.clone()), &fields)
        .await?
        .status
        .as_u16()
    {
        200 => Ok(true),
        // The grant or the registration seems gone already, which only the provider's page can
        // show.
        400 | 401 => Ok(false),
        _ => Err(Code::RevokeFailed.into()),
    }
}
