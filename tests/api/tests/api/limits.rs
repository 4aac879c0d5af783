//! Inputs past the limits in docs/limits.md are refused by a body that runs under a memory cap, and it goes on working.

use serde_json::json;
use vestibule_envelope::KeyPair;
use vestibule_harness::{World, draft};
use vestibule_protocol::{AddAgent, Allowance, Code, GetApps, Grant};
use vestibule_sandbox::google::OWNER;

const MEMORY_CAP: &str = "--data=268435456:";
const GIGABYTE: u64 = 1 << 30;

#[tokio::test]
async fn oversized_inputs_are_refused_under_a_memory_cap() {
    // Each thread's stack counts against the cap.
    let world = World::setup().env("TOKIO_WORKER_THREADS", "2").start().await;
    world.connect_google(OWNER, &[Grant::MailDraft, Grant::DriveRead]).await;
    let agent = world.add_agent("writer", &[Grant::MailRead, Grant::MailDraft, Grant::DriveRead]).await;
    world.limit(MEMORY_CAP);

    let long = |length: usize| "x".repeat(length);
    for (tool, arguments) in [
        ("mail_draft", json!({"to": ["a@example.com"], "body": long(128 * 1024 + 1)})),
        ("mail_draft", json!({"to": ["a@example.com"], "body": long(1024 * 1024 + 1)})),
        ("mail_draft", json!({"to": ["a@example.com"], "subject": long(501), "body": ""})),
        ("mail_draft", json!({"to": vec!["a@example.com"; 101], "body": ""})),
        ("mail_search", json!({"query": long(1501)})),
        ("drive_search", json!({"name": long(301)})),
    ] {
        assert_eq!(agent.call(tool, arguments).await.unwrap_err().error, Code::TooLarge, "{tool}");
    }

    let post = async |path, body: String| world.send(world.authorized("POST", path)?.body(body)).await?.result();
    assert_eq!(post("/v1/accounts/google/client", long(64 * 1024 + 1)).await.unwrap_err().error, Code::TooLarge);
    assert_eq!(post("/v1/accounts/google/client", "[".repeat(60_000)).await.unwrap_err().error, Code::BadClientFile);
    assert_eq!(post("/v1/activity", "[".repeat(500_000)).await.unwrap_err().error, Code::BadRequest);
    // The body may hang up before it is all sent.
    assert!(matches!(
        post("/v1/activity", long(300 << 20)).await.unwrap_err().error,
        Code::TooLarge | Code::NotRunning
    ));

    let huge = world.write("huge.json", "");
    std::fs::File::options().write(true).open(&huge).unwrap().set_len(GIGABYTE).unwrap();
    assert!(world.cli_json(&["accounts", "import", "huge.json"]).await.unwrap_err().message.contains("large"));
    std::fs::rename(huge, world.home().path().join("settings.json")).unwrap();
    assert_eq!(world.call(GetApps {}).await.unwrap_err().error, Code::BadSettings);

    world.sandbox.on("GET", "/drive/v3/files").answer(200, json!({"files": [{"name": long(9 << 20)}]}));
    assert_eq!(agent.call("drive_search", json!({})).await.unwrap_err().error, Code::TooLarge);
    assert_eq!(world.approved(&agent, "mail_draft", draft("Still here")).await["status"], "confirmed");
}

#[tokio::test]
async fn settings_are_read_as_editors_save_them() {
    let world = World::start().await;
    let text = "\u{feff}{\r\n  \"oauthApps\": {\"github\": {\"clientId\": \"Ov23liExample\"}}\r\n}\r\n";
    std::fs::write(world.home().path().join("settings.json"), text).unwrap();
    assert_eq!(world.call(GetApps {}).await.unwrap().github_client_id.unwrap(), "Ov23liExample");
}

#[tokio::test]
async fn agents_and_their_projects_are_counted() {
    let world = World::start().await;
    let add = async |number: usize, projects: usize| {
        let projects = (0..projects).map(|project| format!("github:example-owner/repo-{project}")).collect();
        let allowance = Allowance { grants: [Grant::WorkRead].into(), projects, ..Allowance::default() };
        let public_key = KeyPair::generate().unwrap().public.to_hex();
        world.call(AddAgent { name: format!("agent-{number}"), allowance, public_key }).await
    };
    assert!(add(0, 101).await.unwrap_err().message.contains("100"));
    add(0, 100).await.unwrap();
    for number in 1..200 {
        add(number, 0).await.unwrap();
    }
    assert!(add(200, 0).await.unwrap_err().message.contains("200"));
}
