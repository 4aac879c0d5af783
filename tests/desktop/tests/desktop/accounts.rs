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

#[tokio::test]
async fn a_reconsent_adds_files_and_calendars_which_are_then_picked_from_a_list() {
    let desktop = Desktop::start("wider-scopes").await;
    let (app, agent) = crate::with_agent(&desktop).await;
    for control in [
        "Accounts",
        "Details",
        "Add access, or change the route or client",
        "Read calendar events",
        "Read Drive files",
    ] {
        app.click(control).await;
    }
    app.sees("Open and download every file that you can").await;
    app.screenshot("jobs").await;
    app.click("Reconnect with these").await;
    desktop
        .open_link(&desktop.visit_loopback(&desktop.consent().await).await)
        .await;
    app.sees_connected(vestibule_sandbox::google::OWNER).await;
    app.click("Options").await;
    app.click("Studio bookings").await;
    app.screenshot("calendars").await;
    app.click("Save options").await;
    let dialog = desktop.dialog().await.says(&["studio#bookings"]);
    let yes = dialog.buttons()[1].to_owned();
    dialog.press(&yes).await;
    app.sees("Saved the options.").await;

    for control in ["Agents", "Edit", "Read calendar events", "Find free time"] {
        app.click(control).await;
    }
    app.sees("Google must allow this too").await;
    app.screenshot("grants").await;
    app.click("Save").await;
    let dialog = desktop.dialog().await.says(&["Find free time"]);
    let yes = dialog.buttons()[1].to_owned();
    dialog.press(&yes).await;
    app.sees("Saved.").await;
    let events = agent
        .call("calendar_events", serde_json::json!({}))
        .await
        .unwrap();
    assert_eq!(events["calendars"][1]["name"], "Studio bookings");
}

#[tokio::test]
async fn the_owner_changes_the_route_and_answers_googles_own_question() {
    let desktop = Desktop::start("route").await;
    let (app, agent) = with_agent(&desktop).await;
    for control in [
        "Accounts",
        "Details",
        "Add access, or change the route or client",
        "MCP servers",
    ] {
        app.click(control).await;
    }
    app.sees("1 February 2027").await;
    app.sees("Drive needs drive.readonly").await;
    app.screenshot("choice").await;
    app.click("Reconnect with these").await;
    desktop
        .open_link(&desktop.visit_loopback(&desktop.consent().await).await)
        .await;
    app.sees("through its MCP servers").await;

    let id = desktop.sandbox.google(|google| {
        google.switches.mcp.needs_approval = vec!["get_message"];
        google.mailbox(OWNER).find("Lunch").id
    });
    let read = agent.start("mail_read", json!({"id": id}));
    let dialog = desktop.dialog().await.says(&["outside your organisation"]);
    app.screenshot("question").await;
    dialog.press("Allow once").await;
    assert_eq!(read.await.unwrap().unwrap()["id"], id);
}
