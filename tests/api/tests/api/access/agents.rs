//! An agent has its own grants, accounts and operations, and no more.

use serde_json::{Value, json};
use vestibule_harness::{Agent, World, draft};
use vestibule_protocol::*;
use vestibule_sandbox::google::{OWNER, WORK};

const MAIL: &[Grant] = &[Grant::MailRead, Grant::MailDraft];

async fn error_of(agent: &Agent, tool: &str, arguments: Value) -> Code {
    agent.call(tool, arguments).await.unwrap_err().error
}

fn allowing(name: &str, grants: &[Grant], accounts: &[&str]) -> UpdateAgent {
    let (grants, accounts) = (
        grants.iter().copied().collect(),
        accounts.iter().map(|it| it.to_string()).collect(),
    );
    UpdateAgent {
        name: name.into(),
        allowance: Allowance {
            grants,
            accounts,
            ..Allowance::default()
        },
    }
}

#[tokio::test]
async fn each_tool_needs_its_own_grant_from_the_next_call_on() {
    let world = World::start().await;
    world
        .connect_google(
            OWNER,
            &[Grant::MailDraft, Grant::CalendarRead, Grant::DriveRead],
        )
        .await;
    let agent = world.add_agent("coder", Grant::ALL).await;
    agent.call("mail_search", json!({})).await.unwrap();
    let id = json!({"id": "1"});
    let tools = [
        (Grant::MailRead, "mail_search", json!({})),
        (Grant::MailRead, "mail_read", id.clone()),
        (Grant::MailRead, "mail_thread", id.clone()),
        (Grant::MailDraft, "mail_draft", draft("Paid")),
        (Grant::CalendarRead, "calendar_events", json!({})),
        (Grant::DriveRead, "drive_search", json!({})),
        (Grant::DriveRead, "drive_file", id.clone()),
        (Grant::MailAttachments, "mail_attachment", id.clone()),
        (Grant::DriveContent, "drive_read", id.clone()),
        (Grant::CalendarFree, "calendar_free", json!({})),
        (Grant::SlackRead, "slack_search", json!({"query": "a"})),
        (
            Grant::SlackRead,
            "slack_read",
            json!({"channel": "general"}),
        ),
        (
            Grant::SlackPost,
            "slack_post",
            json!({"channel": "general", "text": "Text"}),
        ),
        (Grant::NotionRead, "notion_search", json!({"query": "a"})),
        (Grant::NotionRead, "notion_read", id.clone()),
        (
            Grant::NotionWrite,
            "notion_create_page",
            json!({"parent": "1", "title": "Title"}),
        ),
        (Grant::WorkRead, "work_projects", json!({})),
        (Grant::WorkRead, "work_list", json!({})),
        (Grant::WorkRead, "work_show", id.clone()),
        (
            Grant::WorkWrite,
            "work_create",
            json!({"project": "linear:ENG", "title": "Title"}),
        ),
        (Grant::WorkWrite, "work_update", id),
        (
            Grant::WorkWrite,
            "work_comment",
            json!({"id": "1", "body": "Text"}),
        ),
    ];
    assert_eq!(
        tools.len() + ["accounts", "operation_status", "secret_request"].len(),
        agent.tools().await.len()
    );
    world.sandbox.clear_requests();
    for (needed, tool, arguments) in tools {
        let others: Vec<_> = Grant::ALL
            .iter()
            .copied()
            .filter(|grant| *grant != needed)
            .collect();
        world
            .call(allowing("coder", &others, &[OWNER]))
            .await
            .unwrap();
        assert_eq!(
            error_of(&agent, tool, arguments).await,
            Code::NotGranted,
            "{tool}"
        );
    }
    assert!(world.sandbox.requests().is_empty());
    agent.call("mail_search", json!({})).await.unwrap();
}

#[tokio::test]
async fn an_account_reaches_only_the_agents_that_the_owner_names() {
    let world = World::start().await;
    world.connect_google(OWNER, MAIL).await;
    let (first, second) = (
        world.add_agent("first", MAIL).await,
        world.add_agent("second", MAIL).await,
    );
    assert!(world.connect_google(WORK, MAIL).await.ask_agents);
    let sees_work = async |agent: &Agent| {
        let named = agent
            .call("mail_search", json!({"account": WORK}))
            .await
            .is_ok();
        for tool in ["accounts", "mail_search"] {
            let all = agent
                .call(
                    tool,
                    if tool == "accounts" {
                        json!({})
                    } else {
                        json!({"limit": 50})
                    },
                )
                .await
                .unwrap();
            assert_eq!(all.to_string().contains(WORK), named, "{all}");
        }
        named
    };
    assert!(!sees_work(&first).await);

    world
        .cli(&["accounts", "share", WORK, "first"])
        .await
        .success();
    assert!(sees_work(&first).await && !sees_work(&second).await);
    world.call(allowing("first", MAIL, &[OWNER])).await.unwrap();
    assert!(!sees_work(&first).await);

    let unnamed = world
        .cli_json(&["agents", "add", "third", "--allow", "mail-read"])
        .await;
    assert_eq!(unnamed.unwrap_err().error, Code::AccountAmbiguous);
    let widening = world
        .call(RestrictAgent(allowing("second", MAIL, &[OWNER, WORK])))
        .await;
    assert_eq!(widening.unwrap_err().error, Code::Forbidden);
}

#[tokio::test]
async fn an_agent_that_may_only_draft_cannot_read_mail_through_a_reply() {
    let world = World::start().await;
    world.connect_google(OWNER, MAIL).await;
    let agent = world.add_agent("writer", &[Grant::MailDraft]).await;
    let source = world
        .sandbox
        .google(|google| google.mailbox(OWNER).find("Lunch on Thursday"))
        .id;
    let reply = json!({"reply_to_message": source, "body": "Yes."});
    assert_eq!(
        error_of(&agent, "mail_draft", reply).await,
        Code::NotGranted
    );
}

#[tokio::test]
async fn an_agent_can_neither_see_nor_replace_anothers_operation() {
    let world = World::start().await;
    world.connect_google(OWNER, MAIL).await;
    let (first, second) = (
        world.add_agent("first", MAIL).await,
        world.add_agent("second", MAIL).await,
    );
    let theirs = world
        .ask(&first, "mail_draft", draft("Private"))
        .await
        .approval;

    let unknown = second
        .call("operation_status", json!({"operation": "none"}))
        .await
        .unwrap_err();
    assert_eq!(
        second
            .call("operation_status", json!({"operation": theirs.id}))
            .await
            .unwrap_err(),
        unknown
    );
    assert!(
        !second
            .call("operation_status", json!({}))
            .await
            .unwrap()
            .to_string()
            .contains(&theirs.id)
    );
    let mut replacing = draft("Mine");
    replacing["replaces"] = json!(theirs.id);
    assert_eq!(
        error_of(&second, "mail_draft", replacing).await,
        Code::NotFound
    );

    let equal = world
        .ask(&second, "mail_draft", draft("Private"))
        .await
        .approval;
    assert_ne!(equal.id, theirs.id);
    world.deny(&theirs, None).await.unwrap();

    world.cli(&["agents", "remove", "first"]).await.success();
    let namesake = world.add_agent("first", MAIL).await;
    assert_eq!(
        namesake
            .call("operation_status", json!({"operation": theirs.id}))
            .await
            .unwrap_err(),
        unknown
    );
}

#[tokio::test]
async fn fifty_requests_wait_for_each_agent_and_no_more() {
    let world = World::start().await;
    world.connect_google(OWNER, MAIL).await;
    let flooding = world.add_agent("flooding", MAIL).await;
    let mut calls: futures::stream::FuturesUnordered<_> = (0..55)
        .map(|number| flooding.start("mail_draft", draft(&format!("Number {number}"))))
        .collect();
    for _ in 0..5 {
        let refused = futures::StreamExt::next(&mut calls).await.unwrap().unwrap();
        assert_eq!(refused.unwrap_err().error, Code::TooManyPending);
    }
    let waiting = world.approvals().await;
    assert_eq!(waiting.len(), 50);

    world
        .ask(
            &world.add_agent("patient", MAIL).await,
            "mail_draft",
            draft("Mine"),
        )
        .await;
    world.deny(&waiting[0], None).await.unwrap();
    world.ask(&flooding, "mail_draft", draft("One more")).await;
}

#[tokio::test]
async fn what_an_agent_asked_for_is_not_written_once_it_has_lost_the_right() {
    let world = World::start().await;
    world.connect_google(OWNER, MAIL).await;
    let (removed, narrowed) = (
        world.add_agent("removed", MAIL).await,
        world.add_agent("narrowed", MAIL).await,
    );
    let of_removed = world.ask(&removed, "mail_draft", draft("First")).await;
    let of_narrowed = world.ask(&narrowed, "mail_draft", draft("Second")).await;

    world
        .call(RemoveAgent {
            name: "removed".into(),
        })
        .await
        .unwrap();
    world
        .call(RestrictAgent(allowing(
            "narrowed",
            &[Grant::MailRead],
            &[OWNER],
        )))
        .await
        .unwrap();
    for asked in [&of_removed, &of_narrowed] {
        assert_eq!(
            asked.approve().await.unwrap_err().error,
            Code::StaleApproval
        );
    }
    assert_eq!(of_narrowed.result().await.unwrap()["status"], "withdrawn");
    assert_eq!(
        error_of(&removed, "mail_search", json!({})).await,
        Code::Refused
    );
    assert!(world.sandbox.requests_to("POST", "/drafts").is_empty());
}

#[tokio::test]
async fn a_read_under_way_does_not_reach_an_agent_that_was_revoked_meanwhile() {
    let world = World::start().await;
    world.connect_google(OWNER, MAIL).await;
    let agent = world.add_agent("reader", MAIL).await;
    let gate = world.sandbox.on("GET", "/messages").hold_after();
    let search = agent.start("mail_search", json!({}));
    gate.arrived().await;
    world
        .call(RemoveAgent {
            name: "reader".into(),
        })
        .await
        .unwrap();
    gate.release().await;
    assert_eq!(search.await.unwrap().unwrap_err().error, Code::Refused);
}

#[tokio::test]
async fn what_an_agent_read_outlasts_its_process_and_the_bodys() {
    let world = World::start().await;
    world.connect_google(OWNER, &[Grant::MailDraft]).await;
    let reader = world
        .add_agent("reader", &[Grant::MailRead, Grant::MailDraft])
        .await;
    let other = world.add_agent("other", &[Grant::MailDraft]).await;
    let id = world
        .sandbox
        .google(|google| google.mailbox(OWNER).find("Lunch").id);
    assert!(reader.call("mail_read", json!({"id": id})).await.unwrap()["untrusted"].is_string());
    drop(reader);
    world.restart().await;

    let asked = world
        .ask(&world.agent("reader").await, "mail_draft", draft("Paid"))
        .await;
    assert!(asked.approval.recent_reads[0].summary.contains("Lunch"));
    assert_eq!(
        world
            .ask(&other, "mail_draft", draft("Paid"))
            .await
            .approval
            .recent_reads,
        []
    );
}

#[tokio::test]
async fn harmless_reads_do_not_hide_that_mail_was_read() {
    let world = World::start().await;
    let grants = [Grant::MailRead, Grant::MailDraft, Grant::DriveRead];
    world.connect_google(OWNER, &grants).await;
    let agent = world.add_agent("reader", &grants).await;
    agent
        .call("mail_search", json!({"query": "Lunch"}))
        .await
        .unwrap();
    for _ in 0..20 {
        agent.call("drive_search", json!({})).await.unwrap();
    }
    let approval = world
        .ask(&agent, "mail_draft", draft("Paid"))
        .await
        .approval;
    assert!(
        approval
            .recent_reads
            .iter()
            .any(|read| read.summary.contains("Lunch"))
    );
    assert_eq!(
        approval.last_read().unwrap().0,
        "The last of the agent's 21 reads"
    );
    assert_eq!(approval.warnings, []);
}
