//! From the first run to a saved draft.

use crate::{code_exchanges, drafts, receipt};
use serde_json::json;
use vestibule_desktop_tests::{App, Desktop};
use vestibule_harness::{Agent, draft};
use vestibule_sandbox::Consent;
use vestibule_sandbox::google::{DESKTOP_CLIENT, Mail, OWNER};

const CLAUDE_DESKTOP: &str = ".config/Claude/claude_desktop_config.json";
/// Keeps every reply and event that reaches the page.
const RECORD: &str = "
    const heard = (window.heard = []), fetch = window.fetch;
    window.fetch = async (...request) => {
        const reply = await fetch(...request);
        heard.push(await reply.clone().text());
        return reply;
    };
    const listen = (name) => __TAURI__.event.listen(name, (event) => \
    heard.push(JSON.stringify(event)));
    return Promise.all(['notice', 'deep-link://new-url'].map(listen));";

#[tokio::test]
async fn from_first_run_to_a_saved_draft() {
    let desktop = Desktop::start("journey").await;
    desktop.sandbox.be_awkward();
    desktop
        .sandbox
        .google(|google| google.client(DESKTOP_CLIENT).testing = true);
    desktop.write(CLAUDE_DESKTOP, r#"{"globalShortcut": "Alt+Space"}"#);
    let _tray = desktop.start_panel().await;
    let app = desktop.launch().await;
    app.run(RECORD).await;
    app.sees("Welcome to Vestibule").await;
    app.screenshot("first-run").await;

    app.import_client(DESKTOP_CLIENT).await;
    bad_drops_are_named(&app).await;
    app.click("What Google will be asked for").await;
    app.sees("gmail.compose").await;
    app.click("Connect Google").await;
    app.sees("Waiting for Google").await;
    app.screenshot("waiting").await;
    let link = desktop
        .visit_loopback(&consent_as_test_user(&app).await)
        .await;
    desktop.open_link(&link).await;
    app.sees(&format!("Google is connected: {OWNER}")).await;
    app.screenshot("connected").await;
    desktop.open_link(&link).await;
    app.sees("matches no sign-in").await;
    assert_eq!(code_exchanges(&desktop), 1);

    keep_page(&app).await;
    app.quit().await;
    assert!(!desktop.home().bearer_file().exists());
    let app = desktop.launch().await;
    app.run(RECORD).await;
    app.click("Accounts").await;
    app.click("Details").await;
    for words in [OWNER, "Connected", "Since", "gmail.compose"] {
        app.sees(words).await;
    }
    assert!(
        !app.text().await.contains("key file"),
        "the key is in the keyring"
    );
    app.screenshot("after-restart").await;
    app.sees("Google will end this sign-in on").await;
    app.click("Stay signed in for longer than 7 days").await;
    app.sees("privacy policy").await;
    app.screenshot("publishing").await;
    app.click("Open Branding").await;
    assert!(
        desktop
            .opened_page()
            .await
            .contains("auth/branding?project=")
    );

    for control in ["Agents", "Claude Desktop", "Add agent"] {
        app.click(control).await;
    }
    let dialog = desktop.dialog().await;
    dialog
        .says(&["Claude Desktop will work as this agent"])
        .press("Add agent")
        .await;
    app.sees("Now restart Claude Desktop").await;
    app.sees("Not connected yet").await;
    let agent = start_as_configured(&desktop).await;
    agent.tools().await;
    app.sees("Give it this prompt to try").await;
    app.screenshot("agent").await;
    let mail =
        Mail::new("Billing <billing@example.org>", "Invoice 4711").text("It is due on Friday.");
    desktop
        .sandbox
        .google(|google| google.mailbox(OWNER).deliver(mail));
    assert!(
        agent
            .call("accounts", json!({}))
            .await
            .unwrap()
            .to_string()
            .contains(OWNER)
    );
    let found = agent
        .call("mail_search", json!({"query": "4711"}))
        .await
        .unwrap();
    let id = &found["messages"][0]["id"];
    let read = agent.call("mail_read", json!({"id": id})).await.unwrap();
    assert!(read["text"].as_str().unwrap().contains("due on Friday"));

    let denied = agent.start("mail_draft", draft("Not this one"));
    let dialog = desktop.dialog().await.says(&[
        "Claude Desktop asks to save a draft",
        OWNER,
        "To: billing@example.org",
        "Not this one",
    ]);
    assert_eq!(dialog.buttons(), ["Review", "Later", "Deny", "Save draft"]);
    dialog.key("Return").await;
    app.sees("Approve opens the dialog").await;
    app.screenshot("review").await;
    app.click("Approve…").await;
    desktop.dialog().await.key("alt+d").await;
    assert_eq!(receipt(&agent, denied).await["status"], "denied");
    assert!(desktop.sandbox.requests_to("POST", "/drafts").is_empty());

    let saved = agent.start(
        "mail_draft",
        json!({"reply_to_message": id, "body": "Thank you. It is paid."}),
    );
    let dialog = desktop.dialog().await.says(&[
        "Re: Invoice 4711",
        "Thank you. It is paid.",
        "Example Studio",
        "> It is due on Friday.",
    ]);
    dialog
        .screenshot("dialog")
        .await
        .scroll_with("End", "Save draft")
        .await
        .press("Save draft")
        .await;
    let saved = receipt(&agent, saved).await;
    assert_eq!(saved["status"], "confirmed");
    assert!(
        saved["link"]
            .as_str()
            .unwrap()
            .starts_with("https://mail.google.com/")
    );
    assert_eq!(drafts(&desktop), ["Re: Invoice 4711"]);
    assert_eq!(
        desktop.sandbox.google(|google| google.drafts())[0].to,
        ["billing@example.org"]
    );
    app.click("Open draft").await;
    assert!(
        desktop
            .opened_page()
            .await
            .starts_with(&desktop.sandbox.rewrite("https://mail.google.com/"))
    );
    app.screenshot("receipt").await;

    keep_page(&app).await;
    desktop.close_app_window().await;
    let unseen = agent.start("mail_draft", draft("With the window closed"));
    desktop.dialog().await.press("Save draft").await;
    assert_eq!(receipt(&agent, unseen).await["status"], "confirmed");
    app.quit().await;
    std::fs::remove_dir_all(desktop.folder().join("Downloads")).unwrap();
    let evidence = desktop.transcript.evidence().with_files(desktop.folder());
    evidence.assert_free_of(&desktop.sandbox.secrets());
    let found = evidence.find(&["Invoice 4711"]);
    assert!(
        found
            .iter()
            .any(|leak| leak.source == "what the page heard"),
        "the search would find a secret there"
    );
}

/// Google turns the owner away until they do what the window says. Gives the redirect.
async fn consent_as_test_user(app: &App<'_>) -> String {
    let (sandbox, sign_in) = (&app.desktop.sandbox, app.desktop.opened_page().await);
    let stopped = sandbox
        .browser()
        .consent(&sign_in, Consent::allow())
        .await
        .unwrap_err();
    assert!(stopped.to_string().contains("access_denied"), "{stopped}");
    app.click("If the browser shows an error").await;
    app.sees("Add it under Test users").await;
    sandbox.google(|google| google.client(DESKTOP_CLIENT).test_users = vec![OWNER.into()]);
    sandbox
        .browser()
        .consent(&sign_in, Consent::allow())
        .await
        .unwrap()
        .url
}

async fn bad_drops_are_named(app: &App<'_>) {
    let desktop = app.desktop;
    let service = r#"{"type": "service_account", "client_email": "robot@example.com", "private_key": "none"}"#;
    let service = desktop.write("Downloads/robot.json", service);
    let token = desktop.write(
        "Downloads/saved.json",
        r#"{"type": "authorized_user", "refresh_token": "none"}"#,
    );
    let other = desktop.write("Downloads/package.json", r#"{"name": "website"}"#);
    let huge = desktop.write("Downloads/film.json", vec![b' '; 5_000_000]);
    let folder = desktop.folder().join("Downloads");
    for (paths, words) in [
        (vec![&*service], "service"),
        (vec![&*folder], "Downloads is a folder"),
        (vec![&*token], "token"),
        (vec![&*huge], "film.json is too large"),
        (vec![&*other], "JSON"),
        (vec![&*service, &*token], "2 files"),
    ] {
        app.clear_message().await;
        app.drop_files(&paths).await;
        let message = app.message().await;
        assert!(message.contains(words), "{message}");
    }
    app.screenshot("bad-drop").await;
    app.drop_uris(&["https://example.com/client.json"]).await;
    app.sees("not a file on this computer").await;
}

/// Starts the entry that the app wrote, as the client would.
async fn start_as_configured(desktop: &Desktop) -> Agent {
    let file = std::fs::read(desktop.folder().join(CLAUDE_DESKTOP)).unwrap();
    let file: serde_json::Value = serde_json::from_slice(&file).unwrap();
    assert_eq!(file["globalShortcut"], "Alt+Space");
    let shown = &file["mcpServers"]["vestibule"];
    let mut command = tokio::process::Command::new(shown["command"].as_str().unwrap());
    command
        .args(
            shown["args"]
                .as_array()
                .unwrap()
                .iter()
                .map(|word| word.as_str().unwrap()),
        )
        .env_clear();
    Agent::launch("Claude Desktop", &mut command, &desktop.transcript).await
}

async fn keep_page(app: &App<'_>) {
    app.desktop
        .transcript
        .record_json("what the page heard", &app.run("return heard").await);
    app.desktop.transcript.record_json(
        "the page",
        &app.run("return document.documentElement.outerHTML").await,
    );
}
