//! From a client file to a saved draft, with nothing but a terminal and a browser.

use serde_json::json;
use vestibule_harness::{Agent, World, draft};
use vestibule_sandbox::Consent;
use vestibule_sandbox::google::{DESKTOP_CLIENT, OWNER};

#[tokio::test]
#[cfg_attr(windows, ignore = "needs a shell")]
async fn the_whole_journey_works_from_a_terminal() {
    let world = World::start().await;
    let drafts = || world.sandbox.google(|google| google.drafts());
    assert!(
        world
            .cli(&["accounts"])
            .await
            .success()
            .contains("vestibule accounts import FILE")
    );

    world.write("client_secret.json", world.client_file(DESKTOP_CLIENT));
    assert!(
        world
            .cli(&["accounts", "import", "client_secret.json"])
            .await
            .success()
            .contains(DESKTOP_CLIENT)
    );

    let connecting = world.spawn(&["accounts", "connect", "google"]);
    let link = connecting
        .stderr_line(|line| line.starts_with("http"))
        .await;
    assert!(
        connecting
            .stderr()
            .contains("could also send mail. Vestibule never sends.")
    );
    assert_eq!(
        world
            .sandbox
            .browser()
            .sign_in(&link, Consent::allow())
            .await
            .unwrap()
            .status,
        200
    );
    assert!(
        connecting
            .finish()
            .await
            .success()
            .starts_with("Connected Google (owner@example.com).")
    );

    world.stop().await.success();
    world.restart().await;
    let status = world.cli(&["accounts"]).await;
    let row = status
        .success()
        .lines()
        .find(|line| line.starts_with("Google"))
        .unwrap();
    assert!(
        [OWNER, " connected ", "mail-read, mail-draft"]
            .iter()
            .all(|part| row.contains(part)),
        "{row}"
    );

    let added = world
        .cli_json(&["agents", "add", "writer", "--allow", "mail-read,mail-draft"])
        .await
        .unwrap();
    let server = &added["mcpServers"]["vestibule"];
    let mut command = tokio::process::Command::new(server["command"].as_str().unwrap());
    command
        .args(
            server["args"]
                .as_array()
                .unwrap()
                .iter()
                .map(|word| word.as_str().unwrap()),
        )
        .env_clear();
    let agent = Agent::launch("writer", &mut command, &world.transcript).await;

    assert!(
        agent
            .call("accounts", json!({}))
            .await
            .unwrap()
            .to_string()
            .contains(OWNER)
    );
    let found = agent
        .call("mail_search", json!({"query": "subject:Lunch"}))
        .await
        .unwrap();
    let message = agent
        .call("mail_read", json!({"id": found["messages"][0]["id"]}))
        .await
        .unwrap();
    assert!(
        message["text"]
            .as_str()
            .unwrap()
            .contains("Thursday at 12:30"),
        "{message}"
    );

    let refused = world.ask(&agent, "mail_draft", draft("Too long")).await;
    world
        .cli(&[
            "approvals",
            "deny",
            &refused.approval.id,
            "--note",
            "Make it shorter",
        ])
        .await
        .success();
    let answer = refused.result().await.unwrap();
    assert_eq!(
        (&answer["status"], &answer["note"]),
        (&json!("denied"), &json!("Make it shorter"))
    );
    assert_eq!(drafts(), []);

    let asked = world.ask(&agent, "mail_draft", draft("Paid")).await;
    let shown = world.cli(&["approvals"]).await;
    for part in [
        &asked.approval.id,
        "writer",
        OWNER,
        "billing@example.org",
        "Paid",
        "The invoice is paid.",
        "Lunch",
    ] {
        assert!(
            shown.success().contains(part),
            "{part} is missing from:\n{}",
            shown.stdout
        );
    }
    let receipt = world
        .cli(&["approvals", "approve", &asked.approval.id])
        .await;
    let answer = asked.result().await.unwrap();
    assert_eq!(answer["status"], "confirmed");
    assert!(receipt.success().contains(answer["link"].as_str().unwrap()));

    assert_eq!(
        world
            .cli(&["operations", "check", answer["operation"].as_str().unwrap()])
            .await
            .success(),
        receipt.stdout
    );

    let [saved] = &drafts()[..] else {
        panic!("exactly one draft")
    };
    assert_eq!(
        (&saved.to[..], &*saved.subject),
        (&["billing@example.org".to_owned()][..], "Paid")
    );
    assert_eq!(world.sandbox.requests_to("POST", "/drafts").len(), 1);
    assert!(world.sandbox.google(|google| google.sent.is_empty()));
    assert!(
        world
            .cli(&["activity", "Paid"])
            .await
            .success()
            .contains("confirmed")
    );
    world.assert_no_leaks();
}
