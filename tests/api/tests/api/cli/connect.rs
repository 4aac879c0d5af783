//! `vestibule accounts connect`, by every way in.

use vestibule_harness::{Process, World, eventually};
use vestibule_protocol::*;
use vestibule_sandbox::google::{DESKTOP_CLIENT, IOS_CLIENT, OWNER, WEB_CLIENT};
use vestibule_sandbox::{Consent, github, linear};

/// Starts the command, and gives the link that it prints.
async fn connect(world: &World, args: &[&str]) -> (Process, String) {
    let process = world.spawn(&[&["accounts", "connect", "--json"], args].concat());
    let link = process.stderr_line(|line| line.starts_with("http")).await;
    (process, link)
}

async fn connected(process: Process) -> Account {
    serde_json::from_value(process.finish().await.json().unwrap()).unwrap()
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs xdg-utils")]
async fn the_browser_gets_the_printed_link_and_the_end_of_stdin_just_waits() {
    let world = World::start().await;
    world.import_client(DESKTOP_CLIENT).await;
    world.install("xdg-open", "echo \"$1\" >> \"$HOME/opened\"");
    let (_unopened, _) = connect(&world, &["google", "--no-browser"]).await;
    let (mut process, link) = connect(&world, &["google", "--allow", "calendar-read"]).await;
    process.close_stdin();

    let read = || {
        std::fs::read_to_string(world.folder().join("opened"))
            .ok()
            .filter(|text| text.ends_with('\n'))
    };
    assert_eq!(
        eventually("the browser", || async { read() }).await.trim(),
        link
    );
    assert!(
        link.starts_with(&format!("{}/accounts.google.com/", world.sandbox.url())),
        "{link}"
    );
    world
        .sandbox
        .browser()
        .sign_in(&link, Consent::allow())
        .await
        .unwrap();
    assert_eq!(
        connected(process).await.capabilities,
        [Grant::CalendarRead].into()
    );
}

#[tokio::test]
async fn a_bad_paste_leaves_the_sign_in_usable() {
    for client in [DESKTOP_CLIENT, IOS_CLIENT] {
        let world = World::start().await;
        world.import_client(client).await;
        let (mut process, link) = connect(&world, &["google"]).await;
        let ended = world
            .sandbox
            .browser()
            .consent(&link, Consent::allow())
            .await
            .unwrap();

        process.type_line(&link).await;
        process
            .stderr_line(|line| line.starts_with("That is not the address"))
            .await;
        process
            .type_line(ended.url.replace(&ended.param("state").unwrap(), "another"))
            .await;
        process
            .stderr_line(|line| line.contains("belongs to another sign-in"))
            .await;
        process.type_line(ended.url.replace("iss=", "iss=x")).await;
        process
            .stderr_line(|line| line.contains("paste the whole address. Still waiting."))
            .await;
        assert!(world.sandbox.requests_to("POST", "/token").is_empty());

        process.type_line(format!("  \"{}\"\r", ended.url)).await;
        assert_eq!(connected(process).await.account.unwrap(), OWNER);
        world.assert_no_leaks();
    }
}

#[tokio::test]
#[cfg_attr(windows, ignore = "needs a shell")]
async fn a_denial_and_ctrl_c_connect_nothing() {
    let world = World::start().await;
    world.import_client(DESKTOP_CLIENT).await;
    let (process, link) = connect(&world, &["google"]).await;
    world
        .sandbox
        .browser()
        .sign_in(&link, Consent::deny())
        .await
        .unwrap();
    assert_eq!(
        process.finish().await.json().unwrap_err().error,
        Code::ConsentDenied
    );

    let (mut process, link) = connect(&world, &["google"]).await;
    // Its answer shows that the command has begun to wait.
    process.type_line("hello").await;
    process
        .stderr_line(|line| line.ends_with("Still waiting."))
        .await;
    process.signal("INT").await;
    assert!(
        process
            .finish()
            .await
            .json()
            .unwrap_err()
            .message
            .contains("cancelled")
    );
    let late = vestibule_harness::redirect_of(
        &world
            .sandbox
            .browser()
            .consent(&link, Consent::allow())
            .await
            .unwrap(),
    );
    assert_eq!(
        world.call(CompleteGoogle(late)).await.unwrap_err().error,
        Code::UnknownFlow
    );
    assert_eq!(
        world.account(Provider::Google).await.status,
        AccountStatus::NotConnected
    );
}

#[tokio::test]
async fn a_web_clients_sign_in_needs_the_owners_word_on_the_account() {
    let world = World::setup().listen().start().await;
    let callback = format!("{}/oauth/google/callback", world.envelope_url());
    world
        .sandbox
        .google(|google| google.client(WEB_CLIENT).redirect_uris.push(callback));
    world.import_client(WEB_CLIENT).await;
    let until_asked = async || {
        let (process, link) = connect(&world, &["google"]).await;
        world
            .sandbox
            .browser()
            .sign_in(&link, Consent::allow())
            .await
            .unwrap();
        process
            .stderr_line(|line| line.contains(OWNER) && line.ends_with("[y/n]"))
            .await;
        process
    };

    let mut refusing = until_asked().await;
    refusing.type_line("n").await;
    assert_eq!(
        refusing.finish().await.json().unwrap_err().error,
        Code::WrongAccount
    );
    assert_eq!(
        world.account(Provider::Google).await.status,
        AccountStatus::NotConnected
    );

    let mut agreeing = until_asked().await;
    agreeing.type_line("y").await;
    assert_eq!(connected(agreeing).await.status, AccountStatus::Connected);

    let unattended = until_asked().await;
    world.cli(&["accounts", "confirm", OWNER]).await.success();
    assert_eq!(connected(unattended).await.account.unwrap(), OWNER);
}

#[tokio::test]
async fn github_connects_by_code_and_its_secret_comes_from_stdin() {
    let world = World::start().await;
    assert_eq!(
        world
            .cli_json(&["accounts", "connect", "github"])
            .await
            .unwrap_err()
            .error,
        Code::Unconfigured
    );
    let secret = world.sandbox.github(|fake| {
        fake.switches.interval = 1;
        fake.app_secret(github::OAUTH_APP).unwrap()
    });
    let mut setting = world.spawn(&[
        "accounts",
        "apps",
        "set",
        "--github-client-id",
        github::OAUTH_APP,
        "--github-secret",
    ]);
    setting.type_line(secret).await;
    setting.finish().await.success();

    let (process, link) = connect(&world, &["github"]).await;
    assert_eq!(
        link,
        world.sandbox.rewrite("https://github.com/login/device")
    );
    let code = process
        .stderr_line(|line| line.starts_with("Your code is"))
        .await;
    world
        .sandbox
        .browser()
        .enter_github_code(code.rsplit(' ').next().unwrap(), Consent::allow())
        .await
        .unwrap();
    assert_eq!(connected(process).await.account.unwrap(), github::OWNER);

    assert_eq!(
        world
            .cli_json(&["accounts", "disconnect", "github"])
            .await
            .unwrap()["revoked"],
        true
    );
    let apps = world
        .cli_json(&["accounts", "apps", "set", "--remove-github-secret"])
        .await
        .unwrap();
    assert_eq!(
        (&apps["github_secret_held"], &apps["github_client_id"]),
        (&false.into(), &github::OAUTH_APP.into())
    );
    world.assert_no_leaks();
}

#[tokio::test]
async fn a_github_sign_in_that_fails_after_the_code_says_so_at_once() {
    let world = World::start().await;
    world.sandbox.github(|fake| fake.switches.interval = 1);
    world
        .cli(&[
            "accounts",
            "apps",
            "set",
            "--github-client-id",
            github::OAUTH_APP,
        ])
        .await
        .success();
    world.sandbox.on("GET", "api.github.com/user").fail(502);
    let (process, _) = connect(&world, &["github"]).await;
    let code = process
        .stderr_line(|line| line.starts_with("Your code is"))
        .await;
    world
        .sandbox
        .browser()
        .enter_github_code(code.rsplit(' ').next().unwrap(), Consent::allow())
        .await
        .unwrap();
    assert!(
        process
            .finish()
            .await
            .json()
            .unwrap_err()
            .to_string()
            .contains("Start connecting again")
    );
}

#[tokio::test]
async fn linear_connects_by_loopback_and_by_a_key_from_stdin() {
    let world = World::start().await;
    let (process, link) = connect(&world, &["linear"]).await;
    world
        .sandbox
        .browser()
        .sign_in(&link, Consent::allow().account(linear::STUDIO))
        .await
        .unwrap();
    assert_eq!(connected(process).await.method, Some(SignInMethod::Oauth));

    let with_key = ["accounts", "connect", "linear", "--api-key", "--json"];
    assert_eq!(
        world.cli(&with_key).await.json().unwrap_err().error,
        Code::BadRequest
    );
    let mut process = world.spawn(&with_key);
    process
        .type_line(world.sandbox.linear(|fake| fake.api_key(linear::LABS)))
        .await;
    assert_eq!(connected(process).await.method, Some(SignInMethod::ApiKey));
    world.assert_no_leaks();
}

#[tokio::test]
async fn an_own_linear_app_is_caught_at_its_registered_redirect() {
    let world = World::start().await;
    let redirect = format!("http://127.0.0.1:{}/back", vestibule_harness::free_port());
    world
        .sandbox
        .linear(|fake| fake.allow_own_app_redirect(&redirect));
    let set = [
        "accounts",
        "apps",
        "set",
        "--linear-client-id",
        linear::OWN_APP,
        "--linear-redirect-uri",
        &redirect,
    ];
    world.cli(&set).await.success();

    let (process, link) = connect(&world, &["linear"]).await;
    assert!(
        world
            .sandbox
            .browser()
            .sign_in(&link, Consent::allow())
            .await
            .unwrap()
            .url
            .starts_with(&redirect)
    );
    assert_eq!(connected(process).await.client.unwrap(), linear::OWN_APP);
}
