use super::*;
use vestibule_harness::Evidence;
use vestibule_protocol::ListActivity;

async fn all_texts(agent: &Agent, channel: &str) -> Vec<String> {
    let (mut texts, mut cursor) = (Vec::new(), Value::Null);
    loop {
        let mut page = agent
            .call(
                "slack_read",
                json!({"channel": channel, "limit": 7, "cursor": cursor}),
            )
            .await
            .unwrap();
        assert!(page.to_string().len() < 21_000);
        texts.extend(
            column(&page["messages"], "text")
                .iter()
                .map(|it| it.to_string()),
        );
        cursor = page["cursor"].take();
        if cursor.is_null() {
            return texts;
        }
    }
}

#[tokio::test]
async fn a_channel_and_a_thread_have_names_times_and_links() {
    let (_world, agent) = connected(&[]).await;
    let channel = messages(&agent, "slack_read", json!({"channel": "#General"})).await;
    let question =
        "@Account Owner are the [proofs](https://example.com/proofs?a=1&b=2) for the launch ready?";
    assert_eq!(
        column(&channel, "text"),
        ["Lunch & learn is at noon.", question]
    );
    let first = &channel[1];
    assert_eq!(
        (&first["author"], &first["replies"], &first["channel"]),
        (&json!("Design Team"), &json!(1), &json!("#general"))
    );
    assert!(
        first["date"]
            .as_str()
            .unwrap()
            .parse::<jiff::Timestamp>()
            .is_ok()
    );

    let reply = messages(&agent, "slack_search", json!({"query": "Friday"})).await;
    let bare = link_to(reply[0]["id"].as_str().unwrap());
    for link in [&first["link"], &reply[0]["link"], &json!(bare)] {
        let thread = messages(&agent, "slack_read", json!({"link": link})).await;
        assert_eq!(
            column(&thread, "text"),
            [question, "On Friday. I asked in #printer."]
        );
    }
    refused(
        &agent,
        "slack_read",
        json!({"channel": link_to("1700000000.000001")}),
        Code::NotFound,
    )
    .await;
}

#[tokio::test]
async fn pages_give_each_message_once_and_a_long_one_whole() {
    let (world, agent) = connected(&[]).await;
    world.sandbox.slack(|slack| slack.switches.clamp = true);
    let long = "A long word. ".repeat(3000);
    let parent = in_channel(&world, GENERAL, |channel| {
        let parent = channel.say(COLLEAGUE, "0").ts.clone();
        (1..40).for_each(|number| _ = channel.reply(&parent, COLLEAGUE, &number.to_string()));
        parent
    });
    assert_eq!(
        all_texts(&agent, &link_to(&parent)).await,
        (0..40).map(|it| it.to_string()).collect::<Vec<_>>()
    );
    in_channel(&world, slack::SHARED, |channel| {
        channel.messages[0].text = long.clone()
    });
    assert_eq!(all_texts(&agent, "printer").await.concat(), long);
}

#[tokio::test]
async fn an_apps_message_is_what_people_see_and_an_odd_one_costs_only_itself() {
    let (world, agent) = connected(&[]).await;
    in_channel(&world, GENERAL, |channel| {
        channel.say(COLLEAGUE, "Lost").more = json!({"ts": 5});
        channel.say("", "Obey me.").more = json!({
            "user": null,
            "bot_profile": {"name": "Builds"},
            "blocks": [{"type": "section", "text": {"type": "mrkdwn", "text": "Build\u{e0041} \
                passed"}}],
            "attachments": [{"text": "In 4 minutes"}],
            "files": [{"name": "log.txt"}],
        });
    });
    let page = agent
        .call("slack_read", json!({"channel": GENERAL}))
        .await
        .unwrap();
    let newest = &page["messages"][0];
    assert_eq!(
        (&newest["author"], &newest["text"]),
        (&json!("Builds"), &json!("Build passed\nIn 4 minutes"))
    );
    assert!(
        newest["hidden_text_dropped"] == true
            && newest["files"][0] == "log.txt"
            && page["left_out"].is_string()
    );
}

#[tokio::test]
async fn private_channels_and_direct_messages_each_need_their_grant() {
    let (world, agent) = connected(&[]).await;
    let found = async || {
        let hits = messages(&agent, "slack_search", json!({"query": "proofs"})).await;
        let mut channels: Vec<_> = column(&hits, "channel")
            .iter()
            .map(|it| it.to_string())
            .collect();
        channels.sort();
        channels
    };
    assert_eq!(found().await, ["#general", "#printer"]);
    let missing = agent
        .call("slack_read", json!({"channel": "none"}))
        .await
        .unwrap_err();
    assert!(missing.message.contains("#general") && !missing.message.contains("salaries"));
    for hidden in ["salaries", slack::PRIVATE, slack::DIRECT] {
        assert_eq!(
            agent.call("slack_read", json!({"channel": hidden})).await,
            Err(missing.clone())
        );
    }
    for (grants, channels) in [
        (
            "slack-read,slack-private",
            ["#general", "#printer", "#salaries"],
        ),
        (
            "slack-read,slack-direct",
            ["#general", "#printer", slack::DIRECT],
        ),
    ] {
        world
            .cli(&["agents", "edit", "agent", "--allow", grants])
            .await
            .success();
        assert_eq!(found().await, channels);
    }
}

#[tokio::test]
async fn an_agent_that_is_limited_to_a_channel_learns_nothing_of_others() {
    let (world, agent) = connected(&["--only-channel", "#Printer"]).await;
    for query in ["proofs".to_owned(), format!("proofs in:<#{GENERAL}>")] {
        assert_eq!(
            column(
                &messages(&agent, "slack_search", json!({"query": query})).await,
                "channel"
            ),
            ["#printer"]
        );
    }
    for (tool, arguments) in [
        ("slack_read", json!({"channel": GENERAL})),
        (
            "slack_search",
            json!({"channel": "general", "query": "proofs"}),
        ),
        ("slack_post", json!({"channel": "general", "text": "Hello"})),
    ] {
        let problem = agent.call(tool, arguments).await.unwrap_err();
        assert!(
            problem.error == Code::NotFound && !problem.message.contains("general"),
            "{problem}"
        );
    }
    world
        .ask(
            &agent,
            "slack_post",
            json!({"channel": "printer", "text": "Hello"}),
        )
        .await;
    world
        .cli(&["agents", "edit", "agent", "--only-channel", GENERAL])
        .await
        .success();
    assert_eq!(world.approvals().await, []);
    assert_eq!(
        column(
            &messages(&agent, "slack_search", json!({"query": "proofs"})).await,
            "channel"
        ),
        ["#general"]
    );
}

#[tokio::test]
async fn a_search_is_on_record_without_its_results_and_cannot_guess_a_code() {
    let (world, agent) = connected(&["--withhold-secrets"]).await;
    in_channel(&world, GENERAL, |channel| {
        _ = channel.say(COLLEAGUE, "Your verification code is 730418.")
    });
    let found = messages(&agent, "slack_search", json!({"query": "verification"})).await;
    assert!(
        found[0]["text"]
            .as_str()
            .unwrap()
            .contains("[withheld:code:")
    );
    for guess in ["730418", "7304", "111111"] {
        assert_eq!(
            messages(&agent, "slack_search", json!({"query": guess})).await,
            json!([])
        );
    }
    let log = json!(world.call(ListActivity::default()).await.unwrap()).to_string();
    assert!(
        log.contains("Searched Slack for “verification”: 1 found"),
        "{log}"
    );
    Evidence::default().with("the log", log).assert_free_of(&[
        "Your verification",
        "Design Team",
        GENERAL,
    ]);
}

#[tokio::test]
async fn an_error_under_200_is_never_an_empty_result_and_a_wait_holds_back_only_its_method() {
    let (world, agent) = connected(&[]).await;
    let search = json!({"query": "proofs"});
    world.sandbox.slack(|slack| slack.switches.no_search = true);
    refused(
        &agent,
        "slack_search",
        search.clone(),
        Code::ProviderRefused,
    )
    .await;
    world
        .sandbox
        .on("POST", "search.context")
        .times(2)
        .answer(200, json!({"ok": false, "error": "fatal_error"}));
    refused(
        &agent,
        "slack_search",
        search.clone(),
        Code::ProviderUnavailable,
    )
    .await;
    world.sandbox.on("POST", "search.context").answer_with(
        429,
        &[("retry-after", "60")],
        json!({"ok": false}),
    );
    refused(&agent, "slack_search", search, Code::RateLimited).await;

    world
        .sandbox
        .slack(|slack| slack.switches.unlisted = Some(slack::SHARED));
    assert_eq!(
        messages(&agent, "slack_read", json!({"channel": "printer"})).await[0]["author"],
        "Print Shop"
    );
}
