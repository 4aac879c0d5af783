//! A home of every released format opens whole. The fixtures are never made again; their keys open
//! only fakes.

use serde_json::{Value, json};
use std::path::Path;
use vestibule_harness::World;
use vestibule_protocol::{RunChecks, Timestamp};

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

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs libfaketime")]
async fn every_frozen_home_opens_whole() {
    let fixtures: Vec<_> = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("fixtures")
        .read_dir()
        .unwrap()
        .collect();
    assert!(!fixtures.is_empty());
    for fixture in fixtures.into_iter().map(|entry| entry.unwrap().path()) {
        let expected: Value =
            serde_json::from_slice(&std::fs::read(fixture.join("expected.json")).unwrap()).unwrap();
        let world = World::with_clock().await;
        world.stop().await;
        let frozen: Timestamp = expected["frozen"].as_str().unwrap().parse().unwrap();
        world.shift_clock(frozen.as_second() - Timestamp::now().as_second());
        std::fs::create_dir_all(world.home().agents_folder()).unwrap();
        for file in ["store.sqlite", "settings.json", "agents/frozen.json"] {
            std::fs::copy(
                fixture.join("home").join(file),
                world.home().path().join(file),
            )
            .unwrap();
        }
        std::fs::copy(fixture.join("sandbox.key"), world.key_file()).unwrap();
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
