use serde_json::json;
use vestibule_sandbox::{Consent, linear::*};

use super::*;

const REDIRECT: &str = "vestibule://oauth/linear";
const TOKEN: &str = "https://mcp.linear.app/token";

fn rpc(sandbox: &Sandbox, token: &str, method: &str, params: Value) -> RequestBuilder {
    let request = post(sandbox, "https://mcp.linear.app/mcp")
        .header("accept", "application/json, text/event-stream");
    request
        .bearer_auth(token)
        .json(&json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}))
}

/// The JSON inside the result's text, or the text of a failure.
async fn call(
    sandbox: &Sandbox,
    token: &str,
    name: &str,
    arguments: Value,
) -> Result<Value, String> {
    let response = rpc(
        sandbox,
        token,
        "tools/call",
        json!({"name": name, "arguments": arguments}),
    )
    .send()
    .await
    .unwrap();
    let stream = response.text().await.unwrap();
    let answer: Value =
        serde_json::from_str(stream.strip_prefix("event: message\ndata: ").unwrap()).unwrap();
    let content = text(&answer["result"]["content"][0], "text");
    if answer["result"]["isError"] == true {
        Err(content.into())
    } else {
        Ok(serde_json::from_str(content).unwrap())
    }
}

async fn sign_in(
    sandbox: &Sandbox,
    page: &str,
    token: &str,
    client: &str,
    scope: &str,
) -> (Option<String>, Value) {
    let address = format!(
        "{page}?response_type=code&client_id={client}&redirect_uri={REDIRECT}&\
         scope={scope}&{CHALLENGE}"
    );
    let back = sandbox
        .browser()
        .consent(&address, Consent::allow().account(LABS))
        .await
        .unwrap();
    let form = json!({
        "grant_type": "authorization_code", "code": back.param("code"), "client_id": client,
        "redirect_uri": REDIRECT, "code_verifier": VERIFIER,
    });
    (
        back.param("iss"),
        send(post(sandbox, token).form(&form)).await.1,
    )
}

#[tokio::test]
async fn a_refresh_token_works_until_its_successor_is_used_and_is_revoked_at_the_token_endpoint() {
    let sandbox = Sandbox::start().await;
    let metadata = json!({"redirect_uris": [REDIRECT], "token_endpoint_auth_method": "none"});
    let (_, client) = send(post(&sandbox, "https://mcp.linear.app/register").json(&metadata)).await;
    let client = text(&client, "client_id");
    let (issuer, first) = sign_in(
        &sandbox,
        "https://mcp.linear.app/authorize",
        TOKEN,
        client,
        "read+write",
    )
    .await;
    assert_eq!(issuer.unwrap(), "https://mcp.linear.app");
    let refresh = async |tokens: &Value| {
        let form = [
            ("grant_type", "refresh_token"),
            ("client_id", client),
            ("refresh_token", text(tokens, "refresh_token")),
        ];
        send(post(&sandbox, TOKEN).form(&form)).await.1
    };
    refresh(&first).await;
    let latest = refresh(&refresh(&first).await).await;
    assert_eq!(refresh(&first).await["error"], "invalid_grant");
    send(post(&sandbox, TOKEN).form(&[
        ("client_id", client),
        ("token", text(&latest, "refresh_token")),
    ]))
    .await;
    assert_eq!(
        send(rpc(
            &sandbox,
            text(&latest, "access_token"),
            "ping",
            json!({})
        ))
        .await
        .0,
        401
    );
}

#[tokio::test]
async fn the_own_apps_token_works_on_the_mcp_server() {
    let sandbox = Sandbox::start().await;
    sandbox.linear(|linear| linear.allow_own_app_redirect(REDIRECT));
    let (page, token) = (
        "https://linear.app/oauth/authorize",
        "https://api.linear.app/oauth/token",
    );
    let (issuer, tokens) = sign_in(&sandbox, page, token, OWN_APP, "read,write").await;
    assert_eq!((issuer, text(&tokens, "scope")), (None, "read write"));
    let workspace = call(
        &sandbox,
        text(&tokens, "access_token"),
        "get_workspace",
        json!({}),
    )
    .await
    .unwrap();
    assert_eq!(workspace["name"], "Example Labs");
}

#[tokio::test]
async fn tools_cut_rewrite_and_ignore_without_saying_so() {
    let sandbox = Sandbox::start().await;
    let key = sandbox.linear(|linear| linear.api_key(STUDIO));
    let call = |name, arguments| call(&sandbox, &key, name, arguments);
    let new = json!({
        "team": "Operations",
        "title": "Order ink",
        "state": "In Review",
        "description": "After ENG-1."
    });
    let saved = call("save_issue", new).await.unwrap();
    assert_eq!(
        [text(&saved, "id"), text(&saved, "status")],
        ["OPS-2", "Backlog"]
    );
    assert!(
        text(&saved, "description").starts_with("After <issue id=")
            && saved.get("assignee").is_none()
    );

    let found = call("list_issues", json!({"query": "export"}))
        .await
        .unwrap();
    assert!(
        text(&found["issues"][0], "description").contains("get_issue")
            && found["hasNextPage"] == true
    );
    assert_eq!(
        call("list_issues", json!({"state": "Someday"}))
            .await
            .unwrap()["issues"],
        json!([])
    );
    let started = call(
        "list_issues",
        json!({"state": "started", "assignee": "me", "fields": ["title"]}),
    )
    .await
    .unwrap();
    assert_eq!(
        started["issues"],
        json!([{"id": "ENG-1", "title": "Checkout fails for long addresses"}])
    );

    let comment = call(
        "save_comment",
        json!({"issueId": "ENG-1", "body": "Fixed."}),
    )
    .await
    .unwrap();
    assert_eq!(
        call("list_comments", json!({"issueId": "ENG-1"}))
            .await
            .unwrap()["comments"][0],
        comment
    );
    for arguments in [
        json!({"id": "ENG-99"}),
        json!({"id": "ENG-1", "fields": ["state"]}),
        json!({"id": "ENG-1", "all": true}),
    ] {
        assert!(
            call("get_issue", arguments)
                .await
                .unwrap_err()
                .contains(&key)
        );
    }
    call("delete_issue", json!({"id": "ENG-1"})).await.unwrap();
    assert_eq!(sandbox.linear(|linear| linear.dangerous_calls().len()), 1);
}

#[tokio::test]
async fn each_era_refuses_the_other() {
    let sandbox = Sandbox::start().await;
    let key = sandbox.linear(|linear| linear.api_key(STUDIO));
    for (era, statuses) in [
        (Era::Handshake, [200, 400]),
        (Era::Discover, [400, 200]),
        (Era::Both, [200, 200]),
    ] {
        sandbox.linear(|linear| linear.switches.era = era);
        let initialize = rpc(
            &sandbox,
            &key,
            "initialize",
            json!({"protocolVersion": "2025-11-25"}),
        );
        let meta = json!({"_meta": {"io.modelcontextprotocol/protocolVersion": "2026-07-28"}});
        let discover =
            rpc(&sandbox, &key, "server/discover", meta).header("mcp-method", "server/discover");
        let discover = discover.header("mcp-protocol-version", "2026-07-28");
        assert_eq!(
            [send(initialize).await.0, send(discover).await.0],
            statuses,
            "{era:?}"
        );
    }
}
