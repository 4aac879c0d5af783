//! Makes a home with one of everything, to keep under `fixtures` whenever the store gets a new
//! format: `cargo run -p vestibule-api-tests --example freeze_home -- tests/api/fixtures/format-N`

use serde_json::json;
use std::path::PathBuf;
use vestibule_harness::{World, draft};
use vestibule_protocol::*;
use vestibule_sandbox::{github, google, linear};

#[tokio::main]
async fn main() -> std::io::Result<()> {
    let fixture = PathBuf::from(
        std::env::args_os()
            .nth(1)
            .expect("a folder for the fixture"),
    );
    let world = World::start().await;
    world
        .connect_google(google::OWNER, &[Grant::MailDraft, Grant::CalendarRead])
        .await;
    world.connect_github(github::OWNER).await;
    world.connect_linear(linear::STUDIO).await;
    world.import_client(google::WEB_CLIENT).await;
    world.import_client(google::IOS_CLIENT).await;
    let options = AccountOptions {
        signature: true,
        quote: true,
        calendars: vec!["team@example.org".into()],
        ..AccountOptions::default()
    };
    world
        .call(SetAccountOptions {
            account: google::OWNER.into(),
            options,
        })
        .await
        .unwrap();
    let secret = world
        .sandbox
        .github(|github| github.app_secret(github::OAUTH_APP))
        .map(Entered::new);
    world
        .call(SetApps {
            github_secret: secret,
            ..SetApps::default()
        })
        .await
        .unwrap();
    world.pair(&world.envelope_url(), "laptop").await;

    let project = format!("github:{}", github::PUBLIC_REPO);
    let agent = world
        .add_agent_with("frozen", Grant::ALL, &["--project", &project])
        .await;
    let found = agent
        .call("mail_search", json!({"query": "subject:Lunch"}))
        .await
        .unwrap();
    world
        .approved(&agent, "mail_draft", draft("Confirmed"))
        .await;
    world
        .ask(&agent, "mail_draft", draft("Denied"))
        .await
        .deny(Some("Not now"))
        .await
        .unwrap();
    world.sandbox.on("POST", "/drafts").drop_connection();
    world.approved(&agent, "mail_draft", draft("Unknown")).await;
    world
        .ask(
            &agent,
            "mail_draft",
            json!({"reply_to_message": found["messages"][0]["id"], "body": "Waiting"}),
        )
        .await;
    world
        .ask(
            &agent,
            "work_update",
            json!({"project": project, "id": "1", "title": "Waiting"}),
        )
        .await;

    let mut replies = Vec::new();
    let requests: [Request; 7] = [
        ListAccounts {}.into(),
        GetApps {}.into(),
        ListAgents {}.into(),
        ListDevices {}.into(),
        ListApprovals {}.into(),
        ListOperations {}.into(),
        ListActivity::default().into(),
    ];
    for request in requests {
        replies.push(json!({"request": request, "reply": world.request(&request).await.unwrap()}));
    }
    world.stop().await.success();

    std::fs::create_dir_all(fixture.join("home/agents"))?;
    for file in ["store.sqlite", "settings.json", "agents/frozen.json"] {
        std::fs::copy(
            world.home().path().join(file),
            fixture.join("home").join(file),
        )?;
    }
    std::fs::copy(world.key_file(), fixture.join("sandbox.key"))?;
    let expected = json!({
        "frozen": Timestamp::now(),
        "replies": replies,
        "fake_secrets": world.sandbox.secrets()
    });
    std::fs::write(fixture.join("expected.json"), format!("{expected:#}\n"))
}
