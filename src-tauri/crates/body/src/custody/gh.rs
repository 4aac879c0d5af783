//! Borrowing the token of the owner's `gh` login. It is never stored or revoked.

use super::Token;
use std::process::Stdio;
use std::time::Duration;
use vestibule_protocol::{Code, Result};
use zeroize::Zeroizing;

const GH_LIMIT: Duration = Duration::from_secs(15);

/// The token of `login`, or of the active login.
pub async fn gh_token(login: Option<&str>) -> Result<Token> {
    let mut command = tokio::process::Command::new("gh");
    command.args(["auth", "token", "--hostname", "github.com"]);
    command.args(login.into_iter().flat_map(|login| ["--user", login]));
    // These would override the login that the owner agreed to.
    command.env_remove("GH_TOKEN").env_remove("GITHUB_TOKEN");
    let running = command.stdin(Stdio::null()).stderr(Stdio::null()).kill_on_drop(true).output();
    let Ok(Ok(output)) = tokio::time::timeout(GH_LIMIT, running).await else { return Err(Code::GhUnavailable.into()) };
    let printed = Zeroizing::new(output.stdout);
    match str::from_utf8(&printed).map(str::trim) {
        Ok(token) if output.status.success() && !token.is_empty() => Ok(Token::new(token)),
        _ => Err(Code::GhUnavailable.into()),
    }
}
