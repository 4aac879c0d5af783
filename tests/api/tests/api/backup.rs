//! Backup and restore, with the commands of `docs/remote.md`.

use serde_json::json;
use std::path::Path;
use vestibule_harness::{Evidence, Process, World, draft};
use vestibule_protocol::*;
use vestibule_sandbox::google::OWNER;

const MANUAL: &str = include_str!("../../../../docs/remote.md");

/// Runs the manual's line that begins like this, on the world's home.
async fn follow_manual(world: &World, beginning: &str) {
    let line = MANUAL
        .lines()
        .find(|line| line.starts_with(beginning))
        .expect("the command in the manual");
    let mut tar = tokio::process::Command::new("tar");
    tar.args(line.split(' ').skip(2).map(|word| match word {
        "/var/lib" => world.home().path().parent().unwrap().to_owned(),
        _ => word.into(),
    }));
    Process::spawn("tar", tar.current_dir(world.folder()), &world.transcript)
        .finish()
        .await
        .success();
}

#[tokio::test]
async fn a_restored_home_has_its_accounts_agents_devices_and_waiting_writes() {
    let world = World::setup().listen().start().await;
    let account = world.connect_google(OWNER, &[Grant::MailDraft]).await;
    let laptop = world.pair(&world.envelope_url(), "laptop").await;
    let agent = world
        .add_agent("writer", &[Grant::MailRead, Grant::MailDraft])
        .await;
    let saved = world.approved(&agent, "mail_draft", draft("Saved")).await;
    let waiting = world
        .ask(&agent, "mail_draft", draft("Waiting"))
        .await
        .approval;

    world.stop().await;
    follow_manual(&world, "sudo tar -c").await;
    Evidence::default()
        .with_files(&world.folder().join("vestibule.tar"))
        .assert_free_of(&world.sandbox.secrets());
    let key = std::fs::read(world.key_file()).unwrap();
    std::fs::remove_file(world.key_file()).unwrap();
    std::fs::remove_dir_all(world.home().path()).unwrap();

    follow_manual(&world, "sudo tar -x").await;
    assert_eq!(
        world.try_restart().await.unwrap_err().error,
        Code::KeyMissing
    );
    std::fs::write(world.key_file(), "ab".repeat(32)).unwrap();
    assert_eq!(
        world.try_restart().await.unwrap_err().error,
        Code::StoreDamaged
    );
    std::fs::write(world.key_file(), key).unwrap();
    world.restart().await;

    assert_eq!(world.account(Provider::Google).await, account);
    let status = agent
        .call("operation_status", json!({"operation": saved["operation"]}))
        .await
        .unwrap();
    assert_eq!(status["link"], saved["link"]);
    let device = world.connect(&laptop).await.unwrap();
    // The backup cannot know whether the request was answered after it was taken.
    assert_eq!(
        device.decide(&waiting, true).await.unwrap_err().error,
        Code::StaleApproval
    );
    world.restart().await;
    let (device, waiting) = (
        world.connect(&laptop).await.unwrap(),
        world.approvals().await.remove(0),
    );
    assert!(
        waiting
            .warnings
            .iter()
            .any(|warning| warning.severe && warning.text.contains("backup")),
        "{waiting:?}"
    );
    assert_eq!(
        device.decide(&waiting, true).await.unwrap().status,
        Status::Confirmed
    );
    assert_eq!(world.sandbox.google(|google| google.drafts().len()), 2);
}

#[tokio::test]
async fn a_restart_is_no_restore_but_a_store_that_was_copied_back_is() {
    let world = World::start().await;
    let agent = crate::google_accounts::writer(&world).await;
    let waiting = world
        .ask(&agent, "mail_draft", draft("Waiting"))
        .await
        .approval;
    world.restart().await;
    world.stop().await;
    let store = world.home().path().join("store.sqlite");
    let backup = std::fs::read(&store).unwrap();
    world.restart().await;
    assert_eq!(
        world.approve(&waiting).await.unwrap().status,
        Status::Confirmed
    );

    world.stop().await;
    std::fs::write(&store, backup).unwrap();
    world.restart().await;
    assert_eq!(
        world.approve(&waiting).await.unwrap_err().error,
        Code::StaleApproval
    );
}

#[tokio::test]
async fn the_inventory_names_every_file_and_those_marked_for_backup_suffice() {
    let world = World::start().await;
    let account = world.connect_google(OWNER, &[Grant::MailRead]).await;
    world.connect_github(vestibule_sandbox::github::OWNER).await;
    let agent = world.add_agent("reader", &[Grant::MailRead]).await;
    let Inventory { secrets, files } = world.call(ListSecrets {}).await.unwrap();
    assert!(json!(secrets).to_string().contains(OWNER), "{secrets:#?}");
    let entry_of = |path: &Path| files.iter().find(|file| path.starts_with(&file.path));
    for path in [
        world.key_file(),
        world.home().bearer_file(),
        world.home().agent_file("reader").unwrap(),
    ] {
        assert!(
            entry_of(&path).is_some_and(|file| file.secret),
            "{path:?} is not marked secret in {files:#?}"
        );
    }
    let on_disk = || Evidence::default().with_files(world.home().path());
    for path in on_disk().sources().map(Path::new) {
        assert!(
            entry_of(path).is_some(),
            "{path:?} is missing from {files:#?}"
        );
        #[cfg(unix)]
        assert_eq!(
            std::os::unix::fs::MetadataExt::mode(&path.metadata().unwrap()) & 0o077,
            0,
            "{path:?}"
        );
    }

    world.stop().await;
    for path in on_disk()
        .sources()
        .map(Path::new)
        .filter(|path| !entry_of(path).is_some_and(|file| file.back_up))
    {
        std::fs::remove_file(path).unwrap();
    }
    world.restart().await;
    assert_eq!(world.account(Provider::Google).await, account);
    agent.call("mail_search", json!({})).await.unwrap();
}
