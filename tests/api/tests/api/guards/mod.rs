//! An agent reads only what the owner's rules allow, and every read is on record.

pub mod every_tool;
pub mod pause_and_pace;
pub mod rules;
pub mod secrets;

use serde_json::{Value, json};
use vestibule_harness::{Agent, World};
use vestibule_protocol::{ActivityEntry, ApiRoute, Grant, ListActivity};
use vestibule_sandbox::google::{Mail, OWNER};

const MAIL: &[Grant] = &[Grant::MailRead, Grant::MailDraft];
const CODE: &str = "730418";

/// An empty mailbox, and an agent that was added with these flags.
async fn guarded(flags: &[&str]) -> (World, Agent) {
    guarded_by(ApiRoute::Rest, flags).await
}

pub async fn guarded_by(route: ApiRoute, flags: &[&str]) -> (World, Agent) {
    let world = World::start().await;
    world.sandbox.lift_limits();
    world.connect_google_by(Some(route), OWNER, MAIL).await;
    world.sandbox.google(|google| google.mailbox(OWNER).clear());
    let agent = world.add_agent_with("reader", MAIL, flags).await;
    (world, agent)
}

fn deliver(world: &World, mail: Mail) -> String {
    world
        .sandbox
        .google(|google| google.mailbox(OWNER).deliver(mail).id)
}

fn note(subject: &str) -> Mail {
    Mail::new("team@example.org", subject).text("Hello.")
}

fn with_code() -> Mail {
    Mail::new("Bank <security@example.net>", "Sign in")
        .text(&format!("Your verification code is {CODE}."))
}

fn subjects(result: &Value) -> Vec<&str> {
    result["messages"]
        .as_array()
        .unwrap()
        .iter()
        .map(|row| row["subject"].as_str().unwrap())
        .collect()
}

async fn search(agent: &Agent, query: &str) -> Value {
    agent
        .call("mail_search", json!({"query": query}))
        .await
        .unwrap()
}

async fn logged(world: &World, words: &str) -> Vec<ActivityEntry> {
    world
        .call(ListActivity {
            query: Some(words.into()),
            ..ListActivity::default()
        })
        .await
        .unwrap()
        .entries
}
