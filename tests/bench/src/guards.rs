//! What guards add to our own time for a read, and to a search's delays. Two agents of one body
//! take turns, so that a change in the machine's speed falls on both.

use crate::calls::{deliver, reading};
use crate::figures::Figure;
use crate::search;
use crate::usage::cpu_milliseconds;
use serde_json::{Value, json};
use vestibule_protocol::Grant;
use vestibule_sandbox::google::Mail;

const ROUNDS: usize = 10;
const CALLS: usize = 100;
const WITHHOLDING: [&str; 5] = [
    "--withhold-secrets",
    "--never-from",
    "bank.example.com",
    "--max-age-days",
    "365",
];

pub async fn measure() -> Vec<Figure> {
    let (world, plain) = reading().await;
    let guarded = world
        .add_agent_with("guarded", &[Grant::MailRead], &WITHHOLDING)
        .await;
    let with_label = [&WITHHOLDING[..], &["--never-label", "Travel"]].concat();
    let labelled = world
        .add_agent_with("labelled", &[Grant::MailRead], &with_label)
        .await;
    let agents = [&plain, &guarded, &labelled];

    let mut figures = Vec::new();
    let mut compare = async |tool: &str, case: &str, arguments: &dyn Fn(usize) -> Value| {
        let (mut spent, mut calls) = ([0.0; 3], 0..);
        for turn in 0..ROUNDS * agents.len() {
            let (place, agent) = (turn % agents.len(), agents[turn % agents.len()]);
            let own_time = || cpu_milliseconds(world.body_pid()) + cpu_milliseconds(agent.pid());
            let before = own_time();
            for call in calls.by_ref().take(CALLS) {
                agent.call(tool, arguments(call)).await.unwrap();
            }
            spent[place] += own_time() - before;
        }
        let added = |place: usize| (spent[place] / spent[0] - 1.0) * 100.0;
        figures.extend([
            Figure::new(format!("guards: {tool}, {case}, added"), added(1), "%").at_most(10.0),
            Figure::new("  with a label rule too", added(2), "%").at_most(10.0),
        ]);
    };
    compare("mail_search", "20 rows, repeated", &|_| json!({})).await;
    let html = "<p>Thank you for the <b>figures</b>. They match ours, and the invoice goes out on \
        Friday.</p>"
        .repeat(20);
    let mail = || {
        deliver(
            &world,
            Mail::new("billing@example.org", "Figures").html(&html),
        )
    };
    let ids: Vec<_> = (0..ROUNDS * CALLS * agents.len()).map(|_| mail()).collect();
    compare("mail_read", "first time", &|call| json!({"id": ids[call]})).await;
    compare(
        "mail_read",
        "repeated",
        &|call| json!({"id": ids[ids.len() - 1 - call % CALLS]}),
    )
    .await;

    let (world, _) = reading().await;
    let agent = world
        .add_agent_with("labelled", &[Grant::MailRead], &with_label)
        .await;
    figures.extend(search::measure_as("guarded search", &world, &agent).await);
    figures
}
