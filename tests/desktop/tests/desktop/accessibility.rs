//! axe-core on every screen, in the real web view.

use crate::receipt;
use serde_json::json;
use vestibule_desktop_tests::{App, Desktop, target_folder};
use vestibule_harness::draft;
use vestibule_protocol::Code;
use vestibule_sandbox::google::{DESKTOP_CLIENT, OWNER};
use vestibule_sandbox::{Consent, github};

const AXE: &str = "axe-core@4.14.1";
const SMALLEST: (u32, u32) = (720, 480);
const FITS: &str = "return [...document.querySelectorAll('html, main, .page')] \
    .every((it) => it.scrollWidth <= it.clientWidth)";
const CONNECT_IS_IN_VIEW: &str = "return [...document.querySelectorAll('button')] \
    .find((it) => it.innerText === 'Connect Google').getBoundingClientRect().bottom <= innerHeight";
const OPEN_GUIDE: &str = "document.querySelector('button.first-run').click()";
const AUDIT: &str = "
    document.querySelectorAll('details').forEach((fold) => (fold.open = true));
    const ending = document.getAnimations().filter((it) => it.effect.getTiming().iterations !== \
    Infinity);
    return Promise.allSettled(ending.map((it) => it.finished))
        .then(() => axe.run({ preload: false }))
        .then(({ violations, passes }) => ({
            passed: passes.map((rule) => rule.id),
            serious: violations
                .filter((rule) => ['serious', 'critical'].includes(rule.impact))
                .flatMap((rule) => rule.nodes.map((node) => `${rule.id}: ${node.html} \
                ${node.failureSummary}`)),
        }));";

async fn axe_source() -> String {
    static INSTALLING: tokio::sync::Mutex<()> = tokio::sync::Mutex::const_new(());
    let (_installing, folder) = (INSTALLING.lock().await, target_folder().join(AXE));
    let file = folder.join("node_modules/axe-core/axe.min.js");
    if !file.exists() {
        std::fs::create_dir_all(&folder).unwrap();
        let mut npm = tokio::process::Command::new("npm");
        npm.args([
            "install",
            "--ignore-scripts",
            "--no-audit",
            "--no-fund",
            AXE,
            "--prefix",
        ])
        .arg(folder);
        let installed = npm
            .output()
            .await
            .expect("npm, which `cargo xtask test` installs");
        assert!(installed.status.success(), "{installed:?}");
    }
    std::fs::read_to_string(file).unwrap()
}

/// Waits for `words`, so that the screen has loaded.
async fn audit(app: &App<'_>, name: &str, words: &str) {
    app.sees(words).await;
    app.screenshot(name).await;
    let usual = app.desktop.size_of(&app.desktop.app_window().await).await;
    app.resize(SMALLEST).await;
    app.screenshot(&format!("{name}-small")).await;
    assert_eq!(app.run(FITS).await, true, "{name} scrolls sideways");
    if name == "first-run" {
        assert_eq!(app.run(CONNECT_IS_IN_VIEW).await, true);
    }
    app.resize(usual).await;
    let report = app.run(AUDIT).await;
    assert_eq!(report["serious"], json!([]), "on {name}");
    assert!(
        report["passed"]
            .as_array()
            .unwrap()
            .contains(&json!("color-contrast")),
        "axe saw the text of {name}"
    );
}

async fn every_screen(name: &str, theme: &str) {
    let (axe, desktop) = (
        axe_source().await,
        Desktop::setup(name)
            .without_keyring()
            .theme(theme)
            .start()
            .await,
    );
    desktop.write(".cursor/mcp.json", "{}");
    let app = desktop.launch().await;
    app.run(&axe).await;
    assert_eq!(
        app.run("return matchMedia('(prefers-color-scheme: dark)').matches")
            .await,
        theme.ends_with("dark")
    );
    audit(&app, "no-keyring", "could not start").await;
    desktop.start_keyring().await;
    app.click("Try again").await;
    audit(&app, "first-run", "Drop your client file here").await;
    for (screen, words) in [
        ("Approvals", "Nothing is waiting"),
        ("Today", "The last two weeks"),
        ("Agents", "connect one first"),
        ("Accounts", "Connect Google"),
    ] {
        app.click(screen).await;
        audit(&app, &format!("{screen}-empty"), words).await;
    }

    app.import_client(DESKTOP_CLIENT).await;
    app.click("Connect Google").await;
    audit(&app, "waiting", "Waiting for Google").await;
    desktop.visit_loopback(&desktop.consent().await).await;
    app.sees_connected(OWNER).await;
    audit(&app, "connected", "Since").await;
    app.click("Details").await;
    audit(&app, "account-details", "Disconnect").await;
    app.run(OPEN_GUIDE).await;
    audit(&app, "guide-agent", "Connected: ").await;
    desktop
        .sandbox
        .github(|github| github.switches.interval = 1);
    app.click("Accounts").await;
    app.click("Add account").await;
    for (provider, words) in [
        ("Linear", "Connect Linear"),
        ("Slack", "Open Slack's form"),
        ("Notion", "Connect Notion"),
    ] {
        app.click(provider).await;
        audit(&app, &format!("add-{provider}"), words).await;
    }
    app.click("GitHub").await;
    app.fill("GitHub client id", github::OAUTH_APP).await;
    app.click("Save GitHub app").await;
    app.click("Connect GitHub").await;
    desktop.opened_page().await;
    let code = desktop
        .sandbox
        .github(|github| github.last_user_code())
        .unwrap();
    audit(&app, "github-code", &code).await;
    desktop
        .sandbox
        .browser()
        .enter_github_code(&code, Consent::allow())
        .await
        .unwrap();
    app.sees_connected(github::OWNER).await;
    for control in ["Agents", "Read issues", "Ask to write issues"] {
        app.click(control).await;
    }
    app.click("Limit it to some projects").await;
    app.sees(github::PUBLIC_REPO).await;
    audit(&app, "new-agent", "Add your first agent").await;
    let agent = app.add_agent("claude-code").await;
    audit(&app, "Agents", "Connect Cursor").await;
    app.click("Edit").await;
    audit(&app, "agent-edit", "Limit it to some projects").await;
    app.run(OPEN_GUIDE).await;
    audit(&app, "guide-client", "Waiting for claude-code").await;
    agent.tools().await;
    audit(&app, "guide-draft", "Give your agent this prompt").await;

    let found = agent
        .call("mail_search", json!({"query": "in:inbox"}))
        .await
        .unwrap();
    let saved = agent.start("mail_draft", draft("Saved"));
    desktop.dialog().await.press("Save draft").await;
    receipt(&agent, saved).await;
    agent.start(
        "mail_draft",
        json!({"reply_to_message": found["messages"][0]["id"], "body": "Thank you."}),
    );
    desktop.dialog().await.press("Review").await;
    audit(&app, "Approvals", "In reply to").await;
    app.click("Edit").await;
    audit(&app, "Approvals-edit", "Save and approve…").await;
    app.click("Cancel").await;
    app.click("Deny").await;
    audit(&app, "Approvals-deny", "Note to the agent").await;
    app.click("Deny this one").await;
    agent.start(
        "work_update",
        json!({"id": format!("{}#1", github::PUBLIC_REPO), "title": "Mend the form"}),
    );
    desktop.dialog().await.press("Review").await;
    audit(&app, "Approvals-issue", "Mend the form").await;

    desktop.sandbox.google(|google| google.revoke(OWNER));
    assert_eq!(
        agent
            .call("mail_search", json!({}))
            .await
            .unwrap_err()
            .error,
        Code::Reconnect
    );
    for (screen, words) in [
        ("Today", "has signed out"),
        ("Activity", "Saved"),
        ("Settings", "Secrets ("),
        ("Accounts", "Reconnect"),
    ] {
        app.click(screen).await;
        audit(&app, screen, words).await;
    }
}

#[tokio::test]
async fn no_light_screen_has_a_serious_violation() {
    every_screen("light", "Adwaita").await;
}

#[tokio::test]
async fn no_dark_screen_has_a_serious_violation() {
    every_screen("dark", "Adwaita:dark").await;
}
