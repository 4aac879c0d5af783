//! The app paired with `vestibule serve` behind nginx.

use crate::{drafts, receipt};
use vestibule_desktop_tests::{App, Desktop};
use vestibule_harness::{Gateway, World, draft};
use vestibule_protocol::window::{BUILT_IN, Command};
use vestibule_protocol::{Allowance, Code, ListDevices};
use vestibule_sandbox::google::OWNER;

async fn link(server: &World, url: &str, more: &[&str]) -> String {
    let reply = server
        .cli_json(&[&["devices", "pair", "--url", url], more].concat())
        .await
        .unwrap();
    reply["link"].as_str().unwrap().to_owned()
}

async fn paste(app: &App<'_>, link: &str) {
    app.fill("Pairing link", link).await;
    app.click("Pair").await;
}

#[tokio::test]
async fn the_journey_on_a_server_with_an_agent_there_and_one_on_the_laptop() {
    let server = World::setup().listen().start().await;
    let gateway = Gateway::start(server.listen_address()).await;
    let desktop = Desktop::setup("remote")
        .sandbox(&server.sandbox)
        .start()
        .await;
    let (app, url) = (desktop.launch().await, gateway.url());
    let name = format!("Server: {}", url.trim_start_matches("http://"));
    let for_agent = ["--agent", "server-agent", "--allow", "mail-read,mail-draft"];

    app.click("Settings").await;
    paste(&app, &link(&server, &url, &for_agent).await).await;
    app.sees("That link is for an agent").await;
    let fingerprint = server.cli_json(&["accounts"]).await.unwrap()["body"]["fingerprint"].take();
    paste(&app, &link(&server, &url, &[]).await).await;
    desktop
        .dialog()
        .await
        .says(&[&url, fingerprint.as_str().unwrap()])
        .screenshot("pairing")
        .await
        .key("Return")
        .await;
    assert_eq!(
        gateway.recorder.bytes_passed(),
        0,
        "the link is not spent before the yes"
    );
    app.click("Pair").await;
    desktop.dialog().await.press("Pair").await;
    app.sees("Paired.").await;

    app.click("Accounts").await;
    app.connect_google().await;
    assert!(
        !desktop.cli(&["accounts"]).await.success().contains(OWNER),
        "the token is on the server alone"
    );
    let laptop_agent = app.add_agent("laptop").await;
    let same_name = Command::AddAgent {
        body: BUILT_IN.into(),
        name: "laptop".into(),
        allowance: Allowance::default(),
        client: None,
    };
    assert_eq!(
        app.command(same_name).await.unwrap_err().error,
        Code::NameTaken
    );
    let third = server.another_machine();
    third
        .cli(&["join", &link(&server, &url, &for_agent).await])
        .await
        .success();
    let server_agent = third.agent("server-agent").await;

    for agent in [&server_agent, &laptop_agent] {
        let write = agent.start("mail_draft", draft(&agent.name));
        let dialog = desktop
            .dialog()
            .await
            .says(&[&name, &format!("{} asks to", agent.name)]);
        dialog.screenshot("dialog").await.press("Save draft").await;
        assert_eq!(receipt(agent, write).await["status"], "confirmed");
    }

    // The first answer wins, and the dialog goes by itself.
    let asked = server
        .ask(&server_agent, "mail_draft", draft("Answered elsewhere"))
        .await;
    let dialog = desktop.dialog().await;
    asked.deny(None).await.unwrap();
    dialog.closed().await;

    server_agent.start("mail_draft", draft("Across a restart"));
    let dialog = desktop.dialog().await;
    server.kill().await;
    dialog.closed().await;
    app.sees("is offline").await;
    app.screenshot("offline").await;
    server.restart().await;
    desktop.dialog().await.says(&["Across a restart"]);
    app.quit().await;
    let app = desktop.launch().await;
    desktop
        .dialog()
        .await
        .says(&[&name, "Across a restart"])
        .press("Save draft")
        .await;
    app.sees("Saved. ").await;
    assert_eq!(drafts(&desktop).len(), 3);

    let secrets = server.sandbox.secrets();
    gateway
        .evidence()
        .assert_free_of(&[&secrets[..], &[OWNER.into(), "google".into()]].concat());
    desktop
        .transcript
        .evidence()
        .with_files(desktop.home().path())
        .assert_free_of(&secrets);

    app.click("Settings").await;
    app.click("Remove server").await;
    desktop.dialog().await.says(&[&name]).press("Remove").await;
    app.sees("Removed that server.").await;
    vestibule_harness::eventually("the server to drop the app's key", || async {
        server
            .call(ListDevices {})
            .await
            .unwrap()
            .devices
            .iter()
            .all(|device| device.agent)
            .then_some(())
    })
    .await;
}
