use super::*;
use crate::live_check::{check, not_held};
use vestibule_protocol::{ListAccounts, ListOperations, Provider};
use vestibule_sandbox::Consent;

#[tokio::test]
async fn without_an_app_the_owner_gets_the_link_that_makes_one() {
    let world = World::start().await;
    let problem = world
        .post("/v1/accounts/slack/start", json!({}))
        .await
        .unwrap_err();
    let link = url::Url::parse(&problem.link.unwrap()).unwrap();
    let (_, manifest) = link
        .query_pairs()
        .find(|(name, _)| name == "manifest_json")
        .unwrap();
    let oauth = &serde_json::from_str::<Value>(&manifest).unwrap()["oauth_config"];
    assert_eq!(problem.error, Code::Unconfigured);
    assert!(oauth["pkce_enabled"] == true && oauth["scopes"]["bot"].is_null());
    assert_eq!(oauth["redirect_urls"][0], "vestibule://oauth/slack");
}

#[tokio::test]
async fn each_job_brings_its_own_scopes_and_a_reconnect_keeps_the_agents() {
    let world = World::start().await;
    let account = world.connect_slack(STUDIO, &[]).await;
    assert_eq!(
        account.scopes,
        [
            "channels:history",
            "channels:read",
            "search:read.public",
            "users:read"
        ]
    );
    let agent = world.add_agent("agent", EVERYTHING).await;
    refused(
        &agent,
        "slack_post",
        json!({"channel": "general", "text": "Hi"}),
        Code::ScopeMissing,
    )
    .await;
    refused(
        &agent,
        "slack_read",
        json!({"channel": slack::PRIVATE}),
        Code::NotFound,
    )
    .await;

    let start = json!({"account": account.id, "capabilities": ["slack-private"]});
    let wider = world
        .sign_in(Provider::Slack, start, Consent::allow())
        .await
        .unwrap();
    assert_eq!(
        wider.capabilities,
        [Grant::SlackRead, Grant::SlackPrivate].into()
    );
    agent
        .call("slack_read", json!({"channel": "salaries"}))
        .await
        .unwrap();

    world.sandbox.slack(|slack| slack.switches.pkce_off = true);
    let refusal = world
        .sign_in(Provider::Slack, json!({}), Consent::allow())
        .await
        .unwrap_err();
    assert_eq!(refusal.error, Code::SignInFailed);
}

#[tokio::test]
async fn a_search_covers_two_workspaces_and_a_link_finds_its_own() {
    let (world, agent) = connected(&[]).await;
    world.connect_slack(slack::LABS, &[]).await;
    world
        .cli(&["accounts", "share", "Labs Chat", "agent"])
        .await
        .success();
    let hits = messages(&agent, "slack_search", json!({"query": "proofs"})).await;
    assert_eq!(hits.as_array().unwrap().len(), 3);
    for hit in hits.as_array().unwrap() {
        assert_eq!(
            messages(&agent, "slack_read", json!({"channel": hit["link"]})).await[0]["account"],
            hit["account"]
        );
    }
    refused(
        &agent,
        "slack_read",
        json!({"channel": "general"}),
        Code::AccountAmbiguous,
    )
    .await;
}

#[tokio::test]
async fn an_older_app_is_not_told_of_a_provider_that_it_cannot_read() {
    let (world, agent) = connected(&[]).await;
    world
        .approved(
            &agent,
            "slack_post",
            json!({"channel": "general", "text": "Hi"}),
        )
        .await;
    let app = world.pair_first_release("old").await;
    let rows = app.call(ListAccounts {}).await.unwrap().accounts;
    assert!(rows.len() == 3 && rows.iter().all(|row| row.provider.revision() == 0));
    assert_eq!(app.call(ListOperations {}).await.unwrap().operations, []);
}

#[tokio::test]
async fn the_live_check_names_what_slack_does_otherwise() {
    let (world, _) = connected(&[]).await;
    let (finished, report) = check(&world, &["--project", "slack:general"], 1).await;
    finished.success();
    for private in ["proofs", "general", "Studio", "U0OWNER"] {
        assert!(
            !report.to_string().contains(private),
            "{private} is in {report:#}"
        );
    }
    world
        .sandbox
        .slack(|slack| (slack.switches.drop_markers, slack.switches.no_search) = (true, true));
    let (_, report) = check(&world, &["--project", "slack:printer"], 1).await;
    let failed = not_held(&report);
    assert!(
        failed.len() == 2 && failed[0].starts_with("Search") && failed[1].contains("marker"),
        "{failed:?}"
    );
}
