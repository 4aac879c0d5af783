use super::*;
use vestibule_protocol::{Code, Guards, ListAgents, PreviewAgent, RestrictAgent, UpdateAgent};

pub async fn a_message_outside_the_rules_looks_like_one_that_does_not_exist(route: ApiRoute) {
    let (name, id) = match route {
        ApiRoute::Rest => ("receipts", "Label_1"),
        ApiRoute::Mcp => ("IMPORTANT", "IMPORTANT"),
    };
    let flags = [
        "--never-label",
        name,
        "--never-from",
        "@example.net",
        "--max-age-days",
        "7",
    ];
    let (world, agent) = guarded_by(route, &flags).await;
    let today = jiff::Timestamp::now()
        .strftime("%a, %d %b %Y %T +0000")
        .to_string();
    let backdated =
        format!("From: team@example.org\r\nSubject: Old\r\nDate: {today}\r\n\r\nHello.");
    let hidden = [
        deliver(&world, note("Labelled").labels(["INBOX", id])),
        deliver(
            &world,
            Mail::new("Bank <a@mail.example.net>", "Barred").text("Hello."),
        ),
        world.sandbox.google(|google| {
            google
                .mailbox(OWNER)
                .store(backdated.into_bytes(), None, &["INBOX"], 1_600_000_000)
                .id
        }),
    ];
    deliver(&world, note("Allowed").hours_ago(5));
    // Another agent has put them all in the cache.
    assert_eq!(
        subjects(&search(&world.add_agent("free", MAIL).await, "").await).len(),
        4
    );

    for query in ["", "Old OR Labelled OR Barred OR Allowed", "Hello OR"] {
        let result = agent
            .call("mail_search", json!({"query": query, "limit": 1}))
            .await
            .unwrap();
        assert_eq!(
            (subjects(&result), &result["more"]),
            (vec!["Allowed"], &json!(false)),
            "{query}"
        );
    }
    for (tool, field) in [
        ("mail_read", "id"),
        ("mail_thread", "id"),
        ("mail_draft", "reply_to_message"),
    ] {
        let ask = async |id: &str| {
            let mut arguments = if tool == "mail_draft" {
                json!({"body": "Hi"})
            } else {
                json!({})
            };
            arguments[field] = id.into();
            agent.call(tool, arguments).await.unwrap_err()
        };
        for id in &hidden {
            assert_eq!(ask(id).await, ask("19b00000000fffff").await, "{tool}");
        }
    }
    assert_eq!(logged(&world, "refused outside").await.len(), 3);
    assert!(
        agent.call("accounts", json!({})).await.unwrap()["rules"][0]
            .as_str()
            .unwrap()
            .contains("hide some mail")
    );
    let preview = world
        .call(PreviewAgent {
            name: "reader".into(),
            query: Some("Hello".into()),
        })
        .await
        .unwrap();
    assert_eq!(subjects(&preview), ["Allowed"]);
    assert_eq!(logged(&world, "“Hello”").await, []);
}

pub async fn pages_are_full_and_a_thread_counts_only_what_the_agent_may_see(route: ApiRoute) {
    let (name, id) = match route {
        ApiRoute::Rest => ("Travel", "Label_2"),
        ApiRoute::Mcp => ("IMPORTANT", "IMPORTANT"),
    };
    let (world, agent) =
        guarded_by(route, &["--only-label", name, "--only-label", "STARRED"]).await;
    for hours in 1..=60 {
        deliver(
            &world,
            note(&hours.to_string())
                .hours_ago(hours)
                .labels([if hours % 15 == 0 { id } else { "INBOX" }]),
        );
    }
    let first = agent
        .call("mail_search", json!({"limit": 2}))
        .await
        .unwrap();
    let second = agent
        .call(
            "mail_search",
            json!({"limit": 2, "cursor": first["cursor"]}),
        )
        .await
        .unwrap();
    assert_eq!(
        (subjects(&first), subjects(&second), &second["more"]),
        (vec!["15", "30"], vec!["45", "60"], &json!(false))
    );
    assert_eq!(
        logged(&world, "“45”").await.len(),
        1,
        "a row that was only looked ahead at is not logged"
    );

    let thread = world.sandbox.google(|google| {
        let opening = google.mailbox(OWNER).find("15");
        google
            .mailbox(OWNER)
            .deliver(note("Re: 15").answering(&opening));
        opening.thread
    });
    let read = agent
        .call("mail_thread", json!({"id": thread}))
        .await
        .unwrap();
    assert_eq!((subjects(&read), &read["total"]), (vec!["15"], &json!(1)));
}

#[tokio::test]
async fn a_label_rule_follows_a_rename_and_a_new_label_and_fails_closed_once_the_label_is_gone() {
    let (world, agent) = guarded(&["--never-label", "Receipts"]).await;
    let (id, name) = (deliver(&world, note("Paid")), |id: &str, name: &str| {
        world
            .sandbox
            .google(|google| google.mailbox(OWNER).labels.insert(id.into(), name.into()));
    });
    agent.call("mail_read", json!({"id": id})).await.unwrap();
    name("Label_1", "Money");
    name("Label_9", "Money/Tax");
    for label in ["Label_1", "Label_9"] {
        world
            .sandbox
            .google(|google| google.mailbox(OWNER).set_labels(&id, &[label]));
        assert_eq!(
            agent
                .call("mail_read", json!({"id": id}))
                .await
                .unwrap_err()
                .error,
            Code::NotFound
        );
    }
    world
        .sandbox
        .google(|google| google.mailbox(OWNER).labels.remove("Label_1"));
    assert_eq!(
        agent
            .call("mail_read", json!({"id": id}))
            .await
            .unwrap_err()
            .error,
        Code::NotGranted
    );
    assert_eq!(
        agent
            .call("mail_search", json!({}))
            .await
            .unwrap_err()
            .error,
        Code::NotGranted
    );
    let unknown = world
        .cli_json(&["agents", "edit", "reader", "--only-label", "None"])
        .await
        .unwrap_err();
    assert!(unknown.message.contains("Travel"), "{unknown}");
    world
        .cli(&[
            "agents",
            "edit",
            "reader",
            "--no-rules",
            "--only-label",
            "Money/Tax",
        ])
        .await
        .success();
    assert_eq!(subjects(&search(&agent, "").await), ["Paid"]);
}

#[tokio::test]
async fn guards_are_loosened_only_by_the_request_that_needs_a_yes_and_never_by_leaving_them_out() {
    let (world, _agent) = guarded(&["--withhold-secrets", "--never-label", "Travel"]).await;
    let allowance = world
        .call(ListAgents {})
        .await
        .unwrap()
        .agents
        .remove(0)
        .allowance;
    let with = |guards| UpdateAgent {
        name: "reader".into(),
        allowance: vestibule_protocol::Allowance {
            guards,
            ..allowance.clone()
        },
    };
    assert_eq!(
        world
            .call(RestrictAgent(with(Some(Guards::default()))))
            .await
            .unwrap_err()
            .error,
        Code::Forbidden
    );
    assert_eq!(world.call(with(None)).await.unwrap().allowance, allowance);
    let tighter = Guards {
        max_age_days: Some(3),
        ..allowance.guards.clone().unwrap()
    };
    world
        .call(RestrictAgent(with(Some(tighter.clone()))))
        .await
        .unwrap();
    world.restart().await;
    assert_eq!(
        world.call(ListAgents {}).await.unwrap().agents[0]
            .allowance
            .guards,
        Some(tighter)
    );
}
