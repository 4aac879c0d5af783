use crate::work::{WORK, listed, refused};
use serde_json::json;
use url::Url;
use vestibule_harness::{World, free_port};
use vestibule_protocol::*;
use vestibule_sandbox::Consent;
use vestibule_sandbox::linear::{LABS, OWN_APP, STUDIO, Switches};

fn parameter(started: &Started, name: &str) -> Option<String> {
    Url::parse(&started.authorize_url)
        .unwrap()
        .query_pairs()
        .find(|(key, _)| key == name)
        .map(|(_, it)| it.into())
}

#[tokio::test]
async fn a_sign_in_registers_and_uses_pkce_the_resource_and_the_deep_link() {
    let world = World::start().await;
    assert_eq!(
        world.account(Provider::Linear).await.status,
        AccountStatus::NotConnected
    );
    let started = world.call(StartLinear::default()).await.unwrap();
    let sent = ["redirect_uri", "code_challenge_method", "resource", "scope"]
        .map(|it| parameter(&started, it).unwrap());
    assert_eq!(
        sent,
        [
            LINEAR_DEEP_LINK,
            "S256",
            "https://mcp.linear.app/mcp",
            "read write"
        ]
    );

    let redirect = world.consent(&started, Consent::allow()).await;
    for iss in [None, Some("https://mcp.example.net".to_owned())] {
        let forged = CompleteLinear(Redirect {
            iss,
            ..redirect.clone()
        });
        assert_eq!(
            world.call(forged).await.unwrap_err().error,
            Code::BadRedirect
        );
    }
    assert!(world.sandbox.requests_to("POST", "/token").is_empty());
    let account = world.call(CompleteLinear(redirect.clone())).await.unwrap();
    assert_eq!(
        (account.account.unwrap(), account.scopes.join(" ")),
        ("Example Studio".into(), "read write".into())
    );
    assert_eq!(
        world.sandbox.requests_to("POST", "/token")[0]
            .field("resource")
            .unwrap(),
        sent[2]
    );
    assert_eq!(
        world
            .call(CompleteLinear(redirect))
            .await
            .unwrap_err()
            .error,
        Code::UnknownFlow
    );
    let denied = world
        .sign_in_linear(StartLinear::default(), Consent::deny())
        .await;
    assert_eq!(denied.unwrap_err().error, Code::ConsentDenied);
    world.assert_no_leaks();
}

#[tokio::test]
async fn discovery_must_stay_on_linears_origin_and_offer_pkce() {
    let world = World::start().await;
    let refusal = async || world.call(StartLinear::default()).await.unwrap_err().error;
    for field in [
        "issuer",
        "authorization_endpoint",
        "token_endpoint",
        "registration_endpoint",
        "revocation_endpoint",
    ] {
        let fault = world.sandbox.on("GET", "oauth-authorization-server");
        fault.edit(move |server| server[field] = "https://mcp.linear.app.example.net/token".into());
        assert_eq!(refusal().await, Code::NotVerified, "{field}");
    }
    world
        .sandbox
        .on("GET", "protected-resource")
        .edit(|it| it["resource"] = "https://mcp.linear.app".into());
    assert_eq!(refusal().await, Code::NotVerified);
    world
        .sandbox
        .linear(|linear| linear.switches.hide_pkce = true);
    assert_eq!(refusal().await, Code::NotVerified);
    assert!(world.sandbox.requests_to("POST", "").is_empty());
}

#[tokio::test]
async fn where_the_deep_link_is_refused_loopback_and_paste_back_work() {
    let world = World::start().await;
    world
        .sandbox
        .linear(|linear| linear.switches.refuse_custom_schemes_at_registration = true);
    for redirect_uri in [
        None,
        Some("http://example.net/callback".to_owned()),
        Some("no address".to_owned()),
    ] {
        let start = StartLinear {
            redirect_uri,
            account: None,
        };
        assert_eq!(
            world.call(start).await.unwrap_err().error,
            Code::RedirectRefused
        );
    }
    for (workspace, name, pasted) in [
        (STUDIO, "Example Studio", false),
        (LABS, "Example Labs", true),
    ] {
        let mut connecting = world.spawn(&["accounts", "connect", "linear"]);
        let link = connecting
            .stderr_line(|line| line.starts_with("http"))
            .await;
        let (browser, consent) = (world.sandbox.browser(), Consent::allow().account(workspace));
        match pasted {
            true => {
                connecting
                    .type_line(browser.consent(&link, consent).await.unwrap().url)
                    .await
            }
            false => drop(browser.sign_in(&link, consent).await.unwrap()),
        }
        assert!(connecting.finish().await.success().contains(name));
    }
    world.assert_no_leaks();
}

#[tokio::test]
async fn several_workspaces_coexist_and_an_id_finds_its_own() {
    let world = World::start().await;
    world.connect_linear(STUDIO).await;
    world.connect_linear(LABS).await;
    let reconnect = StartLinear {
        account: Some("Example Labs".into()),
        redirect_uri: None,
    };
    let other = world
        .sign_in_linear(reconnect, Consent::allow().account(STUDIO))
        .await;
    assert_eq!(other.unwrap_err().error, Code::WrongAccount);

    let agent = world
        .add_agent_with(
            "coder",
            WORK,
            &["--account", "Example Studio", "--account", "Example Labs"],
        )
        .await;
    assert_eq!(listed(&agent, json!({})).await, ["ENG-1", "OPS-1", "RES-1"]);
    let result = world
        .approved(
            &agent,
            "work_comment",
            json!({"id": "RES-1", "body": "Text"}),
        )
        .await;
    assert_eq!(
        [&result["status"], &result["account"]],
        ["confirmed", "Example Labs"]
    );
    world
        .sandbox
        .linear(|linear| linear.workspace(LABS).issue("RES-1").id = "ENG-1".into());
    refused(
        &agent,
        "work_show",
        json!({"id": "ENG-1"}),
        Code::AccountAmbiguous,
    )
    .await;
}

#[tokio::test]
async fn an_owners_app_uses_linears_own_server_and_a_fixed_port() {
    let world = World::start().await;
    world
        .call(SetApps {
            linear_client_id: Some(OWN_APP.into()),
            ..SetApps::default()
        })
        .await
        .unwrap();
    let started = world.call(StartLinear::default()).await.unwrap();
    assert!(
        started
            .authorize_url
            .starts_with("https://linear.app/oauth/authorize?")
    );
    assert_eq!(
        parameter(&started, "redirect_uri").unwrap(),
        LINEAR_APP_REDIRECT
    );

    let redirect = format!("http://localhost:{}/oauth/linear", free_port());
    world.sandbox.linear(|linear| {
        linear.allow_own_app_redirect(&redirect);
        linear.switches = Switches {
            odd_scope: true,
            ..Switches::default()
        };
    });
    world.set_env("VESTIBULE_LINEAR_OAUTH_REDIRECT_URI", &redirect);
    world.restart().await;
    let connecting = world.spawn(&["accounts", "connect", "linear"]);
    let link = connecting
        .stderr_line(|line| line.starts_with("http"))
        .await;
    world
        .sandbox
        .browser()
        .sign_in(&link, Consent::allow())
        .await
        .unwrap();
    connecting.finish().await.success();

    let agent = world.add_agent("coder", WORK).await;
    world.sandbox.linear(|linear| linear.expire_access_tokens());
    assert_eq!(listed(&agent, json!({})).await, ["ENG-1", "OPS-1"]);
    assert_eq!(
        world
            .cli_json(&["accounts", "disconnect", "linear"])
            .await
            .unwrap()["revoked"],
        true
    );
    assert_eq!(
        world
            .sandbox
            .linear(|linear| (linear.live_grants(STUDIO), linear.clients.len())),
        (0, 1)
    );
    world.assert_no_leaks();
}

#[tokio::test]
async fn an_api_key_is_entered_on_the_bodys_machine() {
    let world = World::start().await;
    let key = world.sandbox.linear(|linear| linear.api_key(STUDIO));
    let add = |key: &str| AddLinearKey {
        key: Entered::new(key.to_owned()),
    };
    assert_eq!(
        world
            .pair_device("laptop")
            .await
            .call(add(&key))
            .await
            .unwrap_err()
            .error,
        Code::Forbidden
    );
    assert_eq!(
        world
            .call(add("ghp_another_services"))
            .await
            .unwrap_err()
            .error,
        Code::BadRequest
    );
    assert!(world.sandbox.requests().is_empty());
    assert_eq!(
        world.call(add("lin_api_mistyped")).await.unwrap_err().error,
        Code::SignInFailed
    );

    let mut connecting = world.spawn(&["accounts", "connect", "linear", "--api-key"]);
    connecting.type_line(&key).await;
    connecting.finish().await.success();
    assert_eq!(
        world.account(Provider::Linear).await.method,
        Some(SignInMethod::ApiKey)
    );
    let agent = world.add_agent("coder", WORK).await;
    assert_eq!(
        world
            .approved(
                &agent,
                "work_comment",
                json!({"id": "ENG-1", "body": "Text"})
            )
            .await["status"],
        "confirmed"
    );

    world.sandbox.linear(|linear| linear.revoke(STUDIO));
    refused(&agent, "work_list", json!({}), Code::Reconnect).await;
    assert_eq!(
        world.account(Provider::Linear).await.status,
        AccountStatus::Reconnect
    );
    let gone = world
        .cli_json(&["accounts", "disconnect", "linear"])
        .await
        .unwrap();
    assert_eq!(
        gone,
        json!({"revoked": false, "manage_url": "https://linear.app/settings/account/security"})
    );
    world.assert_no_leaks();
}

#[tokio::test]
async fn with_an_empty_scope_the_tools_on_offer_decide() {
    let world = World::start().await;
    world
        .sandbox
        .linear(|linear| linear.switches.odd_scope = true);
    assert_eq!(
        world.connect_linear(STUDIO).await.capabilities,
        WORK.iter().copied().collect()
    );
    world
        .sandbox
        .linear(|linear| linear.switches.removed_tools.push("save_issue".into()));
    assert_eq!(
        world.connect_linear(STUDIO).await.capabilities,
        [Grant::WorkRead].into()
    );
}
