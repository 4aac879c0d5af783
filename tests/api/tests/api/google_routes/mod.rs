//! Google by REST and by its MCP servers.

mod approvals;
mod both;
mod choice;
mod drafts;
mod reading;

use crate::google_accounts::{MAIL, code};
use crate::work::{column, refused};
use serde_json::{Value, json};
use vestibule_harness::{Agent, World};
use vestibule_protocol::*;
use vestibule_sandbox::google::{Delivered, Mail, McpSwitches, OWNER};

const JOBS: &[Grant] = &[
    Grant::MailRead,
    Grant::MailDraft,
    Grant::CalendarRead,
    Grant::DriveRead,
];
const SENDER: &str = "Billing <billing@example.org>";

async fn by_mcp() -> (World, Agent) {
    let world = World::start().await;
    world
        .connect_google_by(Some(ApiRoute::Mcp), OWNER, JOBS)
        .await;
    let agent = world.add_agent("agent", JOBS).await;
    (world, agent)
}

fn switch(world: &World, change: impl FnOnce(&mut McpSwitches)) {
    world
        .sandbox
        .google(|google| change(&mut google.switches.mcp));
}

fn deliver(world: &World, mail: Mail) -> Delivered {
    world
        .sandbox
        .google(|google| google.mailbox(OWNER).deliver(mail))
}

/// The `params` of each call of a tool.
pub fn calls(world: &World, tool: &str) -> Vec<Value> {
    let requests = world.sandbox.requests_to("POST", "mcp.googleapis.com");
    let all = requests
        .iter()
        .map(|request| request.json()["params"].take());
    all.filter(|params| params["name"] == tool).collect()
}

#[track_caller]
fn assert_kept_to_the_route(world: &World) {
    for api in ["/gmail/v1/", "/calendar/v3/", "/drive/v3/"] {
        assert!(world.sandbox.requests_to("*", api).is_empty(), "{api}");
    }
    assert!(world.sandbox.google(|google| google.sent.is_empty()));
    world.assert_no_leaks();
}
