//! An agent's grants and its list of projects.

use super::*;
use vestibule_protocol::Status;
use vestibule_sandbox::github::PRIVATE_REPO;

async fn limited(world: &World, name: &str, projects: &[&str]) -> Agent {
    world
        .add_agent_with(
            name,
            WORK,
            &projects
                .iter()
                .flat_map(|it| ["--project", it])
                .collect::<Vec<_>>(),
        )
        .await
}

async fn assert_out_of_reach(agent: &Agent, id: &str) {
    refused(agent, "work_show", json!({"id": id}), Code::NotGranted).await;
    refused(
        agent,
        "work_update",
        json!({"id": id, "title": "Title"}),
        Code::NotGranted,
    )
    .await;
    refused(
        agent,
        "work_comment",
        json!({"id": id, "body": "Text"}),
        Code::NotGranted,
    )
    .await;
}

#[tokio::test]
async fn an_agent_reaches_only_its_projects_and_learns_nothing_of_others() {
    let (world, _) = connected(&BOTH).await;
    for (name, team) in [("by-key", "linear:eng"), ("by-name", "linear:Engineering")] {
        let agent = limited(&world, name, &[GITHUB.project, team]).await;
        let projects = agent.call("work_projects", json!({})).await.unwrap();
        assert_eq!(
            column(&projects["projects"], "project")
                .join(" ")
                .to_lowercase(),
            format!("{} {team}", GITHUB.project).to_lowercase()
        );
        assert_eq!(
            listed(&agent, json!({})).await,
            [LINEAR.issue, GITHUB.issue]
        );
        assert!(listed(&agent, json!({"query": "spring"})).await.is_empty());
        for project in ["linear:ENG", "linear:engineering"] {
            let new = json!({"project": project, "title": format!("{name} in {project}")});
            assert_eq!(
                world.approved(&agent, "work_create", new).await["status"],
                "confirmed"
            );
        }

        for project in [
            "github:example-owner/planning",
            "github:example-owner/none",
            "linear:Operations",
            "linear:X",
        ] {
            refused(
                &agent,
                "work_list",
                json!({"project": project}),
                Code::NotGranted,
            )
            .await;
            refused(
                &agent,
                "work_create",
                json!({"project": project, "title": "Title"}),
                Code::NotGranted,
            )
            .await;
        }
        for id in [
            "example-owner/planning#1",
            "example-owner/planning#9",
            "OPS-1",
            "OPS-9",
        ] {
            assert_out_of_reach(&agent, id).await;
        }
        refused(
            &agent,
            "work_show",
            json!({"id": "OPS-1", "project": team}),
            Code::NotGranted,
        )
        .await;
    }
    assert_eq!(writes(&world).len(), 4);
}

#[tokio::test]
async fn the_list_applies_to_where_a_thing_is_now() {
    let (world, _) = connected(&BOTH).await;
    let agent = limited(&world, "limited", &[GITHUB.project, LINEAR.project]).await;
    let waiting = world
        .ask(
            &agent,
            "work_comment",
            json!({"id": GITHUB.issue, "body": "Early"}),
        )
        .await;
    world.sandbox.github(|github| {
        github.repo(PUBLIC_REPO).issue(1).transferred_to = Some((PRIVATE_REPO.into(), 2))
    });
    assert_out_of_reach(&agent, GITHUB.issue).await;
    let stopped = waiting.approve().await.unwrap();
    assert_eq!(
        (stopped.status, stopped.problem.unwrap().error),
        (Status::Failed, Code::TargetChanged)
    );

    world
        .sandbox
        .github(|github| github.repo(PUBLIC_REPO).rename("example-org/moved"));
    assert_out_of_reach(&agent, "example-owner/website#2").await;
    refused(
        &agent,
        "work_list",
        json!({"project": GITHUB.project}),
        Code::NotGranted,
    )
    .await;

    // Linear answers to an issue's old id, and to its UUID, with the issue as it is now.
    world
        .sandbox
        .linear(|linear| linear.switches.json_answers = true);
    world
        .sandbox
        .on("POST", "/mcp")
        .containing("get_issue")
        .always()
        .edit(|answer| {
            let text = &mut answer["result"]["content"][0]["text"];
            *text = text
                .as_str()
                .unwrap()
                .replace("ENG-1", "OPS-2")
                .replace("Engineering", "Operations")
                .into();
        });
    assert_out_of_reach(&agent, LINEAR.issue).await;
    assert!(writes(&world).is_empty());
}

#[tokio::test]
async fn search_text_stays_text() {
    let (world, _) = connected(&[GITHUB]).await;
    let agent = limited(&world, "limited", &[GITHUB.project]).await;
    for text in [
        "repo:example-owner/planning",
        "\" repo:example-owner/planning \"",
        "\\\" OR is:pr -label:bug",
    ] {
        for filter in [json!({"query": text}), json!({"query": "a", "label": text})] {
            let mut arguments = filter;
            arguments["project"] = GITHUB.project.into();
            assert!(listed(&agent, arguments).await.is_empty());
            let sent = world
                .sandbox
                .requests_to("GET", "/search/issues")
                .pop()
                .unwrap();
            let unquoted: String = sent.param("q").unwrap().split('"').step_by(2).collect();
            assert_eq!(
                unquoted.replace("label:", "").trim(),
                "is:issue repo:example-owner/website state:open"
            );
        }
    }
}

#[tokio::test]
async fn reading_and_writing_are_separate_grants() {
    let (world, _) = connected(&[GITHUB]).await;
    let reader = world.add_agent("reader", &[Grant::WorkRead]).await;
    refused(
        &reader,
        "work_comment",
        json!({"id": GITHUB.issue, "body": "Text"}),
        Code::NotGranted,
    )
    .await;
    let filer = world.add_agent("filer", &[Grant::WorkWrite]).await;
    assert_out_of_reach(&filer, GITHUB.issue).await;
    let filed = world
        .approved(
            &filer,
            "work_create",
            json!({"project": GITHUB.project, "title": "Filed"}),
        )
        .await;
    assert_eq!(filed["status"], "confirmed");
}
