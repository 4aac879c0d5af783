//! `vestibule doctor`: what can be checked from here, then the body's own checks.

mod live;

use crate::Context;
use crate::operator::Operator;
use crate::output::Exit;
use crate::text::table_or;
use vestibule_body::Body;
use vestibule_home::Home;
use vestibule_protocol::*;

#[derive(clap::Args)]
pub struct Args {
    /// Try our assumptions on the real accounts: a few reads of each, and one Gmail draft to your
    /// own address
    #[arg(long)]
    live: bool,
    #[command(flatten)]
    live_args: live::Args,
}

pub async fn run(Args { live, live_args }: Args, Context { home, output }: &Context) -> Exit {
    if live {
        return live::run(live_args, &Operator::open(home)?, *output).await;
    }
    let mut checks = vec![Check::of("Home", check_home(home))];
    match body_checks(home).await {
        Ok(more) => checks.extend(more),
        Err(problem) => checks.extend([
            Check::of("Body", Err(problem)),
            Check::of("Keyring", Body::check_keyring(home).await),
        ]),
    }
    output.show_outcome(
        checks.iter().all(|check| check.ok),
        &Checks { checks },
        |it| describe(&it.checks),
    )
}

fn describe(checks: &[Check]) -> String {
    let rows = checks.iter().map(|it| {
        [
            if it.ok { "ok" } else { "FAILED" }.to_owned(),
            it.name.clone(),
            it.detail.clone(),
        ]
    });
    table_or("", ["RESULT", "CHECK", "DETAIL"], rows)
}

fn check_home(home: &Home) -> Result<String> {
    let path = home.path().display();
    let folder = std::fs::metadata(home.path())
        .ok()
        .filter(|found| found.is_dir());
    let _folder = folder.ok_or_else(|| {
        Code::NotFound.saying(format!(
            "There is no folder {path}. Start Vestibule to make it, or choose another --home."
        ))
    })?;
    #[cfg(unix)]
    if std::os::unix::fs::PermissionsExt::mode(&_folder.permissions()) & 0o077 != 0 {
        return Err(Code::StorageFailed.saying(format!(
            "Other users can look into {path}. Run chmod 700 on it."
        )));
    }
    let profile = std::env::var("USERPROFILE").unwrap_or_default();
    if cfg!(windows) && !vestibule_system::windows::is_in_profile(&path.to_string(), &profile) {
        return Err(Code::StorageFailed.saying(format!(
            "{path} is outside your user folder, so others may be able to read it. Move it there."
        )));
    }
    Ok(path.to_string())
}

/// Fails only when no body answers.
async fn body_checks(home: &Home) -> Result<Vec<Check>> {
    let operator = Operator::open(home)?;
    let BodyInfo {
        host,
        version,
        fingerprint,
        ..
    } = &operator.accounts().await?.body;
    let mut checks = vec![Check::of(
        "Body",
        Ok(format!(
            "Running: {host}, version {version}, fingerprint {fingerprint}"
        )),
    )];
    if *host == Host::Desktop && cfg!(target_os = "linux") {
        for scheme in ["vestibule", GOOGLE_IOS_BUNDLE_ID] {
            checks.push(Check::of(
                format!("Links to {scheme}:"),
                check_scheme(scheme).await,
            ));
        }
    }
    match operator.call(RunChecks {}).await {
        Ok(reply) => checks.extend(reply.checks),
        Err(problem) => checks.push(Check::of("Accounts", Err(problem))),
    }
    Ok(checks)
}

async fn check_scheme(scheme: &str) -> Result<String> {
    let mut query = tokio::process::Command::new("xdg-mime");
    let reply = query
        .args(["query", "default", &format!("x-scheme-handler/{scheme}")])
        .output()
        .await;
    let reply = reply
        .map_err(|_| Code::Unconfigured.saying("xdg-mime cannot be run. Install xdg-utils."))?;
    match String::from_utf8_lossy(&reply.stdout).trim() {
        handler if handler.to_lowercase().contains("vestibule") => {
            Ok(format!("Opened by {handler}"))
        }
        _ => Err(Code::Unconfigured
            .saying("They do not open Vestibule. Restart the app, which registers them.")),
    }
}
