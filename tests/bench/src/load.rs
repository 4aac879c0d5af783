//! One agent asks for far too much: what that costs another agent, the body's memory and the
//! provider.

use crate::calls::{deliver, reading};
use crate::figures::{Figure, median, timed};
use crate::search::DELAY_MS;
use crate::usage::mebibytes;
use futures::future::join_all;
use serde_json::{Value, json};
use std::time::Duration;
use vestibule_harness::{World, draft};
use vestibule_protocol::{Grant, Status};
use vestibule_sandbox::google::Mail;

const AT_ONCE: usize = 64;
const ROWS: usize = 50;
const RUNS: usize = 5;
const LARGE_BYTES: usize = 20 << 20;

/// How the flood's searches differ.
#[derive(Clone, Copy)]
enum Flood {
    None,
    /// They all find the same rows.
    SameRows,
    /// Each finds rows of its own, so that nothing can be shared.
    OwnRows,
}

/// The times are in delays.
struct Passed {
    read: f64,
    draft: f64,
    fetches: usize,
}

pub async fn measure() -> Vec<Figure> {
    let alone = middle(Flood::None).await;
    let mut figures = vec![
        Figure::new("load: a read alone", alone.read, "delays"),
        Figure::new("load: an approved draft alone", alone.draft, "delays"),
    ];
    for (case, flood) in [
        ("the same rows", Flood::SameRows),
        ("rows of their own", Flood::OwnRows),
    ] {
        let beside = middle(flood).await;
        let fetches = Figure::count(
            format!("load: 64 searches for {case}, rows fetched"),
            beside.fetches,
        );
        figures.extend([
            if matches!(flood, Flood::SameRows) {
                fetches.at_most(ROWS as f64)
            } else {
                fetches
            },
            Figure::new(
                "  another agent's read, later by",
                beside.read - alone.read,
                "delays",
            )
            .at_most(3.0),
            Figure::new(
                "  an approved draft, later by",
                beside.draft - alone.draft,
                "delays",
            )
            .at_most(3.0),
        ]);
    }
    let attached = || {
        Mail::new("scans@example.org", "Large")
            .text("Attached.")
            .attach("a.bin", "application/octet-stream", vec![7; LARGE_BYTES])
    };
    let written = || {
        Mail::new("logs@example.org", "Large")
            .text(&"One line of the log that goes on.\n".repeat(LARGE_BYTES / 34))
    };
    for (case, mail, messages) in [
        ("a 20 MiB attachment", &attached as &dyn Fn() -> Mail, 1),
        ("20 MiB of text", &written, 1),
        ("8 messages with 20 MiB of text", &written, 8),
    ] {
        let peak = peak_memory(mail, messages).await;
        figures.push(
            Figure::new(
                format!("load: peak memory, 64 reads of {case}"),
                peak,
                "MiB",
            )
            .at_most(300.0),
        );
    }
    figures
}

async fn middle(flood: Flood) -> Passed {
    let mut runs = Vec::new();
    for _ in 0..RUNS {
        runs.push(pass(flood).await);
    }
    let of = |figure: fn(&Passed) -> f64| median(runs.iter().map(figure).collect());
    Passed {
        read: of(|run| run.read),
        draft: of(|run| run.draft),
        fetches: of(|run| run.fetches as f64) as usize,
    }
}

/// A read and an approved draft, both begun when the flood has its hits and starts to fetch their
/// rows.
async fn pass(flood: Flood) -> Passed {
    let (world, other) = reading().await;
    let flooder = world.add_agent("flood", &[Grant::MailRead]).await;
    let searches = searches(&world, flood);
    let wanted = deliver(
        &world,
        Mail::new("billing@example.org", "Invoice").text("Due on Friday."),
    );
    let asked = world.ask(&other, "mail_draft", draft("Paid")).await;
    world.sandbox.set_delay(Duration::from_millis(DELAY_MS));
    world.sandbox.set_logging(true);

    let running: Vec<_> = searches
        .into_iter()
        .map(|search| flooder.start("mail_search", search))
        .collect();
    tokio::time::sleep(Duration::from_millis(DELAY_MS * 3 / 2)).await;
    let ((read_ms, read), (draft_ms, saved)) = tokio::join!(
        timed(other.call("mail_read", json!({"id": wanted}))),
        timed(asked.approve())
    );
    assert_eq!(
        (read.unwrap()["subject"].as_str(), saved.unwrap().status),
        (Some("Invoice"), Status::Confirmed)
    );
    for found in join_all(running).await {
        assert!(
            !found.unwrap().unwrap()["messages"]
                .as_array()
                .unwrap()
                .is_empty()
        );
    }
    let fetches = world.sandbox.requests_to("GET", "/messages/").len();
    let others = world
        .sandbox
        .requests_to("GET", &format!("/messages/{wanted}"))
        .len();
    Passed {
        read: read_ms / DELAY_MS as f64,
        draft: draft_ms / DELAY_MS as f64,
        fetches: fetches - others,
    }
}

/// Delivers what the flood will find, and gives the arguments of its searches.
fn searches(world: &World, flood: Flood) -> Vec<Value> {
    let fill = |subject: &str, rows: usize| {
        (0..rows).for_each(|_| {
            drop(deliver(
                world,
                Mail::new("letter@example.net", subject).text("One of many."),
            ))
        });
        json!({"query": format!("subject:{subject}"), "limit": ROWS})
    };
    match flood {
        Flood::None => Vec::new(),
        Flood::SameRows => vec![fill("Bulk", ROWS); AT_ONCE],
        Flood::OwnRows => (0..AT_ONCE)
            .map(|number| fill(&format!("Bulk{number:02}"), 3))
            .collect(),
    }
}

/// The most that the body ever had resident, in MiB.
async fn peak_memory(mail: &dyn Fn() -> Mail, messages: usize) -> f64 {
    let (world, agent) = reading().await;
    let ids: Vec<_> = (0..messages).map(|_| deliver(&world, mail())).collect();
    world.sandbox.set_delay(Duration::from_millis(DELAY_MS));
    for read in join_all(
        (0..AT_ONCE).map(|place| agent.call("mail_read", json!({"id": ids[place % messages]}))),
    )
    .await
    {
        assert_eq!(read.unwrap()["subject"], "Large");
    }
    mebibytes(world.body_pid(), "status", "VmHWM:").expect("a running body")
}
