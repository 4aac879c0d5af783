//! The command line.

use std::path::PathBuf;
use vestibule_protocol::{GOOGLE_IOS_BUNDLE_ID, Sandbox};

/// The schemes of the links that start the app.
pub const SCHEMES: [&str; 2] = ["vestibule", GOOGLE_IOS_BUNDLE_ID];

/// Lets AI agents use your accounts without a token, and write only what you approve.
#[derive(clap::Parser)]
#[command(name = "vestibule-desktop", version)]
pub struct Launch {
    /// The folder for Vestibule's data [default: the platform's data folder]
    #[arg(long, env = "VESTIBULE_HOME", value_name = "DIR")]
    pub home: Option<PathBuf>,
    /// Send every provider request to fake providers on this machine. Needs a home of its own
    #[arg(long, value_name = "URL")]
    pub sandbox: Option<Sandbox>,
    /// Keep the home's key in this file, which is weaker than the keyring
    #[arg(long, value_name = "PATH")]
    pub key_file: Option<PathBuf>,
    /// Start without opening the window
    #[arg(long)]
    pub hidden: bool,
    /// The end of a sign-in, as the system delivers it
    #[arg(value_parser = deep_link, conflicts_with_all = ["sandbox", "key_file", "hidden"])]
    pub link: Option<String>,
}

fn deep_link(text: &str) -> Result<String, &'static str> {
    let is_ours = |scheme: &str| SCHEMES.iter().any(|ours| ours.eq_ignore_ascii_case(scheme));
    match text.split_once(':') {
        Some((scheme, _)) if is_ours(scheme) => Ok(text.to_owned()),
        _ => Err(
            "only a vestibule: sign-in link is taken here. Drop files and paste pairing links in \
             the window",
        ),
    }
}
