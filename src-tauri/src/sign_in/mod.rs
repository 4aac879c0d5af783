//! The one sign-in in progress. However its end arrives, it goes to the body that started it.

mod routes;

use crate::{bodies, deep_links, shell::Shell, window};
use parking_lot::Mutex;
use routes::{Begun, Route};
use std::sync::Arc;
use std::time::Duration;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;
use vestibule_envelope::browser_address;
use vestibule_protocol::window::{BUILT_IN, SignInPlan, SignInState};
use vestibule_protocol::{Account, Call, Code, FLOW_SECONDS, Problem, Provider, Redirect, Result, Started};
use vestibule_protocol::{CancelSignIn, CheckSignIn, CompleteGoogle, CompleteLinear, ConfirmSignIn, PollGithub};
use vestibule_protocol::{Polled, SignInProgress};

/// How long the loopback page has to hand its redirect on before the listener forwards it.
const HAND_ON: Duration = Duration::from_secs(2);
/// GitHub's codes last 15 minutes, and the body says when one has run out.
const DEVICE_CODE_SECONDS: u64 = 20 * 60;

#[derive(Default)]
pub struct SignIns {
    current: Mutex<Option<Arc<Flow>>>,
    /// A redirect that the loopback page is handing on, so that its deep link is no stranger when it comes late.
    handed_on: Mutex<Option<Redirect>>,
    /// A redirect can arrive two ways at once.
    completing: tokio::sync::Mutex<()>,
    starting: tokio::sync::Mutex<()>,
}

struct Flow {
    body: String,
    provider: Provider,
    started: Started,
    over: CancellationToken,
}

impl Flow {
    /// `None` when the state is not known here, as with a Web client.
    fn is_ended_by(&self, redirect: &Redirect) -> Option<bool> {
        routes::parameter(&self.started, "state").map(|state| state == *redirect.state.expose())
    }

    async fn call<C: Call>(&self, shell: &Shell, call: C) -> Result<C::Reply> {
        bodies::client(shell, &self.body)?.call(call).await
    }
}

pub async fn start(shell: &'static Shell, body: String, plan: SignInPlan) -> Result<()> {
    let _starting = shell.sign_ins.starting.lock().await;
    cancel(shell).await;
    let links = deep_links::are_registered(shell).await;
    let Begun { started, route } = routes::begin(&bodies::client(shell, &body)?, plan.clone(), links).await?;
    let (own_page, user_code, seconds) = match &route {
        Route::Body { registered } => (registered.as_ref(), None, FLOW_SECONDS),
        Route::Poll { user_code, .. } => (None, Some(user_code.clone()), DEVICE_CODE_SECONDS),
        Route::Link | Route::Loopback { .. } => (None, None, FLOW_SECONDS),
    };
    let url = browser_address(&started.authorize_url, own_page, shell.launch.sandbox.as_ref())?;

    let flow =
        Arc::new(Flow { body: body.clone(), provider: plan.provider(), started, over: CancellationToken::new() });
    *shell.sign_ins.current.lock() = Some(flow.clone());
    shell.update(|state| {
        state.sign_in = Some(SignInState { body, plan, url: url.clone(), user_code, held_account: None })
    });
    tokio::spawn(flow.over.clone().run_until_cancelled_owned(async move {
        let followed = timeout(Duration::from_secs(seconds), follow(shell, &flow, route)).await;
        end(shell, &flow, followed.unwrap_or_else(|_| Err(Code::FlowExpired.into())));
    }));
    // Without a browser the sign-in goes on, since the window shows the link to copy.
    shell.open_browser(&url)
}

/// Stays pending when the sign-in ends by a link, a paste or the owner's confirmation.
async fn follow(shell: &'static Shell, flow: &Flow, route: Route) -> Result<Account> {
    let id = || flow.started.flow.clone();
    match route {
        Route::Link => {}
        Route::Loopback { catcher, hand_on } => {
            let redirect = catcher.catch(&flow.started.authorize_url, hand_on).await?;
            if hand_on.is_some() {
                *shell.sign_ins.handed_on.lock() = Some(redirect.clone());
                sleep(HAND_ON).await;
            }
            window::show(shell);
            complete(shell, flow, redirect).await.unwrap_or_else(|problem| shell.report(Err(problem)));
        }
        Route::Poll { mut interval, .. } => loop {
            sleep(Duration::from_secs(interval.max(1))).await;
            match flow.call(shell, PollGithub { flow: id() }).await {
                Ok(Polled::Connected { account }) => return Ok(*account),
                Ok(Polled::Pending { interval: next }) => interval = next,
                Err(problem) if is_passing(&problem) => {}
                Err(problem) => return Err(problem),
            }
        },
        Route::Body { .. } => loop {
            sleep(Duration::from_secs(1)).await;
            let _completing = shell.sign_ins.completing.lock().await;
            match flow.call(shell, CheckSignIn { flow: id() }).await {
                Ok(SignInProgress::Connected { account }) => return Ok(*account),
                Ok(SignInProgress::Held(held)) => hold(shell, held.account),
                Ok(SignInProgress::Pending) => {}
                Err(problem) if is_passing(&problem) => {}
                Err(problem) => return Err(problem),
            }
        },
    }
    std::future::pending().await
}

fn hold(shell: &'static Shell, account: String) {
    let before = shell.update(|state| state.sign_in.as_mut().map(|sign_in| sign_in.held_account.replace(account)));
    if before == Some(None) {
        window::show(shell);
    }
}

/// Takes a deep link, which any program or web page can send.
pub async fn linked(shell: &'static Shell, provider: Provider, redirect: Redirect) {
    let was_caught = shell.sign_ins.handed_on.lock().take_if(|caught| caught.state == redirect.state).is_some();
    let flow =
        current(shell).ok().filter(|flow| flow.provider == provider && flow.is_ended_by(&redirect) == Some(true));
    match flow {
        Some(flow) => complete(shell, &flow, redirect).await.unwrap_or_else(|problem| shell.report(Err(problem))),
        None if was_caught => {}
        // The command line may have started it. A stranger's code is not sent to other machines.
        None => shell.report(send(shell, BUILT_IN, provider, redirect).await.map(|account| connected(&account))),
    }
}

pub async fn pasted(shell: &'static Shell, address: &str) -> Result<()> {
    let (flow, redirect) = (current(shell)?, Redirect::parse(address)?);
    if flow.is_ended_by(&redirect) == Some(false) {
        return Err(Code::UnknownFlow.saying("That address ends another sign-in. Paste the one from the latest tab."));
    }
    complete(shell, &flow, redirect).await
}

pub async fn confirm(shell: &'static Shell) -> Result<()> {
    let flow = current(shell)?;
    let account = shell.state.borrow().sign_in.as_ref().and_then(|sign_in| sign_in.held_account.clone());
    let request = ConfirmSignIn { flow: flow.started.flow.clone(), account: account.ok_or(Code::UnknownFlow)? };
    finish(shell, &flow, flow.call(shell, request)).await
}

pub async fn cancel(shell: &Shell) {
    if let Ok(flow) = current(shell) {
        close(shell, &flow);
        let _ = flow.call(shell, CancelSignIn { flow: flow.started.flow.clone() }).await;
    }
}

fn current(shell: &Shell) -> Result<Arc<Flow>> {
    shell.sign_ins.current.lock().clone().ok_or_else(|| Code::UnknownFlow.into())
}

async fn complete(shell: &Shell, flow: &Flow, redirect: Redirect) -> Result<()> {
    finish(shell, flow, send(shell, &flow.body, flow.provider, redirect)).await
}

async fn send(shell: &Shell, body: &str, provider: Provider, redirect: Redirect) -> Result<Account> {
    let client = bodies::client(shell, body)?;
    match provider {
        Provider::Google => client.call(CompleteGoogle(redirect)).await,
        Provider::Linear => client.call(CompleteLinear(redirect)).await,
        Provider::Github => Err(Code::BadRedirect.saying("GitHub needs no address. Enter the code on its page.")),
    }
}

/// Takes the last step unless the sign-in is over. An error means that it is still open.
async fn finish(shell: &Shell, flow: &Flow, step: impl Future<Output = Result<Account>>) -> Result<()> {
    let _completing = shell.sign_ins.completing.lock().await;
    if !flow.over.is_cancelled() {
        match step.await {
            Err(problem) if is_passing(&problem) || problem.error == Code::BadRedirect => return Err(problem),
            Err(problem)
                if problem.error == Code::UnknownFlow && routes::parameter(&flow.started, "state").is_none() =>
            {
                return Err(problem);
            }
            outcome => end(shell, flow, outcome),
        }
    }
    Ok(())
}

fn is_passing(problem: &Problem) -> bool {
    matches!(problem.error, Code::Unreachable | Code::Busy | Code::RateLimited)
}

fn end(shell: &Shell, flow: &Flow, outcome: Result<Account>) {
    if close(shell, flow) {
        shell.report(outcome.map(|account| connected(&account)));
    }
}

/// False if it was over already.
fn close(shell: &Shell, flow: &Flow) -> bool {
    let mut current = shell.sign_ins.current.lock();
    let was_open = current.take_if(|current| std::ptr::eq(&**current, flow)).is_some();
    if was_open {
        shell.update(|state| state.sign_in = None);
    }
    flow.over.cancel();
    was_open
}

fn connected(account: &Account) -> String {
    format!("{} is connected: {}.", account.provider.title(), account.account.as_deref().unwrap_or_default())
}
