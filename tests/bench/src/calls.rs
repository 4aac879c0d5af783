//! A tool call from the MCP client to the fake and back. The client's and the fake's time are in it, so ours is less.

use crate::figures::{Figure, median_time};
use serde_json::{Value, json};
use vestibule_harness::{Agent, World};
use vestibule_protocol::Grant;
use vestibule_sandbox::google::{Mail, OWNER};

const RUNS: usize = 501;

/// An account with no limits at the fake, nothing being recorded, and an agent that may use it.
pub async fn reading() -> (World, Agent) {
    let world = World::start().await;
    world.sandbox.lift_limits();
    world.sandbox.set_logging(false);
    world.transcript.set_recording(false);
    let grants = [Grant::MailRead, Grant::MailDraft, Grant::CalendarRead, Grant::DriveRead];
    world.connect_google(OWNER, &grants).await;
    let agent = world.add_agent("bench", &grants).await;
    (world, agent)
}

pub fn deliver(world: &World, mail: Mail) -> String {
    world.sandbox.google(|google| google.mailbox(OWNER).deliver(mail).id)
}

pub async fn measure() -> Vec<Figure> {
    let (world, agent) = reading().await;
    let time = async |tool: &str, arguments: &dyn Fn(usize) -> Value| {
        median_time(RUNS, async |run| drop(agent.call(tool, arguments(run)).await.unwrap())).await
    };
    let file = agent.call("drive_search", json!({})).await.unwrap()["files"][0]["id"].clone();
    let mut figures = vec![
        Figure::new("call: drive_file", time("drive_file", &|_| json!({"id": file})).await, "ms").at_most(2.0),
        Figure::new("call: calendar_events, one day", time("calendar_events", &|_| json!({})).await, "ms").at_most(2.0),
        Figure::new("call: mail_search, 20 rows, repeated", time("mail_search", &|_| json!({})).await, "ms")
            .at_most(2.0),
    ];

    let html =
        "<p>Thank you for the <b>figures</b>. They match ours, and the invoice goes out on Friday.</p>".repeat(20);
    let ids: Vec<_> =
        (0..RUNS).map(|_| deliver(&world, Mail::new("billing@example.org", "Figures").html(&html))).collect();
    for name in ["call: mail_read, 2 KB of HTML, first time", "call: mail_read, repeated"] {
        figures.push(Figure::new(name, time("mail_read", &|run| json!({"id": ids[run]})).await, "ms").at_most(2.0));
    }
    figures
}
