//! Grants that hold in some of an agent's accounts, and what the owner is told before narrowing
//! one.

use crate::work::{BOTH, column, connected, refused};
use serde_json::json;
use vestibule_harness::{World, draft};
use vestibule_protocol::*;
use vestibule_sandbox::google::{OWNER, WORK};

const MAIL: &[Grant] = &[Grant::MailRead, Grant::MailDraft];

#[tokio::test]
async fn a_grant_can_be_kept_from_one_account_and_only_a_yes_gives_it_back() {
    let world = World::start().await;
    for account in [OWNER, WORK] {
        world.connect_google(account, MAIL).await;
    }
    let flags = [
        "--account",
        OWNER,
        "--account",
        WORK,
        "--except",
        &format!("mail-read:{WORK}"),
    ];
    let agent = world.add_agent_with("Claude Code", MAIL, &flags).await;
    let rows = agent.call("mail_search", json!({})).await.unwrap()["messages"].take();
    assert!(
        column(&rows, "account")
            .iter()
            .all(|account| account == OWNER)
            && rows[0].is_object()
    );
    let at_work = world
        .sandbox
        .google(|google| {
            google
                .mailbox(WORK)
                .deliver(vestibule_sandbox::google::Mail::new(
                    "a@example.org",
                    "Plans",
                ))
        })
        .id;
    let reply = json!({"account": WORK, "reply_to_message": at_work, "body": "Hi"});
    refused(&agent, "mail_draft", reply, Code::NotGranted).await;
    refused(
        &agent,
        "mail_read",
        json!({"id": at_work, "account": WORK}),
        Code::NotConnected,
    )
    .await;

    let listed = world.call(ListAgents {}).await.unwrap().agents.remove(0);
    let change = |except| UpdateAgent {
        name: listed.name.clone(),
        allowance: Allowance {
            except,
            ..listed.allowance.clone()
        },
    };
    assert_eq!(
        world.call(change(None)).await.unwrap().allowance,
        listed.allowance
    );
    let lifting = change(Some(Exceptions::new()));
    assert_eq!(
        world
            .call(RestrictAgent(lifting.clone()))
            .await
            .unwrap_err()
            .error,
        Code::Forbidden
    );
    world.call(lifting).await.unwrap();
    agent
        .call("mail_read", json!({"id": at_work, "account": WORK}))
        .await
        .unwrap();
}

#[tokio::test]
async fn drive_says_so_where_its_files_cannot_be_opened() {
    let (world, grants) = (
        World::start().await,
        [Grant::DriveRead, Grant::DriveContent],
    );
    world.connect_google(OWNER, &grants).await;
    let except = format!("drive-content:{OWNER}");
    for (name, flags, has_note) in [
        ("all", &[][..], false),
        ("kept", &["--except", &except], true),
    ] {
        let agent = world.add_agent_with(name, &grants, flags).await;
        let found = agent.call("drive_search", json!({})).await.unwrap();
        assert_eq!(found["note"].is_string(), has_note, "{name}");
    }
}

#[tokio::test]
async fn narrowing_an_agent_names_what_it_withdraws() {
    let world = World::start().await;
    world.connect_google(OWNER, MAIL).await;
    let agent = world.add_agent("writer", MAIL).await;
    world.ask(&agent, "mail_draft", draft("Invoice")).await;
    let harmless = world
        .cli(&["agents", "edit", "writer", "--withhold-secrets"])
        .await;
    assert!(harmless.status.success() && !harmless.stderr.contains("withdraws"));
    let narrowing = world
        .cli(&["agents", "edit", "writer", "--allow", "mail-read"])
        .await;
    assert!(
        narrowing
            .stderr
            .contains("This withdraws what waits for you: Draft to billing@example.org: Invoice")
    );
    assert_eq!(world.approvals().await, []);
}

#[tokio::test]
async fn projects_and_channels_are_listed_as_an_allowance_names_them() {
    let (world, _) = connected(&BOTH).await;
    world
        .connect_slack(vestibule_sandbox::slack::STUDIO, &[])
        .await;
    let rows = world.call(ListAccounts {}).await.unwrap().accounts;
    let accounts = rows.into_iter().filter_map(|row| row.id).collect();
    let places = world.call(ListPlaces { accounts }).await.unwrap().places;
    for place in [
        "github:example-owner/website",
        "linear:Engineering",
        "general",
    ] {
        assert!(places.contains(place), "{places:?}");
    }
}

#[tokio::test]
async fn a_pattern_is_refused_as_a_project_because_it_would_match_nothing() {
    let world = World::start().await;
    world.connect_github(vestibule_sandbox::github::OWNER).await;
    let add = ["agents", "add", "coder", "--allow", "work-read"];
    let pattern = ["--project", "github:example-owner/*"];
    let refused = world.cli_json(&[&add[..], &pattern].concat()).await;
    assert_eq!(refused.unwrap_err().error, Code::BadRequest);
}
