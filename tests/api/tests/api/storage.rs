//! A full disk, a damaged store and a wrong key: each gives a clear error, and loses nothing.

use serde_json::json;
use std::path::PathBuf;
use vestibule_harness::{Agent, World, draft, eventually};
use vestibule_protocol::{
    AccountStatus, Code, Grant, ListActivity, ListAgents, ListOperations, Provider, RemoveAgent,
    RunChecks, Status,
};
use vestibule_sandbox::github;
use vestibule_sandbox::google::OWNER;

async fn drafting() -> (World, Agent) {
    let world = World::start().await;
    world.connect_google(OWNER, &[Grant::MailDraft]).await;
    let agent = world
        .add_agent("writer", &[Grant::MailRead, Grant::MailDraft])
        .await;
    (world, agent)
}

fn drafts(world: &World) -> usize {
    world.sandbox.google(|google| google.drafts().len())
}

fn store(world: &World) -> PathBuf {
    world.home().path().join("store.sqlite")
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs prlimit")]
async fn on_a_full_disk_nothing_is_written_that_cannot_be_recorded() {
    let (world, agent) = drafting().await;
    let asked = world.ask(&agent, "mail_draft", draft("Waiting")).await;

    world.set_disk_full(true);
    assert_eq!(
        asked.approve().await.unwrap_err().error,
        Code::StorageFailed
    );
    assert_eq!(
        agent
            .call("mail_draft", draft("Another"))
            .await
            .unwrap_err()
            .error,
        Code::StorageFailed
    );
    assert_eq!(
        agent
            .call("mail_search", json!({}))
            .await
            .unwrap_err()
            .error,
        Code::StorageFailed,
        "a read that cannot taint"
    );
    assert_eq!(
        (drafts(&world), world.account(Provider::Google).await.status),
        (0, AccountStatus::Connected)
    );

    world.set_disk_full(false);
    assert_eq!(asked.approve().await.unwrap().status, Status::Confirmed);
    assert_eq!(asked.result().await.unwrap()["status"], "confirmed");
    assert_eq!(drafts(&world), 1);
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs prlimit")]
async fn on_a_full_disk_doctor_fails_and_an_agent_can_still_be_removed_for_good() {
    let (world, agent) = drafting().await;
    world.ask(&agent, "mail_draft", draft("Waiting")).await;
    world.set_disk_full(true);
    let checks = world.call(RunChecks {}).await.unwrap().checks;
    assert!(
        checks.iter().any(|check| check.name == "Disk" && !check.ok),
        "{checks:?}"
    );
    let doctor = world.cli(&["doctor"]).await;
    doctor.failure();
    assert!(doctor.stdout.contains("Disk"), "{doctor:?}");

    world
        .call(RemoveAgent {
            name: "writer".into(),
        })
        .await
        .unwrap();
    for _ in ["at once", "after a crash"] {
        assert_eq!(
            agent.call("accounts", json!({})).await.unwrap_err().error,
            Code::Refused
        );
        assert_eq!(
            (
                world.call(ListAgents {}).await.unwrap().agents,
                world.approvals().await
            ),
            (vec![], vec![])
        );
        world.restart().await;
    }
}

#[tokio::test]
#[cfg_attr(windows, ignore = "needs a shell")]
async fn a_damaged_request_is_set_aside_and_the_others_still_wait() {
    let (world, agent) = drafting().await;
    let damaged = world
        .ask(&agent, "mail_draft", draft("First"))
        .await
        .approval
        .id;
    let whole = world
        .ask(&agent, "mail_draft", draft("Second"))
        .await
        .approval
        .id;
    world.stop().await.success();
    damage_operation(&world, &damaged);

    world.restart().await;
    let waiting = world.approvals().await;
    assert_eq!(
        waiting
            .iter()
            .map(|approval| &approval.id)
            .collect::<Vec<_>>(),
        [&whole]
    );
    assert_eq!(world.call(ListOperations {}).await.unwrap().set_aside, 1);
    let printed = world.cli(&["operations"]).await;
    assert!(
        format!("{}{}", printed.success(), printed.stderr).contains("set aside"),
        "{printed:?}"
    );
    assert_eq!(
        world.approve(&waiting[0]).await.unwrap().status,
        Status::Confirmed
    );
}

fn damage_operation(world: &World, id: &str) {
    let mut bytes = std::fs::read(store(world)).unwrap();
    // The operations begin on the third page. A row's sealed part follows its id closely.
    let row = bytes[2 * 4096..]
        .windows(id.len())
        .position(|bytes| bytes == id.as_bytes())
        .unwrap();
    bytes[2 * 4096 + row + 200] ^= 1;
    std::fs::write(store(world), bytes).unwrap();
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs prlimit")]
async fn a_disk_that_fills_during_a_write_does_not_hide_it() {
    let (world, agent) = drafting().await;
    let id = write_as_the_disk_fills(&world, &agent).await;
    world.restart().await;
    world.wait_for_status(&id, Status::Confirmed).await;
    assert_eq!(drafts(&world), 1);
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs prlimit")]
async fn an_outcome_that_the_disk_refused_is_listed_and_stored_once_there_is_room() {
    let (world, agent) = drafting().await;
    write_as_the_disk_fills(&world, &agent).await;
    let listed = world.call(ListOperations {}).await.unwrap().operations;
    assert_eq!(
        listed.iter().map(|it| it.status).collect::<Vec<_>>(),
        [Status::Confirmed]
    );

    world.set_disk_full(false);
    eventually("the receipt in the log", || async {
        let entries = world.call(ListActivity::default()).await.unwrap().entries;
        entries
            .into_iter()
            .find(|entry| entry.status == Some(Status::Confirmed))
    })
    .await;
    world.restart().await;
    assert_eq!(
        world.call(ListOperations {}).await.unwrap().operations,
        listed
    );
}

async fn write_as_the_disk_fills(world: &World, agent: &Agent) -> String {
    let asked = world.ask(agent, "mail_draft", draft("Paid")).await;
    let gate = world.sandbox.on("POST", "/drafts").hold_after();
    let fill = async {
        gate.arrived().await;
        world.set_disk_full(true);
        gate.release().await;
    };
    assert_eq!(
        tokio::join!(asked.approve(), fill).0.unwrap().status,
        Status::Confirmed
    );
    asked.approval.id.clone()
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs prlimit")]
async fn tokens_that_rotate_while_the_disk_is_full_are_kept_until_it_has_room() {
    let world = World::start().await;
    world.connect_github(github::OWNER).await;
    let agent = world.add_agent("reader", &[Grant::WorkRead]).await;
    agent.call("work_list", json!({})).await.unwrap();

    world.sandbox.github(|github| github.expire_access_tokens());
    world.set_disk_full(true);
    assert_eq!(
        agent.call("work_list", json!({})).await.unwrap_err().error,
        Code::StorageFailed
    );
    // No rotation began, so even a stop while the disk is full loses nothing.
    world.restart().await;

    let rotation = world
        .sandbox
        .on("POST", "/login/oauth/access_token")
        .hold_after();
    let fill = async {
        rotation.arrived().await;
        world.set_disk_full(true);
        rotation.release().await;
    };
    assert_eq!(
        tokio::join!(agent.call("work_list", json!({})), fill)
            .0
            .unwrap_err()
            .error,
        Code::StorageFailed
    );
    world.set_disk_full(false);
    world.stop().await.success();
    world.restart().await;
    agent.call("work_list", json!({})).await.unwrap();
}

#[tokio::test]
#[cfg_attr(windows, ignore = "needs a shell")]
async fn a_damaged_store_is_an_error_and_never_a_fresh_start() {
    let (world, _agent) = drafting().await;
    world.stop().await.success();
    let whole = std::fs::read(store(&world)).unwrap();
    let mut flipped = whole.clone();
    // The second page holds the sealed state.
    flipped[2 * 4096 - 100] ^= 1;
    for damaged in [
        Vec::new(),
        whole[..5000].to_vec(),
        vec![7; whole.len()],
        flipped,
    ] {
        std::fs::write(store(&world), &damaged).unwrap();
        assert_eq!(
            world.try_restart().await.unwrap_err().error,
            Code::StoreDamaged
        );
        assert!(
            std::fs::read(store(&world)).unwrap() == damaged,
            "the store was changed"
        );
    }
    std::fs::write(store(&world), whole).unwrap();
    world.restart().await;
    assert_eq!(
        world.account(Provider::Google).await.status,
        AccountStatus::Connected
    );
}

#[tokio::test]
#[cfg_attr(windows, ignore = "needs a shell")]
async fn a_damaged_log_entry_takes_nothing_else_with_it() {
    let (world, agent) = drafting().await;
    agent.call("mail_search", json!({})).await.unwrap();
    world.stop().await.success();
    let mut bytes = std::fs::read(store(&world)).unwrap();
    // The seventh page holds the activity, with its first entry last.
    bytes[7 * 4096 - 20] ^= 1;
    std::fs::write(store(&world), bytes).unwrap();

    world.restart().await;
    let entries = world.call(ListActivity::default()).await.unwrap().entries;
    assert_eq!(
        entries
            .iter()
            .filter(|entry| entry.summary.contains("damaged"))
            .count(),
        1,
        "{entries:?}"
    );
    assert!(entries.iter().any(|entry| entry.action == "mail_search"));
    assert_eq!(
        world.approved(&agent, "mail_draft", draft("Paid")).await["status"],
        "confirmed"
    );
    assert!(
        world
            .call(RunChecks {})
            .await
            .unwrap()
            .checks
            .iter()
            .any(|check| check.name.starts_with("Gmail") && check.ok)
    );
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs libfaketime")]
async fn a_damaged_receipt_is_reported_and_takes_no_other_with_it() {
    let world = World::with_clock().await;
    world.connect_google(OWNER, &[Grant::MailDraft]).await;
    let agent = world.add_agent("writer", &[Grant::MailDraft]).await;
    let damaged = world.approved(&agent, "mail_draft", draft("First")).await["operation"].clone();
    world.approved(&agent, "mail_draft", draft("Second")).await;
    world.stop().await.success();
    damage_operation(&world, damaged.as_str().unwrap());

    world.shift_clock(3600);
    world.restart().await;
    assert_eq!(
        world
            .call(ListOperations {})
            .await
            .unwrap()
            .operations
            .len(),
        1
    );
    let status = agent
        .call("operation_status", json!({"operation": damaged}))
        .await;
    assert_eq!(status.unwrap_err().error, Code::StoreDamaged);
    let checks = world.call(RunChecks {}).await.unwrap().checks;
    assert!(
        checks
            .iter()
            .any(|check| check.name == "Store" && !check.ok),
        "{checks:?}"
    );
}

#[tokio::test]
#[cfg_attr(windows, ignore = "needs a shell")]
async fn a_missing_or_wrong_key_file_changes_nothing() {
    let (world, _agent) = drafting().await;
    world.stop().await.success();
    let key = std::fs::read(world.key_file()).unwrap();

    std::fs::remove_file(world.key_file()).unwrap();
    assert_eq!(
        world.try_restart().await.unwrap_err().error,
        Code::KeyMissing
    );
    assert!(
        !world.key_file().exists(),
        "a new key was made for an old home"
    );
    std::fs::write(world.key_file(), "ab".repeat(32)).unwrap();
    assert_eq!(
        world.try_restart().await.unwrap_err().error,
        Code::StoreDamaged
    );

    std::fs::write(world.key_file(), key).unwrap();
    world.restart().await;
    assert_eq!(
        world.account(Provider::Google).await.status,
        AccountStatus::Connected
    );
}

#[cfg(unix)]
#[tokio::test]
async fn only_its_user_can_read_the_home() {
    use std::os::unix::fs::PermissionsExt;
    let (world, agent) = drafting().await;
    world.approved(&agent, "mail_draft", draft("Paid")).await;
    let mut paths = vec![world.home().path().to_owned(), world.key_file()];
    while let Some(path) = paths.pop() {
        assert_eq!(
            path.metadata().unwrap().permissions().mode() & 0o077,
            0,
            "{path:?}"
        );
        paths.extend(
            path.read_dir()
                .into_iter()
                .flatten()
                .map(|entry| entry.unwrap().path()),
        );
    }
}
