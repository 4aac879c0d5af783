//! The bearer API of the body that runs on this home.

use crate::output::{Spinner, note};
use reqwest::{Method, header::CONTENT_TYPE, redirect::Policy};
use std::time::Duration;
use tokio::sync::OnceCell;
use url::Url;
use vestibule_envelope::{Catcher, Home};
use vestibule_protocol::{Accounts, Call, Code, Entered, Host, ListAccounts, Problem, Request, Result};

/// Replies that come sooner need no sign of life.
const PATIENCE: Duration = Duration::from_millis(300);
/// Longer than a dialog stays open and a write then takes.
const REPLY_LIMIT: Duration = Duration::from_secs(600);

pub struct Operator {
    http: reqwest::Client,
    url: Url,
    bearer: Entered,
    not_running: Problem,
    accounts: OnceCell<Accounts>,
}

impl Operator {
    pub fn open(home: &Home) -> Result<Self> {
        let not_running = Code::NotRunning.saying(format!(
            "Vestibule is not running on {}. Start the Vestibule app or `vestibule serve`, or choose another --home.",
            home.path().display()
        ));
        let file = home
            .read_bearer_file()
            .map_err(|problem| if problem.error == Code::NotRunning { not_running.clone() } else { problem })?;
        let on_loopback = Url::parse(&file.url).ok().filter(|url| Catcher::socket_of(url).is_some());
        let url = on_loopback.ok_or_else(|| not_running.clone())?;
        // A proxy or a redirect would carry the bearer off this machine.
        let http = reqwest::Client::builder().no_proxy().redirect(Policy::none()).tls_certs_only([]);
        let http = http.timeout(REPLY_LIMIT).build().map_err(|_| Code::Internal)?;
        Ok(Self { http, url, bearer: file.bearer, not_running, accounts: OnceCell::new() })
    }

    /// The accounts as they were when first asked for. No dialog guards them.
    pub async fn accounts(&self) -> Result<&Accounts> {
        self.accounts.get_or_try_init(|| self.call_quietly(ListAccounts {})).await
    }

    pub async fn on_desktop(&self) -> bool {
        self.accounts().await.is_ok_and(|accounts| accounts.body.host == Host::Desktop)
    }

    /// Makes a request that a desktop body puts to the owner first, and shows that it waits.
    pub async fn call<C: Call>(&self, call: C) -> Result<C::Reply> {
        let mut reply = std::pin::pin!(self.call_quietly(call));
        if let Ok(reply) = tokio::time::timeout(PATIENCE, &mut reply).await {
            return reply;
        }
        let show_waiting = async {
            if self.on_desktop().await {
                note("This needs the owner's yes in Vestibule's dialog.");
            }
            let _spinner = Spinner::start("Waiting for Vestibule");
            std::future::pending().await
        };
        tokio::select! {
            reply = reply => reply,
            never = show_waiting => never,
        }
    }

    pub async fn call_quietly<C: Call>(&self, call: C) -> Result<C::Reply> {
        let request: Request = call.into();
        let route = request.route();
        let method: Method = route.method.parse().map_err(|_| Code::Internal)?;
        let url = self.url.join(route.path).map_err(|_| Code::Internal)?;
        let mut builder = self.http.request(method.clone(), url).bearer_auth(self.bearer.expose());
        if method == Method::POST {
            builder = builder.header(CONTENT_TYPE, "application/json").body(http_body(&request)?);
        }
        let response = builder.send().await.map_err(|error| self.lost(&error))?;
        let succeeded = response.status().is_success();
        let bytes = response.bytes().await.map_err(|error| self.lost(&error))?;
        let reply =
            if succeeded { serde_json::from_slice(&bytes).map(Ok) } else { serde_json::from_slice(&bytes).map(Err) };
        reply.unwrap_or_else(|_| {
            Err(Code::UnknownRoute
                .saying("The body's reply could not be read. Restart it, so that both run the same version."))
        })
    }

    fn lost(&self, error: &reqwest::Error) -> Problem {
        if error.is_connect() {
            return self.not_running.clone();
        }
        Code::NotRunning
            .saying("Vestibule stopped before it answered. Start it again, and check whether this took effect.")
    }
}

fn http_body(request: &Request) -> Result<Vec<u8>> {
    if let Request::ImportGoogleClient(import) = request {
        return Ok(import.file.expose().clone());
    }
    let tagged = serde_json::to_value(request).map_err(|_| Code::Internal)?;
    Ok(tagged.get("with").ok_or(Code::Internal)?.to_string().into_bytes())
}
