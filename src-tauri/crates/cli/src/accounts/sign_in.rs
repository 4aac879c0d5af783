//! A sign-in in the terminal: its link, a pasted address, and the owner's confirmation of the
//! account.

use super::status::disclosure;
use crate::input;
use crate::operator::{Asking, Operator};
use crate::output::{Spinner, note};
use vestibule_client::{BodyConnection, SignIn, Step, Watcher, complete_sign_in};
use vestibule_protocol::*;

/// For the later steps, which the yes to its start covers.
struct Quiet<'a>(&'a Operator);

impl BodyConnection for Quiet<'_> {
    async fn call<C: Call + Send>(&self, call: C) -> Result<C::Reply> {
        self.0.call_quietly(call).await
    }
}

pub async fn run(operator: &Operator, start: &StartSignIn, open_browser: bool) -> Result<Account> {
    let accounts = operator.accounts().await?;
    let sandbox = accounts
        .body
        .sandbox_url
        .as_deref()
        .map(str::parse)
        .transpose()
        .map_err(|_| Code::Internal)?;
    // A reconnect also asks for what the account has.
    let mut asked = start.clone();
    let is_reconnected = |row: &&Account| {
        row.provider == start.provider
            && start
                .account
                .as_ref()
                .is_some_and(|name| row.is_named(name))
    };
    asked.capabilities.extend(
        accounts
            .accounts
            .iter()
            .filter(is_reconnected)
            .flat_map(|row| &row.capabilities),
    );
    let (sign_in, watcher) = SignIn::start(
        &Asking(operator),
        accounts,
        start,
        Catching::LoopbackOrPaste,
    )
    .await?;
    let page = sign_in.page(sandbox.as_ref())?;
    note(format!(
        "Vestibule asks to:\n{}\n",
        disclosure(start.provider.facts().asked_scopes(&asked))
    ));
    sign_in
        .started
        .user_code
        .iter()
        .for_each(|code| note(format!("Your code is {code}")));
    note(format!("Open this link in your browser:\n\n{page}\n"));
    if open_browser {
        // The printed link serves where there is no browser.
        let _ = open::that_detached(page);
    }
    tokio::select! {
        account = finish(operator, &sign_in, watcher) => account,
        // The flow is cancelled, so that a browser tab left open can connect nothing later.
        Ok(()) = tokio::signal::ctrl_c() => {
            operator.call_quietly(CancelSignIn { flow: sign_in.started.flow.clone() }).await?;
            Err(
                Code::ConsentDenied.saying(
                    "The sign-in was cancelled. Run the command again to connect."
                )
            )
        }
    }
}

/// Ends when the body says that the flow has, which it does once its time has run out at the
/// latest.
async fn finish(operator: &Operator, sign_in: &SignIn, mut watcher: Watcher) -> Result<Account> {
    let body = Quiet(operator);
    let (mut lines, _spinner) = if sign_in.started.user_code.is_some() {
        (
            None,
            Some(Spinner::start(format!(
                "Waiting for you to enter the code on {}",
                sign_in.provider.title()
            ))),
        )
    } else {
        note(
            "Waiting for the browser. If it ends on a page that does not load, paste that page's \
             address here.",
        );
        (Some(input::lines()), None)
    };
    let is_open = async || {
        body.call(CheckSignIn {
            flow: sign_in.started.flow.clone(),
        })
        .await
        .is_ok()
    };
    let mut held = None;
    loop {
        tokio::select! {
            Some(line) = async { lines.as_mut()?.recv().await } => {
                if let Some(held) = held.take() {
                    return answer(operator, held, line.expose()).await;
                }
                match async {
                    complete_sign_in(&body, read_paste(sign_in, line.expose())?).await
                }.await {
                    Err(problem) if is_open().await => note(format!("{problem} Still waiting.")),
                    ended => return ended,
                }
            }
            step = watcher.next(&body) => match step? {
                Step::Redirect { redirect, .. } => return complete_sign_in(
                    &body, sign_in.completion(redirect)?
                ).await,
                Step::Connected(account) => return Ok(*account),
                // The desktop's dialog asks the same question.
                Step::Held(now) if operator.on_desktop().await => return answer(
                    operator, now, "y"
                ).await,
                Step::Held(now) if held.is_none() => {
                    let account = reveal_line(&now.account);
                    note(
                        format!("The browser signed in as {account}. Is that your account? [y/n]")
                    );
                    held = Some(now);
                }
                Step::Held(_) => {}
            },
        }
    }
}

/// Only this flow's own redirect goes to the body, so that a slip neither ends the flow nor
/// completes another.
fn read_paste(sign_in: &SignIn, line: &str) -> Result<CompleteSignIn> {
    let redirect = Redirect::parse(line)?;
    if sign_in.is_ended_by(&redirect) != Some(true) {
        return Err(Code::BadRedirect
            .saying("That address belongs to another sign-in. Use the link above."));
    }
    sign_in.completion(redirect)
}

async fn answer(
    operator: &Operator,
    HeldSignIn { flow, account, .. }: HeldSignIn,
    answer: &str,
) -> Result<Account> {
    if matches!(answer.to_lowercase().as_str(), "y" | "yes") {
        return operator.call(ConfirmSignIn { flow, account }).await;
    }
    operator.call_quietly(CancelSignIn { flow }).await?;
    Err(Code::WrongAccount
        .saying("That account was not connected. Start again, and sign in with your own."))
}
