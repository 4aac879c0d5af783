//! A draft from the agent's call to its receipt.

mod consent;
pub mod content;
mod crashes;
pub mod edits;
mod faults;
pub mod forwards;
mod live_check;
mod people;
mod queue;
pub mod repeats;
mod replies;
mod sender;
mod unknown;

use crate::google_accounts::{MAIL, code, writer};
use serde_json::{Value, json};
use vestibule_harness::{Agent, World, draft, without_waiting};
use vestibule_protocol::*;
use vestibule_sandbox::google::{Decoded, Google, OWNER};

const DRAFTS_LINK: &str = "https://mail.google.com/mail/?authuser=owner%40example.com#drafts";

async fn started() -> (World, Agent) {
    started_by(ApiRoute::Rest).await
}

async fn started_by(route: ApiRoute) -> (World, Agent) {
    let world = World::start().await;
    world.connect_google_by(Some(route), OWNER, MAIL).await;
    let agent = world.add_agent("writer", MAIL).await;
    (world, agent)
}

fn draft_with(subject: &str, field: &str, value: impl Into<Value>) -> Value {
    let mut arguments = draft(subject);
    arguments[field] = value.into();
    arguments
}

fn saved(world: &World) -> Vec<Decoded> {
    world.sandbox.google(|google| google.drafts())
}

fn posts(world: &World) -> usize {
    let by_mcp = crate::google_routes::calls(world, "create_draft");
    world.sandbox.requests_to("POST", "/drafts").len() + by_mcp.len()
}

/// Asks for a draft and approves it.
async fn outcome(world: &World, agent: &Agent, arguments: Value) -> Operation {
    world
        .ask(agent, "mail_draft", arguments)
        .await
        .approve()
        .await
        .unwrap()
}

/// Asks for a draft that must be confirmed, and gives what the owner approved and what Gmail holds.
async fn confirmed(world: &World, agent: &Agent, arguments: Value) -> (Approval, Decoded) {
    let asked = world.ask(agent, "mail_draft", arguments).await;
    let receipt = asked.approve().await.unwrap();
    assert_eq!(receipt.status, Status::Confirmed, "{receipt:?}");
    let stored = saved(world)
        .into_iter()
        .find(|draft| Some(&draft.id) == receipt.id.as_ref())
        .unwrap();
    assert_eq!(
        stored.text.trim_end(),
        asked.approval.sheet().text.as_ref().unwrap().trim_end()
    );
    (asked.approval, stored)
}

/// Asks for a draft and leaves it waiting.
async fn waiting(world: &World, agent: &Agent, arguments: Value) -> Approval {
    let receipt = agent
        .call("mail_draft", without_waiting(arguments))
        .await
        .unwrap();
    assert_eq!(receipt["status"], "pending", "{receipt}");
    world
        .approvals()
        .await
        .into_iter()
        .find(|approval| receipt["operation"] == approval.id)
        .unwrap()
}

/// The value of one of a sheet's fields.
fn field(approval: &Approval, label: &str) -> Option<String> {
    approval
        .sheet()
        .fields
        .iter()
        .find(|field| field.label == label)
        .map(SheetField::after)
}

async fn sign_and_quote(world: &World) {
    let options = AccountOptions {
        signature: true,
        quote: true,
        ..AccountOptions::default()
    };
    world
        .call(SetAccountOptions {
            account: OWNER.to_owned(),
            options,
        })
        .await
        .unwrap();
}

async fn check_again(world: &World, id: &str) -> Operation {
    world
        .call(CheckOperation { id: id.to_owned() })
        .await
        .unwrap()
}

fn is_warned(approval: &Approval, words: &str) -> bool {
    approval
        .warnings
        .iter()
        .any(|warning| warning.severe && warning.text.contains(words))
}

/// The owner acts in Gmail on the newest draft.
fn on_newest(world: &World, act: impl FnOnce(&mut vestibule_sandbox::google::Mailbox, &str)) {
    let id = saved(world).pop().unwrap().id;
    world
        .sandbox
        .google(|google| act(google.mailbox(OWNER), &id));
}
