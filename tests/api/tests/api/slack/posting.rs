use super::*;
use vestibule_protocol::{Approval, Status};

fn field(approval: &Approval, label: &str) -> String {
    approval
        .sheet()
        .fields
        .iter()
        .find(|it| it.label == label)
        .unwrap()
        .after()
}

fn posts(world: &World) -> usize {
    world.sandbox.requests_to("POST", "chat.postMessage").len()
}

fn hello(text: &str) -> Value {
    json!({"channel": "general", "text": text})
}

#[tokio::test]
async fn the_text_is_sent_literally_and_the_sheet_says_to_whom() {
    let (world, agent) = connected(&[]).await;
    let text = "<!channel> @here <@U0DESIGN01> *a* & b https://example.com/x 🙂\nSecond line";
    let asked = world.ask(&agent, "slack_post", hello(text)).await;
    let sheet = asked.approval.sheet();
    assert_eq!(
        (&*sheet.verb, sheet.text.as_deref(), sheet.warnings.len()),
        ("Send", Some(text), 0)
    );
    assert_eq!(field(&asked.approval, "Channel"), "#general");
    assert!(
        field(&asked.approval, "Audience").contains("everyone in the workspace")
            && posts(&world) == 0
    );
    assert_eq!(asked.approve().await.unwrap().status, Status::Confirmed);
    let sent = &messages(&agent, "slack_read", json!({"channel": "general"})).await[0];
    assert_eq!(
        (&sent["text"], &sent["author"]),
        (&json!(text), &json!("Account Owner"))
    );
    assert!(world.sandbox.slack(|slack| slack.loud_posts.is_empty()));

    let shared = world
        .ask(
            &agent,
            "slack_post",
            json!({"channel": "printer", "text": "Hi"}),
        )
        .await
        .approval;
    assert!(field(&shared, "Outsiders").contains("outside") && shared.warnings.len() == 1);
    let edited = world.edit(&shared, json!({"body": "Hello"})).await.unwrap();
    assert_eq!(
        world.approve(&edited).await.unwrap().status,
        Status::Confirmed
    );
    assert_eq!(
        in_channel(&world, slack::SHARED, |it| it.messages[1].text.clone()),
        "Hello"
    );
}

#[tokio::test]
async fn a_reply_shows_what_it_answers_and_joins_that_thread() {
    let (world, agent) = connected(&[]).await;
    let [first, reply] = in_channel(&world, GENERAL, |it| {
        [0, 1].map(|at| it.messages[at].ts.clone())
    });
    let asked = world
        .ask(
            &agent,
            "slack_post",
            json!({"thread": link_to(&reply), "text": "Good"}),
        )
        .await;
    assert!(
        asked
            .approval
            .source
            .as_ref()
            .unwrap()
            .text
            .starts_with("On Friday.")
    );
    assert_eq!(asked.approve().await.unwrap().status, Status::Confirmed);
    assert_eq!(
        in_channel(&world, GENERAL, |it| it.messages[3].parent.clone()),
        Some(first)
    );
}

#[tokio::test]
async fn a_deleted_parent_or_a_wider_audience_stops_the_post() {
    let (world, agent) = connected(&[]).await;
    let changes: [fn(&mut Channel, &str); 3] = [
        |channel, ts| channel.delete(ts),
        |channel, ts| {
            channel.reply(ts, COLLEAGUE, "A reply");
            channel.delete(ts);
        },
        |channel, _| channel.is_shared = true,
    ];
    for change in changes {
        let ts = in_channel(&world, GENERAL, |it| it.say(COLLEAGUE, "Well?").ts.clone());
        let asked = world
            .ask(
                &agent,
                "slack_post",
                json!({"channel": "general", "thread": ts, "text": "Yes"}),
            )
            .await;
        in_channel(&world, GENERAL, |it| {
            it.say(COLLEAGUE, "Something else");
            change(it, &ts);
        });
        let receipt = asked.approve().await.unwrap();
        assert_eq!(
            (receipt.status, receipt.problem.unwrap().error),
            (Status::Failed, Code::TargetChanged)
        );
    }
    assert_eq!(posts(&world), 0);
}

#[tokio::test]
async fn a_parent_that_goes_at_the_last_moment_is_reported() {
    let (world, agent) = connected(&[]).await;
    let ts = in_channel(&world, GENERAL, |it| it.messages[2].ts.clone());
    let asked = world
        .ask(
            &agent,
            "slack_post",
            json!({"thread": link_to(&ts), "text": "Yes"}),
        )
        .await;
    let gate = world.sandbox.on("POST", "chat.postMessage").hold_before();
    let deleting = async {
        gate.arrived().await;
        in_channel(&world, GENERAL, |it| {
            it.say(COLLEAGUE, "Something else");
            it.delete(&ts);
        });
        gate.release().await;
    };
    let receipt = tokio::join!(asked.approve(), deleting).0.unwrap();
    assert_eq!(
        (receipt.status, receipt.differences),
        (Status::Differs, vec!["thread".to_owned()])
    );
}

#[tokio::test]
async fn only_an_error_that_rules_the_post_out_is_a_failure() {
    let (world, agent) = connected(&[]).await;
    for (error, status) in [
        ("not_in_channel", "failed"),
        ("restricted_action_read_only_channel", "failed"),
        ("token_expired", "failed"),
        ("internal_error", "unknown"),
        ("fatal_error", "unknown"),
        ("a_new_error", "unknown"),
    ] {
        world
            .sandbox
            .on("POST", "chat.postMessage")
            .answer(200, json!({"ok": false, "error": error}));
        assert_eq!(
            world.approved(&agent, "slack_post", hello(error)).await["status"],
            status,
            "{error}"
        );
    }
    assert_eq!(posts(&world), 6);
}

#[tokio::test]
async fn without_its_marker_a_lost_post_is_only_a_candidate() {
    let (world, agent) = connected(&[]).await;
    world
        .sandbox
        .slack(|slack| slack.switches.drop_markers = true);
    assert_eq!(
        world.approved(&agent, "slack_post", hello("First")).await["status"],
        "confirmed"
    );
    world.sandbox.on("POST", "chat.postMessage").act_then_drop();
    let lost = world.approved(&agent, "slack_post", hello("Second")).await;
    assert!(
        lost["status"] == "unknown" && lost["candidates"].as_array().unwrap().len() == 1,
        "{lost}"
    );
}

#[tokio::test]
async fn a_wrong_post_is_refused_before_the_owner_is_asked() {
    let (world, agent) = connected(&[]).await;
    let ts = in_channel(&world, GENERAL, |it| it.messages[0].ts.clone());
    for (arguments, code) in [
        (hello(" "), Code::BadRequest),
        (hello("a\u{1b}b"), Code::BadRequest),
        (hello(&"a".repeat(3001)), Code::TooLarge),
        (json!({"text": "Hi"}), Code::BadRequest),
        (
            json!({"channel": "general", "thread": "yesterday", "text": "Hi"}),
            Code::BadRequest,
        ),
        (
            json!({"channel": "printer", "thread": link_to(&ts), "text": "Hi"}),
            Code::BadRequest,
        ),
        (
            json!({"channel": slack::DIRECT, "text": "Hi"}),
            Code::NotFound,
        ),
    ] {
        refused(&agent, "slack_post", arguments, code).await;
    }
    let reader = world.add_agent("reader", &[Grant::SlackRead]).await;
    refused(&reader, "slack_post", hello("Hi"), Code::NotGranted).await;
    assert_eq!(world.approvals().await, []);
}

#[tokio::test]
async fn a_message_to_outsiders_warns_severely_after_a_read_of_private_notes() {
    let (world, _) = connected(&[]).await;
    world
        .connect_notion(vestibule_sandbox::notion::STUDIO)
        .await;
    let agent = world
        .add_agent("both", &[Grant::SlackPost, Grant::NotionRead])
        .await;
    agent
        .call("notion_search", json!({"query": "launch"}))
        .await
        .unwrap();
    let post = json!({"channel": "printer", "text": "Hi"});
    let warnings = world
        .ask(&agent, "slack_post", post)
        .await
        .approval
        .warnings;
    assert!(warnings[0].severe && warnings[0].text.contains("private chat or notes"));
}
