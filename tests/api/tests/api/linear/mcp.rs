use crate::work::{LINEAR, connected, listed, pages, refused, writes};
use serde_json::{Value, json};
use vestibule_harness::World;
use vestibule_protocol::Code;
use vestibule_sandbox::linear::{Era, STUDIO};

fn comment(text: &str) -> Value {
    json!({"id": LINEAR.issue, "body": text})
}

/// Changes the next JSON answer to a request that holds `text`.
fn edit(world: &World, text: &str, change: impl Fn(&mut Value) + Send + Sync + 'static) {
    world
        .sandbox
        .linear(|linear| linear.switches.json_answers = true);
    world
        .sandbox
        .on("POST", "/mcp")
        .containing(text)
        .edit(change);
}

#[tokio::test]
async fn both_eras_and_both_encodings_work_even_when_the_server_changes() {
    let (world, agent) = connected(&[LINEAR]).await;
    for (round, era) in [Era::Handshake, Era::Discover, Era::Both, Era::Handshake]
        .into_iter()
        .enumerate()
    {
        for json in [false, true] {
            world.sandbox.linear(|it| {
                (
                    it.switches.era,
                    it.switches.json_answers,
                    it.switches.omit_uuid,
                ) = (era, json, json)
            });
            let result = world
                .approved(&agent, "work_comment", comment(&format!("{round} {json}")))
                .await;
            assert_eq!(result["status"], "confirmed", "{era:?} {json}");
        }
    }
    assert_eq!(writes(&world).len(), 8);
    world.assert_no_leaks();
}

#[tokio::test]
async fn reads_share_one_handshake() {
    let (world, agent) = connected(&[LINEAR]).await;
    listed(&agent, json!({})).await;
    world.sandbox.clear_requests();
    listed(&agent, json!({"status": "all"})).await;
    assert_eq!(world.sandbox.requests().len(), 1);
}

#[tokio::test]
async fn a_tool_or_argument_that_is_no_longer_listed_is_not_called() {
    let (world, agent) = connected(&[LINEAR]).await;
    let asked = world
        .ask(
            &agent,
            "work_update",
            json!({"id": LINEAR.issue, "status": "done"}),
        )
        .await;
    edit(&world, "tools/list", |answer| {
        for tool in answer["result"]["tools"].as_array_mut().unwrap() {
            tool["inputSchema"]["properties"]
                .as_object_mut()
                .unwrap()
                .remove("state");
        }
    });
    assert_eq!(
        asked.approve().await.unwrap().problem.unwrap().error,
        Code::BadProviderReply
    );

    world
        .sandbox
        .linear(|linear| linear.switches.removed_tools.push("save_comment".into()));
    world.restart().await;
    assert!(
        refused(
            &agent,
            "work_comment",
            comment("Text"),
            Code::BadProviderReply
        )
        .await
        .contains("save_comment")
    );
    assert!(writes(&world).is_empty());
}

#[tokio::test]
async fn a_failed_save_is_failed_only_where_it_certainly_wrote_nothing() {
    let (world, agent) = connected(&[LINEAR]).await;
    let failure = |text: &str| {
        (
            "result",
            json!({"content": [{"type": "text", "text": text}], "isError": true}),
        )
    };
    let answers = [
        (failure("Input validation error: ECHOED"), "failed"),
        (failure("Error: Could not find issue ECHOED"), "failed"),
        (
            failure(r#"{"error": "x", "message": "ECHOED", "status": 400}"#),
            "failed",
        ),
        (
            failure(r#"{"error": "x", "message": "ECHOED", "status": 500}"#),
            "unknown",
        ),
        (failure("Error: ECHOED timed out"), "unknown"),
        (
            ("error", json!({"code": -32602, "message": "ECHOED"})),
            "failed",
        ),
        (
            ("error", json!({"code": -32603, "message": "ECHOED"})),
            "unknown",
        ),
        (
            (
                "result",
                json!({"content": [{"type": "text", "text": "ECHOED"}]}),
            ),
            "unknown",
        ),
        (
            (
                "result",
                json!({"resultType": "input_required", "requestState": "ECHOED"}),
            ),
            "unknown",
        ),
    ];
    let count = answers.len();
    for (number, ((field, content), status)) in answers.into_iter().enumerate() {
        edit(&world, "save_comment", move |answer| {
            *answer = json!({"jsonrpc": "2.0", "id": answer["id"], field: content})
        });
        assert_eq!(
            world
                .approved(&agent, "work_comment", comment(&number.to_string()))
                .await["status"],
            status,
            "{number}"
        );
    }
    assert_eq!(writes(&world).len(), count);

    world
        .sandbox
        .on("POST", "/mcp")
        .containing("server/discover")
        .always()
        .fail(503);
    assert_eq!(
        world
            .approved(&agent, "work_comment", comment("Never sent"))
            .await["status"],
        "failed"
    );
    world
        .sandbox
        .linear(|linear| linear.switches.failing_tools.push("list_issues".into()));
    refused(&agent, "work_list", json!({}), Code::ProviderUnavailable).await;
    world.sandbox.on("POST", "/mcp").answer_with(
        429,
        &[("retry-after", "7")],
        r#"{"error": "{secrets}"}"#,
    );
    assert!(
        refused(&agent, "work_list", json!({}), Code::RateLimited)
            .await
            .contains("7 seconds")
    );
    world.evidence().assert_free_of(&["ECHOED"]);
    world.assert_no_leaks();
}

#[tokio::test]
async fn what_linear_silently_ignores_is_named() {
    let (world, agent) = connected(&[LINEAR]).await;
    world.sandbox.linear(|linear| {
        linear.switches.ignored_arguments = vec!["state".into(), "description".into()]
    });
    let change = json!({"id": LINEAR.issue, "title": "New", "body": "New", "status": "done"});
    let result = world.approved(&agent, "work_update", change).await;
    assert_eq!(
        json!([result["status"], result["differences"]]),
        json!(["differs", ["body", "status"]])
    );
}

#[tokio::test]
async fn a_status_becomes_one_of_the_teams_own_states() {
    let (world, agent) = connected(&[LINEAR]).await;
    let advice = refused(
        &agent,
        "work_update",
        json!({"id": "OPS-1", "status": "in_review"}),
        Code::UnknownState,
    )
    .await;
    assert!(
        advice.ends_with("todo, in_progress, done, canceled."),
        "{advice}"
    );
    world.sandbox.linear(|linear| {
        linear.workspace(STUDIO).teams[1]
            .states
            .iter_mut()
            .skip(2)
            .for_each(|state| state.name.insert_str(0, "Our "));
    });
    for (status, state) in [
        ("canceled", "Our Canceled"),
        ("in_progress", "Our In Progress"),
        ("todo", "Todo"),
    ] {
        world
            .approved(
                &agent,
                "work_update",
                json!({"id": "OPS-1", "status": status}),
            )
            .await;
        assert_eq!(
            agent
                .call("work_show", json!({"id": "OPS-1"}))
                .await
                .unwrap()["state"],
            state
        );
    }
}

#[tokio::test]
async fn a_team_with_no_issue_is_found_by_key_and_by_name() {
    let (world, agent) = connected(&[LINEAR]).await;
    world.sandbox.linear(|linear| {
        linear
            .workspace(STUDIO)
            .issues
            .retain(|issue| issue.team != "OPS")
    });
    let new = |project| json!({"project": project, "title": project});
    let by_key = world.ask(&agent, "work_create", new("linear:ops")).await;
    let by_name = world
        .ask(&agent, "work_create", new("linear:Operations"))
        .await;
    assert_eq!(by_key.approve().await.unwrap().id.unwrap(), "OPS-1");
    assert_eq!(by_name.approve().await.unwrap().id.unwrap(), "OPS-2");
}

#[tokio::test]
async fn a_search_that_always_claims_more_ends() {
    let (world, agent) = connected(&[LINEAR]).await;
    world
        .sandbox
        .linear(|linear| linear.switches.page_cap = Some(2));
    (0..9).for_each(|_| LINEAR.add_issue(&world, "Needle"));
    let found = pages(
        &agent,
        "work_list",
        json!({"project": LINEAR.project, "query": "needle"}),
    )
    .await;
    assert!(found.len() == 1 && found[0]["incomplete"].is_string());
}

#[tokio::test]
async fn a_move_between_two_states_of_one_status_is_shown_and_checked() {
    let (world, agent) = connected(&[LINEAR]).await;
    world.sandbox.linear(|linear| {
        linear.workspace(STUDIO).issue(LINEAR.issue).state = "Backlog".into();
        linear.switches.ignored_arguments = vec!["state".into()];
    });
    let asked = world
        .ask(
            &agent,
            "work_update",
            json!({"id": LINEAR.issue, "status": "todo"}),
        )
        .await;
    assert!(
        asked
            .approval
            .sheet()
            .rows()
            .contains(&("Status", "todo (Backlog) → todo (Todo)".into()))
    );
    assert_eq!(asked.approve().await.unwrap().differences, ["status"]);
}
