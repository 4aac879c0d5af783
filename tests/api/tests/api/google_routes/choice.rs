//! Choosing a route, and what keeps an account from using the MCP servers.

use super::*;
use crate::google_accounts::{adding, reconnecting};
use crate::live_check::{check, not_held};
use vestibule_harness::{draft, without_waiting};
use vestibule_sandbox::Consent;
use vestibule_sandbox::google::Api;

fn has_scope(account: &Account, name: &str) -> bool {
    account.scopes.iter().any(|scope| scope.ends_with(name))
}

#[tokio::test]
async fn the_route_changes_only_when_the_owner_names_another() {
    let (world, agent) = by_mcp().await;
    world.restart().await;
    let sign_in = async |start| world.sign_in_google(start, Consent::allow()).await;
    for start in [reconnecting(OWNER), adding(MAIL)] {
        assert_eq!(sign_in(start).await.unwrap().route, ApiRoute::Mcp);
    }
    let wide = sign_in(StartGoogle {
        capabilities: [Grant::DriveRead].into(),
        ..reconnecting(OWNER)
    })
    .await
    .unwrap();
    assert!(has_scope(&wide, "drive.readonly") && !has_scope(&wide, "drive.metadata.readonly"));
    let free = StartGoogle {
        capabilities: [Grant::CalendarFree].into(),
        ..reconnecting(OWNER)
    };
    assert_eq!(code(sign_in(free).await), Code::ScopeMissing);
    agent
        .call("mail_draft", without_waiting(draft("Before")))
        .await
        .unwrap();
    assert_kept_to_the_route(&world);

    let back = sign_in(StartGoogle {
        route: Some(ApiRoute::Rest),
        ..reconnecting(OWNER)
    })
    .await
    .unwrap();
    assert!(back.route == ApiRoute::Rest && !has_scope(&back, "drive.readonly"));
    world.sandbox.clear_requests();
    agent.call("drive_search", json!({})).await.unwrap();
    let stale = world.approve(&world.approvals().await[0]).await.unwrap();
    assert_eq!(
        (stale.status, stale.problem.unwrap().error),
        (Status::Failed, Code::Superseded)
    );
    assert!(
        world
            .sandbox
            .requests()
            .iter()
            .all(|request| request.method == "GET")
    );
}

#[tokio::test]
async fn the_command_line_states_the_rule_and_what_differs() {
    let world = crate::google_accounts::with_client().await;
    let command = world.spawn(&[
        "accounts",
        "connect",
        "google",
        "--route",
        "mcp",
        "--allow",
        "drive-read",
        "--no-browser",
    ]);
    let link = command
        .stderr_line(|line| line.contains("accounts.google.com"))
        .await;
    world
        .sandbox
        .browser()
        .sign_in(link.trim(), Consent::allow())
        .await
        .unwrap();
    let finished = command.finish().await;
    finished.success();
    for words in [
        "1 February 2027",
        GOOGLE_TERMS,
        "More APIs",
        "AI-powered agent",
        "Open and download",
    ] {
        assert!(finished.stderr.contains(words), "{words}");
    }
    assert!(finished.stdout.contains("It goes through the MCP servers."));
}

#[tokio::test]
async fn each_refusal_has_its_own_advice_and_nothing_falls_back() {
    let (world, agent) = by_mcp().await;
    let usual = McpSwitches::default;
    for (switches, code, advice) in [
        (
            McpSwitches {
                unmarked_client: true,
                ..usual()
            },
            Code::ClientRejected,
            "AI-powered agent",
        ),
        (
            McpSwitches {
                preview_refusal: true,
                ..usual()
            },
            Code::AdminBlocked,
            "preview enrolment",
        ),
        (
            McpSwitches {
                policy_block: true,
                ..usual()
            },
            Code::AdminBlocked,
            "policy for agents",
        ),
    ] {
        switch(&world, |own| *own = switches);
        assert!(
            refused(&agent, "mail_search", json!({}), code)
                .await
                .contains(advice)
        );
        assert!(
            world
                .account(Provider::Google)
                .await
                .problem
                .unwrap()
                .message
                .contains(advice)
        );
        switch(&world, |own| *own = usual());
        agent
            .call("mail_search", json!({"limit": 1}))
            .await
            .unwrap();
        assert_eq!(world.account(Provider::Google).await.problem, None);
    }
    world
        .sandbox
        .google(|google| google.switches.disabled_apis = vec![Api::Drive]);
    let off = agent.call("drive_search", json!({})).await.unwrap_err();
    assert!(off.message.contains("Google Drive MCP API"), "{off}");
    assert!(off.link.unwrap().contains("/drivemcp.googleapis.com/"));
    world.sandbox.on("POST", "gmailmcp").answer(429, "{}");
    assert!(
        refused(&agent, "mail_search", json!({}), Code::RateLimited)
            .await
            .contains("5,000")
    );
    agent.call("calendar_events", json!({})).await.unwrap();
    assert_kept_to_the_route(&world);
}

#[tokio::test]
async fn the_narrow_drive_scope_is_not_enough() {
    let (world, agent) = by_mcp().await;
    // A sign-in that names no account asks for the scopes of REST, and the account keeps its route.
    world
        .sign_in_google(adding(JOBS), Consent::allow())
        .await
        .unwrap();
    refused(&agent, "drive_search", json!({}), Code::ScopeMissing).await;
    assert_kept_to_the_route(&world);
}

#[tokio::test]
async fn the_live_check_covers_this_route() {
    let (world, _) = by_mcp().await;
    let (finished, report) = check(&world, &[], 1).await;
    assert_eq!(not_held(&report), [""; 0]);
    finished.success();
    let text = report.to_string();
    assert!(
        text.contains("tool search_threads")
            && text.contains("its redirect")
            && !text.contains('@'),
        "{report:#}"
    );
    switch(&world, |own| own.garble_links = true);
    // Within one second, an equal test draft would be the same operation.
    tokio::time::sleep(std::time::Duration::from_secs(1)).await;
    let (_, report) = check(&world, &[], 1).await;
    assert_eq!(
        not_held(&report),
        ["It reads back as approved, in any script and unwrapped"]
    );
    assert_kept_to_the_route(&world);
}
