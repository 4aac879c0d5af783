//! What reads cost, and what happens when Gmail asks for less.

use super::*;
use std::time::Duration;

/// The hits, the names of labels, and the history.
const SEARCH: u64 = 5 + 1 + 2;

#[tokio::test]
async fn unchanged_content_is_not_paid_for_twice() {
    let reader = Reader::start().await;
    let ids = reader.deliver_bulk(OWNER, 10);
    assert!(reader.price(reader.search("subject:Bulk")).await <= SEARCH + 10 * 60);
    reader.mailbox(|mailbox| mailbox.set_labels(&ids[0], &["INBOX"]));
    assert_eq!(reader.price(reader.search("subject:Bulk")).await, SEARCH);
    let new = reader.deliver(Mail::new(SENDER, "Bulk").text("New."));
    assert_eq!(
        reader.price(reader.search("subject:Bulk")).await,
        SEARCH + 60
    );
    assert_eq!(reader.price(reader.read(&new)).await, 2);
    assert_eq!(reader.price(reader.thread(&new)).await, 40);
}

#[tokio::test]
async fn a_thread_is_fetched_whole_unless_little_of_it_is_new() {
    let reader = Reader::start().await;
    let first = reader.deliver(Mail::new(SENDER, "Plans").text("Start."));
    let reply = || {
        reader.deliver(
            Mail::new(SENDER, "Re: Plans")
                .text("More.")
                .answering(&first),
        )
    };
    (0..12).for_each(|_| drop(reply()));
    reader.read(&first).await;
    assert_eq!(reader.price(reader.thread(&first)).await, 40 + 120);
    reply();
    assert_eq!(reader.price(reader.thread(&first)).await, 40 + 60);
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs libfaketime")]
async fn spent_quota_gives_a_retry_time_and_loses_nothing() {
    let reader = Reader::start().await;
    reader.deliver_bulk(OWNER, 10);
    reader.search("subject:Bulk").await;
    reader
        .world
        .sandbox
        .google(|google| google.switches.quota = 0);
    let unread = reader.find("Lunch");
    for (tool, arguments) in [
        ("mail_search", json!({})),
        ("mail_read", json!({"id": unread.id})),
        ("mail_thread", json!({"id": unread.thread})),
    ] {
        let problem = reader.refused(tool, arguments, Code::QuotaSpent).await;
        assert!(
            (1..=60).contains(&problem.retry_after.unwrap())
                && problem.message.contains("Retry in")
        );
    }
    reader
        .world
        .sandbox
        .google(|google| google.switches.quota = 6000);
    reader.world.shift_clock(61);
    assert_eq!(reader.price(reader.search("subject:Bulk")).await, SEARCH);
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs libfaketime")]
async fn quota_that_ends_within_a_search_leaves_the_rows_that_were_read() {
    let reader = Reader::start().await;
    let ids = reader.deliver_bulk(OWNER, 3);
    let refusal = json!({"error": {"code": 403, "errors": [{"reason": "rateLimitExceeded"}]}});
    let gate = reader.world.sandbox.on("GET", &ids[2]).hold_before();
    let search = reader
        .agent
        .start("mail_search", json!({"query": "subject:Bulk"}));
    gate.arrived().await;
    let answered = || {
        reader
            .world
            .sandbox
            .requests_to("GET", "/messages/")
            .iter()
            .filter(|it| it.status.is_some())
            .count()
    };
    vestibule_harness::eventually("two rows", || async { (answered() == 2).then_some(()) }).await;
    reader.world.sandbox.on("GET", &ids[2]).answer(403, refusal);
    gate.discard().await;
    let found = search.await.unwrap().unwrap();
    assert_eq!(column(&found["messages"], "id"), ids[..2]);
    assert!(
        found["shortened"].to_string().contains("Retry in"),
        "{found:#}"
    );

    reader.world.shift_clock(61);
    let rest = reader
        .call(
            "mail_search",
            json!({"query": "subject:Bulk", "cursor": found["cursor"]}),
        )
        .await;
    assert_eq!(column(&rest["messages"], "id"), ids[2..]);
}

#[tokio::test]
async fn pages_get_shorter_as_quota_runs_low_and_leave_some_for_reading() {
    let reader = Reader::start().await;
    let ids = reader.deliver_bulk(OWNER, 150);
    let (mut arguments, mut found) = (json!({"query": "subject:Bulk", "limit": 25}), Vec::new());
    let short = loop {
        let page = reader.call("mail_search", arguments.clone()).await;
        found.extend(
            column(&page["messages"], "id")
                .into_iter()
                .map(str::to_owned),
        );
        arguments["cursor"] = page["cursor"].clone();
        if !page["shortened"].is_null() {
            break page;
        }
    };
    assert!(
        (3..25).contains(&column(&short["messages"], "id").len()) && short["more"] == true,
        "{short:#}"
    );
    assert_eq!(found, ids[..found.len()]);
    assert_eq!(
        reader.call("mail_read", json!({"id": ids[149]})).await["text"],
        "One of many."
    );
    assert!(
        reader
            .world
            .sandbox
            .requests()
            .iter()
            .all(|request| request.status != Some(403))
    );
}

#[tokio::test]
async fn all_25_rows_come_when_gmail_takes_10_requests_at_once() {
    let reader = Reader::start().await;
    reader.deliver_bulk(OWNER, 25);
    reader
        .world
        .sandbox
        .google(|google| google.switches.concurrency = 10);
    // No row is answered until one has been refused, however slowly the requests leave.
    let sandbox = &reader.world.sandbox;
    let gate = sandbox.on("GET", "/messages/").times(10).hold_before();
    let search = reader
        .agent
        .start("mail_search", json!({"query": "subject:Bulk", "limit": 25}));
    let refused = || {
        sandbox
            .requests()
            .iter()
            .any(|request| request.status == Some(429))
    };
    vestibule_harness::eventually("a refusal", || async { refused().then_some(()) }).await;
    sandbox.set_delay(Duration::from_millis(50));
    gate.release().await;
    assert_eq!(
        column(&search.await.unwrap().unwrap()["messages"], "subject"),
        ["Bulk"; 25]
    );
}
