//! The one sign-in in progress. However its end arrives, it goes to the body that started it.

use crate::links::ChosenBody;
use crate::{schemes, shell::Shell};
use parking_lot::Mutex;
use std::sync::Arc;
use std::time::Duration;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;
use vestibule_client::{BodyConnection, SignIn, Step, Watcher, complete_sign_in};
use vestibule_protocol::window::{BUILT_IN, DraftStyle, SignInPlan, SignInState};
use vestibule_protocol::{
    Account, AccountOptions, CancelSignIn, Catching, Code, CompleteSignIn, ConfirmSignIn,
    ListAccounts, Problem, Provider, Redirect, Result, SetAccountOptions,
};

/// How long the loopback page has to hand its redirect on before the listener forwards it.
const HAND_ON: Duration = Duration::from_secs(2);

#[derive(Default)]
struct SignIns {
    current: Mutex<Option<Arc<Flow>>>,
    /// A redirect that the loopback page is handing on, so that its deep link is no stranger when
    /// it comes late.
    handed_on: Mutex<Option<Redirect>>,
    /// A redirect can arrive two ways at once.
    completing: tokio::sync::Mutex<()>,
    starting: tokio::sync::Mutex<()>,
}

struct Flow {
    body: ChosenBody,
    sign_in: SignIn,
    draft_style: Option<DraftStyle>,
    over: CancellationToken,
}

pub async fn start(shell: &'static Shell, body: String, plan: SignInPlan) -> Result<()> {
    let _starting = shell.part::<SignIns>().starting.lock().await;
    cancel(shell).await;
    let takes_links = schemes::are_registered(shell).await;
    let catching = if takes_links && !plan.loopback {
        Catching::DeepLinks
    } else {
        Catching::Loopback
    };
    let chosen = ChosenBody {
        shell,
        id: body.clone(),
    };
    let (sign_in, watcher) = SignIn::start(
        &chosen,
        &chosen.call(ListAccounts {}).await?,
        &plan.start,
        catching,
    )
    .await?;
    let (url, user_code) = (
        sign_in.page(shell.launch.sandbox.as_ref())?,
        sign_in.started.user_code.clone(),
    );

    let flow = Arc::new(Flow {
        body: chosen,
        sign_in,
        draft_style: plan.draft_style,
        over: CancellationToken::new(),
    });
    *shell.part::<SignIns>().current.lock() = Some(flow.clone());
    shell.update(|state| {
        state.sign_in = Some(SignInState {
            body,
            plan,
            url: url.clone(),
            user_code,
            held_account: None,
        })
    });
    tokio::spawn(flow.over.clone().run_until_cancelled_owned(async move {
        let followed = timeout(flow.sign_in.time_limit(), follow(shell, &flow, watcher)).await;
        // A step that is under way has the last word.
        let _completing = shell.part::<SignIns>().completing.lock().await;
        end(
            shell,
            &flow,
            followed.unwrap_or_else(|_| Err(Code::FlowExpired.into())),
        );
    }));
    // Without a browser the sign-in goes on, since the window shows the link to copy.
    shell.open_browser(&url)
}

/// A link, a paste or the owner's confirmation can end the sign-in before this does.
async fn follow(shell: &'static Shell, flow: &Flow, mut watcher: Watcher) -> Result<Account> {
    loop {
        match watcher.next(&flow.body).await {
            Ok(Step::Redirect {
                redirect,
                is_handed_on,
            }) => {
                if is_handed_on {
                    *shell.part::<SignIns>().handed_on.lock() = Some(redirect.clone());
                    sleep(HAND_ON).await;
                }
                shell.show_window();
                complete(shell, flow, redirect)
                    .await
                    .unwrap_or_else(|problem| report(shell, flow.sign_in.provider, Err(problem)));
            }
            Ok(Step::Held(held)) => hold(shell, held.account),
            Ok(Step::Connected(account)) => return style_drafts(flow, *account).await,
            Err(problem) if is_passing(&problem) => {}
            Err(problem) => return Err(problem),
        }
    }
}

fn hold(shell: &'static Shell, account: String) {
    let before = shell.update(|state| {
        state
            .sign_in
            .as_mut()
            .map(|sign_in| sign_in.held_account.replace(account))
    });
    if before == Some(None) {
        shell.show_window();
    }
}

/// Takes a deep link, which any program or web page can send.
pub async fn linked(shell: &'static Shell, provider: Provider, redirect: Redirect) {
    let was_caught = shell
        .part::<SignIns>()
        .handed_on
        .lock()
        .take_if(|caught| caught.state == redirect.state)
        .is_some();
    let flow = current(shell).ok().filter(|flow| {
        flow.sign_in.provider == provider && flow.sign_in.is_ended_by(&redirect) == Some(true)
    });
    match flow {
        Some(flow) => complete(shell, &flow, redirect)
            .await
            .unwrap_or_else(|problem| report(shell, provider, Err(problem))),
        None if was_caught => {}
        // The command chosen may have started it. A stranger's code is not sent to other machines.
        None => {
            let built_in = ChosenBody {
                shell,
                id: BUILT_IN.to_owned(),
            };
            let outcome = built_in.call(CompleteSignIn { provider, redirect }).await;
            report(shell, provider, outcome);
        }
    }
}

pub async fn pasted(shell: &'static Shell, address: &str) -> Result<()> {
    let (flow, redirect) = (current(shell)?, Redirect::parse(address)?);
    if flow.sign_in.is_ended_by(&redirect) == Some(false) {
        return Err(Code::UnknownFlow
            .saying("That address ends another sign-in. Paste the one from the latest tab."));
    }
    complete(shell, &flow, redirect).await
}

pub async fn confirm(shell: &'static Shell) -> Result<()> {
    let flow = current(shell)?;
    let account = shell
        .state
        .borrow()
        .sign_in
        .as_ref()
        .and_then(|sign_in| sign_in.held_account.clone());
    let request = ConfirmSignIn {
        flow: flow.sign_in.started.flow.clone(),
        account: account.ok_or(Code::UnknownFlow)?,
    };
    finish(shell, &flow, flow.body.call(request)).await
}

pub async fn cancel(shell: &Shell) {
    if let Ok(flow) = current(shell) {
        close(shell, &flow);
        let _ = flow
            .body
            .call(CancelSignIn {
                flow: flow.sign_in.started.flow.clone(),
            })
            .await;
    }
}

fn current(shell: &Shell) -> Result<Arc<Flow>> {
    shell
        .part::<SignIns>()
        .current
        .lock()
        .clone()
        .ok_or_else(|| Code::UnknownFlow.into())
}

async fn complete(shell: &Shell, flow: &Flow, redirect: Redirect) -> Result<()> {
    finish(
        shell,
        flow,
        complete_sign_in(&flow.body, flow.sign_in.completion(redirect)?),
    )
    .await
}

/// Takes the last step unless the sign-in is over. An error means that it is still open.
async fn finish(
    shell: &Shell,
    flow: &Flow,
    step: impl Future<Output = Result<Account>>,
) -> Result<()> {
    let _completing = shell.part::<SignIns>().completing.lock().await;
    if !flow.over.is_cancelled() {
        match step.await {
            Err(problem) if is_passing(&problem) || problem.error == Code::BadRedirect => {
                return Err(problem);
            }
            Err(problem) if problem.error == Code::UnknownFlow && flow.sign_in.has_own_page() => {
                return Err(problem);
            }
            Ok(account) => end(shell, flow, style_drafts(flow, account).await),
            Err(problem) => end(shell, flow, Err(problem)),
        }
    }
    Ok(())
}

/// Gives a new account the owner's choices for its drafts.
async fn style_drafts(flow: &Flow, account: Account) -> Result<Account> {
    let (Some(DraftStyle { signature, quote }), Some(id)) = (flow.draft_style, account.id.clone())
    else {
        return Ok(account);
    };
    let options = AccountOptions {
        signature,
        quote,
        ..account.options.clone()
    };
    match flow
        .body
        .call(SetAccountOptions {
            account: id,
            options,
        })
        .await
    {
        Ok(_) => Ok(account),
        Err(problem) => Err(problem.error.saying(format!(
            "{} Its signature and quoting could not be set: choose them under its options.",
            connected(&account)
        ))),
    }
}

fn is_passing(problem: &Problem) -> bool {
    matches!(
        problem.error,
        Code::Unreachable | Code::Busy | Code::RateLimited
    )
}

fn end(shell: &Shell, flow: &Flow, outcome: Result<Account>) {
    if close(shell, flow) {
        report(shell, flow.sign_in.provider, outcome);
    }
}

fn report(shell: &Shell, provider: Provider, outcome: Result<Account>) {
    let named = |problem: Problem| Problem {
        message: provider.named_in(&problem.message),
        ..problem
    };
    shell.report(
        outcome
            .map(|account| connected(&account))
            .map_err(named)
            .map_err(Problem::for_owner),
    );
}

/// False if it was over already.
fn close(shell: &Shell, flow: &Flow) -> bool {
    let mut current = shell.part::<SignIns>().current.lock();
    let was_open = current
        .take_if(|current| std::ptr::eq(&**current, flow))
        .is_some();
    if was_open {
        shell.update(|state| state.sign_in = None);
    }
    flow.over.cancel();
    was_open
}

fn connected(account: &Account) -> String {
    format!(
        "{} is connected: {}.",
        account.provider.title(),
        account.account.as_deref().unwrap_or_default()
    )
}
