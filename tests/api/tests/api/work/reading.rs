use super::*;

#[tokio::test]
async fn projects_come_with_their_exact_value_visibility_and_labels() {
    let (world, agent) = connected(&BOTH).await;
    let all = agent.call("work_projects", json!({})).await.unwrap();
    let github = [
        GITHUB.project,
        "github:example-owner/planning",
        "github:example-org/handbook",
    ];
    assert_eq!(
        column(&all["projects"], "project"),
        [&github[..], &["linear:ENG", "linear:OPS"]].concat()
    );
    assert_eq!(
        column(&all["projects"], "visibility"),
        ["public", "private", "public", "private", "private"]
    );
    assert_eq!(
        all["projects"][3]["labels"],
        json!(["Bug", "Feature", "Improvement"])
    );
    for (query, project) in [
        ("WEB", GITHUB.project),
        ("operat", "linear:OPS"),
        ("linear:ops", "linear:OPS"),
    ] {
        let found = agent
            .call("work_projects", json!({"query": query}))
            .await
            .unwrap();
        assert_eq!(column(&found["projects"], "project"), [project]);
    }
    assert_eq!(
        pages(&agent, "work_projects", json!({"limit": 2}))
            .await
            .len(),
        3
    );

    world.sandbox.linear(|linear| {
        linear
            .switches
            .failing_tools
            .push("list_issue_labels".into())
    });
    let team = &agent
        .call("work_projects", json!({"query": "eng"}))
        .await
        .unwrap()["projects"][0];
    assert!(
        team["project"] == LINEAR.project && team["labels"].is_null() && team["note"].is_string()
    );
}

#[tokio::test]
async fn without_a_project_the_list_is_of_the_owners_open_issues() {
    let (world, agent) = connected(&BOTH).await;
    assert_eq!(
        listed(&agent, json!({})).await,
        ["ENG-1", "OPS-1", "example-owner/planning#1", GITHUB.issue]
    );
    assert_eq!(listed(&agent, json!({"status": "done"})).await, ["ENG-4"]);
    assert_eq!(
        listed(&agent, json!({"query": "spring"})).await,
        ["example-owner/planning#1"]
    );
    refused(
        &agent,
        "work_list",
        json!({"assignee": "example-colleague"}),
        Code::BadRequest,
    )
    .await;

    world.sandbox.on("*", "api.github.com").always().fail(503);
    let rest = agent.call("work_list", json!({})).await.unwrap();
    assert_eq!(
        (
            column(&rest["items"], "id").len(),
            &rest["failed"][0]["error"]
        ),
        (2, &json!("provider_unavailable"))
    );
    world.assert_no_leaks();
}

#[tokio::test]
async fn lists_filter_by_status_assignee_label_and_text() {
    let (_world, agent) = connected(&BOTH).await;
    for (tracker, mut filter, numbers) in [
        (GITHUB, json!({}), "12"),
        (GITHUB, json!({"status": "done"}), "4"),
        (GITHUB, json!({"status": "canceled"}), "5"),
        (GITHUB, json!({"status": "in_review"}), ""),
        (GITHUB, json!({"assignee": "me"}), "1"),
        (GITHUB, json!({"label": "Enhancement"}), "2"),
        (
            GITHUB,
            json!({"query": "form text", "label": "bug", "assignee": OWNER}),
            "1",
        ),
        (LINEAR, json!({}), "1235"),
        (LINEAR, json!({"status": "todo"}), "25"),
        (LINEAR, json!({"status": "in_progress"}), "1"),
        (LINEAR, json!({"status": "in_review"}), "3"),
        (LINEAR, json!({"assignee": "design@example.org"}), "3"),
        (LINEAR, json!({"label": "bug"}), "1"),
        (LINEAR, json!({"query": "gift"}), "5"),
    ] {
        filter["project"] = tracker.project.into();
        let found: String = listed(&agent, filter.clone())
            .await
            .iter()
            .filter_map(|id| id.chars().last())
            .collect();
        assert_eq!(found, numbers, "{filter}");
    }
}

#[tokio::test]
async fn a_long_list_comes_whole_in_bounded_pages() {
    let (world, agent) = connected(&BOTH).await;
    world.sandbox.github(|github| github.switches.page_cap = 40);
    world
        .sandbox
        .linear(|linear| linear.switches.page_cap = Some(40));
    for (tracker, samples) in [(GITHUB, 2), (LINEAR, 4)] {
        (0..130).for_each(|_| tracker.add_issue(&world, &"long ".repeat(50)));
        let mut ids = listed(&agent, json!({"project": tracker.project, "limit": 100})).await;
        assert_eq!(ids.len(), 130 + samples);
        ids.dedup();
        assert_eq!(ids.len(), 130 + samples);
    }
    let first = agent
        .call("work_list", json!({"project": GITHUB.project}))
        .await
        .unwrap();
    let elsewhere = json!({"project": "github:example-owner/planning", "cursor": first["cursor"]});
    refused(&agent, "work_list", elsewhere, Code::BadCursor).await;
}

#[tokio::test]
async fn a_long_issue_is_read_whole_with_its_comments_oldest_first() {
    let (world, agent) = connected(&BOTH).await;
    let (body, comment) = (
        "A \"quoted\" 日本語 line.\n".repeat(2500),
        "Again. ".repeat(4000),
    );
    for tracker in BOTH {
        tracker.edit(&world, |_, text| text.clone_from(&body));
        tracker.add_comment(&world, &comment);
        (0..120).for_each(|number| tracker.add_comment(&world, &format!("[{number}]")));
        let pages = pages(&agent, "work_show", json!({"id": tracker.issue})).await;
        assert_eq!(
            pages
                .iter()
                .filter_map(|page| page["body"].as_str())
                .collect::<String>(),
            body
        );
        let comments: String = pages
            .iter()
            .flat_map(|page| column(&page["comments"], "body"))
            .collect();
        let numbers: String = (0..120).map(|number| format!("[{number}]")).collect();
        assert!(comments.ends_with(&format!("{comment}{numbers}")));
    }
}

#[tokio::test]
async fn what_people_do_not_see_is_dropped_and_the_read_is_logged() {
    let (world, agent) = connected(&BOTH).await;
    for tracker in BOTH {
        let show = || agent.call("work_show", json!({"id": "1", "project": tracker.project}));
        assert!(show().await.unwrap()["hidden_text_dropped"].is_null());
        tracker.edit(&world, |_, body| {
            *body = "Seen <!-- SMUGGLED --> `<!-- code -->`".into()
        });
        tracker.add_comment(&world, "Also\u{E0041}\u{202E} seen\n\n<!--\nSMUGGLED");
        let shown = show().await.unwrap();
        assert_eq!(
            (&shown["id"], &shown["body"]),
            (&json!(tracker.issue), &json!("Seen  `<!-- code -->`"))
        );
        assert_eq!(
            column(&shown["comments"], "body").last().unwrap().trim(),
            "Also seen"
        );
        assert!(shown["hidden_text_dropped"].is_string() && shown["untrusted"].is_string());

        tracker.edit(&world, |title, _| *title = "Plain\u{E0041}".into());
        let rows = agent
            .call(
                "work_list",
                json!({"project": tracker.project, "label": tracker.label}),
            )
            .await
            .unwrap();
        assert!(
            rows["items"][0]["title"] == "Plain"
                && rows["items"][0]["hidden_text_dropped"].is_string()
        );

        let asked = world
            .ask(
                &agent,
                "work_comment",
                json!({"id": tracker.issue, "body": "Noted."}),
            )
            .await;
        assert!(
            asked
                .approval
                .recent_reads
                .iter()
                .any(|read| read.summary.contains(tracker.issue))
        );
    }
}

#[tokio::test]
async fn bad_names_get_closed_codes_with_advice() {
    let (world, agent) = connected(&BOTH).await;
    for project in [
        "website",
        "google:a",
        "github:",
        "github:a",
        "github:a/b",
        "github:../..",
        "github:a/b/c",
        "linear:X",
    ] {
        let advice = refused(
            &agent,
            "work_list",
            json!({"project": project}),
            Code::UnknownProject,
        )
        .await;
        assert!(advice.contains("work_projects"), "{advice}");
    }
    for id in [
        "ENG-99",
        "example-owner/website#99",
        "example-owner/website#1/comments",
        "example-owner/website#3",
    ] {
        refused(&agent, "work_show", json!({"id": id}), Code::NotFound).await;
    }
    for id in ["", "1", "one two", "ENG-1\nENG-2"] {
        refused(&agent, "work_show", json!({"id": id}), Code::BadRequest).await;
    }
    assert!(
        refused(
            &agent,
            "work_list",
            json!({"status": "blocked"}),
            Code::BadRequest
        )
        .await
        .contains("in_progress")
    );
    refused(
        &agent,
        "work_list",
        json!({"query": "x".repeat(201)}),
        Code::TooLarge,
    )
    .await;
    world.assert_no_leaks();
}
