//! Starting and ending a Linear grant. The MCP server and a regular Linear app have separate OAuth servers.

use super::carrier::Access;
use super::mcp::Connection;
use super::rules::RULES;
use super::shapes::User;
use super::{MCP_ORIGIN, MCP_URL, WEB};
use crate::access::Caller;
use crate::accounts::{self, Consent, Identified, Intent};
use crate::core::Core;
use crate::custody::{ApiRequest, Credential, Field, Issuer, Session, Token};
use crate::settings;
use crate::sign_in::{CodeFlow, Expected};
use crate::tools::work::line;
use http::Method;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use std::sync::Arc;
use url::Url;
use vestibule_envelope::Catcher;
use vestibule_protocol::{
    Account, AddLinearKey, Code, LINEAR_APP_REDIRECT, LINEAR_DEEP_LINK, Problem, Provider, Result, Scope, StartLinear,
    unwrap_pasted,
};

const MAX_REDIRECT_BYTES: usize = 512;
const MAX_KEY_BYTES: usize = 256;

/// RFC 9728.
#[derive(Deserialize)]
struct Resource {
    resource: String,
    authorization_servers: Vec<String>,
}

/// RFC 8414.
#[derive(Deserialize)]
struct Server {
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

pub async fn sign_in(core: &Core, caller: &Caller, request: &StartLinear) -> Result<CodeFlow> {
    let intent = Intent::new(&core.store.state(), caller, Provider::Linear, request.account.as_deref())?;
    let apps = settings::apps(core)?;
    let usual = if apps.linear_client_id.is_some() { LINEAR_APP_REDIRECT } else { LINEAR_DEEP_LINK };
    let redirect_uri = request.redirect_uri.clone().or(apps.linear_redirect_uri).unwrap_or_else(|| usual.to_owned());
    let is_safe = |url: Url| url.scheme() != "http" || Catcher::socket_of(&url).is_some();
    if redirect_uri.len() > MAX_REDIRECT_BYTES || !Url::parse(&redirect_uri).is_ok_and(is_safe) {
        return Err(Code::RedirectRefused
            .saying(format!("The redirect must be {LINEAR_DEEP_LINK}, on loopback, or HTTPS. Give such a one.")));
    }

    let (issuer, consent_page, scope, iss) = match apps.linear_client_id {
        Some(client_id) => {
            let url = |text: &str| Url::parse(text).map_err(|_| Code::Internal);
            let token_url = url("https://api.linear.app/oauth/token")?;
            let revoke_url = Some(url("https://api.linear.app/oauth/revoke")?);
            let iss = Expected { issuer: WEB.to_owned(), required: false };
            let consent_page = url(&format!("{WEB}/oauth/authorize?prompt=consent"))?;
            (Issuer { client_id, token_url, revoke_url, resource: None }, consent_page, "read,write", iss)
        }
        None => {
            let server = discover(core).await?;
            let issuer = Issuer {
                client_id: register(core, server.registration_endpoint, &redirect_uri).await?,
                token_url: server.token_endpoint,
                revoke_url: server.revocation_endpoint,
                resource: Some(MCP_URL.to_owned()),
            };
            let iss =
                Expected { issuer: server.issuer, required: server.authorization_response_iss_parameter_supported };
            (issuer, server.authorization_endpoint, "read write", iss)
        }
    };
    let parameters = vec![("scope", scope.to_owned())];
    Ok(CodeFlow {
        intent,
        issuer,
        consent_page,
        redirect_uri,
        parameters,
        nonce: String::new(),
        iss,
        on_own_page: false,
    })
}

async fn discover(core: &Core) -> Result<Server> {
    let (resource, server): (Resource, Server) = tokio::try_join!(
        well_known(core, &[".well-known", "oauth-protected-resource", "mcp"]),
        well_known(core, &[".well-known", "oauth-authorization-server"]),
    )?;
    let endpoints = [&server.authorization_endpoint, &server.token_endpoint, &server.registration_endpoint];
    let is_pinned = |url: &Url| url.as_str().starts_with(&format!("{MCP_ORIGIN}/"));
    let trusted = resource.resource == MCP_URL
        && server.issuer == MCP_ORIGIN
        && resource.authorization_servers.contains(&server.issuer)
        && endpoints.into_iter().chain(&server.revocation_endpoint).all(is_pinned)
        && server.code_challenge_methods_supported.iter().any(|method| method == "S256");
    trusted.then_some(server).ok_or_else(|| {
        Code::NotVerified.saying(
            "Linear's sign-in server names another host or lacks PKCE, so nothing was started. Update Vestibule, or \
             connect with an API key.",
        )
    })
}

async fn well_known<T: DeserializeOwned>(core: &Core, path: &[&str]) -> Result<T> {
    match core.transport.sign_in(RULES, ApiRequest::get(MCP_ORIGIN, path)?).await {
        Ok(response) if response.status.is_success() => response.json(),
        Ok(_) => Err(unreachable(Code::ProviderUnavailable.into())),
        Err(problem) => Err(unreachable(problem)),
    }
}

/// Afresh for each sign-in: registrations lapse, and a second grant to one would end the first.
async fn register(core: &Core, endpoint: Url, redirect_uri: &str) -> Result<String> {
    let request = ApiRequest::new(Method::POST, endpoint).json(&json!({
        "client_name": "Vestibule",
        "application_type": "native",
        "redirect_uris": [redirect_uri],
        "grant_types": ["authorization_code", "refresh_token"],
        "response_types": ["code"],
        "token_endpoint_auth_method": "none",
    }));
    let response = core.transport.sign_in(RULES, request).await.map_err(unreachable)?;
    match response.status.as_u16() {
        200..=299 => Ok(response.json::<Value>()?["client_id"].as_str().ok_or(Code::BadProviderReply)?.to_owned()),
        400 => Err(Code::RedirectRefused.into()),
        _ => Err(unreachable(Code::ProviderUnavailable.into())),
    }
}

fn unreachable(cause: Problem) -> Problem {
    let cause = if cause.is_passing() { cause } else { Code::ProviderUnavailable.into() };
    cause.reworded("Linear could not be reached, so nothing was connected. Try again shortly.")
}

/// `granted` can be empty, and the tools on offer then show what the token may do.
pub async fn identify(core: &Arc<Core>, token: &Token, granted: &[String]) -> Result<Identified> {
    let asking = async {
        let connection = Connection::open(core, Access::SignIn(token.clone())).await?;
        let user: User = connection.call("get_user", json!({"query": "me"})).await?;
        // Only for its name, and not every version of the server has the tool.
        let workspace: Value = connection.call("get_workspace", json!({})).await.unwrap_or_default();
        Result::<_>::Ok((user, workspace, connection.check("save_issue", &json!({})).is_ok()))
    };
    let (user, workspace, writes) =
        asking.await.map_err(|it| if it.error == Code::ProviderUnavailable { unreachable(it) } else { it })?;
    let scopes = match granted {
        [] => ["read"].into_iter().chain(writes.then_some("write")).map(str::to_owned).collect(),
        granted => granted.to_vec(),
    };
    let known = scopes.iter().filter_map(|scope| Scope::find(Provider::Linear, scope));
    Ok(Identified {
        // A person has another id in each workspace.
        subject: user.id,
        name: line(workspace["name"].as_str().unwrap_or(&user.name).trim()),
        person_name: None,
        capabilities: known.flat_map(|scope| scope.grants).copied().collect(),
        scopes,
        ends: None,
    })
}

pub async fn add_key(core: &Arc<Core>, caller: &Caller, request: &AddLinearKey) -> Result<Account> {
    let intent = Intent::new(&core.store.state(), caller, Provider::Linear, None)?;
    let refused = |code: Code, cause: &str| {
        let advice = format!("{cause} Make a personal API key in Linear's security settings, and copy all of it.");
        code.saying(advice).with_link(format!("{WEB}/settings/account/security"))
    };
    let key = unwrap_pasted(request.key.expose());
    // Another service's secret, pasted by mistake, must not go to Linear.
    if !key.starts_with("lin_api_") || key.len() > MAX_KEY_BYTES || !key.chars().all(|c| c.is_ascii_graphic()) {
        return Err(refused(Code::BadRequest, "A Linear key begins with lin_api_."));
    }
    let key = Token::new(key);
    let identified = identify(core, &key, &[]).await.map_err(|problem| match problem.error {
        Code::SignInFailed => refused(Code::SignInFailed, "Linear does not accept that key."),
        _ => problem,
    })?;
    accounts::connect(core, &intent, Consent { identified, credential: Credential::ApiKey(key) }).await
}

/// RFC 7009. The refresh token ends the whole grant.
pub async fn revoke(session: &Session) -> Result<bool> {
    let (core, key) = (&session.core, &session.account.key);
    // A token that was rotated meanwhile would be unknown, and revoking an unknown token also succeeds.
    let _no_refresh = core.refreshes.hold(key).await;
    let Credential::Oauth { issuer, tokens } = core.store.state().account(key)?.credential.clone() else {
        return Ok(false);
    };
    let Some(url) = issuer.revoke_url else { return Ok(false) };
    let (token, kind) = tokens.refresh.as_ref().map_or((&tokens.access, "access_token"), |it| (it, "refresh_token"));
    let request = ApiRequest::new(Method::POST, url).form(&[
        ("token", Field::Secret(token)),
        ("token_type_hint", Field::Text(kind)),
        ("client_id", Field::Text(&issuer.client_id)),
    ]);
    match core.transport.sign_in(RULES, request).await?.status.as_u16() {
        200 => Ok(true),
        // The grant or the registration seems gone already, which only Linear's page can show.
        400 | 401 => Ok(false),
        _ => Err(Code::RevokeFailed.into()),
    }
}
