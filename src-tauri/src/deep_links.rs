//! Taking the links that end a sign-in.

use crate::{shell::Shell, sign_in};
use tauri::async_runtime::spawn;
use vestibule_protocol::{Code, Provider, Redirect, Result};

pub fn receive(shell: &'static Shell, link: String) {
    shell.show_window();
    spawn(async move {
        match read(&link) {
            Ok((provider, redirect)) => sign_in::linked(shell, provider, redirect).await,
            Err(problem) => shell.report(Err(problem.for_owner())),
        }
    });
}

fn read(link: &str) -> Result<(Provider, Redirect)> {
    let address = link
        .split('?')
        .next()
        .unwrap_or_default()
        .trim_end_matches('/');
    let provider = Provider::of_deep_link(address).ok_or(Code::UnknownFlow)?;
    Ok((
        provider,
        Redirect::parse(link).map_err(|_| Code::UnknownFlow)?,
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_end_of_a_sign_in_is_a_link() {
        let provider = |link| {
            read(link)
                .map(|(provider, _)| provider)
                .map_err(|problem| problem.error)
        };
        assert_eq!(
            provider("vestibule://oauth/linear?state=s&code=c"),
            Ok(Provider::Linear)
        );
        assert_eq!(
            provider("app.vestibule.desktop:/oauth/google?state=s&error=e"),
            Ok(Provider::Google)
        );
        for other in [
            "vestibule://pair?state=s&code=c",
            "vestibule://oauth/google",
            "vestibule:",
        ] {
            assert_eq!(provider(other), Err(Code::UnknownFlow), "{other}");
        }
    }
}
