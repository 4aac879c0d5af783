//! Starting the body that is compiled into the app.

use crate::{bodies, shell::Shell};
use std::path::PathBuf;
use vestibule_body::{Body, Options};
use vestibule_protocol::Host;
use vestibule_protocol::window::Phase;

pub async fn start(shell: &'static Shell) {
    open_home(shell, shell.launch.key_file.clone()).await;
}

/// Tries again after a failure; at any other time it does nothing.
pub async fn restart(shell: &'static Shell, key_file: Option<PathBuf>) {
    let had_failed = shell.update(|state| {
        let failed = matches!(state.phase, Phase::Failed { .. });
        if failed {
            state.phase = Phase::Starting;
        }
        failed
    });
    if had_failed {
        open_home(shell, key_file).await;
    }
}

async fn open_home(shell: &'static Shell, key_file: Option<PathBuf>) {
    let (home, sandbox) = (shell.home.clone(), shell.launch.sandbox.clone());
    let phase = match Body::start(Options {
        home,
        host: Host::Desktop,
        key_file,
        listen: None,
        sandbox,
    })
    .await
    {
        Ok(body) => {
            bodies::attach_all(shell, shell.keep_body(body)).await;
            Phase::Ready
        }
        Err(problem) => {
            eprintln!("{problem}");
            shell.show_window();
            Phase::Failed { problem }
        }
    };
    shell.update(|state| state.phase = phase);
}
