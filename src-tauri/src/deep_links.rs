//! Registering the app's schemes, and taking the links that come by them.

use crate::{shell::Shell, sign_in, window};
use tauri::async_runtime::{spawn, spawn_blocking};
use tauri_plugin_deep_link::DeepLinkExt;
use tokio::sync::OnceCell;
use vestibule_protocol::{Code, GOOGLE_DEEP_LINK, GOOGLE_IOS_BUNDLE_ID, GOOGLE_IOS_REDIRECT, LINEAR_DEEP_LINK};
use vestibule_protocol::{Provider, Redirect, Result};

pub const SCHEMES: [&str; 2] = ["vestibule", GOOGLE_IOS_BUNDLE_ID];

/// Whether links reach this program. The first call registers the schemes, unless an installer has.
pub async fn are_registered(shell: &'static Shell) -> bool {
    static REGISTERED: OnceCell<bool> = OnceCell::const_new();
    let register = move || {
        if cfg!(target_os = "macos") {
            return std::env::current_exe().is_ok_and(|path| path.to_string_lossy().contains(".app/Contents/"));
        }
        SCHEMES.iter().all(|scheme| is_packaged(scheme) || shell.app.deep_link().register(scheme).is_ok())
    };
    *REGISTERED.get_or_init(|| async { spawn_blocking(register).await.unwrap_or(false) }).await
}

fn is_packaged(scheme: &str) -> bool {
    let mut query = std::process::Command::new("xdg-mime");
    query.args(["query", "default", &format!("x-scheme-handler/{scheme}")]);
    cfg!(target_os = "linux") && query.output().is_ok_and(|out| out.stdout.trim_ascii() == b"vestibule-desktop.desktop")
}

pub fn receive(shell: &'static Shell, link: String) {
    window::show(shell);
    spawn(async move {
        match read(&link) {
            Ok((provider, redirect)) => sign_in::linked(shell, provider, redirect).await,
            Err(problem) => shell.report(Err(problem)),
        }
    });
}

fn read(link: &str) -> Result<(Provider, Redirect)> {
    let provider = match link.split('?').next().map(|address| address.trim_end_matches('/')) {
        Some(GOOGLE_DEEP_LINK | GOOGLE_IOS_REDIRECT) => Provider::Google,
        Some(LINEAR_DEEP_LINK) => Provider::Linear,
        _ => return Err(Code::UnknownFlow.into()),
    };
    Ok((provider, Redirect::parse(link).map_err(|_| Code::UnknownFlow)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_end_of_a_sign_in_is_a_link() {
        let provider = |link| read(link).map(|(provider, _)| provider).map_err(|problem| problem.error);
        assert_eq!(provider("vestibule://oauth/linear?state=s&code=c"), Ok(Provider::Linear));
        assert_eq!(provider("app.vestibule.desktop:/oauth/google?state=s&error=e"), Ok(Provider::Google));
        for other in ["vestibule://pair?state=s&code=c", "vestibule://oauth/google", "vestibule:"] {
            assert_eq!(provider(other), Err(Code::UnknownFlow), "{other}");
        }
    }
}
