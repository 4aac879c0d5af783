//! Notion, where it differs from the other providers.

use crate::live_check::{check, not_held};
use crate::work::{column, pages, refused};
use serde_json::{Value, json};
use vestibule_harness::{Agent, World};
use vestibule_protocol::{Code, Grant, Status};
use vestibule_sandbox::notion::{DATABASE, HANDBOOK, LABS, LAUNCH, RESEARCH, STUDIO};

async fn connected(flags: &[&str]) -> (World, Agent) {
    let world = World::start().await;
    world.connect_notion(STUDIO).await;
    let agent = world
        .add_agent_with("agent", &[Grant::NotionRead, Grant::NotionWrite], flags)
        .await;
    (world, agent)
}

fn new_page(title: &str, body: &str) -> Value {
    json!({"parent": LAUNCH, "title": title, "body": body})
}

#[tokio::test]
async fn a_search_gives_only_notions_own_pages_and_a_link_is_read_in_its_workspace() {
    let (world, agent) = connected(&[]).await;
    world.connect_notion(LABS).await;
    world
        .cli(&["accounts", "share", "Labs Notes", "agent"])
        .await
        .success();
    let found = agent
        .call("notion_search", json!({"query": "launch"}))
        .await
        .unwrap();
    assert_eq!(column(&found["pages"], "id"), [LAUNCH, RESEARCH]);
    assert!(!found.to_string().contains("private mail"));

    let link = format!("https://www.notion.so/studio/Launch-plan-{LAUNCH}?pvs=4");
    let page = agent
        .call("notion_read", json!({"url": link}))
        .await
        .unwrap();
    assert_eq!(
        page["properties"],
        json!({"Status": "In progress", "Tags": "Print, Spring"})
    );
    assert_eq!(page["path"], "Handbook / Launch plan");
    assert_eq!(
        page["text"],
        "## Dates\n- The **proofs** are due on 12 March.\n"
    );
    assert_eq!(
        agent
            .call("notion_read", json!({"id": RESEARCH}))
            .await
            .unwrap()["account"],
        "Labs Notes"
    );
    for (id, code) in [
        (DATABASE, Code::BadRequest),
        ("https://mail.example.com/19b0", Code::BadRequest),
        (&"0".repeat(32), Code::NotFound),
    ] {
        refused(&agent, "notion_read", json!({"id": id}), code).await;
    }
}

#[tokio::test]
async fn a_long_page_continues_with_its_secrets_withheld_and_says_what_is_missing() {
    let (world, agent) = connected(&["--withhold-secrets"]).await;
    let filler = "Some plain words. ".repeat(2000);
    world.sandbox.notion(|notion| {
        notion.page(LAUNCH).content = format!("{filler}\nYour verification code is 730418.\nEnd.");
        notion.page(LAUNCH).properties = json!({"Temporary password": "t7#Qm!x2Lp"});
    });
    let all = json!(pages(&agent, "notion_read", json!({"id": LAUNCH})).await);
    let text = column(&all, "text").concat();
    assert!(text.starts_with(&filler) && text.ends_with("End.") && all[1].is_object());
    assert!(
        !all.to_string().contains("730418") && !all.to_string().contains("x2Lp"),
        "{}",
        all[0]["properties"]
    );
    refused(
        &agent,
        "notion_search",
        json!({"query": "730418"}),
        Code::BadRequest,
    )
    .await;

    world
        .sandbox
        .notion(|notion| notion.switches.truncate_at = Some(1));
    refused(
        &agent,
        "notion_read",
        json!({"id": LAUNCH, "cursor": all[0]["cursor"]}),
        Code::BadCursor,
    )
    .await;
    let cut = agent
        .call("notion_read", json!({"id": LAUNCH}))
        .await
        .unwrap();
    assert!(cut["problems"][0].as_str().unwrap().contains("left out"));
}

#[tokio::test]
async fn a_shape_that_is_not_understood_is_never_an_empty_success() {
    let (world, agent) = connected(&[]).await;
    world
        .sandbox
        .notion(|notion| notion.switches.new_shapes = true);
    for (tool, arguments) in [
        ("notion_search", json!({"query": "launch"})),
        ("notion_read", json!({"id": LAUNCH})),
    ] {
        assert!(
            refused(&agent, tool, arguments, Code::BadProviderReply)
                .await
                .contains("does not understand")
        );
    }
    assert_eq!(not_held(&check(&world, &[], 0).await.1).len(), 1);

    world
        .sandbox
        .notion(|notion| notion.switches.rate_limit = Some(40));
    let limited = agent
        .call("notion_read", json!({"id": LAUNCH}))
        .await
        .unwrap_err();
    assert_eq!(
        (limited.error, limited.retry_after),
        (Code::RateLimited, Some(40))
    );
}

#[tokio::test]
async fn a_new_page_names_its_parent_and_its_receipt_compares_what_is_visible() {
    let (world, agent) = connected(&[]).await;
    world
        .sandbox
        .notion(|notion| notion.switches.bold_in_tags = true);
    let body = "##### Notes\n\n* **Bold**, at example.com\n* a <span> that stays";
    let asked = world
        .ask(
            &agent,
            "notion_create_page",
            new_page("Minutes [draft] *1*", body),
        )
        .await;
    assert_eq!(
        asked.approval.sheet().fields[0].after(),
        "Handbook / Launch plan"
    );
    assert_eq!(asked.approve().await.unwrap().status, Status::Confirmed);
    assert!(
        world
            .sandbox
            .notion(|notion| notion.pages.last().unwrap().content.contains("\\<span>"))
    );

    let asked = world
        .ask(&agent, "notion_create_page", new_page("Costs", "Pay 5"))
        .await
        .approval;
    let edited = world.edit(&asked, json!({"body": "Pay 6"})).await.unwrap();
    let gate = world
        .sandbox
        .on("POST", "/mcp")
        .containing("allow_async")
        .hold_after();
    let changing = async {
        gate.arrived().await;
        world
            .sandbox
            .notion(|notion| notion.pages.last_mut().unwrap().content += "0");
        gate.release().await;
    };
    assert_eq!(
        tokio::join!(world.approve(&edited), changing)
            .0
            .unwrap()
            .differences,
        ["body"]
    );

    let asked = world
        .ask(&agent, "notion_create_page", new_page("Moved", ""))
        .await;
    world
        .sandbox
        .notion(|notion| notion.page(LAUNCH).parent = None);
    assert_eq!(
        asked.approve().await.unwrap().problem.unwrap().error,
        Code::TargetChanged
    );
}

#[tokio::test]
async fn what_would_act_beyond_one_page_is_refused_before_the_owner_is_asked() {
    let (world, agent) = connected(&[]).await;
    let moving = format!("<page url=\"https://app.notion.com/p/{HANDBOOK}\">Handbook</page>");
    for arguments in [
        new_page("Move", &moving),
        new_page("Picture", "![a](https://example.com/a.png)"),
        new_page(" ", "No title"),
        json!({"parent": DATABASE, "title": "Row"}),
    ] {
        refused(&agent, "notion_create_page", arguments, Code::BadRequest).await;
    }
    assert_eq!(world.approvals().await, []);
}

#[tokio::test]
async fn a_failure_after_saving_is_unknown_and_only_the_new_namesake_is_a_candidate() {
    let (world, agent) = connected(&[]).await;
    world
        .approved(&agent, "notion_create_page", new_page("Minutes", "First"))
        .await;
    world
        .sandbox
        .notion(|notion| notion.switches.fail_after_saving = true);
    let lost = world
        .approved(&agent, "notion_create_page", new_page("Minutes", "Second"))
        .await;
    let saved = world
        .sandbox
        .notion(|notion| notion.pages.last().unwrap().url());
    assert_eq!(
        (&lost["status"], &lost["candidates"]),
        (&json!("unknown"), &json!([saved]))
    );
}

#[tokio::test]
async fn the_live_check_creates_one_page_and_reports_no_content() {
    let (world, _) = connected(&[]).await;
    let (finished, report) = check(&world, &["--project", &format!("notion:{HANDBOOK}")], 1).await;
    finished.success();
    assert_eq!(report["writes"][0]["status"], "confirmed");
    for private in ["Handbook", "Studio", HANDBOOK] {
        assert!(
            !report.to_string().contains(private),
            "{private} is in {report:#}"
        );
    }
}
