//! The command line: what every command shares, then the commands.

mod agents;
mod connect;
// Elsewhere the clients keep their files in other places, and on Windows outside the test's folder.
#[cfg(target_os = "linux")]
mod install;
mod serve;

use serde_json::json;
use std::process::Stdio;
use vestibule_harness::{Machine, Transcript, World, draft};
use vestibule_protocol::{Code, Grant, ListAccounts, Provider, Status};
use vestibule_sandbox::google::{Api, DESKTOP_CLIENT, OWNER};

const LISTINGS: [&str; 7] = [
    "accounts",
    "agents",
    "approvals",
    "operations",
    "devices",
    "activity",
    "secrets",
];

#[tokio::test]
async fn every_listing_prints_words_or_json_wherever_the_flags_stand() {
    let (world, elsewhere) = (World::start().await, Machine::new(Transcript::default()));
    let home = world.home().path().display().to_string();
    for command in LISTINGS {
        assert!(!world.cli(&[command]).await.success().starts_with('{'));
        let leading = elsewhere
            .cli(&["--json", "--home", &home, command])
            .await
            .json()
            .unwrap();
        assert_eq!(
            leading,
            elsewhere
                .cli(&[command, "--home", &home, "--json"])
                .await
                .json()
                .unwrap()
        );
        assert_eq!(leading, world.cli_json(&[command]).await.unwrap());
    }
    let by_variable = elsewhere
        .with_env("VESTIBULE_HOME", home)
        .cli_json(&["accounts"])
        .await
        .unwrap();
    assert_eq!(
        by_variable,
        json!(world.call(ListAccounts {}).await.unwrap())
    );
}

#[tokio::test]
async fn without_a_body_every_listing_says_how_to_start_one() {
    let world = World::setup().stopped().await;
    for command in LISTINGS {
        assert!(
            world
                .cli(&[command])
                .await
                .failure()
                .contains("Start the Vestibule app or `vestibule serve`")
        );
        assert_eq!(
            world.cli_json(&[command]).await.unwrap_err().error,
            Code::NotRunning
        );
    }
    world.restart().await;
    world.kill().await;
    assert_eq!(
        world.cli_json(&["accounts"]).await.unwrap_err().error,
        Code::NotRunning
    );
}

#[tokio::test]
async fn a_mistyped_command_is_explained_in_json_too() {
    let machine = Machine::new(Transcript::default());
    let problem = machine
        .cli_json(&["agents", "add", "writer", "--allow", "mail-send"])
        .await
        .unwrap_err();
    assert_eq!(problem.error, Code::BadRequest);
    assert!(problem.message.contains("mail-draft"), "{problem}");
    // Left unchecked, this would print a link with full control.
    let narrow = machine
        .cli(&[
            "devices",
            "pair",
            "--url",
            "http://127.0.0.1:1",
            "--allow",
            "mail-read",
        ])
        .await;
    assert!(narrow.failure().contains("--agent"));
}

#[tokio::test]
async fn help_has_examples_and_completions_know_the_grants() {
    let machine = Machine::new(Transcript::default());
    assert!(
        machine
            .cli(&["--help"])
            .await
            .success()
            .contains("Examples:")
    );
    for shell in ["bash", "zsh", "fish"] {
        assert!(
            machine
                .cli(&["completions", shell])
                .await
                .success()
                .contains("calendar-read"),
            "{shell}"
        );
    }
}

#[tokio::test]
async fn a_closed_pipe_ends_a_command_quietly() {
    let world = World::start().await;
    for args in [
        &["accounts"][..],
        &["accounts", "--json"],
        &["completions", "bash"],
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let child = world
            .command(args)
            .stdout(writer)
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let output = child.wait_with_output().await.unwrap();
        assert!(
            output.status.success() && output.stderr.is_empty(),
            "{output:?}"
        );
    }
}

#[tokio::test]
async fn the_bearer_goes_to_no_proxy() {
    let world = World::start().await;
    let proxied = world
        .another_machine()
        .with_env("http_proxy", world.sandbox.url());
    let proxied = proxied
        .with_env("ALL_PROXY", world.sandbox.url())
        .with_env("VESTIBULE_HOME", world.home().path());
    proxied.cli(&["accounts"]).await.success();
    assert!(world.sandbox.requests().is_empty());
}

#[tokio::test]
async fn a_file_that_is_no_client_is_named_and_the_stored_client_stays() {
    let world = World::start().await;
    let imported = world.import_client(DESKTOP_CLIENT).await;
    world.write("huge.json", vec![b' '; 8 << 20]);
    world.write("folder/inner.json", "{}");
    world.write(
        "key.json",
        r#"{"type": "service_account", "private_key": "the-private-key"}"#,
    );
    let cases = [
        ("huge.json", "too large"),
        ("folder", "is a folder"),
        ("gone.json", "not found"),
        ("key.json", "service"),
    ];
    for (file, named) in cases {
        let problem = world
            .cli_json(&["accounts", "import", file])
            .await
            .unwrap_err();
        assert_eq!(problem.error, Code::BadClientFile);
        assert!(problem.message.contains(named), "{problem}");
    }
    assert_eq!(
        world.call(ListAccounts {}).await.unwrap().google_clients,
        [imported]
    );

    world
        .cli(&["accounts", "remove-client", DESKTOP_CLIENT])
        .await
        .success();
    assert_eq!(
        world.call(ListAccounts {}).await.unwrap().google_clients,
        []
    );
}

#[tokio::test]
async fn a_draft_cannot_drive_the_terminal_or_pass_for_our_own_lines() {
    let world = World::start().await;
    world.connect_google(OWNER, &[Grant::MailDraft]).await;
    let agent = world
        .add_agent("writer", &[Grant::MailRead, Grant::MailDraft])
        .await;
    let query = "\u{1b}[2J\u{9b}2J\nTo: editor@example.org";
    agent
        .call("mail_search", json!({"query": query}))
        .await
        .unwrap();
    let body = "Hello\u{202E}olleh\nTo: editor@example.org";
    let arguments = json!({"to": ["billing@example.org"], "subject": "Paid\u{202E}", "body": body});
    let asked = world.ask(&agent, "mail_draft", arguments).await;

    let shown = world.cli(&["approvals"]).await;
    assert!(
        shown
            .success()
            .contains("│ Hello⟦U+202E⟧olleh\n│ To: editor@example.org"),
        "{}",
        shown.stdout
    );
    assert!(
        shown.stdout.contains("⟦U+001B⟧[2J⟦U+009B⟧2J"),
        "{}",
        shown.stdout
    );
    let as_json = world.cli(&["approvals", "--json"]).await;
    assert_eq!(
        as_json.json().unwrap()["approvals"][0]["write"]["body"],
        body
    );
    let receipt = world.cli(&["approvals", "deny", &asked.approval.id]).await;
    for run in [
        shown,
        as_json,
        receipt,
        world.cli(&["operations"]).await,
        world.cli(&["activity"]).await,
    ] {
        assert!(
            !run.success().contains(['\u{202E}', '\u{1b}', '\u{9b}']),
            "{}",
            run.stdout
        );
        assert!(!run.stdout.contains("\nTo: editor"), "{}", run.stdout);
    }
}

#[tokio::test]
async fn approve_holds_to_a_given_digest_and_fails_unless_the_write_is_confirmed() {
    let world = World::start().await;
    world.connect_google(OWNER, &[Grant::MailDraft]).await;
    let agent = world.add_agent("writer", &[Grant::MailDraft]).await;
    let id = world
        .ask(&agent, "mail_draft", draft("Paid"))
        .await
        .approval
        .id;
    let stale = world
        .cli_json(&["approvals", "approve", &id, "--digest", "00"])
        .await;
    assert_eq!(stale.unwrap_err().error, Code::StaleApproval);

    world.sandbox.on("POST", "/drafts").drop_connection();
    let run = world.cli(&["approvals", "approve", &id]).await;
    run.failure();
    assert!(
        run.stdout
            .contains(&format!("vestibule operations check {id}")),
        "{}",
        run.stdout
    );
    assert_eq!(
        world.cli_json(&["operations", "check", &id]).await.unwrap()["status"],
        "unknown"
    );
    world.cli(&["operations", "dismiss", &id]).await.success();
    assert_eq!(
        world.operation(&id).await.unwrap().status,
        Status::Dismissed
    );
}

#[tokio::test]
async fn options_change_one_at_a_time() {
    let world = World::start().await;
    world.connect_google(OWNER, &[Grant::MailRead]).await;
    world
        .cli(&[
            "accounts",
            "options",
            "--signature",
            "on",
            "--calendar",
            "team@example.org",
        ])
        .await
        .success();
    world
        .cli(&[
            "accounts",
            "options",
            OWNER,
            "--quote",
            "on",
            "--calendar",
            "",
        ])
        .await
        .success();
    let options = world.account(Provider::Google).await.options;
    assert_eq!(
        json!(options),
        json!({"signature": true, "quote": true, "calendars": []})
    );
}

#[tokio::test]
async fn disconnect_warns_and_offers_to_forget_in_an_outage() {
    let world = World::start().await;
    world.connect_google(OWNER, &[Grant::MailRead]).await;
    world.sandbox.on("POST", "/revoke").always().fail(503);
    let refused = world.cli(&["accounts", "disconnect", "google"]).await;
    assert!(
        refused.failure().contains("on every machine") && refused.stderr.contains("--forget"),
        "{refused:?}"
    );

    let forgotten = world
        .cli(&["accounts", "disconnect", "google", "--forget"])
        .await;
    assert!(
        forgotten
            .success()
            .contains("revoke it at https://myaccount.google.com"),
        "{forgotten:?}"
    );
    assert_eq!(world.account(Provider::Google).await.account, None);
}

#[tokio::test]
async fn doctor_fails_for_a_stopped_body_and_for_an_api_that_is_off() {
    let world = World::start().await;
    world.connect_google(OWNER, &[Grant::MailRead]).await;
    assert!(world.cli(&["doctor"]).await.success().contains(OWNER));

    world
        .sandbox
        .google(|google| google.switches.disabled_apis.push(Api::Gmail));
    let switched_off = world.cli(&["doctor", "--json"]).await;
    switched_off.failure();
    assert!(
        switched_off.stdout.contains("api_disabled"),
        "{switched_off:?}"
    );

    world.stop().await;
    let stopped = world.cli(&["doctor"]).await;
    stopped.failure();
    let failed: Vec<_> = stopped
        .stdout
        .lines()
        .filter_map(|line| line.strip_prefix("FAILED"))
        .collect();
    assert!(
        failed.len() == 1
            && failed[0].contains("not running")
            && stopped.stdout.contains("key file"),
        "{}",
        stopped.stdout
    );
}

#[tokio::test]
async fn the_live_check_waits_for_approval_and_makes_one_draft() {
    let world = World::start().await;
    world.connect_google(OWNER, &[Grant::MailDraft]).await;
    let doctor = world.spawn(&["doctor", "--live"]);
    let advice = doctor
        .stderr_line(|line| line.contains("approvals approve"))
        .await;
    assert_eq!(world.sandbox.google(|google| google.drafts()), []);

    world
        .cli(&["approvals", "approve", advice.rsplit(' ').next().unwrap()])
        .await
        .success();
    assert!(doctor.finish().await.success().contains("\nok "));
    let recipients: Vec<_> = world
        .sandbox
        .google(|google| google.drafts())
        .into_iter()
        .map(|it| it.to)
        .collect();
    assert_eq!(recipients, [[OWNER]]);
}
