//! Agents share equal fetches and take turns, and approved writes go first. The benchmark has the
//! times.

use crate::google_accounts::{MAIL, writer};
use futures::future::join_all;
use serde_json::json;
use std::time::Duration;
use vestibule_harness::{World, draft};
use vestibule_protocol::Status;
use vestibule_sandbox::google::{Mail, OWNER};

fn deliver_bulk(world: &World, count: usize) -> Vec<String> {
    let mail = || Mail::new("billing@example.org", "Bulk").text("One of many.");
    world.sandbox.google(|google| {
        (0..count)
            .map(|_| google.mailbox(OWNER).deliver(mail()).id)
            .collect()
    })
}

#[tokio::test]
async fn parallel_searches_fetch_each_row_once() {
    let world = World::start().await;
    let agent = writer(&world).await;
    deliver_bulk(&world, 20);
    world.sandbox.set_delay(Duration::from_millis(50));
    // No two queries are equal, though their hits are.
    let search = |number| {
        agent.call(
            "mail_search",
            json!({"query": format!("subject:Bulk -absent{number}")}),
        )
    };
    for found in join_all((0..64).map(search)).await {
        assert_eq!(found.unwrap()["messages"].as_array().unwrap().len(), 20);
    }
    assert_eq!(world.sandbox.requests_to("GET", "/messages/").len(), 20);
}

#[tokio::test]
async fn another_agents_read_and_an_approved_draft_pass_a_flood_that_is_stuck() {
    let world = World::start().await;
    let (other, flood) = (writer(&world).await, world.add_agent("flood", MAIL).await);
    let asked = world.ask(&other, "mail_draft", draft("Approved")).await;
    let stuck = world.sandbox.on("GET", "q=flood").always().hold_before();
    let searches: Vec<_> = (0..64)
        .map(|it| flood.start("mail_search", json!({"query": format!("flood{it}")})))
        .collect();
    stuck.arrivals(20).await;

    assert_eq!(
        other
            .call("mail_read", json!({"id": deliver_bulk(&world, 1)[0]}))
            .await
            .unwrap()["subject"],
        "Bulk"
    );
    assert_eq!(asked.approve().await.unwrap().status, Status::Confirmed);
    assert!(searches.iter().all(|search| !search.is_finished()));
    world.sandbox.clear_faults();
    stuck.release().await;
    assert!(
        join_all(searches)
            .await
            .into_iter()
            .all(|search| search.unwrap().is_ok())
    );
}

#[tokio::test]
async fn large_messages_that_take_turns_for_room_are_all_read() {
    let world = World::start().await;
    let agent = writer(&world).await;
    let mail = |number| {
        Mail::new("billing@example.org", "Large")
            .text(&format!("Line of {number}.\n").repeat(120_000))
    };
    let ids: Vec<_> = (0..6)
        .map(|it| {
            world
                .sandbox
                .google(|google| google.mailbox(OWNER).deliver(mail(it)).id)
        })
        .collect();
    let reads =
        join_all((0..24).map(|place| agent.call("mail_read", json!({"id": ids[place % 6]})))).await;
    for (place, read) in reads.into_iter().enumerate() {
        assert!(
            read.unwrap()["text"]
                .as_str()
                .unwrap()
                .starts_with(&format!("Line of {}.", place % 6))
        );
    }
}
