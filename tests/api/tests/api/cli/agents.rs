//! `vestibule agents`, `devices` and `join`.

use serde_json::{Value, json};
use vestibule_envelope::Identity;
use vestibule_harness::{Machine, World};
use vestibule_protocol::{Code, Grant, Result};
use vestibule_sandbox::google::OWNER;

async fn agent_link(world: &World, name: &str) -> String {
    let args = [
        "devices",
        "pair",
        "--url",
        &world.envelope_url(),
        "--agent",
        name,
        "--allow",
        "mail-read",
    ];
    world.cli_json(&args).await.unwrap()["link"]
        .as_str()
        .unwrap()
        .to_owned()
}

async fn accounts_of(machine: &Machine, name: &str) -> Result<Value> {
    machine.agent(name).await.call("accounts", json!({})).await
}

#[tokio::test]
async fn add_prints_each_clients_setup_and_no_secret() {
    let world = World::start().await;
    let added = world
        .cli(&["agents", "add", "writer", "--allow", "mail-read"])
        .await;
    for part in [
        "claude mcp add",
        "Claude Desktop",
        "Cursor",
        "codex mcp add",
        "mcpServers",
    ] {
        assert!(
            added.success().contains(part),
            "{part} is missing from:\n{}",
            added.stdout
        );
    }
    assert!(
        added
            .stdout
            .ends_with(world.cli(&["agents", "setup", "writer"]).await.success())
    );

    let path = world.home().agent_file("writer").unwrap();
    let key: Value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
    world
        .transcript
        .evidence()
        .assert_free_of(&[key["keys"]["private"].as_str().unwrap()]);
    #[cfg(unix)]
    assert_eq!(
        std::os::unix::fs::MetadataExt::mode(&path.metadata().unwrap()) & 0o777,
        0o600
    );

    for (name, code) in [("writer", Code::NameTaken), ("../writer", Code::BadRequest)] {
        assert_eq!(
            world
                .cli_json(&["agents", "add", name, "--allow", "mail-read"])
                .await
                .unwrap_err()
                .error,
            code
        );
    }
    accounts_of(&world, "writer").await.unwrap();
    world.cli(&["agents", "remove", "writer"]).await.success();
    assert!(!path.exists());
}

#[tokio::test]
async fn edit_keeps_what_it_is_not_given() {
    let world = World::start().await;
    world.connect_google(OWNER, &[Grant::MailRead]).await;
    world
        .add_agent_with(
            "coder",
            &[Grant::MailRead, Grant::WorkRead],
            &["--project", "linear:ENG"],
        )
        .await;
    let edit = async |args: &[&str]| {
        let agent = world
            .cli_json(&[&["agents", "edit", "coder"], args].concat())
            .await
            .unwrap();
        json!([agent["grants"], agent["accounts"], agent["projects"]])
    };
    assert_eq!(
        edit(&["--allow", "mail-read"]).await,
        json!([["mail-read"], [OWNER], ["linear:ENG"]])
    );
    assert_eq!(
        edit(&["--all-projects"]).await,
        json!([["mail-read"], [OWNER], []])
    );
}

#[tokio::test]
async fn join_refuses_a_devices_link_without_spending_it() {
    let world = World::setup().listen().start().await;
    let (link, server) = (
        world.pairing_link(&world.envelope_url(), None).await,
        world.another_machine(),
    );
    assert!(
        server
            .cli(&["join", &link.expose()])
            .await
            .failure()
            .contains("paste it into the Vestibule app")
    );
    assert_eq!(
        server
            .cli_json(&["join", "vestibule-agent:cut"])
            .await
            .unwrap_err()
            .error,
        Code::BadLink
    );
    Identity::pair(&link, "laptop").await.unwrap();
}

#[tokio::test]
async fn a_joined_agent_reaches_its_body_until_it_is_revoked() {
    let world = World::setup().listen().start().await;
    world.connect_google(OWNER, &[Grant::MailRead]).await;
    let (link, server) = (agent_link(&world, "coder").await, world.another_machine());
    let mut joining = server.spawn(&["join", "-"]);
    joining.type_line(&link).await;
    assert!(
        joining
            .finish()
            .await
            .success()
            .contains("mcp --agent coder")
    );
    assert_eq!(
        world
            .another_machine()
            .cli_json(&["join", &link])
            .await
            .unwrap_err()
            .error,
        Code::Refused
    );
    assert!(
        accounts_of(&server, "coder")
            .await
            .unwrap()
            .to_string()
            .contains(OWNER)
    );

    let listed = world.cli_json(&["devices", "list"]).await.unwrap();
    world
        .cli(&[
            "devices",
            "revoke",
            listed["devices"][0]["id"].as_str().unwrap(),
        ])
        .await
        .success();
    assert_eq!(
        accounts_of(&server, "coder").await.unwrap_err().error,
        Code::Refused
    );

    server
        .cli(&["join", &agent_link(&world, "coder").await])
        .await
        .success();
    accounts_of(&server, "coder").await.unwrap();
}

#[tokio::test]
async fn no_command_overwrites_the_key_for_another_body() {
    let (far, near) = (World::setup().listen().start().await, World::start().await);
    far.connect_google(OWNER, &[Grant::MailRead]).await;
    let reaches_far = async |name| {
        accounts_of(&near, name)
            .await
            .unwrap()
            .to_string()
            .contains(OWNER)
    };

    near.cli(&["join", &agent_link(&far, "coder").await])
        .await
        .success();
    let clash = near
        .cli_json(&["agents", "add", "coder", "--allow", "mail-read"])
        .await;
    assert_eq!(clash.unwrap_err().error, Code::NameTaken);
    assert!(
        near.cli(&["agents", "remove", "coder"])
            .await
            .failure()
            .contains("Remove it there")
    );
    assert!(reaches_far("coder").await);

    near.add_agent("writer", &[Grant::MailRead]).await;
    assert_eq!(
        near.cli_json(&["join", &agent_link(&far, "writer").await])
            .await
            .unwrap()["name"],
        "writer-2"
    );
    assert!(reaches_far("writer-2").await && !reaches_far("writer").await);

    let own = near.cli(&["agents", "forget", "writer"]).await;
    assert!(own.failure().contains("agents remove"), "{own:?}");
    near.cli(&["agents", "forget", "coder"]).await.success();
    assert_eq!(
        accounts_of(&near, "coder").await.unwrap_err().error,
        Code::UnknownAgent
    );
}
