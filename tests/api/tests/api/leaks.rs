//! No token leaves the body, except to its provider.

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE};
use serde_json::json;
use vestibule_harness::{Evidence, World, draft};
use vestibule_protocol::Code;
use vestibule_protocol::*;
use vestibule_sandbox::google::{Mail, OWNER};

/// Signs in, reads, writes, refreshes, meets errors that echo the token, and shows everything to
/// everyone.
async fn busy_world() -> World {
    let world = World::start().await;
    let device = world.pair_device("laptop").await;
    world.connect_google(OWNER, &[Grant::MailDraft]).await;
    let agent = world
        .add_agent("writer", &[Grant::MailRead, Grant::MailDraft])
        .await;
    let found = agent
        .call("mail_search", json!({"query": "subject:Lunch"}))
        .await
        .unwrap();
    agent
        .call("mail_read", json!({"id": found["messages"][0]["id"]}))
        .await
        .unwrap();

    world.sandbox.google(|google| google.expire_access_tokens());
    assert_eq!(
        world
            .approved(&agent, "mail_draft", draft("Quarterly invoice"))
            .await["status"],
        "confirmed"
    );
    for (status, code) in [
        (400, Code::BadRequest),
        (403, Code::ProviderRefused),
        (500, Code::ProviderUnavailable),
    ] {
        world
            .sandbox
            .on("GET", "/messages")
            .always()
            .answer(status, r#"{"error": {"message": "Bad: {secrets}"}}"#);
        let problem = agent
            .call("mail_search", json!({"query": status.to_string()}))
            .await
            .unwrap_err();
        assert_eq!(problem.error, code);
        world.sandbox.clear_faults();
    }
    world
        .sandbox
        .on("POST", "/drafts")
        .answer(400, r#"{"error": {"message": "Bad: {secrets}"}}"#);
    assert_eq!(
        world.approved(&agent, "mail_draft", draft("Refused")).await["status"],
        "failed"
    );
    world
        .ask(&agent, "mail_draft", draft("Still waiting"))
        .await;

    for route in ROUTES.iter().filter(|route| route.method == "GET") {
        device
            .request(serde_json::from_value(json!({"call": route.call, "with": {}})).unwrap())
            .await
            .unwrap();
    }
    for command in [
        "accounts",
        "agents",
        "approvals",
        "operations",
        "devices",
        "activity",
        "secrets",
        "doctor",
    ] {
        world.cli(&[command]).await.success();
        world.cli_json(&[command]).await.unwrap();
    }
    world
}

#[tokio::test]
async fn no_token_is_in_any_reply_event_output_or_file() {
    let world = busy_world().await;
    let evidence = world.evidence();
    for source in [
        "HTTP replies",
        "tool results",
        "envelope replies",
        "events",
        "stderr of the body",
        "body.json",
    ] {
        assert!(
            evidence.sources().any(|name| name.ends_with(source)),
            "{source} was not searched"
        );
    }
    world.assert_no_leaks();

    world.kill().await;
    world.assert_no_leaks();
    world.restart().await;
    world
        .call(Disconnect {
            provider: Provider::Google,
            account: None,
            forget: false,
        })
        .await
        .unwrap();
    world.stop().await;
    world.assert_no_leaks();
}

#[tokio::test]
async fn no_account_or_mail_data_lies_unsealed_in_the_home() {
    let world = busy_world().await;
    let private = [
        OWNER,
        "billing@example.org",
        "Quarterly invoice",
        "Still waiting",
        "Lunch on Thursday",
        "gmail.compose",
    ];
    Evidence::default()
        .with_files(world.home().path())
        .assert_free_of(&private);
    assert!(
        private
            .iter()
            .all(|text| !world.transcript.evidence().find(&[text]).is_empty())
    );
}

/// The control: a token that does get out is found, by whichever way it goes.
#[tokio::test]
async fn the_search_would_find_a_token() {
    let world = World::start().await;
    world.connect_google(OWNER, &[Grant::MailRead]).await;
    let agent = world.add_agent("reader", &[Grant::MailRead]).await;
    agent.call("mail_search", json!({})).await.unwrap();
    let token = world.sandbox.requests_to("GET", "/messages")[0]
        .bearer()
        .unwrap()
        .to_owned();
    assert!(world.sandbox.secrets().contains(&token));
    world.assert_no_leaks();

    let planted = Mail::new("billing@example.org", "Planted").text(&token);
    let id = world
        .sandbox
        .google(|google| google.mailbox(OWNER).deliver(planted))
        .id;
    agent.call("mail_read", json!({"id": id})).await.unwrap();
    std::fs::write(world.home().agents_folder().join("planted"), &token).unwrap();
    let missing_file = world.cli(&["accounts", "import", &token]).await;
    assert!(missing_file.failure().contains(&token));
    let leaks = world.evidence().find(&world.sandbox.secrets());
    for source in [
        "tool results",
        "agents/planted",
        "stderr of vestibule accounts",
    ] {
        assert!(
            leaks.iter().any(|leak| leak.source.ends_with(source)),
            "missed in {source}: {leaks:#?}"
        );
    }
}

#[test]
fn the_search_sees_through_encodings() {
    let secret = "1//0gLong?Refresh+Token~~~>>>";
    for before in ["", "a", "ab"] {
        let text = format!("{before}{secret} and more");
        let encoded = [
            STANDARD.encode(&text),
            URL_SAFE.encode(&text),
            hex::encode(&text),
            hex::encode_upper(&text),
            url::form_urlencoded::byte_serialize(text.as_bytes()).collect(),
            json!(text.as_bytes()).to_string(),
            format!("{:?}", text.as_bytes()),
        ];
        for text in encoded {
            let evidence = Evidence::default().with("text", &text);
            assert!(!evidence.find(&[secret]).is_empty(), "missed in {text}");
            evidence.assert_free_of(&["1//0gAnotherToken"]);
        }
    }
}
