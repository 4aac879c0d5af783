//! The hundredth day: Today, quiet hours, narrowing an agent, and Activity.

use crate::{drafts, receipt, with_agent};
use serde_json::json;
use vestibule_desktop_tests::Desktop;
use vestibule_harness::{draft, eventually};
use vestibule_protocol::Code;
use vestibule_protocol::window::{Command, QuietHours};
use vestibule_sandbox::google::{Mail, OWNER};

const ALL_DAY: QuietHours = QuietHours { from: 0, until: 0 };

#[tokio::test]
async fn today_opens_first_counts_the_day_and_mends_a_sign_in() {
    let desktop = Desktop::start("today").await;
    let panel = desktop.start_panel().await;
    let (app, agent) = with_agent(&desktop).await;
    let mail = Mail::new("Bank <bank@example.org>", "Sign in").text("Your login code is 730418.");
    let id = desktop
        .sandbox
        .google(|google| google.mailbox(OWNER).deliver(mail).id);
    agent.call("mail_read", json!({"id": id})).await.unwrap();
    let saved = agent.start("mail_draft", draft("=Paid"));
    desktop.dialog().await.press("Save draft").await;
    receipt(&agent, saved).await;
    app.quit().await;

    let app = desktop.launch().await;
    app.sees("Last active").await;
    let figures = "return [...document.querySelectorAll('.figure')].map((it) => it.textContent)";
    assert_eq!(
        app.run(figures).await,
        json!(["1 read", "1 withheld", "1 written"])
    );
    app.screenshot("today").await;

    desktop.sandbox.google(|google| google.revoke(OWNER));
    let refused = agent.call("mail_search", json!({})).await.unwrap_err();
    assert_eq!(refused.error, Code::Reconnect);
    panel.sees(&format!("Google has signed out {OWNER}")).await;
    app.click("Reconnect").await;
    desktop
        .open_link(&desktop.visit_loopback(&desktop.consent().await).await)
        .await;
    app.sees("Google is connected").await;
    agent.call("mail_search", json!({})).await.unwrap();

    app.run("document.querySelector('[role=switch]').click()")
        .await;
    panel.sees("1 agent is paused").await;
    assert!(!app.text().await.contains("has signed out"));
    let refused = agent.call("accounts", json!({})).await.unwrap_err();
    assert_eq!(refused.error, Code::Forbidden);

    app.click("Activity").await;
    app.select("Agent", "claude-code").await;
    app.select("Kind", "Writes").await;
    eventually("one row for the write", || async {
        (app.run("return document.querySelectorAll('.entry').length")
            .await
            == 1)
            .then_some(())
    })
    .await;
    app.screenshot("filtered").await;
    app.click("Export CSV").await;
    let file = desktop.folder().join("writes.csv");
    desktop
        .enter_path("^Export activity", "ctrl+a", &file)
        .await;
    app.sees("It is not encrypted").await;
    let csv = std::fs::read_to_string(file).unwrap();
    assert_eq!(csv.lines().count(), 2, "{csv}");
    assert!(csv.contains("=Paid") && !csv.contains(",=Paid"), "{csv}");
}

#[tokio::test]
async fn quiet_hours_outlast_a_restart_and_end_with_one_notification() {
    let desktop = Desktop::start("quiet").await;
    let panel = desktop.start_panel().await;
    let (app, agent) = with_agent(&desktop).await;
    app.command(Command::SetQuietHours {
        hours: Some(ALL_DAY),
    })
    .await
    .unwrap();
    for subject in ["First", "Second"] {
        let mut request = draft(subject);
        request["wait"] = json!(false);
        agent.call("mail_draft", request).await.unwrap();
    }
    app.quit().await;

    let app = desktop.launch().await;
    app.click("Today").await;
    app.sees("2 requests are waiting").await;
    app.sees("Quiet hours hold dialogs back").await;
    panel.sees("Quiet hours").await;
    app.screenshot("held").await;
    assert_eq!(desktop.count_dialogs().await, 0);

    app.click("Review").await;
    app.click("Approve…").await;
    desktop.dialog().await.press("Save draft").await;
    app.sees("Saved. ").await;
    panel.sees("1 request is waiting").await;
    assert_eq!(
        (desktop.count_dialogs().await, drafts(&desktop).len()),
        (0, 1)
    );

    app.click("Settings").await;
    app.sees("Until").await;
    app.screenshot("setting").await;
    app.click("Quiet hours").await;
    let summary = panel.notification("Quiet hours are over").await;
    assert!(summary.contains("1 request is waiting"), "{summary}");
    desktop.dialog().await.says(&["Second"]);
}

#[tokio::test]
async fn narrowing_names_what_it_withdraws_and_a_wider_grant_leads_to_its_consent() {
    let desktop = Desktop::start("narrowing").await;
    let (app, agent) = with_agent(&desktop).await;
    let asked = agent.start("mail_draft", draft("Waiting one"));
    desktop.dialog().await.press("Later").await;
    app.click("Remove").await;
    app.sees("This withdraws what waits for you").await;
    app.screenshot("removing").await;
    for control in ["Keep", "Edit", "Ask to save drafts"] {
        app.click(control).await;
    }
    app.sees("This withdraws what waits for you").await;
    app.screenshot("warning").await;
    app.click("Save").await;
    assert_eq!(receipt(&agent, asked).await["status"], "withdrawn");

    for control in ["Edit", "Read calendar events", "Ask Google"] {
        app.click(control).await;
    }
    desktop
        .open_link(&desktop.visit_loopback(&desktop.consent().await).await)
        .await;
    app.sees_connected(OWNER).await;
    app.click("Save").await;
    let dialog = desktop.dialog().await.says(&["Read calendar events"]);
    let yes = dialog.buttons()[1].to_owned();
    dialog.press(&yes).await;
    app.sees("Saved.").await;
    agent.call("calendar_events", json!({})).await.unwrap();
}
