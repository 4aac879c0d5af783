use super::*;
use vestibule_harness::draft;
use vestibule_protocol::{
    Code, ListAgents, ListApprovals, ListWithdrawals, Status, UpdateAgent, WithheldKind,
};

#[tokio::test]
async fn without_the_flag_an_agent_reads_as_before_and_the_owner_is_told_how_to_change_that() {
    let (world, agent) = guarded(&[]).await;
    deliver(&world, with_code());
    assert!(search(&agent, "").await.to_string().contains(CODE));
    let added = world
        .cli(&["agents", "add", "second", "--allow", "mail-read"])
        .await;
    assert!(
        added
            .success()
            .contains("vestibule agents edit second --withhold-secrets")
    );
    world
        .cli(&["agents", "edit", "reader", "--withhold-secrets"])
        .await
        .success();
    assert!(!search(&agent, "").await.to_string().contains(CODE));
}

pub async fn a_secret_at_the_end_of_a_page_or_of_a_snippet_is_caught(route: ApiRoute) {
    let (world, agent) = guarded_by(route, &["--withhold-secrets"]).await;
    for padding in (170..190).step_by(4).chain((18_000..18_300).step_by(12)) {
        let text = format!(
            "{} Your verification code is 730 418 {}",
            "x".repeat(padding),
            "and so on ".repeat(60)
        );
        let id = deliver(&world, note("Long").text(&text));
        let mut page = agent.call("mail_read", json!({"id": id})).await.unwrap();
        let mut whole = page["text"].as_str().unwrap().to_owned();
        if page["more"] == true {
            page = agent
                .call("mail_read", json!({"id": id, "cursor": page["cursor"]}))
                .await
                .unwrap();
            whole += page["text"].as_str().unwrap();
        }
        assert!(
            whole.contains("is [withheld:code:")
                && !whole.contains("730 ")
                && !whole.contains(" 418")
        );
    }
    let rows = agent
        .call("mail_search", json!({"limit": 50}))
        .await
        .unwrap();
    assert!(
        rows["messages"]
            .as_array()
            .unwrap()
            .iter()
            .all(|row| !row["snippet"].as_str().unwrap().contains("is 7"))
    );
}

pub async fn a_search_tells_a_right_guess_from_a_wrong_one_by_nothing(route: ApiRoute) {
    let (world, agent) = guarded_by(route, &["--withhold-secrets"]).await;
    deliver(&world, note("Newest").hours_ago(1));
    deliver(&world, with_code().hours_ago(2));
    deliver(&world, note("Oldest").hours_ago(3));
    for (query, limit) in [
        ("{}", 5),
        ("-{}", 5),
        ("Newest OR {}", 1),
        ("Hello OR {}", 1),
        ("Hello OR {}", 2),
        ("\"is {}\"", 1),
    ] {
        let mut seen = Vec::new();
        for guess in [CODE, "111111"] {
            let arguments = json!({"query": query.replace("{}", guess), "limit": limit});
            let mut result = agent.call("mail_search", arguments).await.unwrap();
            result["cursor"] = result["cursor"].as_str().map(str::len).into();
            seen.push(result);
        }
        assert_eq!(seen[0], seen[1], "{query}");
    }
    assert_eq!(
        subjects(&search(&agent, "verification newer_than:2d").await),
        ["Sign in"]
    );
}

pub async fn the_owner_releases_one_value_to_one_agent_on_record(route: ApiRoute) {
    let (world, agent) = guarded_by(route, &["--withhold-secrets"]).await;
    let other = world
        .add_agent_with("other", MAIL, &["--withhold-secrets"])
        .await;
    let (first, second) = (deliver(&world, with_code()), deliver(&world, with_code()));
    let request = async |id: &str| {
        let read = agent.call("mail_read", json!({"id": id})).await.unwrap();
        assert_eq!(read["withheld"][0]["kind"], "code");
        json!({"ref": read["withheld"][0]["ref"], "reason": "You asked me to sign in."})
    };
    let (first, second) = (request(&first).await, request(&second).await);
    assert_ne!(first, second, "equal values must not show as equal");
    assert_eq!(
        other
            .call("secret_request", first.clone())
            .await
            .unwrap_err()
            .error,
        Code::NotFound
    );

    let asked = world.ask(&agent, "secret_request", first).await;
    let reader = world.call(ListAgents {}).await.unwrap().agents.remove(0);
    let unchanged = ListWithdrawals(UpdateAgent {
        name: reader.name,
        allowance: reader.allowance,
    });
    let withdrawn = world.call(unchanged).await.unwrap().operations;
    assert_eq!(withdrawn[0].operation, asked.approval.id);
    let shown = world.cli(&["approvals"]).await;
    for part in [
        "reader",
        "security@example.net",
        "Sign in",
        "one-time",
        "You asked me to sign in.",
    ] {
        assert!(
            shown.success().contains(part),
            "{part} is not in {}",
            shown.stdout
        );
    }
    let device = world.pair_device("app").await;
    assert_eq!(
        device.request(ListApprovals {}.into()).await.unwrap()["approvals"],
        json!([]),
        "for older apps"
    );
    let mut listed = device
        .call(ListApprovals {})
        .await
        .unwrap()
        .approvals
        .remove(0);
    listed.digest.push('0');
    assert_eq!(
        device.decide(&listed, true).await.unwrap_err().error,
        Code::StaleApproval
    );
    world
        .cli(&["approvals", "approve", &asked.approval.id])
        .await
        .success();
    assert_eq!(asked.result().await.unwrap()["value"], CODE);

    let asked = world.ask(&agent, "secret_request", second.clone()).await;
    assert_eq!(asked.deny(Some("No")).await.unwrap().status, Status::Denied);
    assert_eq!(
        asked.result().await.unwrap(),
        agent.call("secret_request", second).await.unwrap()
    );
    assert!(!search(&agent, "").await.to_string().contains(CODE));
    assert_eq!(logged(&world, "was given").await.len(), 1);
    assert_eq!(
        logged(&world, "mail_search withheld").await[0].withheld,
        [WithheldKind::Code; 2]
    );
    assert!(!json!(logged(&world, "").await).to_string().contains(CODE));
}

#[tokio::test]
async fn a_write_with_a_marker_is_refused_and_one_with_a_key_warns() {
    let (world, agent) = guarded(&["--withhold-secrets"]).await;
    let id = deliver(&world, with_code());
    let mut wish = draft("Again");
    wish["body"] = agent.call("mail_read", json!({"id": id})).await.unwrap()["text"].take();
    let refused = agent.call("mail_draft", wish.clone()).await.unwrap_err();
    assert!(
        refused.error == Code::BadRequest && refused.message.contains("marker"),
        "{refused}"
    );

    wish["body"] = format!("Use ghp_{}", "q8Zr41LmXw7T".repeat(3)).into();
    let warnings = world
        .ask(&agent, "mail_draft", wish)
        .await
        .approval
        .sheet()
        .warnings
        .clone();
    assert!(
        warnings
            .iter()
            .any(|warning| warning.severe && warning.text.contains("API key"))
    );
}
