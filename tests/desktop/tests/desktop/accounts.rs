//! The Accounts screen follows what happens to an account.

use crate::with_agent;
use serde_json::json;
use vestibule_desktop_tests::Desktop;
use vestibule_protocol::Code;
use vestibule_sandbox::google::{Api, OWNER};

#[tokio::test]
async fn trouble_that_an_agent_meets_shows_by_itself() {
    let desktop = Desktop::start("trouble").await;
    let (app, agent) = with_agent(&desktop).await;
    app.click("Accounts").await;

    desktop
        .sandbox
        .google(|google| google.switches.disabled_apis = vec![Api::Gmail]);
    let problem = agent.call("mail_search", json!({})).await.unwrap_err();
    app.sees(problem.message.split(". ").next().unwrap()).await;
    app.screenshot("api-disabled").await;

    desktop.sandbox.google(|google| google.revoke(OWNER));
    assert_eq!(
        agent
            .call("mail_search", json!({}))
            .await
            .unwrap_err()
            .error,
        Code::Reconnect
    );
    app.sees("Needs reconnecting").await;
}
