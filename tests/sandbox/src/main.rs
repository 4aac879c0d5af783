//! Serves the fake providers until it is killed.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Parser;
use serde_json::{Map, json};
use vestibule_sandbox::{Sandbox, github, google, linear, slack};

/// The fake providers on a loopback port. Prints one JSON line that says how to reach
/// them.
#[derive(Parser)]
struct Options {
    /// The port to listen on; a free one by default.
    #[arg(long, default_value_t = 0)]
    port: u16,
    /// The folder to write Google's client files into.
    #[arg(long)]
    dir: Option<PathBuf>,
    /// Switch on the faults that real accounts show now and then.
    #[arg(long)]
    awkward: bool,
}

fn main() -> Result<()> {
    let options = Options::parse();
    let sandbox = Sandbox::start_on(options.port)
        .context("cannot listen on that port; choose another with --port")?;
    // As an owner would have registered it, following the window's guide.
    sandbox.linear(|linear| linear.allow_own_app_redirect("http://localhost:47821/oauth/linear"));
    if options.awkward {
        sandbox.be_awkward();
    }
    let mut files = Map::new();
    if let Some(dir) = options.dir {
        std::fs::create_dir_all(&dir)
            .with_context(|| format!("cannot create {}", dir.display()))?;
        for (key, name, client) in [
            (
                "desktop",
                "google-desktop-client.json",
                google::DESKTOP_CLIENT,
            ),
            ("work", "google-work-client.json", google::WORK_CLIENT),
            ("web", "google-web-client.json", google::WEB_CLIENT),
            ("ios", "google-ios-client.plist", google::IOS_CLIENT),
        ] {
            let path = std::path::absolute(dir.join(name))?;
            std::fs::write(&path, sandbox.google(|google| google.client(client).file()))
                .with_context(|| format!("cannot write {}", path.display()))?;
            files.insert(key.into(), path.to_string_lossy().into());
        }
    }
    let ready = json!({
        "url": sandbox.url(),
        "files": files,
        "github_client_id": github::OAUTH_APP,
        "github_app_client_id": github::GITHUB_APP,
        "linear_client_id": linear::OWN_APP,
    "slack_client_id": slack::APP,
    });
    println!("{ready}");
    loop {
        std::thread::park();
    }
}
