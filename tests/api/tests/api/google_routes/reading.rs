//! Reads by the MCP servers: what is the same as by REST, and what cannot be.

use super::*;
use crate::guards::guarded_by;
use vestibule_sandbox::Consent;

/// Without the fields that only REST can fill.
fn comparable(value: &mut Value) {
    const ONLY_BY_REST: [&str; 7] = [
        "cursor",
        "labels",
        "size",
        "owners",
        "shared_drive",
        "reply_to_unknown",
        "agent_read",
    ];
    match value {
        Value::Array(items) => items.iter_mut().for_each(comparable),
        Value::Object(fields) => {
            fields.retain(|name, _| !ONLY_BY_REST.contains(&name.as_str()));
            fields.values_mut().for_each(comparable);
        }
        _ => {}
    }
}

#[tokio::test]
async fn one_account_gives_the_same_results_on_both_routes_however_the_server_answers() {
    let world = World::start().await;
    world.sandbox.lift_limits();
    world.connect_google(OWNER, JOBS).await;
    let agent = world.add_agent("agent", JOBS).await;
    let find = |subject| {
        world
            .sandbox
            .google(|google| google.mailbox(OWNER).find(subject))
    };
    let (invoice, venue) = (find("Invoice"), find("Workshop venue"));
    let queries = [
        "",
        "in:inbox is:unread",
        "in:sent",
        "from:billing",
        "garden room",
        "has:attachment",
    ];
    let others = [
        ("mail_read", json!({"id": invoice.id})),
        ("mail_read", json!({"id": venue.id, "quoted": true})),
        ("mail_thread", json!({"id": venue.thread})),
        ("drive_search", json!({"name": "budget"})),
        (
            "calendar_events",
            json!({"start": "2020-01-01T00:00:00Z", "end": "2020-01-02T00:00:00Z"}),
        ),
    ];
    let searches = queries.map(|query| ("mail_search", json!({"query": query})));
    let read_all = async || {
        let mut results = Vec::new();
        for (tool, arguments) in others.iter().chain(&searches) {
            results.push(agent.call(tool, arguments.clone()).await.unwrap());
        }
        results.iter_mut().for_each(comparable);
        results
    };
    let by_rest = read_all().await;
    let usual = McpSwitches::default;
    for switches in [
        usual(),
        McpSwitches {
            event_stream: true,
            unknown_fields: true,
            ..usual()
        },
        McpSwitches {
            text_only: true,
            refuse_raw: false,
            ..usual()
        },
    ] {
        switch(&world, |own| *own = switches);
        let start = StartGoogle {
            route: Some(ApiRoute::Mcp),
            ..crate::google_accounts::reconnecting(OWNER)
        };
        world.sign_in_google(start, Consent::allow()).await.unwrap();
        world.sandbox.clear_requests();
        for (by_mcp, by_rest) in read_all().await.iter().zip(&by_rest) {
            assert_eq!(format!("{by_mcp:#}"), format!("{by_rest:#}"));
        }
        assert_kept_to_the_route(&world);
    }
}

#[tokio::test]
async fn what_the_route_cannot_serve_says_so() {
    let (world, agent) = by_mcp().await;
    let all = world.add_agent("all", Grant::ALL).await;
    let rule = ["--never-label", "Receipts"];
    let refusal = world
        .cli(
            &[
                &["agents", "add", "labelled", "--allow", "mail-read"],
                &rule[..],
            ]
            .concat(),
        )
        .await;
    assert!(refusal.stderr.contains("REST route"), "{refusal:?}");
    world
        .connect_google_by(Some(ApiRoute::Rest), OWNER, JOBS)
        .await;
    let labelled = world.add_agent_with("labelled", MAIL, &rule).await;
    world
        .connect_google_by(Some(ApiRoute::Mcp), OWNER, JOBS)
        .await;
    world.sandbox.clear_requests();
    let inbox = world
        .add_agent_with(
            "inbox",
            MAIL,
            &["--only-label", "INBOX", "--never-from", "example.net"],
        )
        .await;
    let id = deliver(
        &world,
        Mail::new(SENDER, "Bill")
            .text("Attached.")
            .attach("bill.txt", "text/plain", "42"),
    )
    .id;
    let file = agent
        .call("drive_search", json!({"name": "Workshop plan"}))
        .await
        .unwrap();
    for (agent, tool, arguments) in [
        (&all, "mail_attachment", json!({"id": id})),
        (&all, "drive_read", json!({"id": file["files"][0]["id"]})),
        (&all, "calendar_free", json!({})),
        (&all, "mail_search", json!({"query": "in:drafts"})),
        (&labelled, "mail_search", json!({})),
        (&labelled, "mail_read", json!({"id": id})),
        (&inbox, "mail_read", json!({"id": id})),
    ] {
        assert!(
            refused(agent, tool, arguments, Code::ScopeMissing)
                .await
                .contains("REST route"),
            "{tool}"
        );
    }
    let found = inbox.call("mail_search", json!({})).await.unwrap();
    let ids = column(&found["messages"], "id");
    assert!(!ids.is_empty() && !ids.contains(&id) && found["incomplete"].is_string());

    let inside = json!({"text": "supplies"});
    refused(&agent, "drive_search", inside.clone(), Code::NotGranted).await;
    let found = all.call("drive_search", inside).await.unwrap();
    assert_eq!(column(&found["files"], "name"), ["Workshop plan"]);
    assert!(!found.to_string().contains("Agenda"));
    assert_kept_to_the_route(&world);
}

#[tokio::test]
async fn results_that_google_left_out_are_named() {
    let (world, agent) = by_mcp().await;
    switch(&world, |own| own.omitted_domain = Some("example.org"));
    let found = agent
        .call("mail_search", json!({"query": "from:billing"}))
        .await
        .unwrap();
    assert_eq!(found["messages"], json!([]));
    assert!(
        found["incomplete"]
            .as_str()
            .unwrap()
            .contains("administrator")
    );
}

#[tokio::test]
async fn a_thread_does_not_tell_what_its_hidden_message_says() {
    let (world, agent) = guarded_by(
        ApiRoute::Mcp,
        &["--withhold-secrets", "--never-from", "example.net"],
    )
    .await;
    let first = deliver(
        &world,
        Mail::new(SENDER, "Plans").text("Hello.").hours_ago(9),
    );
    for hours in 3..8 {
        deliver(
            &world,
            Mail::new(SENDER, "Re: Plans")
                .text("More.")
                .hours_ago(hours)
                .answering(&first),
        );
    }
    let hidden = [
        ("doctor@example.net", "It is benign."),
        (SENDER, "Your verification code is 730418."),
    ];
    for (from, text) in hidden {
        deliver(
            &world,
            Mail::new(from, "Re: Plans").text(text).answering(&first),
        );
    }
    let search = async |query: &str| {
        agent
            .call("mail_search", json!({"query": query}))
            .await
            .unwrap()
    };
    assert_eq!(column(&search("hello").await["messages"], "id"), [first.id]);
    for (right, wrong) in [
        ("benign", "serious"),
        ("730418", "730419"),
        ("benign OR x1", "serious OR x1"),
        ("benig", "seriou"),
    ] {
        assert_eq!(search(right).await, search(wrong).await, "{right}");
    }
}
