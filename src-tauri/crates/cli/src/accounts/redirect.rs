//! Waiting for a browser sign-in to end: on the loopback listener, by a paste, or at the body itself.

use crate::input;
use crate::operator::Operator;
use crate::output::note;
use std::time::Duration;
use url::Url;
use vestibule_envelope::Catcher;
use vestibule_protocol::*;

const CHECK_EVERY: Duration = Duration::from_secs(1);

pub struct SignIn<'a> {
    pub operator: &'a Operator,
    pub started: &'a Started,
    pub catcher: Option<Catcher>,
}

impl SignIn<'_> {
    /// Ends when the body says that the flow has, which it does after ten minutes at the latest.
    pub async fn finish(mut self, complete: impl AsyncFn(Redirect) -> Result<Account>) -> Result<Account> {
        let (catcher, Started { flow, authorize_url }) = (self.catcher.take(), self.started);
        let mut caught = std::pin::pin!(async {
            match catcher {
                Some(catcher) => catcher.catch(authorize_url, None).await,
                None => std::future::pending().await,
            }
        });
        let check = || self.operator.call_quietly(CheckSignIn { flow: flow.clone() });
        let (mut lines, mut held) = (input::lines(), None);
        let mut checks = tokio::time::interval_at(tokio::time::Instant::now() + CHECK_EVERY, CHECK_EVERY);
        checks.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
        note("Waiting for the browser. If it ends on a page that does not load, paste that page's address here.");
        loop {
            tokio::select! {
                redirect = &mut caught => return complete(redirect?).await,
                Some(line) = lines.recv() => {
                    if let Some(held) = held.take() {
                        return self.answer(held, line.expose()).await;
                    }
                    match async { complete(self.read_paste(line.expose())?).await }.await {
                        Err(problem) if check().await.is_ok() => note(format!("{problem} Still waiting.")),
                        ended => return ended,
                    }
                }
                _ = checks.tick() => match check().await? {
                    SignInProgress::Connected { account } => return Ok(*account),
                    // The desktop's dialog asks the same question.
                    SignInProgress::Held(held) if self.operator.on_desktop().await => return self.answer(held, "y").await,
                    SignInProgress::Held(now) if held.is_none() => {
                        note(format!("The browser signed in as {}. Is that your account? [y/n]", reveal_line(&now.account)));
                        held = Some(now);
                    }
                    SignInProgress::Held(_) | SignInProgress::Pending => {}
                },
            }
        }
    }

    /// Only this flow's own redirect goes to the body, so that a slip neither ends the flow nor completes another.
    fn read_paste(&self, line: &str) -> Result<Redirect> {
        let redirect = Redirect::parse(line)?;
        let url = Url::parse(&self.started.authorize_url).map_err(|_| Code::Internal)?;
        if url.query_pairs().any(|(name, value)| name == "state" && value == *redirect.state.expose()) {
            return Ok(redirect);
        }
        Err(Code::BadRedirect.saying("That address belongs to another sign-in. Use the link above."))
    }

    async fn answer(&self, HeldSignIn { flow, account, .. }: HeldSignIn, answer: &str) -> Result<Account> {
        if matches!(answer.to_lowercase().as_str(), "y" | "yes") {
            return self.operator.call(ConfirmSignIn { flow, account }).await;
        }
        self.operator.call_quietly(CancelSignIn { flow }).await?;
        Err(Code::WrongAccount.saying("That account was not connected. Start again, and sign in with your own."))
    }
}
