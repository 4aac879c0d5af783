//! Guards, as the owner meets them.

use crate::with_agent;
use serde_json::json;
use vestibule_desktop_tests::Desktop;
use vestibule_protocol::Code;
use vestibule_sandbox::google::{Mail, OWNER};

#[tokio::test]
async fn a_new_agent_gets_a_code_only_after_a_native_yes_and_can_be_limited_and_paused() {
    let desktop = Desktop::start("guards").await;
    let panel = desktop.start_panel().await;
    let (app, agent) = with_agent(&desktop).await;
    let mail = Mail::new("Bank <bank@example.org>", "Sign in").text("Your login code is 730418.");
    let id = desktop
        .sandbox
        .google(|google| google.mailbox(OWNER).deliver(mail).id);
    let read = agent
        .call("mail_search", json!({"query": "from:bank"}))
        .await
        .unwrap();
    let request = json!({"ref": read["withheld"][0]["ref"], "reason": "To fetch the statement."});
    let asking = agent.start("secret_request", request);
    let dialog = desktop.dialog().await.says(&[
        "claude-code",
        "bank@example.org",
        "Sign in",
        "one-time",
        "To fetch the statement.",
    ]);
    dialog.screenshot("secret").await.press("Show code").await;
    assert_eq!(asking.await.unwrap().unwrap()["value"], "730418");
    app.sees("Allowed. ").await;

    app.click("See what it sees").await;
    app.sees("Your login code is [withheld:code:").await;
    app.screenshot("preview").await;
    app.click("Edit").await;
    app.click("Limit which mail it sees").await;
    app.sees("Receipts").await;
    app.fill("Never mail from", "bank@example.org").await;
    app.screenshot("rules").await;
    app.click("Save").await;
    app.sees("Saved.").await;
    assert_eq!(
        agent
            .call("mail_read", json!({"id": id}))
            .await
            .unwrap_err()
            .error,
        Code::NotFound
    );

    app.click("Edit").await;
    app.click("Withhold secrets").await;
    app.click("Save").await;
    desktop
        .dialog()
        .await
        .says(&["keys: Shown", "Never mail from: bank@example.org"])
        .key("Escape")
        .await;
    app.sees("Nothing was changed.").await;
    app.click("Cancel").await;

    panel.choose("Pause all agents").await;
    app.sees("Paused").await;
    app.screenshot("paused").await;
    assert_eq!(
        agent.call("accounts", json!({})).await.unwrap_err().error,
        Code::Forbidden
    );
    app.click("Resume").await;
    desktop
        .dialog()
        .await
        .says(&["claude-code"])
        .press("Resume")
        .await;
    app.sees("Resumed claude-code.").await;
    agent.call("accounts", json!({})).await.unwrap();

    app.click("Activity").await;
    app.sees("Withheld 1 code").await;
    app.screenshot("activity").await;
    assert!(!app.text().await.contains("730418"));
}
