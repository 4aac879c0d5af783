//! Registering the app's link schemes with the system.

use crate::{launch::SCHEMES, shell::Shell};
use std::time::Duration;
use tauri::async_runtime::spawn_blocking;
use tauri_plugin_deep_link::DeepLinkExt;
use tokio::sync::OnceCell;

/// The menu entries of the Debian and the RPM package.
const PACKAGED: [&[u8]; 2] = [b"vestibule-desktop.desktop", b"Vestibule.desktop"];

/// Registering runs several of the system's scripts, which would slow the window's start.
const AFTER_START: Duration = Duration::from_secs(2);

pub async fn register_soon(shell: &'static Shell) {
    tokio::time::sleep(AFTER_START).await;
    are_registered(shell).await;
}

/// Whether links reach this program. The first call registers the schemes, unless an installer has.
pub async fn are_registered(shell: &'static Shell) -> bool {
    static REGISTERED: OnceCell<bool> = OnceCell::const_new();
    let register = move || {
        if cfg!(target_os = "macos") {
            return std::env::current_exe()
                .is_ok_and(|path| path.to_string_lossy().contains(".app/Contents/"));
        }
        SCHEMES
            .iter()
            .all(|scheme| is_packaged(scheme) || shell.app.deep_link().register(scheme).is_ok())
    };
    *REGISTERED
        .get_or_init(|| async { spawn_blocking(register).await.unwrap_or(false) })
        .await
}

fn is_packaged(scheme: &str) -> bool {
    let mut query = std::process::Command::new("xdg-mime");
    query.args(["query", "default", &format!("x-scheme-handler/{scheme}")]);
    cfg!(target_os = "linux")
        && query
            .output()
            .is_ok_and(|out| PACKAGED.contains(&out.stdout.trim_ascii()))
}
