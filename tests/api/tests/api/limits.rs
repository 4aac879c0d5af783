//! Inputs past the limits in docs/limits.md are refused, oversized ones under a memory cap, and the
//! body goes on working.

use crate::google_accounts::{MAIL, adding, code, import, reconnecting, with_client};
use serde_json::json;
use vestibule_envelope::KeyPair;
use vestibule_harness::{World, draft};
use vestibule_protocol::*;
use vestibule_sandbox::Consent;
use vestibule_sandbox::google::OWNER;

const MEMORY_CAP: &str = "--data=268435456:";
const GIGABYTE: u64 = 1 << 30;

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs prlimit")]
async fn oversized_inputs_are_refused_under_a_memory_cap() {
    // Each thread's stack counts against the cap.
    let world = World::setup()
        .env("TOKIO_WORKER_THREADS", "2")
        .start()
        .await;
    world
        .connect_google(OWNER, &[Grant::MailDraft, Grant::DriveRead])
        .await;
    let agent = world
        .add_agent(
            "writer",
            &[Grant::MailRead, Grant::MailDraft, Grant::DriveRead],
        )
        .await;
    world.limit(MEMORY_CAP);

    let long = |length: usize| "x".repeat(length);
    for (tool, arguments) in [
        (
            "mail_draft",
            json!({"to": ["a@example.com"], "body": long(128 * 1024 + 1)}),
        ),
        (
            "mail_draft",
            json!({"to": ["a@example.com"], "body": long(1024 * 1024 + 1)}),
        ),
        (
            "mail_draft",
            json!({"to": ["a@example.com"], "subject": long(501), "body": ""}),
        ),
        (
            "mail_draft",
            json!({"to": vec!["a@example.com"; 101], "body": ""}),
        ),
        ("mail_search", json!({"query": long(1501)})),
        ("drive_search", json!({"name": long(301)})),
    ] {
        assert_eq!(
            agent.call(tool, arguments).await.unwrap_err().error,
            Code::TooLarge,
            "{tool}"
        );
    }

    let post = async |path, body: String| {
        world
            .send(world.authorized("POST", path)?.body(body))
            .await?
            .result()
    };
    assert_eq!(
        post("/v1/accounts/google/client", long(64 * 1024 + 1))
            .await
            .unwrap_err()
            .error,
        Code::TooLarge
    );
    assert_eq!(
        post("/v1/accounts/google/client", "[".repeat(60_000))
            .await
            .unwrap_err()
            .error,
        Code::BadClientFile
    );
    assert_eq!(
        post("/v1/activity", "[".repeat(500_000))
            .await
            .unwrap_err()
            .error,
        Code::BadRequest
    );
    // The body may hang up before it is all sent.
    assert!(matches!(
        post("/v1/activity", long(300 << 20))
            .await
            .unwrap_err()
            .error,
        Code::TooLarge | Code::NotRunning
    ));

    let huge = world.write("huge.json", "");
    std::fs::File::options()
        .write(true)
        .open(&huge)
        .unwrap()
        .set_len(GIGABYTE)
        .unwrap();
    assert!(
        world
            .cli_json(&["accounts", "import", "huge.json"])
            .await
            .unwrap_err()
            .message
            .contains("large")
    );
    std::fs::rename(huge, world.home().path().join("settings.json")).unwrap();
    assert_eq!(
        world.call(GetApps {}).await.unwrap_err().error,
        Code::BadSettings
    );

    world
        .sandbox
        .on("GET", "/drive/v3/files")
        .answer(200, json!({"files": [{"name": long(9 << 20)}]}));
    assert_eq!(
        agent
            .call("drive_search", json!({}))
            .await
            .unwrap_err()
            .error,
        Code::TooLarge
    );
    assert_eq!(
        world
            .approved(&agent, "mail_draft", draft("Still here"))
            .await["status"],
        "confirmed"
    );
}

#[tokio::test]
async fn settings_are_read_as_editors_save_them() {
    let world = World::start().await;
    let text =
        "\u{feff}{\r\n  \"oauthApps\": {\"github\": {\"clientId\": \"Ov23liExample\"}}\r\n}\r\n";
    std::fs::write(world.home().path().join("settings.json"), text).unwrap();
    assert_eq!(
        world
            .call(GetApps {})
            .await
            .unwrap()
            .github_client_id
            .unwrap(),
        "Ov23liExample"
    );
}

#[tokio::test]
async fn agents_and_their_projects_are_counted() {
    let world = World::start().await;
    let add = async |number: usize, projects: usize| {
        let projects = (0..projects)
            .map(|project| format!("github:example-owner/repo-{project}"))
            .collect();
        let allowance = Allowance {
            grants: [Grant::WorkRead].into(),
            projects,
            ..Allowance::default()
        };
        let public_key = KeyPair::generate().unwrap().public.to_hex();
        world
            .call(AddAgent {
                name: format!("agent-{number}"),
                allowance,
                public_key,
            })
            .await
    };
    assert!(add(0, 101).await.unwrap_err().message.contains("100"));
    add(0, 100).await.unwrap();
    for number in 1..200 {
        add(number, 0).await.unwrap();
    }
    assert!(add(200, 0).await.unwrap_err().message.contains("200"));
}

#[tokio::test]
async fn a_full_home_takes_no_new_account_and_still_reconnects() {
    let world = World::start().await;
    world.connect_google(OWNER, MAIL).await;
    let add = async |number: usize| {
        let email = format!("user-{number}@example.com");
        world
            .sandbox
            .google(|google| google.add_user(&email).has_mailbox = true);
        world
            .sign_in_google(adding(MAIL), Consent::allow().account(&email))
            .await
    };
    for number in 1..50 {
        add(number).await.unwrap();
    }
    assert!(add(50).await.unwrap_err().message.contains("at most 50"));
    world
        .sign_in_google(reconnecting(OWNER), Consent::allow().account(OWNER))
        .await
        .unwrap();
    let accounts = world.call(ListAccounts {}).await.unwrap().accounts;
    assert_eq!(
        accounts
            .iter()
            .filter(|row| row.status == AccountStatus::Connected)
            .count(),
        50
    );
}

#[tokio::test]
async fn a_full_home_takes_no_new_client_and_still_replaces_a_secret() {
    let world = World::start().await;
    let numbered = async |number: usize, secret: &str| {
        let client = json!({
            "client_id": format!("{number}-example.apps.googleusercontent.com"),
            "client_secret": secret
        });
        import(&world, json!({"installed": client}).to_string()).await
    };
    for number in 0..20 {
        numbered(number, "first-secret").await.unwrap();
    }
    assert!(
        numbered(20, "first-secret")
            .await
            .unwrap_err()
            .message
            .contains("at most 20")
    );
    numbered(0, "second-secret").await.unwrap();
}

#[tokio::test]
async fn one_sign_in_too_many_ends_only_the_oldest() {
    let world = with_client().await;
    let mut started = Vec::new();
    for _ in 0..33 {
        started.push(world.call(adding(MAIL)).await.unwrap());
    }
    let complete = async |started| {
        world
            .call(CompleteGoogle(
                world.consent(started, Consent::allow()).await,
            ))
            .await
    };
    assert_eq!(code(complete(&started[0]).await), Code::UnknownFlow);
    complete(&started[1]).await.unwrap();
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs libfaketime")]
async fn unused_pairing_links_are_counted_until_they_expire() {
    let world = World::with_clock().await;
    let pair = async || {
        world
            .call(Pair {
                url: world.envelope_url(),
                agent: None,
            })
            .await
    };
    for _ in 0..32 {
        pair().await.unwrap();
    }
    assert_eq!(code(pair().await), Code::Busy);
    world.shift_clock(301);
    pair().await.unwrap();
}
