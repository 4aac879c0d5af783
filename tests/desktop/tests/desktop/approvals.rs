//! What the approval dialog takes for a yes, and what it does not.

use crate::{call, drafts, receipt, with_agent};
use serde_json::json;
use std::time::{Duration, Instant};
use vestibule_desktop_tests::Desktop;
use vestibule_harness::{draft, eventually};
use vestibule_protocol::ListApprovals;

#[tokio::test]
async fn a_text_that_does_not_fit_is_approved_only_after_review() {
    let desktop = Desktop::start("long-draft").await;
    let (app, agent) = with_agent(&desktop).await;
    let body = format!(
        "{}\n{}The last line.",
        "W".repeat(300),
        "One more line of the minutes.\n".repeat(120)
    );
    let write = agent.start(
        "mail_draft",
        json!({"to": ["billing@example.org"], "subject": "Minutes", "body": body}),
    );

    let dialog = desktop
        .dialog()
        .await
        .says(&["Minutes", "Choose Review"])
        .screenshot("cut")
        .await;
    let (width, height) = desktop.size_of(&dialog.window).await;
    assert!(
        (300..=800).contains(&width) && (300..=570).contains(&height),
        "{width} by {height}"
    );
    dialog.press("Save draft").await;
    app.sees("The last line.").await;
    app.sees("Nothing is written yet").await;
    assert!(drafts(&desktop).is_empty());
    app.screenshot("review").await;

    app.click("Decide").await;
    desktop
        .dialog()
        .await
        .says(&["The window shows all of it"])
        .press("Save draft")
        .await;
    assert_eq!(receipt(&agent, write).await["status"], "confirmed");
    assert_eq!(drafts(&desktop), ["Minutes"]);
}

#[tokio::test]
async fn the_longest_text_that_is_shown_whole_fits_a_small_screen() {
    let desktop = Desktop::start("fitting-draft").await;
    let (_app, agent) = with_agent(&desktop).await;
    let lines = [
        "W".repeat(62),
        "The quarterly figures are attached. ".repeat(3),
        "a\u{202E}b\nTo: x@example.com".into(),
    ];
    for filler in (0..12).rev() {
        let body = format!("{}{}", lines.join("\n"), "\nMore".repeat(filler));
        let write = agent.start(
            "mail_draft",
            json!({"to": ["billing@example.org"], "subject": "Fit", "body": body}),
        );
        let dialog = desktop.dialog().await;
        if !dialog.text.contains("Too long") {
            let dialog = dialog
                .says(&["│ a⟦U+202E⟧b", "│ To: x@example.com"])
                .screenshot("whole")
                .await;
            let (width, height) = desktop.size_of(&dialog.window).await;
            return assert!(
                (300..=800).contains(&width) && (300..=570).contains(&height),
                "{width} by {height}"
            );
        }
        dialog.press_at_once("Deny").await;
        receipt(&agent, write).await;
    }
    panic!("no text was shown whole");
}

#[tokio::test]
async fn a_yes_in_the_first_second_is_asked_again() {
    let desktop = Desktop::start("quick-yes").await;
    let (_app, agent) = with_agent(&desktop).await;
    // On a busy machine a click may simply be late, which proves nothing.
    for attempt in 0..30 {
        let (subject, asked) = (format!("Attempt {attempt}"), Instant::now());
        let write = agent.start("mail_draft", draft(&subject));
        desktop.dialog().await.press_at_once("Save draft").await;
        let was_quick = asked.elapsed() < Duration::from_secs(1);
        let asked_again = eventually("the dialog's outcome", || async {
            let again = desktop.count_dialogs().await > 0;
            (again || drafts(&desktop).contains(&subject)).then_some(again)
        });
        if asked_again.await {
            let dialog = desktop.dialog().await.screenshot("asked-again").await;
            assert!(dialog.title.contains("asked again") && !drafts(&desktop).contains(&subject));
            dialog.press("Save draft").await;
            return assert_eq!(receipt(&agent, write).await["status"], "confirmed");
        }
        assert!(!was_quick, "a yes within the first second was taken");
    }
    panic!("no click was quick enough");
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
    app.sees("Decide opens the dialog").await;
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
    app.sees("read back exactly as approved").await;
    assert_eq!(drafts(&desktop), ["Still waiting"]);
}
