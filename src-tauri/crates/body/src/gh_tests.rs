//! The gh login. No sandbox home offers it, so this enters below that check, with a script standing
//! in for `gh`.

use crate::roster::Caller;
use crate::routes::Routes;
use crate::{Options, assembly};
use serde_json::Value;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;
use vestibule_envelope::KeyPair;
use vestibule_home::Home;
use vestibule_protocol::tools::Tool;
use vestibule_protocol::{
    Allowed, Code, Disconnect, Grant, Host, Provider, Result, SignInMethod, StartSignIn, UseGhLogin,
};
use vestibule_sandbox::github::{COLLEAGUE, OAUTH_APP, OWNER};
use vestibule_sandbox::{Consent, Sandbox};

/// Prints the file named after the login that is asked for, or else the file `active`. With the
/// file `old`, it is Debian 12's.
const GH: &str = "#!/bin/sh\necho >> \"$GH_FOLDER/runs\"\n\
    [ -e \"$GH_FOLDER/old\" -a -n \"$6\" ] && echo 'unknown flag: --user' >&2 && exit 1\n\
    read -r token < \"$GH_FOLDER/${6:-active}\" && echo \"${GH_TOKEN:-$token}\"\n";

/// A test cannot change its own `PATH`, so it runs again in a process that finds only the script.
#[test]
fn the_login_is_bound_asked_each_time_never_stored_and_yields_to_a_connection() {
    if let Some(folder) = std::env::var_os("GH_FOLDER") {
        return tokio::runtime::Runtime::new()
            .unwrap()
            .block_on(journey(Path::new(&folder)));
    }
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("gh"), GH).unwrap();
    std::fs::set_permissions(folder.path().join("gh"), PermissionsExt::from_mode(0o700)).unwrap();
    let mut again = Command::new(std::env::current_exe().unwrap());
    again
        .arg(module_path!().split_once("::").unwrap().1)
        .env("PATH", folder.path())
        .env("GH_FOLDER", folder.path());
    let run = again
        .env("GH_TOKEN", "must-not-be-used")
        .env("VESTIBULE_GITHUB_OAUTH_CLIENT_ID", OAUTH_APP)
        .output();
    let printed = String::from_utf8(run.unwrap().stdout).unwrap();
    assert!(printed.contains("ok. 1 passed"), "{printed}");
}

async fn journey(folder: &Path) {
    let sandbox = Sandbox::start().await;
    let options = Options {
        home: Home::at(&folder.join("home")).unwrap(),
        host: Host::Desktop,
        key_file: Some(folder.join("key")),
        listen: None,
        sandbox: Some(sandbox.url().parse().unwrap()),
    };
    let layers = assembly::open(&options).unwrap();
    let routes =
        &Arc::new(assembly::assemble(&options, KeyPair::generate().unwrap().public, layers).routes);
    let adopt_gh_login = || {
        routes
            .sign_ins
            .connect_at_once(&Caller::Host, Provider::Github, vestibule_github::gh_login)
    };
    let log_in = |login: &str| {
        let token = sandbox.github(|github| github.personal_token(login));
        [login, "active"]
            .iter()
            .for_each(|file| std::fs::write(folder.join(file), format!("{token}\n")).unwrap());
        token
    };
    let used = async || {
        read(routes).await.map(|()| {
            sandbox
                .requests()
                .pop()
                .unwrap()
                .bearer()
                .unwrap()
                .to_owned()
        })
    };

    assert_eq!(
        adopt_gh_login().await.unwrap_err().error,
        Code::GhUnavailable
    );
    let first = log_in(OWNER);
    assert_eq!(
        routes
            .clone()
            .handle(Caller::Host, UseGhLogin {}.into(), Box::new(|_| ()))
            .await
            .unwrap_err()
            .error,
        Code::GhUnavailable
    );
    assert_eq!(
        adopt_gh_login().await.unwrap().method,
        Some(SignInMethod::BorrowedLogin)
    );
    let store = &routes.tool_calls.toolkit.store;
    let sealed: Vec<u8> = store
        .with(|it| Ok(it.query_row("SELECT state FROM home", [], |row| row.get(0))?))
        .unwrap();
    let stored = store
        .sealer
        .open::<Value>("state", &sealed)
        .unwrap()
        .to_string();
    assert!(stored.contains(OWNER) && !stored.contains(&first));

    let second = log_in(OWNER);
    log_in(COLLEAGUE);
    assert_eq!(used().await, Ok(second.clone()));
    std::fs::remove_file(folder.join(OWNER)).unwrap();
    assert_eq!(used().await.unwrap_err().error, Code::GhUnavailable);

    std::fs::write(folder.join("old"), "").unwrap();
    assert_eq!(
        used().await.unwrap_err().error,
        Code::GhUnavailable,
        "the one login is somebody else's"
    );
    let third = log_in(OWNER);
    assert_eq!(used().await, Ok(third));
    ["old", "runs"]
        .iter()
        .for_each(|file| std::fs::remove_file(folder.join(file)).unwrap());
    call(routes, Tool::WorkProjects(Default::default()))
        .await
        .unwrap();
    assert_eq!(
        std::fs::read(folder.join("runs")).unwrap(),
        b"\n",
        "one run for all the requests of a call"
    );

    log_in(COLLEAGUE);
    let code = routes
        .sign_ins
        .start(&Caller::Host, &StartSignIn::new(Provider::Github, None))
        .await
        .unwrap();
    sandbox
        .browser()
        .enter_github_code(
            &code.user_code.unwrap(),
            Consent::allow().account(COLLEAGUE),
        )
        .await
        .unwrap();
    routes.sign_ins.poll(&code.flow).await.unwrap();
    assert_eq!(adopt_gh_login().await.unwrap_err().error, Code::BadRequest);
    log_in(OWNER);
    sandbox.clear_requests();
    assert!(used().await.unwrap().starts_with("gho_") && sandbox.requests().len() == 1);

    let disconnect = Disconnect {
        provider: Provider::Github,
        account: Some(OWNER.into()),
        forget: false,
    };
    let gone = routes.accounts.disconnect(&disconnect).await.unwrap();
    assert_eq!(
        (gone.revoked, gone.manage_url, sandbox.requests().len()),
        (false, None, 1)
    );
}

async fn read(routes: &Arc<Routes>) -> Result<()> {
    call(routes, Tool::WorkList(Default::default())).await
}

/// As a new agent that may use every account.
async fn call(routes: &Arc<Routes>, tool: Tool) -> Result<()> {
    let agent = routes.roster.commit(|peers| {
        let accounts = routes
            .tool_calls
            .toolkit
            .custody
            .connected()
            .accounts
            .iter()
            .map(|account| account.key.clone())
            .collect();
        let allowed = Allowed {
            guards: Default::default(),
            grants: [Grant::WorkRead].into(),
            accounts,
            projects: [].into(),
            except: [].into(),
        };
        peers.add_peer(
            &vestibule_support::ids::short()?,
            KeyPair::generate()?.public,
            Some(allowed),
        )
    })?;
    let caller = Caller::Agent {
        id: agent.id,
        name: agent.name,
    };
    routes
        .clone()
        .handle(caller, tool.into(), Box::new(|_| ()))
        .await
        .map(drop)
}
