use crate::work::{GITHUB, WORK, listed, refused};
use futures::future::join_all;
use serde_json::json;
use vestibule_harness::{World, eventually};
use vestibule_protocol::*;
use vestibule_sandbox::Consent;
use vestibule_sandbox::github::{COLLEAGUE, GITHUB_APP, OAUTH_APP, OWNER};

async fn configured(interval: u64) -> World {
    let world = World::setup()
        .env("VESTIBULE_GITHUB_OAUTH_CLIENT_ID", OAUTH_APP)
        .start()
        .await;
    world
        .sandbox
        .github(|github| github.switches.interval = interval);
    world
}

async fn start(world: &World) -> (PollGithub, String) {
    let DeviceCode {
        flow, user_code, ..
    } = world.call(StartGithub::default()).await.unwrap();
    (PollGithub { flow }, user_code)
}

fn polls(world: &World) -> usize {
    world.sandbox.requests_to("POST", "/access_token").len()
}

#[tokio::test]
async fn the_command_line_sets_an_app_and_connects_by_code() {
    let world = World::start().await;
    assert_eq!(
        world.account(Provider::Github).await.status,
        AccountStatus::Unconfigured
    );
    assert!(
        world
            .cli(&["accounts", "connect", "github"])
            .await
            .failure()
            .contains("accounts apps set")
    );
    world
        .cli(&["accounts", "apps", "set", "--github-client-id", OAUTH_APP])
        .await
        .success();
    assert_eq!(
        world.account(Provider::Github).await.status,
        AccountStatus::NotConnected
    );

    world.sandbox.github(|github| github.switches.interval = 1);
    let connecting = world.spawn(&["accounts", "connect", "github"]);
    let line = connecting
        .stderr_line(|line| line.starts_with("Your code is"))
        .await;
    assert!(
        connecting
            .stderr()
            .contains("private ones and their code too")
    );
    world
        .sandbox
        .browser()
        .enter_github_code(line.rsplit(' ').next().unwrap(), Consent::allow())
        .await
        .unwrap();
    assert!(connecting.finish().await.success().contains(OWNER));

    world.restart().await;
    let account = world.account(Provider::Github).await;
    assert_eq!(
        (account.status, account.scopes),
        (AccountStatus::Connected, vec!["repo".to_owned()])
    );
    assert!(
        world
            .cli(&["doctor"])
            .await
            .success()
            .contains("GitHub (example-owner)")
    );
    world.assert_no_leaks();
}

#[tokio::test]
async fn early_and_concurrent_polls_are_answered_by_the_body() {
    let world = configured(100).await;
    let (poll, _) = start(&world).await;
    let gate = world.sandbox.on("POST", "/access_token").hold_before();
    let others = async {
        gate.arrived().await;
        let answers = join_all((0..10).map(|_| world.call(poll.clone()))).await;
        gate.release().await;
        answers
    };
    let (first, mut answers) = tokio::join!(world.call(poll.clone()), others);
    answers.extend([first, world.call(poll).await]);
    assert!(
        answers
            .iter()
            .all(|answer| *answer == Ok(Polled::Pending { interval: 120 })),
        "{answers:?}"
    );
    assert_eq!(polls(&world), 1);
}

#[tokio::test]
async fn a_slow_down_is_honoured_and_an_outage_does_not_end_the_flow() {
    let world = configured(0).await;
    world.sandbox.github(|github| {
        (
            github.switches.forced_slow_downs,
            github.switches.slow_down_step,
        ) = (1, 1)
    });
    world.sandbox.on("POST", "/access_token").fail(502);
    let (poll, code) = start(&world).await;
    assert_eq!(
        world.call(poll.clone()).await,
        Ok(Polled::Pending { interval: 1 })
    );
    assert_eq!(
        world.call(poll.clone()).await,
        Ok(Polled::Pending { interval: 2 })
    );
    world
        .sandbox
        .browser()
        .enter_github_code(&code, Consent::allow())
        .await
        .unwrap();
    let connected = || async {
        world
            .call(poll.clone())
            .await
            .ok()
            .filter(|it| matches!(it, Polled::Connected { .. }))
    };
    let first = eventually("the sign-in", connected).await;
    assert_eq!(world.call(poll).await, Ok(first));
    assert_eq!(
        (
            polls(&world),
            world.sandbox.github(|github| github.slow_downs)
        ),
        (3, 1)
    );
    world.assert_no_leaks();
}

#[tokio::test]
async fn failed_sign_ins_get_closed_codes() {
    let world = configured(0).await;
    let denied = world
        .sign_in_github(StartGithub::default(), Consent::deny())
        .await;
    assert_eq!(denied.unwrap_err().error, Code::ConsentDenied);
    for other_names in [false, true] {
        let (poll, _) = start(&world).await;
        world.sandbox.github(|github| {
            (github.switches.other_error_names, ()) = (other_names, github.expire_device_codes())
        });
        assert_eq!(world.call(poll).await.unwrap_err().error, Code::FlowExpired);
    }
    let (poll, _) = start(&world).await;
    world
        .call(CancelSignIn {
            flow: poll.flow.clone(),
        })
        .await
        .unwrap();
    assert_eq!(world.call(poll).await.unwrap_err().error, Code::UnknownFlow);

    let refusal = async || world.call(StartGithub::default()).await.unwrap_err().error;
    world
        .sandbox
        .on("POST", "/device/code")
        .edit(|offer| offer["verification_uri"] = "https://example.net/".into());
    assert_eq!(refusal().await, Code::BadProviderReply);
    world.sandbox.on("POST", "/device/code").fail(503);
    assert_eq!(refusal().await, Code::ProviderUnavailable);
    world
        .sandbox
        .github(|github| github.switches.device_flow_disabled = true);
    assert_eq!(refusal().await, Code::DeviceFlowDisabled);
    world.set_env("VESTIBULE_GITHUB_OAUTH_CLIENT_ID", "mistyped");
    world.restart().await;
    assert_eq!(refusal().await, Code::ClientRejected);
    assert_eq!(
        world.account(Provider::Github).await.status,
        AccountStatus::NotConnected
    );
    world.assert_no_leaks();
}

#[tokio::test]
async fn a_github_app_works_and_its_missing_permission_is_explained() {
    let world = World::start().await;
    world.write(
        &world.home().path().join("settings.json").to_string_lossy(),
        json!({"oauthApps": {"github": {"clientId": GITHUB_APP}}}).to_string(),
    );
    world
        .sandbox
        .github(|github| (github.switches.interval, github.repos[0].app_cannot_write) = (0, true));
    assert!(
        world
            .sign_in_github(StartGithub::default(), Consent::allow())
            .await
            .unwrap()
            .scopes
            .is_empty()
    );
    let agent = world.add_agent("coder", WORK).await;
    assert_eq!(
        listed(&agent, json!({"query": "form"})).await,
        [GITHUB.issue]
    );
    let result = world
        .approved(
            &agent,
            "work_comment",
            json!({"id": GITHUB.issue, "body": "Text"}),
        )
        .await;
    assert_eq!(
        [&result["status"], &result["problem"]["error"]],
        ["failed", "scope_missing"]
    );
    world.assert_no_leaks();
}

#[tokio::test]
async fn a_second_login_is_added_and_a_reconnect_refuses_it() {
    let world = World::start().await;
    world.connect_github(OWNER).await;
    let other = world.sign_in_github(
        StartGithub {
            account: Some(OWNER.into()),
        },
        Consent::allow().account(COLLEAGUE),
    );
    assert_eq!(other.await.unwrap_err().error, Code::WrongAccount);
    world.connect_github(COLLEAGUE).await;
    let agent = world
        .add_agent_with("coder", WORK, &["--account", OWNER, "--account", COLLEAGUE])
        .await;
    let mut comment = json!({"id": GITHUB.issue, "body": "Text"});
    refused(
        &agent,
        "work_comment",
        comment.clone(),
        Code::AccountAmbiguous,
    )
    .await;
    comment["account"] = COLLEAGUE.into();
    assert_eq!(
        world.approved(&agent, "work_comment", comment).await["account"],
        COLLEAGUE
    );
    assert_eq!(
        agent
            .call("work_show", json!({"id": GITHUB.issue}))
            .await
            .unwrap()["comments"][1]["author"],
        COLLEAGUE
    );
}

#[cfg(unix)]
#[tokio::test]
async fn a_headless_body_never_runs_gh() {
    let world = World::start().await;
    world.install("gh", ": > \"$HOME/gh-ran\"");
    assert!(!world.call(ListAccounts {}).await.unwrap().gh_offered);
    assert!(
        world
            .cli(&["accounts", "connect", "github", "--gh"])
            .await
            .failure()
            .contains("connect GitHub to Vestibule")
    );
    let agent = world.add_agent("coder", WORK).await;
    let advice = refused(
        &agent,
        "work_list",
        json!({"project": GITHUB.project}),
        Code::NotConnected,
    )
    .await;
    assert!(
        advice.contains("connect GitHub to Vestibule") && !world.folder().join("gh-ran").exists()
    );
}
