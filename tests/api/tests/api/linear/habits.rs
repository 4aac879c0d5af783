//! What recordings of the real Linear show.

use crate::work::{LINEAR, connected, listed, refused, writes};
use serde_json::json;
use vestibule_protocol::Code;
use vestibule_sandbox::linear::{Label, STUDIO};

#[tokio::test]
async fn a_missing_issue_is_not_found_and_an_archived_one_is_not_open() {
    let (world, agent) = connected(&[LINEAR]).await;
    refused(&agent, "work_show", json!({"id": "ENG-99"}), Code::NotFound).await;
    refused(
        &agent,
        "work_comment",
        json!({"id": "ENG-99", "body": "Text"}),
        Code::NotFound,
    )
    .await;
    world
        .sandbox
        .linear(|linear| linear.workspace(STUDIO).issue("ENG-2").archived = true);
    assert_eq!(
        listed(&agent, json!({"project": LINEAR.project})).await,
        ["ENG-1", "ENG-3", "ENG-5"]
    );
    assert_eq!(
        agent
            .call("work_show", json!({"id": "ENG-2"}))
            .await
            .unwrap()["archived"],
        true
    );
}

#[tokio::test]
async fn links_that_linear_rewrites_are_confirmed_and_read_as_they_were_written() {
    let (world, agent) = connected(&[LINEAR]).await;
    let body = "Fixed in https://github.com/example/site/pull/162, as ENG-2 asks. See \
        https://example.com/notes and ![form](https://uploads.linear.app/a/b)";
    for tool in ["work_comment", "work_update"] {
        assert_eq!(
            world
                .approved(&agent, tool, json!({"id": "ENG-1", "body": body}))
                .await["status"],
            "confirmed"
        );
    }
    let shown = agent
        .call("work_show", json!({"id": "ENG-1"}))
        .await
        .unwrap();
    assert!(
        shown["body"].as_str().unwrap().starts_with(&body[..66]),
        "{shown:#}"
    );
    assert!(
        ["<pull-request", "<linear-", "signature="]
            .iter()
            .all(|tag| !shown.to_string().contains(tag)),
        "{shown:#}"
    );
}

#[tokio::test]
async fn the_plans_limit_is_named() {
    let (world, agent) = connected(&[LINEAR]).await;
    world
        .sandbox
        .linear(|linear| linear.workspace(STUDIO).issue_limit = Some(6));
    let result = world
        .approved(
            &agent,
            "work_create",
            json!({"project": LINEAR.project, "title": "T"}),
        )
        .await;
    assert!(
        result["status"] == "failed" && result["problem"].to_string().contains("plan's limit"),
        "{result:#}"
    );
}

#[tokio::test]
async fn labels_of_a_group_are_written_by_id_and_retired_ones_are_not_offered() {
    let (world, agent) = connected(&[LINEAR]).await;
    let retired = Label {
        retired: true,
        ..Label::from("Legacy")
    };
    world.sandbox.linear(|it| {
        it.workspace(STUDIO)
            .labels
            .extend(["Size/Small".into(), "Size/Large".into(), retired])
    });
    assert!(
        !agent
            .call("work_projects", json!({"query": "ENG"}))
            .await
            .unwrap()
            .to_string()
            .contains("Legacy")
    );
    for labels in [json!(["Legacy"]), json!(["Small", "Large"])] {
        refused(
            &agent,
            "work_update",
            json!({"id": "ENG-1", "labels": labels}),
            Code::BadRequest,
        )
        .await;
    }
    assert!(writes(&world).is_empty());
    let result = world
        .approved(
            &agent,
            "work_update",
            json!({"id": "ENG-1", "labels": ["Bug", "Size → Small"]}),
        )
        .await;
    assert_eq!(result["status"], "confirmed");
    assert_eq!(
        world
            .sandbox
            .linear(|linear| linear.workspace(STUDIO).issue("ENG-1").labels.clone()),
        ["Bug", "Small"]
    );
}

#[tokio::test]
async fn an_old_teams_open_issues_are_found_without_reading_its_closed_ones() {
    let (world, agent) = connected(&[LINEAR]).await;
    world.sandbox.linear(|it| {
        (0..1500).for_each(|_| it.workspace(STUDIO).add_issue("ENG", "Old").state = "Done".into())
    });
    world.sandbox.clear_requests();
    assert_eq!(
        listed(&agent, json!({"project": LINEAR.project})).await,
        ["ENG-1", "ENG-2", "ENG-3", "ENG-5"]
    );
    assert!(world.sandbox.requests().len() < 10);
}

#[tokio::test]
async fn a_team_with_no_issue_is_found_by_its_key_with_or_without_get_team() {
    let (world, agent) = connected(&[LINEAR]).await;
    world.sandbox.linear(|linear| {
        linear
            .workspace(STUDIO)
            .issues
            .retain(|issue| issue.team != "OPS")
    });
    for _ in ["with", "without"] {
        assert_eq!(
            listed(&agent, json!({"project": "linear:OPS"})).await,
            [""; 0]
        );
        refused(
            &agent,
            "work_list",
            json!({"project": "linear:NONE"}),
            Code::UnknownProject,
        )
        .await;
        world
            .sandbox
            .linear(|linear| linear.switches.removed_tools.push("get_team".into()));
        world.restart().await;
    }
}
