//! On the app's body, the command line needs a yes in a real dialog.

use crate::{call, drafts, receipt, with_agent};
use vestibule_desktop_tests::Desktop;
use vestibule_harness::draft;
use vestibule_protocol::{Code, ListAgents, ListApprovals};

const ADD: [&str; 6] = [
    "agents",
    "add",
    "newcomer",
    "--allow",
    "mail-read",
    "--json",
];

#[tokio::test]
async fn all_but_account_status_waits_for_a_yes() {
    let desktop = Desktop::start("command-line").await;
    let app = desktop.launch().await;
    app.sees("Welcome").await;
    desktop.cli_json(&["accounts"]).await.unwrap();

    for key in ["Return", "Escape"] {
        let refused = desktop.spawn(&ADD);
        desktop
            .dialog()
            .await
            .says(&["command line", "Add the agent newcomer", "Read mail"])
            .key(key)
            .await;
        assert_eq!(
            refused.finish().await.json().unwrap_err().error,
            Code::NotConfirmed
        );
    }
    assert!(call(&app, ListAgents {}).await.unwrap().agents.is_empty());

    let allowed = desktop.spawn(&ADD);
    desktop
        .dialog()
        .await
        .screenshot("question")
        .await
        .press("Add agent")
        .await;
    allowed.finish().await.success();
    assert_eq!(call(&app, ListAgents {}).await.unwrap().agents.len(), 1);

    let abandoned = desktop.spawn(&["agents", "remove", "newcomer"]);
    let dialog = desktop.dialog().await;
    abandoned.kill().await;
    dialog.closed().await;
    assert_eq!(call(&app, ListAgents {}).await.unwrap().agents.len(), 1);
}

#[tokio::test]
async fn a_program_that_keeps_asking_can_be_silenced() {
    let desktop = Desktop::start("insistent").await;
    let app = desktop.launch().await;
    app.sees("Welcome").await;
    for button in ["Deny", "Deny", "Deny", "Deny all for a minute"] {
        let refused = desktop.spawn(&ADD);
        desktop.dialog().await.press_at_once(button).await;
        let problem = refused.finish().await.json().unwrap_err();
        assert_eq!(problem.error, Code::NotConfirmed);
    }
    assert_eq!(
        desktop.cli(&ADD).await.json().unwrap_err().error,
        Code::NotConfirmed
    );
    assert_eq!(desktop.count_dialogs().await, 0);
}

#[tokio::test]
async fn approve_only_raises_the_writes_own_dialog() {
    let desktop = Desktop::start("raise").await;
    let (app, agent) = with_agent(&desktop).await;
    let write = agent.start("mail_draft", draft("Raised"));
    desktop.dialog().await.press("Review").await;
    app.sees("Approve opens the dialog").await;
    app.click("Activity").await;

    let id = call(&app, ListApprovals {})
        .await
        .unwrap()
        .approvals
        .remove(0)
        .id;
    let approve = desktop.spawn(&["approvals", "approve", &id]);
    let dialog = desktop.dialog().await.says(&["Subject: Raised"]);
    assert!(drafts(&desktop).is_empty());
    dialog.press("Save draft").await;
    approve.finish().await.success();
    assert_eq!(receipt(&agent, write).await["status"], "confirmed");
}
