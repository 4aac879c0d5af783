//! A home of every released format opens whole. The fixtures are never made again; their keys open
//! only fakes.

use serde_json::{Value, json};
use std::path::{Path, PathBuf};
use vestibule_harness::World;
use vestibule_protocol::{CheckOperation, Grant, Provider, RunChecks, Status, Timestamp};
use vestibule_sandbox::google::OWNER;

/// These tell of the present run, and not of what was stored.
const PASSING: [&str; 4] = ["online", "sandbox_url", "version", "digest"];

/// A later build may add fields to a reply.
fn assert_holds(now: &Value, then: &Value, place: &str) {
    match then {
        Value::Object(fields) => {
            for (name, then) in fields
                .iter()
                .filter(|(name, _)| !PASSING.contains(&name.as_str()))
            {
                assert_holds(&now[name], then, &format!("{place}.{name}"));
            }
        }
        Value::Array(items) => {
            assert_eq!(now.as_array().map(Vec::len), Some(items.len()), "{place}");
            items
                .iter()
                .enumerate()
                .for_each(|(at, then)| assert_holds(&now[at], then, &format!("{place}[{at}]")));
        }
        _ => assert_eq!(now, then, "{place}"),
    }
}

fn fixtures() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures")
}

/// Stops the body, and gives it this home at the time when that was frozen. Returns what it held.
async fn put_in_place(world: &World, fixture: &Path) -> Value {
    let expected: Value =
        serde_json::from_slice(&std::fs::read(fixture.join("expected.json")).unwrap()).unwrap();
    world.stop().await;
    let frozen: Timestamp = expected["frozen"].as_str().unwrap().parse().unwrap();
    world.shift_clock(frozen.as_second() - Timestamp::now().as_second());
    std::fs::create_dir_all(world.home().agents_folder()).unwrap();
    for file in ["store.sqlite", "settings.json", "agents/frozen.json"] {
        let from = fixture.join("home").join(file);
        std::fs::copy(from, world.home().path().join(file)).unwrap();
    }
    std::fs::copy(fixture.join("sandbox.key"), world.key_file()).unwrap();
    expected
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs libfaketime")]
async fn every_frozen_home_opens_whole() {
    let fixtures: Vec<_> = fixtures().read_dir().unwrap().collect();
    assert!(!fixtures.is_empty());
    for fixture in fixtures.into_iter().map(|entry| entry.unwrap().path()) {
        let world = World::with_clock().await;
        let expected = put_in_place(&world, &fixture).await;
        // These fakes never issued the frozen tokens, and must not get the accounts marked as
        // signed out.
        world.sandbox.on("GET", "googleapis.com").always().fail(503);
        world.restart().await;

        for exchange in expected["replies"].as_array().unwrap() {
            let mut reply = world
                .request(&serde_json::from_value(exchange["request"].clone()).unwrap())
                .await
                .unwrap();
            // A provider that came later has a row that says it is not connected.
            if let Some(accounts) = reply["accounts"].as_array_mut() {
                let then = exchange["reply"]["accounts"].as_array().unwrap();
                accounts.retain(|it| {
                    it["id"].is_string() || then.iter().any(|old| old["provider"] == it["provider"])
                });
            }
            // Looking for the unknown draft again notes that outage.
            reply["operations"]
                .as_array_mut()
                .into_iter()
                .flatten()
                .for_each(|operation| operation["problem"] = Value::Null);
            // A home that was copied into place cannot know what became of the requests that wait
            // in it.
            for approval in reply["approvals"].as_array_mut().into_iter().flatten() {
                let warnings = approval["warnings"].as_array_mut().unwrap();
                let of_restore = warnings
                    .iter()
                    .position(|it| it["text"].as_str().unwrap().contains("backup"));
                assert_eq!(warnings.remove(of_restore.unwrap())["severe"], true);
            }
            assert_holds(
                &reply,
                &exchange["reply"],
                &exchange["request"]["call"].to_string(),
            );
        }
        let accounts = world
            .agent("frozen")
            .await
            .call("accounts", json!({}))
            .await
            .unwrap();
        assert_eq!(accounts["accounts"].as_array().unwrap().len(), 3);

        world.sandbox.clear_faults();
        world.call(RunChecks {}).await.unwrap();
        let was_issued = |token: &str| {
            expected["fake_secrets"]
                .as_array()
                .unwrap()
                .contains(&token.into())
        };
        for host in ["oauth2.googleapis.com", "github.com", "mcp.linear.app"] {
            let mut refreshes = world
                .sandbox
                .requests()
                .into_iter()
                .filter(|request| request.host == host)
                .filter_map(|request| request.field("refresh_token"));
            assert!(
                refreshes.next().is_some_and(|token| was_issued(&token)),
                "{host} did not get its stored token"
            );
        }
    }
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs libfaketime")]
async fn what_waited_in_format_1_is_approved_and_its_unknown_draft_is_found() {
    // As the first release sent it, with the marker that the fixture's store has.
    const UNKNOWN_DRAFT: &str = "From: Account Owner <owner@example.com>\r\n\
        To: billing@example.org\r\nSubject: Unknown\r\n\
        X-Vestibule-Operation: c38d7797cc553cc6f54c935d42327c9c\r\n\
        Content-Type: multipart/alternative; boundary=part\r\n\r\n\
        --part\r\nContent-Type: text/plain\r\n\r\n\
        Thank you. The invoice is paid.\r\n\r\n-- \r\nAccount Owner\r\nExample Studio\r\n\
        --part\r\nContent-Type: text/html\r\n\r\n\
        <div dir=\"auto\">Thank you. The invoice is paid.<br><br>-- <br>Account Owner<br>\
        Example Studio</div>\r\n--part--\r\n";
    let world = World::with_clock().await;
    let grants = [Grant::MailRead, Grant::MailDraft];
    world.connect_google(OWNER, &grants).await;
    world.call(RunChecks {}).await.unwrap();
    let probe = world.sandbox.requests_to("GET", "/gmail/").remove(0);
    put_in_place(&world, &fixtures().join("format-1")).await;
    // The frozen refresh token is swapped for an access token that these fakes know.
    let renewed = json!({
        "access_token": probe.bearer().unwrap(), "token_type": "Bearer", "expires_in": 3600
    });
    let refresh = world.sandbox.on("POST", "oauth2.googleapis.com/token");
    refresh.always().answer(200, renewed);
    let planted = world
        .sandbox
        .google(|google| google.mailbox(OWNER).add_draft(UNKNOWN_DRAFT));
    world.restart().await;

    let id = "3ffb76fed720".to_owned();
    let found = world.call(CheckOperation { id }).await.unwrap();
    assert_eq!((found.status, found.id), (Status::Confirmed, Some(planted)));

    let waiting = world.approvals().await;
    let reply = waiting.iter().find(|it| it.provider == Provider::Google);
    let saved = world.approve(reply.unwrap()).await.unwrap();
    assert_eq!(saved.status, Status::Confirmed, "{saved:?}");
    assert_eq!(world.sandbox.requests_to("POST", "/drafts").len(), 1);
}
