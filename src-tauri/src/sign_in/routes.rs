//! Starting a sign-in on a body, and choosing the way by which its end comes back.

use std::time::Duration;
use url::Url;
use vestibule_envelope::{Catcher, Client};
use vestibule_protocol::window::SignInPlan;
use vestibule_protocol::{ClientKind, Code, GOOGLE_DEEP_LINK, GetApps, LINEAR_APP_REDIRECT, ListAccounts, Result};
use vestibule_protocol::{StartGithub, StartGoogle, StartLinear, Started};

pub struct Begun {
    pub started: Started,
    pub route: Route,
}

pub enum Route {
    /// By deep link or by paste.
    Link,
    /// To a listener here, whose page may hand the redirect on as a deep link.
    Loopback { catcher: Catcher, hand_on: Option<&'static str> },
    /// To the body itself, which has its start page on the origin of a registered redirect.
    Body { registered: Option<Url> },
    /// GitHub's device flow, which has no redirect.
    Poll { user_code: String, interval: u64 },
}

/// `links` says whether deep links reach this program.
pub async fn begin(client: &Client, plan: SignInPlan, links: bool) -> Result<Begun> {
    match plan {
        SignInPlan::Google(start) => google(client, start, links).await,
        SignInPlan::Linear { account, loopback } => {
            if links && !loopback {
                match linear(client, StartLinear { redirect_uri: None, account: account.clone() }, None).await {
                    Err(problem) if problem.error == Code::RedirectRefused => {}
                    begun => return begun,
                }
            }
            linear_by_loopback(client, account).await
        }
        SignInPlan::Github { account } => {
            let code = client.call(StartGithub { account }).await?;
            let started = Started { flow: code.flow, authorize_url: code.verification_uri };
            Ok(Begun { started, route: Route::Poll { user_code: code.user_code, interval: code.interval } })
        }
    }
}

async fn google(client: &Client, mut start: StartGoogle, links: bool) -> Result<Begun> {
    let accounts = client.call(ListAccounts {}).await?;
    let google = accounts.google_client_for(&start)?;
    let mut catcher = None;
    if google.kind == ClientKind::Desktop && start.redirect_uri.is_none() {
        start.redirect_uri = Some(catcher.insert(Catcher::on_any_port("").await?).redirect_uri().to_owned());
    }
    let started = client.call(start).await?;
    let route = if google.kind == ClientKind::Web {
        let origin = Url::parse(&started.authorize_url).ok().map(|page| page.origin());
        let mut registered = google.redirect_uris.iter().filter_map(|uri| Url::parse(uri).ok());
        Route::Body { registered: registered.find(|uri| Some(uri.origin()) == origin) }
    } else {
        redirected(&started, catcher, links.then_some(GOOGLE_DEEP_LINK)).await?
    };
    Ok(Begun { started, route })
}

async fn linear_by_loopback(client: &Client, account: Option<String>) -> Result<Begun> {
    let apps = client.call(GetApps {}).await?;
    let is_loopback = |uri: &String| Url::parse(uri).is_ok_and(|url| Catcher::socket_of(&url).is_some());
    // An owner's own app has a fixed address. Otherwise Linear registers whichever port is free.
    let fixed =
        apps.linear_redirect_uri.filter(is_loopback).or(apps.linear_client_id.map(|_| LINEAR_APP_REDIRECT.into()));
    let (redirect_uri, catcher) = match fixed {
        Some(uri) => (uri, None),
        None => {
            let catcher = Catcher::on_any_port("/oauth/linear").await?;
            (catcher.redirect_uri().to_owned(), Some(catcher))
        }
    };
    linear(client, StartLinear { redirect_uri: Some(redirect_uri), account }, catcher).await
}

async fn linear(client: &Client, start: StartLinear, catcher: Option<Catcher>) -> Result<Begun> {
    let started = client.call(start).await?;
    Ok(Begun { route: redirected(&started, catcher, None).await?, started })
}

async fn redirected(started: &Started, catcher: Option<Catcher>, hand_on: Option<&'static str>) -> Result<Route> {
    let catcher = match (catcher, parameter(started, "redirect_uri")) {
        (None, Some(uri)) => match Catcher::at(&uri).await {
            // The sign-in that this one replaces may not have let go of the port yet.
            Err(_) => {
                tokio::time::sleep(Duration::from_millis(500)).await;
                Catcher::at(&uri).await?
            }
            Ok(catcher) => catcher,
        },
        (catcher, _) => catcher,
    };
    Ok(catcher.map_or(Route::Link, |catcher| Route::Loopback { catcher, hand_on }))
}

pub fn parameter(started: &Started, name: &str) -> Option<String> {
    let url = Url::parse(&started.authorize_url).ok()?;
    url.query_pairs().find(|(key, _)| key == name).map(|(_, value)| value.into_owned())
}
