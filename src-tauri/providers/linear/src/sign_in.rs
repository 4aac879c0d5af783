//! Starting a Linear grant. The MCP server and a regular Linear app have separate OAuth servers.

use crate::shapes::User;
use crate::{SERVER, WEB};
use serde_json::{Value, json};
use url::Url;
use vestibule_custody::{Candidate, CodeFlow, Consent, Expected, Identified, Issuer, SignInSender};
use vestibule_protocol::{
    Apps, Code, Entered, LINEAR_APP_REDIRECT, LINEAR_DEEP_LINK, Provider, Result, Scope,
    StartSignIn, check_redirect, unwrap_pasted,
};
use vestibule_toolkit::text::line;

const MAX_KEY_BYTES: usize = 256;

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
    check_redirect(&redirect_uri, LINEAR_DEEP_LINK)?;

    let Some(client_id) = apps.linear_client_id else {
        return SERVER
            .plan_sign_in(sender, redirect_uri, Some("read write"))
            .await;
    };
    let url = |text: &str| Url::parse(text).map_err(|_| Code::Internal);
    Ok(CodeFlow {
        issuer: Issuer {
            client_id,
            token_url: url("https://api.linear.app/oauth/token")?,
            revoke_url: Some(url("https://api.linear.app/oauth/revoke")?),
            resource: None,
        },
        consent_page: url(&format!("{WEB}/oauth/authorize?prompt=consent"))?,
        redirect_uri,
        parameters: vec![("scope", "read,write".to_owned())],
        nonce: String::new(),
        iss: Expected {
            issuer: WEB.to_owned(),
            required: false,
        },
        on_own_page: false,
    })
}

/// `granted` can be empty, and the tools on offer then show what the token may do.
pub async fn identify(candidate: &Candidate, granted: &[String]) -> Result<Identified> {
    let asking = async {
        let connection = SERVER.open_with(candidate).await?;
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
    let (user, workspace, writes) = asking.await.map_err(|problem| SERVER.unreached(problem))?;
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
        name: line(workspace["name"].as_str().unwrap_or(&user.name).trim()),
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
