//! `doctor --live` on every provider, and the report that an owner sends us.

use crate::work::{BOTH, connected, writes};
use serde_json::Value;
use vestibule_harness::{Finished, World, eventually};
use vestibule_protocol::Grant;
use vestibule_sandbox::google::OWNER;

const GOOGLE: &[Grant] = &[
    Grant::MailRead,
    Grant::MailDraft,
    Grant::CalendarRead,
    Grant::DriveRead,
];

/// Runs the check, and approves this many writes.
pub async fn check(world: &World, more: &[&str], writes: usize) -> (Finished, Value) {
    let doctor = world.spawn(&[&["doctor", "--live", "--report", "report.json"], more].concat());
    for _ in 0..writes {
        world
            .approve(&eventually("a test write", || async { world.approvals().await.pop() }).await)
            .await
            .unwrap();
    }
    let finished = doctor.finish().await;
    (
        finished,
        serde_json::from_slice(&std::fs::read(world.folder().join("report.json")).unwrap())
            .unwrap(),
    )
}

pub fn not_held(report: &Value) -> Vec<&str> {
    let parts = ["reads", "writes"]
        .into_iter()
        .flat_map(|part| report[part].as_array().unwrap());
    let assumptions = parts.flat_map(|part| part["assumptions"].as_array().unwrap());
    assumptions
        .filter(|it| it["ok"] == false)
        .map(|it| it["assumption"].as_str().unwrap())
        .collect()
}

#[tokio::test]
async fn the_report_covers_every_provider_and_has_no_content_address_or_token() {
    let (world, _) = connected(&BOTH).await;
    world.connect_google(OWNER, GOOGLE).await;
    world.sandbox.be_awkward();
    // Content can be a key as well as a value.
    world
        .sandbox
        .on("GET", "/calendar/v3/")
        .always()
        .edit(|events| events["design@example.org"] = "Lunch".into());
    let (finished, report) = check(
        &world,
        &["--project", BOTH[0].project, "--project", BOTH[1].project],
        3,
    )
    .await;
    finished.success();
    assert_eq!((not_held(&report), writes(&world).len()), (vec![], 2));
    for part in ["reads", "writes"] {
        let mut providers = crate::work::column(&report[part], "provider");
        providers.sort();
        assert_eq!(providers, ["github", "google", "linear"], "{part}");
    }
    let text = report.to_string();
    for shape in ["threadId", "statusType", "state_reason"] {
        assert!(text.contains(shape), "{shape} is missing from {report:#}");
    }
    let content = [
        "@",
        "example",
        "Example",
        "Account Owner",
        "ENG",
        "Lunch",
        "Checkout",
        "website",
        "19b0",
        "https",
    ];
    for private in content
        .map(str::to_owned)
        .into_iter()
        .chain(world.sandbox.secrets())
    {
        assert!(!text.contains(&private), "{private} is in {report:#}");
    }
}

#[tokio::test]
async fn trackers_alone_are_only_read_and_a_changed_service_is_named() {
    let (world, _) = connected(&BOTH).await;
    check(&world, &[], 0).await.0.success();
    world
        .sandbox
        .linear(|linear| linear.switches.removed_tools.push("list_comments".into()));
    world.restart().await;
    let (finished, report) = check(&world, &[], 0).await;
    finished.failure();
    assert!(
        !not_held(&report).is_empty() && finished.stdout.contains(not_held(&report)[0]),
        "{report:#}"
    );
    assert!(writes(&world).is_empty());
}
