//! A tool call from the MCP client to the fake and back. Ours is the share of `vestibule mcp` and
//! the body.

use crate::figures::{Figure, median_time};
use crate::usage::cpu_milliseconds;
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
    let grants = [
        Grant::MailRead,
        Grant::MailDraft,
        Grant::CalendarRead,
        Grant::DriveRead,
    ];
    world.connect_google(OWNER, &grants).await;
    let agent = world.add_agent("bench", &grants).await;
    (world, agent)
}

pub fn deliver(world: &World, mail: Mail) -> String {
    world
        .sandbox
        .google(|google| google.mailbox(OWNER).deliver(mail).id)
}

pub async fn measure() -> Vec<Figure> {
    let (world, agent) = reading().await;
    let own_time = || cpu_milliseconds(world.body_pid()) + cpu_milliseconds(agent.pid());
    let mut figures = Vec::new();
    let mut time = async |tool: &str, case: &str, arguments: &dyn Fn(usize) -> Value| {
        let before = own_time();
        let whole = median_time(RUNS, async |run| {
            drop(agent.call(tool, arguments(run)).await.unwrap())
        })
        .await;
        figures.extend([
            Figure::new(format!("call: {tool}, {case}"), whole, "ms"),
            Figure::new(
                "  our own CPU time",
                (own_time() - before) / RUNS as f64,
                "ms",
            )
            .at_most(2.0),
        ]);
    };
    let file = agent.call("drive_search", json!({})).await.unwrap()["files"][0]["id"].clone();
    time("drive_file", "one file", &|_| json!({"id": file})).await;
    time("calendar_events", "one day", &|_| json!({})).await;
    time("mail_search", "20 rows, repeated", &|_| json!({})).await;

    let html = "<p>Thank you for the <b>figures</b>. They match ours, and the invoice goes out on \
         Friday.</p>"
        .repeat(20);
    let ids: Vec<_> = (0..RUNS)
        .map(|_| {
            deliver(
                &world,
                Mail::new("billing@example.org", "Figures").html(&html),
            )
        })
        .collect();
    for case in ["2 KB of HTML, first time", "repeated"] {
        time("mail_read", case, &|run| json!({"id": ids[run]})).await;
    }
    figures
}
