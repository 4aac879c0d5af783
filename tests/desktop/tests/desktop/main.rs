//! The real app on a real desktop, against the fake providers.

mod accessibility;
mod accounts;
mod approvals;
mod chat_and_pages;
mod clients;
mod command_line;
mod guards;
mod journey;
mod keyboard;
mod living;
mod morning;
mod page_limits;
mod remote;
mod sign_in;
mod starting;
mod today;
mod trackers;

use serde_json::Value;
use tokio::task::JoinHandle;
use vestibule_desktop_tests::{App, Desktop};
use vestibule_harness::{Agent, within};
use vestibule_protocol::window::{BUILT_IN, Command};
use vestibule_protocol::{Call, Result};

/// The app with Google connected, and an agent that may read mail and ask for drafts.
async fn with_agent(desktop: &Desktop) -> (App<'_>, Agent) {
    let app = desktop.launch().await;
    app.connect_google().await;
    let agent = app.add_agent("claude-code").await;
    (app, agent)
}

/// Asks the built-in body as the page does.
async fn call<C: Call>(app: &App<'_>, call: C) -> Result<C::Reply> {
    let reply = app
        .command(Command::Call {
            body: BUILT_IN.into(),
            request: Box::new(call.into()),
        })
        .await?;
    Ok(serde_json::from_value(reply).unwrap())
}

/// The receipt that an agent ends with, however long the owner took.
async fn receipt(agent: &Agent, write: JoinHandle<Result<Value>>) -> Value {
    within("the write to end", async {
        let mut receipt = write.await.unwrap().unwrap();
        while receipt["status"] == "pending" || receipt["status"] == "running" {
            let operation = serde_json::json!({"operation": receipt["operation"]});
            receipt = agent.call("operation_status", operation).await.unwrap();
        }
        receipt
    })
    .await
}

/// The subjects of the drafts in the fake Gmail.
fn drafts(desktop: &Desktop) -> Vec<String> {
    desktop
        .sandbox
        .google(|google| google.drafts())
        .into_iter()
        .map(|draft| draft.subject)
        .collect()
}

fn code_exchanges(desktop: &Desktop) -> usize {
    desktop
        .sandbox
        .requests_to("POST", "/token")
        .iter()
        .filter(|request| request.field("code").is_some())
        .count()
}
