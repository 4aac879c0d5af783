//! The ways by which a Google sign-in comes back.

use crate::{call, code_exchanges};
use vestibule_desktop_tests::{App, Desktop};
use vestibule_harness::free_port;
use vestibule_protocol::{AccountStatus, ListAccounts};
use vestibule_sandbox::Consent;
use vestibule_sandbox::google::{DESKTOP_CLIENT, IOS_CLIENT, OWNER, WEB_CLIENT};

const CONNECTED: &str = "Google is connected";

async fn begin<'a>(desktop: &'a Desktop, client: &str) -> App<'a> {
    let app = desktop.launch().await;
    app.import_client(client).await;
    app.click("Connect Google").await;
    app.sees("Waiting for Google").await;
    app
}

async fn is_connected(app: &App<'_>) -> bool {
    call(app, ListAccounts {})
        .await
        .unwrap()
        .accounts
        .iter()
        .any(|row| row.status == AccountStatus::Connected)
}

#[tokio::test]
async fn an_ios_client_comes_back_by_deep_link_and_a_forged_one_does_nothing() {
    let desktop = Desktop::start("ios-client").await;
    let app = begin(&desktop, IOS_CLIENT).await;
    for forged in [
        "app.vestibule.desktop:/oauth/google?state=forged&code=forged",
        "vestibule://pair?link=forged",
    ] {
        app.clear_message().await;
        desktop.open_link(forged).await;
        assert!(app.message().await.contains("matches no sign-in"));
    }
    assert_eq!(code_exchanges(&desktop), 0);

    let link = desktop.consent().await;
    assert!(link.starts_with("app.vestibule.desktop:/oauth/google?"));
    desktop.open_link(&link).await;
    app.sees(CONNECTED).await;
}

#[tokio::test]
async fn the_last_address_can_be_pasted_and_a_bad_paste_loses_nothing() {
    let desktop = Desktop::start("paste-back").await;
    let app = begin(&desktop, DESKTOP_CLIENT).await;
    let address = desktop.consent().await;
    for (pasted, answer) in [
        ("4/only-a-code", "not the address that ends a sign-in"),
        (
            "http://127.0.0.1/?state=other&code=other",
            "ends another sign-in",
        ),
        (&format!("<{address}>"), CONNECTED),
    ] {
        app.fill("Address from the browser", pasted).await;
        app.click("Finish sign-in").await;
        app.sees(answer).await;
    }
}

#[tokio::test]
async fn the_listener_forwards_by_itself_and_a_late_link_draws_no_complaint() {
    let desktop = Desktop::start("both-ways").await;
    let app = begin(&desktop, DESKTOP_CLIENT).await;
    let link = desktop.visit_loopback(&desktop.consent().await).await;
    app.sees(CONNECTED).await;

    app.run(
        "window.failures = 0; return __TAURI__.event.listen('notice', (it) => (failures += \
        !!it.payload.problem))",
    )
    .await;
    for link in [&link, "vestibule://oauth/google?state=forged&code=forged"] {
        desktop.spawn_app(&[link]).finish().await.success();
    }
    app.sees("matches no sign-in").await;
    assert_eq!(
        app.run("return failures").await,
        1,
        "only the forged link is complained about"
    );
    assert_eq!(code_exchanges(&desktop), 1);
}

#[tokio::test]
async fn a_refused_or_cancelled_sign_in_connects_nothing() {
    let desktop = Desktop::start("refused").await;
    let app = begin(&desktop, IOS_CLIENT).await;
    let refusal = desktop
        .sandbox
        .browser()
        .consent(&desktop.opened_page().await, Consent::deny())
        .await
        .unwrap();
    desktop.open_link(&refusal.url).await;
    app.sees("Access was not allowed").await;

    app.click("Connect Google").await;
    let link = desktop.consent().await;
    app.click("Cancel").await;
    app.sees("Opens Google's sign-in").await;
    desktop.open_link(&link).await;
    app.sees("matches no sign-in").await;
    assert!(!is_connected(&app).await);
}

#[tokio::test]
async fn a_web_client_is_connected_only_once_the_owner_confirms_the_account() {
    let desktop = Desktop::start("web-client").await;
    let callback = format!("http://127.0.0.1:{}/oauth/google/callback", free_port());
    desktop
        .sandbox
        .google(|google| google.client(WEB_CLIENT).redirect_uris = vec![callback]);
    let app = begin(&desktop, WEB_CLIENT).await;
    desktop
        .sandbox
        .browser()
        .sign_in(&desktop.opened_page().await, Consent::allow())
        .await
        .unwrap();
    app.sees(&format!("Is {OWNER} your account?")).await;
    app.screenshot("held").await;
    assert!(!is_connected(&app).await);
    app.click("Yes, it is mine").await;
    app.sees(CONNECTED).await;
}

#[tokio::test]
async fn the_client_file_can_be_picked() {
    let desktop = Desktop::start("picker").await;
    let (app, file) = (
        desktop.launch().await,
        desktop.download_client(DESKTOP_CLIENT),
    );
    app.click("Choose file").await;
    desktop.pick_file(&file).await;
    app.sees("Imported the").await;
}
