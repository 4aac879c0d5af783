//! Eight requests from a morning's triage, handled by keyboard alone.

use crate::{call, with_agent};
use serde_json::{Value, json};
use vestibule_desktop_tests::{App, Desktop, Dialog};
use vestibule_harness::{Agent, eventually, without_waiting};
use vestibule_protocol::{ListApprovals, ListOperations, Status};
use vestibule_sandbox::google::{Mail, OWNER};

const AGENDA: &str = "We start with the autumn catalogue, where the printer has moved our slot by \
    a week. Then the budget for the new website, which is still open, and who will go to the fair \
    in March.\n\n";

async fn ask_for_eight(desktop: &Desktop, agent: &Agent) -> Vec<Value> {
    let deliver = |mail| {
        desktop
            .sandbox
            .google(|google| google.mailbox(OWNER).deliver(mail).id)
    };
    let proofs = deliver(
        Mail::new(
            "Editorial Desk <editor@example.org>",
            "Proofs for the autumn catalogue",
        )
        .cc("Design Team <design@example.org>")
        .cc("Print Shop <print@example.net>")
        .text(
            "Hello,\n\nAre the proofs ready? We print on Friday, and the design team would \
                like a day to look at the cover.\n\nBest wishes,\nEditorial Desk",
        ),
    );
    let invoice = deliver(
        Mail::new("Billing <billing@example.org>", "Invoice 4711")
            .text("The invoice is attached, and due on Friday.")
            .attach("invoice-4711.pdf", "application/pdf", b"%PDF-1.4"),
    );
    let prize = deliver(
        Mail::new("Prizes <prizes@example.org>", "You have won")
            .reply_to("collector@example.net")
            .text("Send us your address."),
    );
    agent
        .call("mail_read", json!({"id": proofs}))
        .await
        .unwrap();
    let long = |subject: &str| {
        json!({
            "to": ["team@example.com"],
            "subject": subject,
            "body": AGENDA.repeat(9),
        })
    };
    let answer = "Hello all,\n\nThe proofs are ready, and the cover is in the shared folder. If \
        the design team can look at it by Wednesday evening, we keep Friday for \
        printing.\n\nThank you,";
    let mut operations = Vec::new();
    for arguments in [
        long("Agenda for Monday"),
        json!({"reply_to_message": proofs, "reply_all": true, "body": answer}),
        json!({"to": ["studio@example.net"], "subject": "Lunch", "body": "See you on Tusday"}),
        long("Minutes of Tuesday"),
        json!({
            "forward_message": invoice,
            "to": ["accounts@example.com"],
            "body": "Please pay this.",
        }),
        json!({"reply_to_message": prize, "body": "Here is my address."}),
        json!({
            "to": ["prizes@example.org"],
            "subject": "About the prize",
            "body": "Tell me more.",
        }),
        long("Plan for the fair"),
    ] {
        operations.push(
            agent
                .call("mail_draft", without_waiting(arguments))
                .await
                .unwrap()["operation"]
                .take(),
        );
    }
    operations
}

async fn approve_long(dialog: Dialog<'_>, key: &str) {
    let dialog = dialog.screenshot("long").await;
    assert!(!dialog.can_press("Save draft").await);
    dialog
        .scroll_with(key, "Save draft")
        .await
        .key("alt+s")
        .await;
}

/// Types into the window, and waits for the page to show `then`.
async fn keys(app: &App<'_>, keys: &str, then: &str) {
    app.desktop.key(&app.desktop.app_window().await, keys).await;
    app.sees(then).await;
}

async fn handle_eight(name: &str, theme: &str) {
    let desktop = Desktop::setup(name).theme(theme).start().await;
    let (app, agent) = with_agent(&desktop).await;
    let operations = ask_for_eight(&desktop, &agent).await;
    let dialog = async |phrases: &[&str]| {
        eventually("the count", || async {
            desktop.dialog().await.text.contains(" of 8").then_some(())
        })
        .await;
        desktop.dialog().await.says(phrases)
    };

    approve_long(dialog(&["1 of 8", "Agenda for Monday"]).await, "space").await;
    let to_all = dialog(&[
        "2 of 8",
        "Cc: Design Team",
        "print@example.net",
        "In reply to",
        "Are the proofs ready?",
    ])
    .await;
    assert!(!to_all.text.contains("Warning"), "{}", to_all.text);
    to_all
        .screenshot("reply-all")
        .await
        .scroll_with("End", "Save draft")
        .await
        .key("alt+s")
        .await;

    dialog(&["3 of 8", "Tusday", "First time"])
        .await
        .key("Return")
        .await;
    app.sees("See you on Tusday").await;
    app.screenshot("queue").await;
    keys(&app, "e", "Save and approve…").await;
    desktop
        .xdotool("key ctrl+End ctrl+BackSpace type Tuesday")
        .await;
    app.screenshot("editor").await;
    desktop.xdotool("key ctrl+Return").await;
    let edited = dialog(&["3 of 8", "See you on Tuesday", "Edited by you: Text"]).await;
    edited.screenshot("edited").await.key("alt+s").await;

    approve_long(dialog(&["4 of 8", "Minutes of Tuesday"]).await, "End").await;
    let forward = dialog(&[
        "5 of 8",
        "Fwd: Invoice 4711",
        "Attachments left behind: invoice-4711.pdf",
    ])
    .await;
    forward
        .screenshot("forward")
        .await
        .scroll_with("End", "Save draft")
        .await
        .key("alt+s")
        .await;

    dialog(&["6 of 8", "Warning: The message's Reply-To"])
        .await
        .screenshot("warning")
        .await
        .key("Return")
        .await;
    app.sees("Here is my address.").await;
    keys(&app, "x", "Deny 1 selected").await;
    app.screenshot("warning-in-window").await;
    keys(&app, "j", "Tell me more.").await;
    keys(&app, "x", "Deny 2 selected").await;
    keys(&app, "d", "Note to the agent").await;
    desktop.xdotool("type Spam").await;
    app.screenshot("deny").await;
    keys(&app, "Return", "Denied 2 requests.").await;
    app.sees("who will go to the fair").await;
    desktop.xdotool("key Return").await;
    approve_long(desktop.dialog().await.says(&["Plan for the fair"]), "Next").await;

    let ended = eventually("all to end", || async {
        let all = call(&app, ListOperations {}).await.ok()?.operations;
        (all.len() == 8 && all.iter().all(|it| !it.status.is_open())).then_some(all)
    })
    .await;
    let receipt = |place: usize| {
        ended
            .iter()
            .find(|it| operations[place] == it.operation)
            .unwrap()
    };
    for place in 0..8 {
        let expected = if matches!(place, 5 | 6) {
            (Status::Denied, Some("Spam"))
        } else {
            (Status::Confirmed, None)
        };
        assert_eq!(
            (receipt(place).status, receipt(place).note.as_deref()),
            expected
        );
    }
    let told = agent
        .call("operation_status", json!({"operation": operations[2]}))
        .await
        .unwrap();
    assert_eq!(told["edited"], json!({"body": "See you on Tuesday"}));
    assert_eq!(desktop.sandbox.google(|google| google.drafts()).len(), 6);
    assert!(
        call(&app, ListApprovals {})
            .await
            .unwrap()
            .approvals
            .is_empty()
    );
    assert_eq!(desktop.count_dialogs().await, 0);
    app.screenshot("receipts").await;
}

#[tokio::test]
async fn eight_requests_by_keyboard_in_light() {
    handle_eight("morning-light", "Adwaita").await;
}

#[tokio::test]
async fn eight_requests_by_keyboard_in_dark() {
    handle_eight("morning-dark", "Adwaita:dark").await;
}
