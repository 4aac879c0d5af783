use crate::work::{GITHUB, connected, listed, refused, work, writes};
use serde_json::json;
use vestibule_protocol::{Code, Status};
use vestibule_sandbox::github::{PRIVATE_REPO, PUBLIC_REPO, READ_ONLY_REPO, Repo};

#[tokio::test]
async fn pages_of_pull_requests_are_passed_over() {
    let (world, agent) = connected(&[GITHUB]).await;
    world.sandbox.github(|github| {
        github.switches.page_cap = 2;
        (0..30).for_each(|_| github.repo(PUBLIC_REPO).add_issue("Pull").pull_request = true);
    });
    assert_eq!(
        listed(&agent, json!({"project": GITHUB.project})).await,
        [GITHUB.issue, "example-owner/website#2"]
    );
    let pull = json!({"id": "example-owner/website#3", "body": "Text"});
    assert!(
        refused(&agent, "work_comment", pull, Code::NotFound)
            .await
            .contains("pull request")
    );
}

#[tokio::test]
async fn a_renamed_repository_and_a_transferred_issue_are_followed() {
    let (world, agent) = connected(&[GITHUB]).await;
    world.sandbox.github(|github| {
        github.repo(PUBLIC_REPO).issue(2).transferred_to = Some((PRIVATE_REPO.into(), 2));
        github.repo(PUBLIC_REPO).rename("example-org/site");
    });
    assert_eq!(
        listed(&agent, json!({"project": GITHUB.project})).await,
        ["example-org/site#1"]
    );
    for (old, new) in [
        (GITHUB.issue, "example-org/site#1"),
        ("example-owner/website#2", "example-owner/planning#2"),
    ] {
        let asked = world
            .ask(&agent, "work_comment", json!({"id": old, "body": "Text"}))
            .await;
        assert_eq!(work(&asked.approval).item.as_ref().unwrap().id, new);
        assert_eq!(asked.approve().await.unwrap().status, Status::Confirmed);
    }
    assert_eq!(writes(&world).len(), 2);
}

#[tokio::test]
async fn links_and_redirects_lead_nowhere_but_the_api() {
    let (world, agent) = connected(&[GITHUB]).await;
    // In a sandbox home this address too would arrive at the fake, and be in its log.
    let elsewhere = "https://api.github.com.example.net/issues";
    world.sandbox.on("GET", "/issues").redirect(301, elsewhere);
    refused(&agent, "work_list", json!({}), Code::CustodyRefused).await;
    world.sandbox.on("GET", "/issues").answer_with(
        200,
        &[("link", &format!("<{elsewhere}>; rel=\"next\""))],
        "[]",
    );
    refused(&agent, "work_list", json!({}), Code::CustodyRefused).await;
    world
        .sandbox
        .on("GET", "/issues")
        .times(4)
        .redirect(301, "https://api.github.com/issues");
    refused(&agent, "work_list", json!({}), Code::BadProviderReply).await;
    assert!(world.sandbox.requests_to("*", "example.net").is_empty());

    world.sandbox.on("POST", "/comments").redirect(
        307,
        "https://api.github.com/repos/example-owner/planning/issues",
    );
    let result = world
        .approved(
            &agent,
            "work_comment",
            json!({"id": GITHUB.issue, "body": "Text"}),
        )
        .await;
    assert_eq!(
        (&result["status"], writes(&world).len()),
        (&json!("unknown"), 1)
    );
}

#[tokio::test]
async fn each_obstacle_has_its_own_advice() {
    let (world, agent) = connected(&[GITHUB]).await;
    let change = |change: fn(&mut Repo)| {
        world
            .sandbox
            .github(|github| change(github.repo(PUBLIC_REPO)))
    };
    let list = |code| {
        refused(
            &agent,
            "work_list",
            json!({"project": GITHUB.project}),
            code,
        )
    };
    let new = json!({"project": GITHUB.project, "title": "Title"});

    change(|repo| repo.archived = true);
    assert!(
        refused(&agent, "work_create", new.clone(), Code::ProviderRefused)
            .await
            .contains("archived")
    );
    change(|repo| repo.issue(2).deleted = true);
    refused(
        &agent,
        "work_show",
        json!({"id": "example-owner/website#2"}),
        Code::NotFound,
    )
    .await;
    change(|repo| repo.has_issues = false);
    list(Code::IssuesDisabled).await;
    refused(&agent, "work_create", new, Code::IssuesDisabled).await;
    refused(
        &agent,
        "work_show",
        json!({"id": GITHUB.issue}),
        Code::IssuesDisabled,
    )
    .await;
    change(|repo| repo.blocks_app = true);
    list(Code::AdminBlocked).await;
    change(|repo| repo.sso_required = true);
    assert!(
        list(Code::SsoRequired)
            .await
            .ends_with("https://github.com/orgs/example-owner/sso")
    );
    assert!(
        agent.call("work_list", json!({})).await.unwrap()["incomplete"]
            .as_str()
            .unwrap()
            .contains("sign-on")
    );
    world
        .sandbox
        .github(|github| github.switches.incomplete_search = true);
    assert!(
        agent
            .call("work_list", json!({"query": "a"}))
            .await
            .unwrap()["incomplete"]
            .is_string()
    );
    world.assert_no_leaks();
}

#[tokio::test]
async fn rate_limits_say_when_to_try_again() {
    let (world, agent) = connected(&[GITHUB]).await;
    world
        .sandbox
        .github(|github| github.limits.creations.limit = 0);
    let result = world
        .approved(
            &agent,
            "work_comment",
            json!({"id": GITHUB.issue, "body": "Text"}),
        )
        .await;
    assert_eq!(
        [&result["status"], &result["problem"]["error"]],
        ["failed", "rate_limited"]
    );
    assert!(result["problem"]["retry_after"].is_u64());
    for status in [403, 429] {
        // Which ends the wait that GitHub asked for.
        world.restart().await;
        world
            .sandbox
            .github(|github| (github.limits.primary.limit, github.limits.status) = (0, status));
        let problem = agent.call("work_list", json!({})).await.unwrap_err();
        assert!(
            problem.error == Code::QuotaSpent && problem.retry_after > Some(3000),
            "{problem:?}"
        );
    }
    world.assert_no_leaks();
}

#[tokio::test]
async fn what_github_would_ignore_or_refuse_is_refused_before_the_owner_is_asked() {
    let (world, agent) = connected(&[GITHUB]).await;
    world.sandbox.github(|github| {
        github.repo(READ_ONLY_REPO).issue(1).locked = true;
        github.repo(PRIVATE_REPO).archived = true;
        github
            .repo(PUBLIC_REPO)
            .archived_labels
            .push("enhancement".into());
    });
    let (foreign, theirs) = (
        format!("github:{READ_ONLY_REPO}"),
        format!("{READ_ONLY_REPO}#1"),
    );
    for (tool, arguments, advice) in [
        (
            "work_create",
            json!({"project": foreign, "title": "T", "status": "in_progress"}),
            "cannot set labels",
        ),
        (
            "work_create",
            json!({"project": foreign, "title": "T", "assignee": "example-colleague"}),
            "cannot set labels",
        ),
        (
            "work_update",
            json!({"id": theirs, "title": "T"}),
            "other people's issues",
        ),
        ("work_comment", json!({"id": theirs, "body": "T"}), "locked"),
        (
            "work_comment",
            json!({"id": format!("{PRIVATE_REPO}#1"), "body": "T"}),
            "archived",
        ),
        (
            "work_update",
            json!({"id": "example-owner/website#4", "status": "canceled"}),
            "to todo first",
        ),
        (
            "work_update",
            json!({"id": "example-owner/website#5", "status": "done"}),
            "to todo first",
        ),
        (
            "work_update",
            json!({"id": GITHUB.issue, "labels": ["enhancement"]}),
            "does not offer",
        ),
        (
            "work_list",
            json!({"project": GITHUB.project, "assignee": "nobody-at-all"}),
            "`assignee`",
        ),
    ] {
        let problem = agent.call(tool, arguments.clone()).await.unwrap_err();
        assert!(problem.message.contains(advice), "{arguments}: {problem}");
    }
    assert_eq!((world.approvals().await, writes(&world).len()), (vec![], 0));
    // An issue keeps an archived label that it has.
    let kept = json!({"id": "example-owner/website#2", "labels": ["enhancement", "bug"]});
    assert_eq!(
        world.approved(&agent, "work_update", kept).await["status"],
        "confirmed"
    );
}

#[tokio::test]
async fn what_github_silently_ignores_is_named() {
    let (world, agent) = connected(&[GITHUB]).await;
    let create = json!({
        "project": GITHUB.project,
        "title": "T",
        "status": "in_progress",
        "assignee": "example-colleague"
    });
    let asked = world.ask(&agent, "work_create", create).await;
    world
        .sandbox
        .github(|github| github.repo(PUBLIC_REPO).pushers.remove(0));
    assert_eq!(
        asked.approve().await.unwrap().differences,
        ["status", "labels", "assignee"]
    );
    let closed = json!({"project": GITHUB.project, "title": "Title", "status": "done"});
    refused(&agent, "work_create", closed, Code::UnknownState).await;
}

#[tokio::test]
async fn a_status_uses_the_repositorys_own_label_and_outlasts_new_labels() {
    let (world, agent) = connected(&[GITHUB]).await;
    world.sandbox.github(|github| {
        github
            .repo(PUBLIC_REPO)
            .labels
            .push("Status: In-Progress".into())
    });
    let labels = || {
        world
            .sandbox
            .github(|github| github.repo(PUBLIC_REPO).issue(1).labels.clone())
    };
    let asked = world
        .ask(
            &agent,
            "work_update",
            json!({"id": GITHUB.issue, "status": "in_progress"}),
        )
        .await;
    assert!(
        asked
            .approval
            .sheet()
            .rows()
            .contains(&("Labels", "bug → bug, Status: In-Progress".into()))
    );
    asked.approve().await.unwrap();
    world
        .approved(
            &agent,
            "work_update",
            json!({"id": GITHUB.issue, "labels": ["enhancement"]}),
        )
        .await;
    assert_eq!(labels(), ["enhancement", "Status: In-Progress"]);
    assert_eq!(
        listed(&agent, json!({"status": "in_progress"})).await,
        [GITHUB.issue]
    );
}

#[tokio::test]
async fn a_repository_that_became_public_or_was_replaced_gets_nothing() {
    let (world, agent) = connected(&[GITHUB]).await;
    let changes: [fn(&mut Repo); 2] = [|repo| repo.private = false, |repo| repo.id += 100];
    for change in changes {
        let new = json!({"project": format!("github:{PRIVATE_REPO}"), "title": "Private"});
        let asked = world.ask(&agent, "work_create", new).await;
        world
            .sandbox
            .github(|github| change(github.repo(PRIVATE_REPO)));
        assert_eq!(
            asked.approve().await.unwrap().problem.unwrap().error,
            Code::TargetChanged
        );
    }
    assert!(writes(&world).is_empty());
}
