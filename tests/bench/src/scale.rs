//! Fifty agents at once, a long activity log, and large messages.

use crate::calls::{deliver, reading};
use crate::figures::{Figure, median, median_time, timed};
use futures::future::join_all;
use serde_json::json;
use vestibule_harness::{Agent, World, draft};
use vestibule_protocol::{Grant, ListActivity};
use vestibule_sandbox::google::Mail;

const AGENTS: usize = 50;
const ENTRIES: usize = 100_000;

pub async fn measure() -> Vec<Figure> {
    let (world, agent) = reading().await;
    let mut agents = Vec::new();
    for number in 0..AGENTS {
        agents.push(
            world
                .add_agent(&format!("agent-{number}"), &[Grant::MailRead])
                .await,
        );
    }
    let id = deliver(
        &world,
        Mail::new("billing@example.org", "Invoice").text("Due on Friday."),
    );
    let (start_empty, read_alone) = (
        start_time(&world).await,
        read_at_once(&agents[..1], &id, 2000).await.0,
    );

    let (_, errors_before) = read_at_once(&agents, &id, ENTRIES / 10 - 2000).await;
    let search_tenth = search_time(&world).await;
    let (read_together, errors) = read_at_once(&agents, &id, ENTRIES - ENTRIES / 10).await;
    let (search_all, start_full) = (search_time(&world).await, start_time(&world).await);
    let first_page = median_time(9, async |_| {
        drop(world.call(ListActivity::default()).await.unwrap())
    })
    .await;
    assert_eq!(
        world.approved(&agent, "mail_draft", draft("Paid")).await["status"],
        "confirmed"
    );

    let (usual, large) = (
        read_time(&world, &agent, 1).await,
        read_time(&world, &agent, 10).await,
    );
    vec![
        Figure::count(
            "50 agents at once: errors in 98,000 calls",
            errors_before + errors,
        )
        .at_most(0.0),
        Figure::new("1 agent: calls a second", read_alone.round(), ""),
        Figure::new(
            "50 agents at once: calls a second",
            read_together.round(),
            "",
        ),
        Figure::new("body start: empty log", start_empty, "ms"),
        Figure::new("body start: 100,000 entries", start_full, "ms"),
        Figure::new("activity: first page of 100,000", first_page, "ms"),
        Figure::new("activity: searching all of 10,000", search_tenth, "ms"),
        Figure::new("activity: searching all of 100,000", search_all, "ms"),
        Figure::new("mail_read: 60 KB newsletter", usual, "ms"),
        Figure::new("mail_read: 600 KB newsletter", large, "ms"),
    ]
}

/// Calls a second, and errors. Each call is also an entry in the log.
async fn read_at_once(agents: &[Agent], id: &str, calls: usize) -> (f64, usize) {
    let read = async |agent: &Agent| {
        let mut errors = 0;
        for _ in 0..calls / agents.len() {
            errors += usize::from(agent.call("mail_read", json!({"id": id})).await.is_err());
        }
        errors
    };
    let (milliseconds, errors) = timed(join_all(agents.iter().map(read))).await;
    (calls as f64 * 1000.0 / milliseconds, errors.iter().sum())
}

async fn start_time(world: &World) -> f64 {
    let mut times = Vec::new();
    for _ in 0..15 {
        world.stop().await;
        times.push(timed(world.restart()).await.0);
    }
    median(times)
}

async fn search_time(world: &World) -> f64 {
    let absent = ListActivity {
        query: Some("absent".into()),
        ..ListActivity::default()
    };
    median_time(5, async |_| {
        assert!(world.call(absent.clone()).await.unwrap().entries.is_empty())
    })
    .await
}

async fn read_time(world: &World, agent: &Agent, times: usize) -> f64 {
    let item = "<tr><td class=\"item\" \
        style=\"padding:12px;font-family:sans-serif;color:#222\"><table><tr><td><h2>A \
        heading</h2><p>Two lines about the article, and <a \
        href=\"https://example.net/articles/1?from=letter\">a link to it</a>.</p><span \
        style=\"display:none\">Preview</span></td></tr></table></td></tr>";
    let html = format!(
        "<style>.item p {{ margin: 0 }}</style><table>{}</table>",
        item.repeat(times * 60_000 / item.len())
    );
    let ids: Vec<_> = (0..15)
        .map(|_| deliver(world, Mail::new("letter@example.net", "News").html(&html)))
        .collect();
    median_time(ids.len(), async |run| {
        drop(
            agent
                .call("mail_read", json!({"id": ids[run]}))
                .await
                .unwrap(),
        )
    })
    .await
}
