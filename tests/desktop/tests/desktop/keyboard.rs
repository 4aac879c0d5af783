//! From the first run to a saved draft with no pointer, in a small window.

use crate::{drafts, receipt};
use vestibule_desktop_tests::{App, Desktop};
use vestibule_harness::{draft, eventually};
use vestibule_sandbox::google::{DESKTOP_CLIENT, OWNER};

const FOCUSED: &str =
    "const it = document.activeElement; return (it.labels?.[0] ?? it).innerText.trim()";
const FITS: &str = "return [document.documentElement, document.querySelector('main')].every((it) \
    => it.scrollWidth <= it.clientWidth)";

/// Presses Tab until the control of that name has the focus.
async fn tab_to(app: &App<'_>, name: &str) {
    let window = app.desktop.app_window().await;
    eventually(name, || async {
        app.desktop
            .xdotool(&format!("windowactivate --sync {window} key Tab sleep 0.1"))
            .await;
        (app.run(FOCUSED).await == name).then_some(())
    })
    .await;
    assert_eq!(
        app.run(FITS).await,
        true,
        "the screen with {name} scrolls sideways"
    );
}

async fn press(app: &App<'_>, name: &str) {
    tab_to(app, name).await;
    app.screenshot(name).await;
    app.desktop.xdotool("key Return").await;
}

#[tokio::test]
async fn the_journey_works_by_keyboard_at_800_by_600() {
    let desktop = Desktop::start("keyboard").await;
    let app = desktop.launch().await;
    desktop
        .xdotool(&format!(
            "windowsize --sync {} 800 600",
            desktop.app_window().await
        ))
        .await;
    app.sees("Welcome to Vestibule").await;

    press(&app, "Choose file").await;
    desktop
        .pick_file(&desktop.download_client(DESKTOP_CLIENT))
        .await;
    press(&app, "Connect Google").await;
    desktop
        .open_link(&desktop.visit_loopback(&desktop.consent().await).await)
        .await;
    app.sees_connected(OWNER).await;

    press(&app, "Agents").await;
    tab_to(&app, "Name").await;
    desktop.xdotool("key ctrl+a type writer").await;
    press(&app, "Add agent").await;
    desktop.dialog().await.key("Tab Return").await;
    app.sees("Added writer.").await;

    let agent = desktop.agent("writer").await;
    let write = agent.start("mail_draft", draft("Paid"));
    desktop.dialog().await.key("Return").await;
    press(&app, "Approve…").await;
    desktop.dialog().await.key("Tab Tab Tab Tab Return").await;
    assert_eq!(receipt(&agent, write).await["status"], "confirmed");
    assert_eq!(drafts(&desktop), ["Paid"]);
}
