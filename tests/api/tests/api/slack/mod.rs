//! Slack, where it differs from the other providers.

mod accounts;
mod posting;
mod reading;

use crate::work::{column, refused};
use serde_json::{Value, json};
use vestibule_harness::{Agent, World};
use vestibule_protocol::{Code, Grant};
use vestibule_sandbox::slack::{self, COLLEAGUE, Channel, GENERAL, STUDIO};

const USUAL: &[Grant] = &[Grant::SlackRead, Grant::SlackPost];
pub const EVERYTHING: &[Grant] = &[
    Grant::SlackRead,
    Grant::SlackPrivate,
    Grant::SlackDirect,
    Grant::SlackPost,
];

/// An account with every scope, and an agent with public channels and these flags.
async fn connected(flags: &[&str]) -> (World, Agent) {
    let world = World::start().await;
    world.connect_slack(STUDIO, EVERYTHING).await;
    let agent = world.add_agent_with("agent", USUAL, flags).await;
    (world, agent)
}

fn in_channel<T>(world: &World, id: &str, act: impl FnOnce(&mut Channel) -> T) -> T {
    world
        .sandbox
        .slack(|slack| act(slack.workspace(STUDIO).channel(id)))
}

fn link_to(ts: &str) -> String {
    format!(
        "https://{STUDIO}.slack.com/archives/{GENERAL}/p{}",
        ts.replace('.', "")
    )
}

async fn messages(agent: &Agent, tool: &str, arguments: Value) -> Value {
    agent.call(tool, arguments).await.unwrap()["messages"].take()
}
