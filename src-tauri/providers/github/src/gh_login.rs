//! Borrowing the token of the owner's `gh` login. It is never stored or revoked.

use crate::sign_in::identify;
use vestibule_custody::{Candidate, Consent, Reader, SignInSender, TokenCommand};
use vestibule_protocol::{Code, Result};

/// The login that is active in `gh` now.
pub async fn gh_login(sender: SignInSender) -> Result<Consent> {
    let candidate = ask_gh(&sender, None).await?;
    match identify(&candidate).await {
        Err(problem) if problem.error == Code::SignInFailed => Err(Code::GhUnavailable.into()),
        identified => Ok(candidate.into_consent(identified?)),
    }
}

/// gh before 2.40 has one login and no `--user`, so there GitHub is asked whose token it gives.
pub async fn borrow_token(reader: &Reader, sender: &SignInSender) -> Result<Candidate> {
    if let Ok(candidate) = ask_gh(sender, Some(&reader.account().name)).await {
        return Ok(candidate);
    }
    reader.check_no_wait()?;
    let candidate = ask_gh(sender, None).await?;
    match identify(&candidate).await {
        Ok(identified) if identified.subject == reader.account().subject => Ok(candidate),
        Err(problem) if problem.is_passing() => {
            Err(problem.reworded("GitHub did not say whose login gh has. Try again."))
        }
        _ => Err(Code::GhUnavailable.into()),
    }
}

/// The token of `login`, or of the active login.
async fn ask_gh(sender: &SignInSender, login: Option<&str>) -> Result<Candidate> {
    let mut arguments = vec!["auth", "token", "--hostname", "github.com"];
    arguments.extend(login.into_iter().flat_map(|login| ["--user", login]));
    // These would override the login that the owner agreed to.
    let command = TokenCommand {
        program: "gh",
        arguments: &arguments,
        hidden_variables: &["GH_TOKEN", "GITHUB_TOKEN"],
    };
    sender
        .borrow_from(command)
        .await
        .ok_or_else(|| Code::GhUnavailable.into())
}
