//! The tray, notifications and start at login.

use crate::{drafts, receipt, with_agent};
use serde_json::json;
use vestibule_desktop_tests::Desktop;
use vestibule_harness::{draft, eventually, program};
use vestibule_protocol::Code;
use vestibule_sandbox::google::OWNER;

#[tokio::test]
async fn with_a_tray_approvals_go_on_after_the_window_is_closed() {
    let desktop = Desktop::start("tray").await;
    let panel = desktop.start_panel().await;
    let (app, agent) = with_agent(&desktop).await;
    panel.sees("Nothing is waiting").await;
    desktop.close_app_window().await;

    let write = agent.start("mail_draft", draft("While closed"));
    panel.sees("1 request is waiting").await;
    desktop
        .dialog()
        .await
        .screenshot("closed")
        .await
        .press("Save draft")
        .await;
    assert_eq!(receipt(&agent, write).await["status"], "confirmed");
    assert_eq!(drafts(&desktop), ["While closed"]);
    panel.sees("Nothing is waiting").await;
    assert!(!desktop.has_app_window().await);

    // Review opens the window and holds the next dialog back, until the window closes.
    agent.start("mail_draft", draft("First"));
    desktop
        .dialog()
        .await
        .says(&["First"])
        .press("Review")
        .await;
    desktop.app_window().await;
    agent.start(
        "mail_draft",
        json!({"to": ["team@example.org"], "subject": "Second", "body": "Hello"}),
    );
    panel.sees("2 requests are waiting").await;
    assert_eq!(desktop.count_dialogs().await, 0);
    desktop.close_app_window().await;
    desktop.dialog().await.says(&["Second"]).key("Escape").await;

    desktop.sandbox.google(|google| google.revoke(OWNER));
    assert_eq!(
        agent
            .call("mail_search", json!({"query": "invoice"}))
            .await
            .unwrap_err()
            .error,
        Code::Reconnect
    );
    assert!(panel.notification("Reconnect Google").await.contains(OWNER));

    panel.choose("Open Vestibule").await;
    desktop.app_window().await;
    panel.choose("Quit").await;
    app.ended().await;
}

#[tokio::test]
async fn without_a_tray_closing_the_window_quits() {
    let desktop = Desktop::start("no-tray").await;
    let app = desktop.launch().await;
    app.sees("Welcome").await;
    desktop.close_app_window().await;
    app.ended().await;
    assert!(!desktop.home().bearer_file().exists());
}

#[tokio::test]
async fn without_the_indicator_library_there_is_no_tray() {
    let desktop = Desktop::start("no-indicator").await;
    let _panel = desktop.start_panel().await;
    // An empty file that is found first makes the library fail to load.
    for name in [
        "libayatana-appindicator3.so.1",
        "libappindicator3.so.1",
        "libayatana-appindicator3.so",
        "libappindicator3.so",
    ] {
        desktop.write(&format!("lib/{name}"), "");
    }
    let program = program("vestibule-desktop");
    let libraries = format!("LD_LIBRARY_PATH={}", desktop.folder().join("lib").display());
    let app = desktop.serve(
        "env",
        &[
            &libraries,
            program.to_str().unwrap(),
            "--sandbox",
            desktop.sandbox.url(),
        ],
    );
    eventually("the body to run", || async {
        desktop.cli_json(&["accounts"]).await.ok()
    })
    .await;
    desktop.close_app_window().await;
    app.finish().await.success();
}

#[tokio::test]
async fn start_at_login_brings_back_the_same_home_without_a_window() {
    let desktop = Desktop::start("autostart").await;
    let app = desktop.launch().await;
    let entry = desktop.folder().join(".config/autostart/Vestibule.desktop");
    let entry_is = async |there: bool| {
        eventually("the entry", || async {
            (entry.exists() == there).then_some(())
        })
        .await
    };
    app.click("Settings").await;
    for there in [true, false, true] {
        app.click("Start at login").await;
        entry_is(there).await;
    }
    app.quit().await;

    let text = std::fs::read_to_string(&entry).unwrap();
    assert!(
        text.contains(&format!("--home \"{}\"", desktop.home().path().display())),
        "{text}"
    );
    assert!(
        text.contains("Exec=\"/"),
        "a path with a space would be two words: {text}"
    );
    let command = text
        .lines()
        .find_map(|line| line.strip_prefix("Exec="))
        .unwrap();
    let _started = desktop.serve("sh", &["-c", &format!("exec {command}")]);
    eventually("the body to run", || async {
        desktop.cli_json(&["accounts"]).await.ok()
    })
    .await;
    assert!(!desktop.has_app_window().await);
}
