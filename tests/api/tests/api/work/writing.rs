use super::*;
use vestibule_protocol::{Status, WorkFields, WorkStatus};
use vestibule_sandbox::google;

#[tokio::test]
async fn an_agent_creates_moves_and_comments_with_one_request_each() {
    for tracker in BOTH {
        let (world, agent) = connected(&[tracker]).await;
        let body = "Like ENG-2, with “quotes”, 日本語 and `code`.\n\n- one\n- two";
        let new = json!({
            "project": tracker.project, "title": "Fix \"it\"", "body": format!(
                "{body}\r\n"
            ), "status": "in_progress",
            "labels": ["BUG"], "assignee": "me",
        });
        let created = world.approved(&agent, "work_create", new.clone()).await;
        assert_eq!(created["status"], "confirmed", "{created}");
        assert_eq!(
            agent.call("work_create", new).await.unwrap(),
            created,
            "a silent retry is the same operation"
        );
        let id = &created["id"];
        let show = || async { agent.call("work_show", json!({"id": id})).await.unwrap() };
        let shown = show().await;
        assert_eq!(
            [&shown["title"], &shown["body"], &shown["status"]],
            ["Fix \"it\"", body, "in_progress"]
        );
        assert_eq!(
            [&shown["labels"][0], &shown["assignee"]],
            [tracker.label, tracker.owner]
        );
        assert_eq!(shown["link"], created["link"]);

        for status in ["in_review", "done", "todo", "canceled"] {
            let moved = world
                .approved(&agent, "work_update", json!({"id": id, "status": status}))
                .await;
            assert_eq!(
                [&moved["status"], &show().await["status"]],
                ["confirmed", status],
                "{moved}"
            );
        }
        assert_eq!(show().await["labels"], json!([tracker.label]));
        let cleared = json!({"id": id, "body": "", "labels": [], "assignee": ""});
        assert_eq!(
            world.approved(&agent, "work_update", cleared).await["status"],
            "confirmed"
        );
        let commented = world
            .approved(&agent, "work_comment", json!({"id": id, "body": body}))
            .await;
        assert_eq!(
            (&commented["status"], &commented["id"]),
            (&json!("confirmed"), id)
        );

        let shown = show().await;
        assert_eq!(
            json!([shown["body"], shown["labels"], shown["assignee"]]),
            json!(["", [], null])
        );
        assert_eq!(column(&shown["comments"], "body"), [body]);
        assert_eq!(writes(&world).len(), 7);
        assert!(
            world
                .sandbox
                .linear(|linear| linear.dangerous_calls().is_empty())
        );
        world.assert_no_leaks();
    }
}

#[tokio::test]
async fn an_update_shows_before_and_after_and_a_no_writes_nothing() {
    let (world, agent) = connected(&BOTH).await;
    for tracker in BOTH {
        let long = "More than a list of Linear's shows. ".repeat(30);
        tracker.edit(&world, |title, body| {
            (*title, *body) = ("Old".into(), long.clone())
        });
        let change = json!({
            "id": tracker.issue,
            "title": "New",
            "body": "Short",
            "status": "done",
            "assignee": ""
        });
        let asked = world.ask(&agent, "work_update", change).await;
        let WorkFields {
            title,
            body,
            assignee,
            ..
        } = work(&asked.approval).before.clone();
        assert_eq!(
            [title, body, assignee].map(Option::unwrap),
            ["Old", &long, tracker.owner]
        );
        assert_eq!(work(&asked.approval).after.status, Some(WorkStatus::Done));
        assert!(
            world
                .cli(&["approvals"])
                .await
                .success()
                .contains("Old → New")
        );
        asked.deny(None).await.unwrap();
        assert_eq!(asked.result().await.unwrap()["status"], "denied");
    }
    assert!(writes(&world).is_empty());
}

#[tokio::test]
async fn a_value_that_changed_while_the_owner_decided_is_not_overwritten() {
    let (world, agent) = connected(&BOTH).await;
    for tracker in BOTH {
        let retitle = world
            .ask(
                &agent,
                "work_update",
                json!({"id": tracker.issue, "title": "Mine"}),
            )
            .await;
        let rewrite = world
            .ask(
                &agent,
                "work_update",
                json!({"id": tracker.issue, "body": "Mine"}),
            )
            .await;
        tracker.edit(&world, |_, body| *body = "Theirs".into());
        let stopped = rewrite.approve().await.unwrap();
        assert_eq!(
            (stopped.status, stopped.problem.unwrap().error),
            (Status::Failed, Code::TargetChanged)
        );
        assert_eq!(retitle.approve().await.unwrap().status, Status::Confirmed);
        tracker.edit(&world, |title, body| {
            assert_eq!([&**title, body], ["Mine", "Theirs"])
        });
    }
    assert_eq!(writes(&world).len(), 2);
}

#[tokio::test]
async fn what_cannot_be_written_is_refused_before_the_owner_is_asked() {
    let (world, agent) = connected(&BOTH).await;
    for tracker in BOTH {
        for (field, value, code, advice) in [
            ("labels", json!(["bgu"]), Code::BadRequest, tracker.label),
            (
                "labels",
                json!(vec![tracker.label; 101]),
                Code::TooLarge,
                "100",
            ),
            ("labels", json!(["x".repeat(201)]), Code::TooLarge, "200"),
            (
                "assignee",
                json!("nobody-here"),
                Code::BadRequest,
                tracker.owner,
            ),
            ("title", json!(" "), Code::BadRequest, "title"),
            ("title", json!("two\nlines"), Code::BadRequest, "one line"),
            ("title", json!("é".repeat(256)), Code::TooLarge, "255"),
            ("body", json!("é".repeat(65_537)), Code::TooLarge, "65536"),
        ] {
            let mut new = json!({"project": tracker.project, "title": "Title"});
            new[field] = value;
            let said = refused(&agent, "work_create", new, code).await;
            assert!(said.contains(advice), "{said}");
        }
        refused(
            &agent,
            "work_update",
            json!({"id": tracker.issue}),
            Code::BadRequest,
        )
        .await;
        refused(
            &agent,
            "work_comment",
            json!({"id": tracker.issue, "body": "\n"}),
            Code::BadRequest,
        )
        .await;
    }
    assert_eq!(world.approvals().await, []);
    for tracker in BOTH {
        let longest = json!({
            "project": tracker.project,
            "title": "é".repeat(255),
            "body": "é".repeat(65_536)
        });
        assert_eq!(
            world.approved(&agent, "work_create", longest).await["status"],
            "confirmed"
        );
    }
    world.assert_no_leaks();
}

#[tokio::test]
async fn a_public_repository_is_a_warning_and_after_mail_a_severe_one() {
    let world = World::start().await;
    world.connect_github(OWNER).await;
    world
        .connect_google(google::OWNER, &[Grant::MailRead])
        .await;
    let agent = world
        .add_agent(
            "coder",
            &[Grant::MailRead, Grant::WorkRead, Grant::WorkWrite],
        )
        .await;
    let severities = async |project: &str, title: &str| {
        let asked = world
            .ask(
                &agent,
                "work_create",
                json!({"project": project, "title": title}),
            )
            .await;
        asked
            .approval
            .warnings
            .iter()
            .map(|warning| warning.severe)
            .collect::<Vec<_>>()
    };
    assert_eq!(severities(GITHUB.project, "Before").await, [false]);
    agent.call("mail_search", json!({})).await.unwrap();
    assert_eq!(severities(GITHUB.project, "After").await, [true]);
    assert!(
        severities("github:example-owner/planning", "Private")
            .await
            .is_empty()
    );

    world
        .cli(&["accounts", "disconnect", "google"])
        .await
        .success();
    assert_eq!(
        severities(GITHUB.project, "After disconnecting").await,
        [true]
    );
}

#[tokio::test]
async fn a_retry_is_recognised_although_another_write_came_between() {
    let (world, agent) = connected(&BOTH).await;
    for tracker in BOTH {
        let create = |title: &str| json!({"project": tracker.project, "title": title});
        let first = world.approved(&agent, "work_create", create("First")).await;
        world
            .approved(&agent, "work_create", create("Second"))
            .await;
        assert_eq!(
            agent.call("work_create", create("First")).await.unwrap(),
            first
        );
    }
    assert_eq!(writes(&world).len(), 4);
}
