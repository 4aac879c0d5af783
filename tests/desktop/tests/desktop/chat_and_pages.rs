//! Slack and Notion, from the sign-in to an agent's approved writes.

use crate::receipt;
use serde_json::json;
use vestibule_desktop_tests::Desktop;
use vestibule_protocol::Code;
use vestibule_sandbox::{notion, slack};

#[tokio::test]
async fn an_agent_sends_to_one_channel_and_creates_a_page() {
    let desktop = Desktop::start("chat-and-pages").await;
    let app = desktop.launch().await;
    for control in ["Accounts", "Slack", "Ask to send messages"] {
        app.click(control).await;
    }
    app.fill("Slack client id", slack::APP).await;
    app.click("Save Slack app").await;
    app.screenshot("slack").await;
    app.click("Connect Slack").await;
    desktop.open_link(&desktop.consent().await).await;
    app.sees("Slack is connected").await;

    app.click("Add account").await;
    app.click("Notion").await;
    app.screenshot("notion").await;
    app.click("Connect Notion").await;
    let link = desktop.visit_loopback(&desktop.consent().await).await;
    desktop.open_link(&link).await;
    app.sees("Notion is connected").await;
    app.screenshot("connected").await;

    for control in [
        "Agents",
        "Read public channels",
        "Ask to send messages",
        "Read Notion pages",
        "Ask to create Notion pages",
        "Limit it to some channels",
        "general",
    ] {
        app.click(control).await;
    }
    app.screenshot("grants").await;
    let agent = app.add_agent("writer").await;
    let elsewhere = json!({"channel": "printer"});
    let refused = agent.call("slack_read", elsewhere).await.unwrap_err();
    assert_eq!(refused.error, Code::NotFound);

    let post = agent.start(
        "slack_post",
        json!({"channel": "general", "text": "Proofs are in."}),
    );
    let dialog = desktop.dialog().await.says(&["#general", "Proofs are in."]);
    dialog.screenshot("send").await.press("Send").await;
    assert_eq!(receipt(&agent, post).await["status"], "confirmed");
    app.sees("Sent. ").await;

    let page = json!({"parent": notion::LAUNCH, "title": "Notes", "body": "Proofs are in."});
    let page = agent.start("notion_create_page", page);
    let dialog = desktop.dialog().await.says(&["Launch plan", "Notes"]);
    dialog.screenshot("create").await.press("Create page").await;
    assert_eq!(receipt(&agent, page).await["status"], "confirmed");
}
