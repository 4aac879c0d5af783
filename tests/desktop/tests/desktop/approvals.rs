//! What the approval dialog takes for a yes, and what it does not.

use crate::{call, drafts, receipt, with_agent};
use serde_json::json;
use std::time::Duration;
use vestibule_desktop_tests::Desktop;
use vestibule_harness::{draft, eventually, without_waiting};
use vestibule_protocol::ListApprovals;

#[tokio::test]
async fn a_long_text_is_approved_only_once_its_end_has_been_in_view() {
    let desktop = Desktop::start("long-draft").await;
    let (app, agent) = with_agent(&desktop).await;
    let minutes = "One more line of the minutes.\n".repeat(120);
    let body = format!(
        "a\u{202E}b <b>c</b> {}\n{minutes}The last line.",
        "W".repeat(300)
    );
    let many: Vec<_> = (0..30)
        .map(|number| format!("reader{number}@example.org"))
        .collect();
    for (to, body) in [
        (json!(["billing@example.org"]), &*body),
        (json!(many), "Short."),
    ] {
        let before = drafts(&desktop).len();
        let write = agent.start(
            "mail_draft",
            json!({"to": to, "subject": "Minutes", "body": body}),
        );
        let dialog = desktop
            .dialog()
            .await
            .says(&[&body.replace('\u{202E}', "⟦U+202E⟧")])
            .screenshot("top")
            .await;
        let (width, height) = desktop.size_of(&dialog.window).await;
        assert!(width <= 800 && height <= 540, "{width} by {height}");
        tokio::time::sleep(Duration::from_millis(1500)).await;
        dialog.click("Save draft").await;
        desktop.key(&dialog.window, "alt+s").await;
        assert!(!dialog.can_press("Save draft").await);
        assert_eq!(
            call(&app, ListApprovals {}).await.unwrap().approvals.len(),
            1
        );
        assert_eq!(drafts(&desktop).len(), before);
        dialog
            .scroll_with("space", "Save draft")
            .await
            .screenshot("end")
            .await
            .press("Save draft")
            .await;
        assert_eq!(receipt(&agent, write).await["status"], "confirmed");
    }
}

#[tokio::test]
async fn a_yes_that_is_held_down_approves_one_request_and_not_the_next() {
    let desktop = Desktop::start("quick-yes").await;
    let (app, agent) = with_agent(&desktop).await;
    for subject in ["First", "Second"] {
        agent
            .call("mail_draft", without_waiting(draft(subject)))
            .await
            .unwrap();
    }
    let first = desktop.dialog().await.says(&["First"]);
    tokio::time::sleep(Duration::from_millis(1500)).await;
    desktop
        .key(
            &first.window,
            &format!("--delay 100{}", " alt+s".repeat(40)),
        )
        .await;
    let second = desktop
        .dialog()
        .await
        .says(&["Second", "2 of 2", "too quick"])
        .screenshot("too-quick")
        .await;
    assert_eq!(second.window, first.window);
    assert_eq!(
        call(&app, ListApprovals {}).await.unwrap().approvals.len(),
        1
    );
    second.key("alt+s").await;
    eventually("both drafts", || async {
        (drafts(&desktop).len() == 2).then_some(())
    })
    .await;
}

#[tokio::test]
async fn later_and_the_close_box_leave_a_request_waiting_and_a_revision_takes_its_dialog() {
    let desktop = Desktop::start("later").await;
    let (app, agent) = with_agent(&desktop).await;
    for (subject, key) in [("First", "Escape"), ("Second", "alt+F4")] {
        agent
            .call("mail_draft", without_waiting(draft(subject)))
            .await
            .unwrap();
        desktop.dialog().await.says(&[subject]).key(key).await;
    }
    assert_eq!(
        call(&app, ListApprovals {}).await.unwrap().approvals.len(),
        2
    );

    let mut third = without_waiting(draft("Third"));
    third["replaces"] = agent.call("mail_draft", third.clone()).await.unwrap()["operation"].take();
    let withdrawn = desktop.dialog().await;
    third["body"] = "Thank you. The invoice is not paid.".into();
    agent.call("mail_draft", third.clone()).await.unwrap();
    withdrawn.closed().await;
    let revised = desktop
        .dialog()
        .await
        .says(&["Changed since the last version", "is not paid"]);
    revised.screenshot("revised").await.key("Return").await;

    // The agent revises again while the owner types.
    app.click("Edit").await;
    app.fill("Subject", "The owner's subject").await;
    third["body"] = "Once more.".into();
    agent.call("mail_draft", third).await.unwrap();
    app.sees("Saving keeps your version").await;
    app.click("Save and approve…").await;
    let edited = desktop
        .dialog()
        .await
        .says(&["Subject: The owner's subject", "Edited by you"]);
    edited.press("Deny").await;

    app.click("Text, as you edited it").await;
    app.sees("The invoice is not paid.").await;
    app.screenshot("receipt").await;
    app.click("Ask again").await;
    desktop
        .dialog()
        .await
        .says(&["The owner's subject"])
        .press("Save draft")
        .await;
    app.sees("Saved. ").await;
    assert_eq!(drafts(&desktop), ["The owner's subject"]);
}

#[tokio::test]
async fn a_flood_comes_one_at_a_time_and_one_review_ends_it() {
    let desktop = Desktop::start("flood").await;
    let (app, agent) = with_agent(&desktop).await;
    for number in 0..12 {
        agent.start(
            "mail_draft",
            json!({"to": [format!("team{number}@example.org")], "subject": "Hi", "body": "Hi"}),
        );
    }
    eventually("all to wait", || async {
        (call(&app, ListApprovals {}).await.ok()?.approvals.len() == 12).then_some(())
    })
    .await;
    let dialog = desktop.dialog().await;
    assert_eq!(desktop.count_dialogs().await, 1);
    dialog.press("Review").await;
    app.sees("Approve opens the dialog").await;
    app.screenshot("queue").await;
    app.click("Activity").await;
    app.sees("team11@example.org").await;
    assert_eq!(desktop.count_dialogs().await, 0);

    app.click("Agents").await;
    app.click("Remove").await;
    app.click("Yes, remove").await;
    app.sees("Removed claude-code.").await;
    assert!(!desktop.home().agent_file("claude-code").unwrap().exists());
    assert!(drafts(&desktop).is_empty());
}

#[tokio::test]
async fn quitting_under_a_dialog_is_no_answer() {
    let desktop = Desktop::start("quit-under-dialog").await;
    let (app, agent) = with_agent(&desktop).await;
    agent.start("mail_draft", draft("Still waiting"));
    desktop.dialog().await;
    app.quit().await;

    let app = desktop.launch().await;
    desktop
        .dialog()
        .await
        .says(&["Still waiting"])
        .press("Save draft")
        .await;
    app.sees("Saved. ").await;
    assert_eq!(drafts(&desktop), ["Still waiting"]);
}
