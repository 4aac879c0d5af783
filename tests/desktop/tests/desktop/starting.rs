//! Keyrings that are missing or locked, and second launches.

use vestibule_desktop_tests::Desktop;
use vestibule_harness::eventually;

#[tokio::test]
async fn with_no_keyring_a_key_file_is_offered_and_never_silent() {
    let desktop = Desktop::setup("no-keyring").without_keyring().start().await;
    let app = desktop.launch().await;
    app.sees("no keyring").await;
    app.screenshot("offer").await;
    app.click("Use a key file").await;
    desktop.dialog().await.key("Return").await;
    assert!(!desktop.home().bearer_file().exists());
    app.click("Use a key file").await;
    desktop
        .dialog()
        .await
        .says(&["weaker"])
        .screenshot("question")
        .await
        .press("Use a key file")
        .await;
    app.sees("Welcome").await;
    app.quit().await;

    let app = desktop.launch().await;
    app.click("Accounts").await;
    app.sees("A key file protects these accounts").await;
}

#[tokio::test]
async fn a_keyring_that_starts_late_is_found_on_a_second_try() {
    let desktop = Desktop::setup("late-keyring")
        .without_keyring()
        .start()
        .await;
    let app = desktop.launch().await;
    app.sees("no keyring").await;
    desktop.start_keyring().await;
    app.click("Try again").await;
    app.sees("Welcome").await;
}

#[tokio::test]
async fn a_locked_keyring_is_an_error_and_no_fresh_start() {
    let desktop = Desktop::start("locked-keyring").await;
    let app = desktop.launch().await;
    app.sees("Welcome").await;
    app.quit().await;
    let files = || {
        let paths = desktop
            .home()
            .path()
            .read_dir()
            .unwrap()
            .map(|entry| entry.unwrap().path());
        paths
            .map(|path| (path.clone(), std::fs::read(path).ok()))
            .collect::<std::collections::BTreeMap<_, _>>()
    };
    let before = files();

    desktop.lock_keyring().await;
    let app = desktop.launch().await;
    app.sees("The keyring is locked").await;
    assert!(!app.text().await.contains("Use a key file"));
    app.screenshot("locked").await;
    assert_eq!(files(), before);
    let doctor = desktop.cli(&["doctor"]).await;
    assert!(
        doctor.stdout.contains("The keyring is locked"),
        "{doctor:?}"
    );
}

#[tokio::test]
async fn a_second_launch_raises_the_window_unless_it_names_another_home() {
    let desktop = Desktop::start("second-launch").await;
    let (home, other) = (
        desktop.folder().join("first home"),
        desktop.folder().join("other"),
    );
    let (home, other) = (home.to_str().unwrap(), other.to_str().unwrap());
    let mut first = desktop.spawn_app(&[
        "--hidden",
        "--home",
        home,
        "--sandbox",
        desktop.sandbox.url(),
    ]);
    eventually("the body to run", || async {
        desktop.cli_json(&["accounts", "--home", home]).await.ok()
    })
    .await;

    assert!(
        desktop
            .spawn_app(&["--home", other])
            .finish()
            .await
            .failure()
            .contains("another home. Quit it")
    );
    assert!(!std::path::Path::new(other).exists() && !desktop.has_app_window().await);
    desktop
        .spawn_app(&["--home", "first home"])
        .finish()
        .await
        .success();
    desktop.app_window().await;
    desktop.spawn_app(&[]).finish().await.success();
    assert!(first.is_running() && !desktop.home().path().exists());
}

#[tokio::test]
async fn a_link_that_has_to_start_the_app_only_says_that_it_matches_nothing() {
    let desktop = Desktop::start("cold-link").await;
    let started = desktop.spawn_app(&["vestibule://oauth/google?state=old&code=old"]);
    desktop
        .dialog()
        .await
        .says(&["matches no sign-in"])
        .screenshot("message")
        .await
        .key("Return")
        .await;
    let ended = started.finish().await;
    assert!(ended.failure().contains("matches no sign-in"), "{ended:?}");
    assert!(!desktop.home().path().exists());
}
