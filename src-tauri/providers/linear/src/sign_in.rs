//! Starting and ending a Linear grant. The MCP server and a regular Linear app have separate OAuth
//! servers.

use crate::carrier::Carrier;
use crate::mcp::Connection;
use crate::shapes::User;
use crate::{MCP_ORIGIN, MCP_URL, WEB};
use http::Method;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use url::Url;
use vestibule_custody::{
    ApiRequest, Candidate, CodeFlow, Consent, Expected, Identified, Issuer, Revoker, SignInSender,
};
use vestibule_protocol::{
    Apps, Code, Entered, LINEAR_APP_REDIRECT, LINEAR_DEEP_LINK, Problem, Provider, Result, Scope,
    StartSignIn, loopback_socket, unwrap_pasted,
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

pub async fn plan(sender: &SignInSender, apps: Apps, request: &StartSignIn) -> Result<CodeFlow> {
    let usual = if apps.linear_client_id.is_some() {
        LINEAR_APP_REDIRECT
    } else {
        LINEAR_DEEP_LINK
    };
    let redirect_uri = request
        .redirect_uri
        .clone()
        .or(apps.linear_redirect_uri)
        .unwrap_or_else(|| usual.to_owned());
    let is_safe = |url: Url| url.scheme() != "http" || loopback_socket(url.as_str()).is_some();
    if redirect_uri.len() > MAX_REDIRECT_BYTES || !Url::parse(&redirect_uri).is_ok_and(is_safe) {
        return Err(Code::RedirectRefused.saying(format!(
            "The redirect must be {LINEAR_DEEP_LINK}, on loopback, or HTTPS. Give such a one."
        )));
    }

    let (issuer, consent_page, scope, iss) = match apps.linear_client_id {
        Some(client_id) => {
            let url = |text: &str| Url::parse(text).map_err(|_| Code::Internal);
            let token_url = url("https://api.linear.app/oauth/token")?;
            let revoke_url = Some(url("https://api.linear.app/oauth/revoke")?);
            let iss = Expected {
                issuer: WEB.to_owned(),
                required: false,
            };
            let consent_page = url(&format!("{WEB}/oauth/authorize?prompt=consent"))?;
            (
                Issuer {
                    client_id,
                    token_url,
                    revoke_url,
                    resource: None,
                },
                consent_page,
                "read,write",
                iss,
            )
        }
        None => {
            let server = discover(sender).await?;
            let issuer = Issuer {
                client_id: register(sender, server.registration_endpoint, &redirect_uri).await?,
                token_url: server.token_endpoint,
                revoke_url: server.revocation_endpoint,
                resource: Some(MCP_URL.to_owned()),
            };
            let iss = Expected {
                issuer: server.issuer,
                required: server.authorization_response_iss_parameter_supported,
            };
            (issuer, server.authorization_endpoint, "read write", iss)
        }
    };
    let parameters = vec![("scope", scope.to_owned())];
    Ok(CodeFlow {
        issuer,
        consent_page,
        redirect_uri,
        parameters,
        nonce: String::new(),
        iss,
        on_own_page: false,
    })
}

async fn discover(sender: &SignInSender) -> Result<Server> {
    let (resource, server): (Resource, Server) = tokio::try_join!(
        well_known(sender, &[".well-known", "oauth-protected-resource", "mcp"]),
        well_known(sender, &[".well-known", "oauth-authorization-server"]),
    )?;
    let endpoints = [
        &server.authorization_endpoint,
        &server.token_endpoint,
        &server.registration_endpoint,
    ];
    let is_pinned = |url: &Url| url.as_str().starts_with(&format!("{MCP_ORIGIN}/"));
    let trusted = resource.resource == MCP_URL
        && server.issuer == MCP_ORIGIN
        && resource.authorization_servers.contains(&server.issuer)
        && endpoints
            .into_iter()
            .chain(&server.revocation_endpoint)
            .all(is_pinned)
        && server
            .code_challenge_methods_supported
            .iter()
            .any(|method| method == "S256");
    trusted.then_some(server).ok_or_else(|| {
        Code::NotVerified.saying(
            "Linear's sign-in server names another host or lacks PKCE, so nothing was started. \
             Update Vestibule, or connect with an API key.",
        )
    })
}

async fn well_known<T: DeserializeOwned>(sender: &SignInSender, path: &[&str]) -> Result<T> {
    match sender.send(ApiRequest::get(MCP_ORIGIN, path)?).await {
        Ok(response) if response.status.is_success() => response.json(),
        Ok(_) => Err(unreachable(Code::ProviderUnavailable.into())),
        Err(problem) => Err(unreachable(problem)),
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
    let response = sender.send(request).await.map_err(unreachable)?;
    match response.status.as_u16() {
        200..=299 => Ok(response.json::<Value>()?["client_id"]
            .as_str()
            .ok_or(Code::BadProviderReply)?
            .to_owned()),
        400 => Err(Code::RedirectRefused.into()),
        _ => Err(unreachable(Code::ProviderUnavailable.into())),
    }
}

fn unreachable(cause: Problem) -> Problem {
    let cause = if cause.is_passing() {
        cause
    } else {
        Code::ProviderUnavailable.into()
    };
    cause.reworded("Linear could not be reached, so nothing was connected. Try again shortly.")
}

/// `granted` can be empty, and the tools on offer then show what the token may do.
pub async fn identify(candidate: &Candidate, granted: &[String]) -> Result<Identified> {
    let asking = async {
        let connection = Connection::open(Carrier::SignIn(candidate.clone())).await?;
        let user: User = connection.call("get_user", json!({"query": "me"})).await?;
        // Only for its name, and not every version of the server has the tool.
        let workspace: Value = connection
            .call("get_workspace", json!({}))
            .await
            .unwrap_or_default();
        Result::<_>::Ok((
            user,
            workspace,
            connection.check("save_issue", &json!({})).is_ok(),
        ))
    };
    let (user, workspace, writes) = asking.await.map_err(|it| {
        if it.error == Code::ProviderUnavailable {
            unreachable(it)
        } else {
            it
        }
    })?;
    let scopes = match granted {
        [] => ["read"]
            .into_iter()
            .chain(writes.then_some("write"))
            .map(str::to_owned)
            .collect(),
        granted => granted.to_vec(),
    };
    let known = scopes
        .iter()
        .filter_map(|scope| Scope::find(Provider::Linear, scope));
    Ok(Identified {
        // A person has another id in each workspace.
        subject: user.id,
        name: vestibule_work::line(workspace["name"].as_str().unwrap_or(&user.name).trim()),
        person_name: None,
        capabilities: known.flat_map(|scope| scope.grants).copied().collect(),
        scopes,
        ends: None,
    })
}

pub async fn api_key(sender: SignInSender, key: &Entered) -> Result<Consent> {
    let refused = |code: Code, cause: &str| {
        let advice = format!(
            "{cause} Make a personal API key in Linear's security settings, and copy all of it."
        );
        code.saying(advice)
            .with_link(format!("{WEB}/settings/account/security"))
    };
    let key = unwrap_pasted(key.expose());
    // Another service's secret, pasted by mistake, must not go to Linear.
    if !key.starts_with("lin_api_")
        || key.len() > MAX_KEY_BYTES
        || !key.chars().all(|c| c.is_ascii_graphic())
    {
        return Err(refused(
            Code::BadRequest,
            "A Linear key begins with lin_api_.",
        ));
    }
    let key = sender.api_key(key);
    let identified = identify(&key, &[])
        .await
        .map_err(|problem| match problem.error {
            Code::SignInFailed => refused(Code::SignInFailed, "Linear does not accept that key."),
            _ => problem,
        })?;
    Ok(key.into_consent(identified))
}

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
        // The grant or the registration seems gone already, which only Linear's page can show.
        400 | 401 => Ok(false),
        _ => Err(Code::RevokeFailed.into()),
    }
}
