//! `mail_search` with 25 rows while the fake delays every request, in delays and in Gmail's quota
//! units.

use crate::calls::reading;
use crate::figures::{Figure, median, timed};
use serde_json::{Value, json};
use std::time::Duration;
use vestibule_harness::{Agent, World};
use vestibule_sandbox::google::OWNER;

pub const DELAY_MS: u64 = 200;
const ROWS: usize = 25;
const RUNS: usize = 5;

struct Searched {
    delays: f64,
    units: f64,
    rows: Vec<Value>,
}

pub async fn measure() -> Vec<Figure> {
    let (world, agent) = reading().await;
    measure_as("search", &world, &agent).await
}

pub async fn measure_as(part: &str, world: &World, agent: &Agent) -> Vec<Figure> {
    world.sandbox.set_delay(Duration::from_millis(DELAY_MS));
    let (mut cold, mut repeated, mut stale) = (Vec::new(), Vec::new(), 0);
    for run in 0..RUNS {
        // A new body has nothing cached.
        world.restart().await;
        let first = search(world, agent).await;
        let label = if run % 2 == 0 { "STARRED" } else { "IMPORTANT" };
        world.sandbox.google(|google| {
            google
                .mailbox(OWNER)
                .set_labels(first.rows[0]["id"].as_str().unwrap(), &["INBOX", label])
        });
        let second = search(world, agent).await;
        stale += usize::from(
            !second.rows[0]["labels"]
                .as_array()
                .unwrap()
                .contains(&label.into()),
        );
        cold.push(first);
        repeated.push(second);
    }
    world.restart().await;
    world
        .sandbox
        .google(|google| google.switches.concurrency = 10);
    let crowded = search(world, agent).await;

    let middle =
        |runs: &[Searched], of: fn(&Searched) -> f64| median(runs.iter().map(of).collect());
    vec![
        Figure::new(
            format!("{part}: cold"),
            middle(&cold, |run| run.delays),
            "delays",
        )
        .at_most(2.3),
        Figure::new(
            format!("{part}: repeated after a label changed"),
            middle(&repeated, |run| run.delays),
            "delays",
        )
        .at_most(1.3),
        Figure::count(format!("{part}: repeats that showed the old label"), stale).at_most(0.0),
        Figure::new(
            format!("{part}: quota, cold"),
            middle(&cold, |run| run.units),
            "units",
        ),
        Figure::new(
            format!("{part}: quota, repeated"),
            middle(&repeated, |run| run.units),
            "units",
        ),
        Figure::new(
            format!("{part}: cold, 10 requests allowed at once"),
            crowded.delays,
            "delays",
        ),
        Figure::count(
            format!("{part}: rows missing then"),
            ROWS - crowded
                .rows
                .iter()
                .filter(|row| row["subject"].is_string())
                .count(),
        )
        .at_most(0.0),
    ]
}

async fn search(world: &World, agent: &Agent) -> Searched {
    let units = || {
        world
            .sandbox
            .google(|google| google.user(OWNER).usage.units)
    };
    let before = units();
    let (milliseconds, result) = timed(agent.call("mail_search", json!({"limit": ROWS}))).await;
    let rows = result.unwrap()["messages"].as_array().unwrap().clone();
    assert_eq!(rows.len(), ROWS);
    Searched {
        delays: milliseconds / DELAY_MS as f64,
        units: (units() - before) as f64,
        rows,
    }
}
