//! Driving a sign-in at any provider: starting it on a body, and watching for its end.

use crate::loopback::Catcher;
use crate::{BodyConnection, browser_address, sign_in_aliases};
use futures::FutureExt;
use futures::future::{BoxFuture, Fuse};
use std::time::Duration;
use url::Url;
use vestibule_protocol::{
    Account, Accounts, Catching, CheckSignIn, Code, CompleteSignIn, FLOW_SECONDS, HeldSignIn,
    Polled, Provider, Redirect, RedirectWay, Result, Sandbox, SignInProgress, StartSignIn, Started,
};

const CHECK_EVERY: Duration = Duration::from_secs(1);
/// The sign-in that a new one replaces may take a moment to let go of its port.
const PORT_PATIENCE: Duration = Duration::from_millis(500);
/// The body says when a code has run out. This is only longer than any provider's limit.
const USER_CODE_LIMIT: Duration = Duration::from_secs(20 * 60);

pub struct SignIn {
    pub provider: Provider,
    pub started: Started,
    /// The registered redirect on whose origin the body has its own start page.
    own_page: Option<Url>,
}

/// Looks out for the end of a sign-in, and holds its loopback port meanwhile.
pub struct Watcher {
    flow: String,
    caught: Fuse<BoxFuture<'static, Result<Redirect>>>,
    is_handed_on: bool,
    /// Set for a sign-in that has a code to enter.
    poll_seconds: Option<u64>,
}

pub enum Step {
    /// It came to loopback, and is still to be given to [`SignIn::completion`]. If it
    /// `is_handed_on`, the browser also sends it as a deep link.
    Redirect {
        redirect: Redirect,
        is_handed_on: bool,
    },
    /// The owner must confirm that the account is theirs.
    Held(HeldSignIn),
    Connected(Box<Account>),
}

impl SignIn {
    /// Tries each of the provider's ways for the redirect, until one is not refused.
    pub async fn start(
        body: &impl BodyConnection,
        accounts: &Accounts,
        request: &StartSignIn,
        catching: Catching,
    ) -> Result<(Self, Watcher)> {
        let mut outcome = Err(Code::RedirectRefused.into());
        for way in (request.provider.facts().redirect_ways)(accounts, request, catching)? {
            outcome = Self::start_by(body, request.clone(), way).await;
            if !outcome
                .as_ref()
                .is_err_and(|problem| problem.error == Code::RedirectRefused)
            {
                break;
            }
        }
        outcome
    }

    async fn start_by(
        body: &impl BodyConnection,
        mut request: StartSignIn,
        way: RedirectWay,
    ) -> Result<(Self, Watcher)> {
        let (mut catcher, hand_on) = match &way {
            RedirectWay::FreePort { path, hand_on } => {
                (Some(Catcher::on_any_port(path).await?), *hand_on)
            }
            RedirectWay::Fixed(uri) => (
                listen_at(request.redirect_uri.insert(uri.clone())).await?,
                None,
            ),
            RedirectWay::ChosenByBody | RedirectWay::BodysPage(_) => (None, None),
        };
        request.redirect_uri = catcher
            .as_ref()
            .map(|it| it.redirect_uri().to_owned())
            .or(request.redirect_uri);
        let mut sign_in = Self {
            provider: request.provider,
            started: sign_in_aliases::start(body, request).await?,
            own_page: None,
        };
        match (way, sign_in.parameter("redirect_uri")) {
            (RedirectWay::ChosenByBody, Some(chosen)) => catcher = listen_at(&chosen).await?,
            (RedirectWay::BodysPage(registered), _) => {
                let origin = Url::parse(&sign_in.started.authorize_url)
                    .ok()
                    .map(|page| page.origin());
                let mut registered = registered.iter().filter_map(|uri| Url::parse(uri).ok());
                sign_in.own_page = registered.find(|uri| Some(uri.origin()) == origin);
            }
            _ => {}
        }
        let caught = catcher
            .zip(sign_in.parameter("state"))
            .map(|(catcher, state)| catcher.catch(state, hand_on));
        let watcher = Watcher {
            flow: sign_in.started.flow.clone(),
            caught: caught.map_or_else(Fuse::terminated, |caught| caught.boxed().fuse()),
            is_handed_on: hand_on.is_some(),
            poll_seconds: sign_in.started.interval,
        };
        Ok((sign_in, watcher))
    }

    /// The address to open in the browser.
    pub fn page(&self, sandbox: Option<&Sandbox>) -> Result<String> {
        browser_address(&self.started.authorize_url, self.own_page.as_ref(), sandbox)
    }

    /// After this long the sign-in has run out, even if the body cannot be asked.
    pub fn time_limit(&self) -> Duration {
        if self.started.user_code.is_some() {
            USER_CODE_LIMIT
        } else {
            Duration::from_secs(FLOW_SECONDS)
        }
    }

    /// Whether the redirect comes to the body's own page, as a Web client's does.
    pub fn has_own_page(&self) -> bool {
        self.own_page.is_some()
    }

    /// `None` if only the body can tell, as with a Web client.
    pub fn is_ended_by(&self, redirect: &Redirect) -> Option<bool> {
        self.parameter("state")
            .map(|state| state == *redirect.state.expose())
    }

    /// The request that ends the sign-in with this redirect.
    pub fn completion(&self, redirect: Redirect) -> Result<CompleteSignIn> {
        if self.started.user_code.is_some() {
            let title = self.provider.title();
            return Err(Code::BadRedirect.saying(format!(
                "{title} needs no address. Enter the code on its page."
            )));
        }
        Ok(CompleteSignIn {
            provider: self.provider,
            redirect,
        })
    }

    fn parameter(&self, name: &str) -> Option<String> {
        let url = Url::parse(&self.started.authorize_url).ok()?;
        url.query_pairs()
            .find(|(key, _)| key == name)
            .map(|(_, value)| value.into_owned())
    }
}

impl Watcher {
    /// Waits until there is something to do. It can be dropped, and called again after an error,
    /// without loss.
    pub async fn next(&mut self, body: &impl BodyConnection) -> Result<Step> {
        loop {
            let pause = self
                .poll_seconds
                .map_or(CHECK_EVERY, |seconds| Duration::from_secs(seconds.max(1)));
            if let Ok(redirect) = tokio::time::timeout(pause, &mut self.caught).await {
                return Ok(Step::Redirect {
                    redirect: redirect?,
                    is_handed_on: self.is_handed_on,
                });
            }
            let flow = self.flow.clone();
            if self.poll_seconds.is_some() {
                match sign_in_aliases::poll(body, flow).await? {
                    Polled::Connected { account } => return Ok(Step::Connected(account)),
                    Polled::Pending { interval } => self.poll_seconds = Some(interval),
                }
            } else {
                match body.call(CheckSignIn { flow }).await? {
                    SignInProgress::Connected { account } => return Ok(Step::Connected(account)),
                    SignInProgress::Held(held) => return Ok(Step::Held(held)),
                    SignInProgress::Pending => {}
                }
            }
        }
    }
}

/// `None` if the address is not on loopback.
async fn listen_at(redirect_uri: &str) -> Result<Option<Catcher>> {
    if let Ok(catcher) = Catcher::at(redirect_uri).await {
        return Ok(catcher);
    }
    tokio::time::sleep(PORT_PATIENCE).await;
    Catcher::at(redirect_uri).await
}
