//! `vestibule serve`: the body without a screen. It prints its addresses, and nothing after them.

use crate::Context;
use crate::output::{Exit, note};
use crate::text::fields;
use serde::Serialize;
use std::net::SocketAddr;
use std::path::PathBuf;
use vestibule_body::{Body, Options};
use vestibule_protocol::Sandbox;
use vestibule_protocol::{Code, Host};

pub const EXAMPLES: &str = "Examples:
  vestibule serve
  vestibule serve --key-file ~/.config/vestibule/device.key --listen 127.0.0.1:47800";

#[derive(clap::Args)]
pub struct Args {
    /// Seal the store with this file instead of the keyring, which is stronger. Created for a new
    /// home
    #[arg(long, value_name = "PATH")]
    key_file: Option<PathBuf>,
    /// Where a gateway or tunnel reaches the envelope, such as 127.0.0.1:47800
    #[arg(long, value_name = "ADDR")]
    listen: Option<SocketAddr>,
    /// Send every provider request to the fakes at http://127.0.0.1:PORT. Needs a home of its own
    #[arg(long, value_name = "URL")]
    sandbox: Option<Sandbox>,
}

#[derive(Serialize)]
struct Listening {
    home: String,
    url: String,
    envelope_url: String,
    fingerprint: String,
}

pub async fn run(
    Args {
        key_file,
        listen,
        sandbox,
    }: Args,
    Context { home, output }: &Context,
) -> Exit {
    vestibule_system::allow_enough_open_files();
    let stop = stop_signal().map_err(|_| Code::Internal)?;
    let used_key_file = key_file
        .clone()
        .or(Some(Body::default_key_file(home)).filter(|path| path.exists()));
    let options = Options {
        home: home.clone(),
        host: Host::Headless,
        key_file,
        listen,
        sandbox: sandbox.clone(),
    };
    let body = Body::start(options).await?;

    if let Some(path) = used_key_file {
        note(format!(
            "The store is sealed with the key file {}. That is weaker than a keyring: any program \
             that can read the file can open the store.",
            path.display()
        ));
    }
    if let Some(sandbox) = sandbox {
        note(format!(
            "This is a sandbox home: every provider request goes to {sandbox}."
        ));
    }
    let listening = Listening {
        home: home.path().display().to_string(),
        url: body.operator_url().to_owned(),
        envelope_url: body.envelope_url().to_owned(),
        fingerprint: body.fingerprint(),
    };
    let shown = output.show(&listening, |it| {
        let rows = [
            ("Home", &it.home),
            ("Bearer API", &it.url),
            ("Envelope", &it.envelope_url),
            ("Fingerprint", &it.fingerprint),
        ];
        format!(
            "Vestibule is running. Ctrl-C stops it.\n{}",
            fields(rows.map(|(label, value)| (label, value.clone())))
        )
    });
    if shown.is_ok() {
        stop.await;
    }
    body.stop().await;
    shown
}

/// Listens from the moment it is called, so that a signal during the start also stops the body
/// cleanly.
#[cfg(unix)]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) = (
        signal(SignalKind::interrupt())?,
        signal(SignalKind::terminate())?,
    );
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(windows)]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::windows::{ctrl_c, ctrl_close, ctrl_shutdown};
    let (mut interrupt, mut close, mut shutdown) = (ctrl_c()?, ctrl_close()?, ctrl_shutdown()?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = close.recv() => {}
            _ = shutdown.recv() => {}
        }
    })
}
