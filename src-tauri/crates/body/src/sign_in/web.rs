//! A Web client's redirect, which comes to the body's own page. A cookie from a one-use start page
//! binds it to the owner's browser. A gateway can read all of that, so the account is then held
//! until the owner confirms it.

use super::SignIns;
use super::flows::{Flow, Stage, Waiting};
use crate::listener;
use crate::options::Options;
use axum::extract::State;
use axum::http::{HeaderMap, Method, StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use cookie::{Cookie, SameSite};
use std::collections::HashMap;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;
use url::{Position, Url};
use vestibule_protocol::{
    Code, FLOW_SECONDS, Redirect, Result, Topic, landing_page, loopback_socket,
};
use vestibule_support::clock::Deadline;
use vestibule_support::{Tasks, ids};

const COOKIE: &str = "vestibule_sign_in";
const TICKET: &str = "start=";

pub struct Binding {
    callback: Url,
    consent_page: Url,
    /// `None` once the start page has been opened.
    ticket: Option<String>,
    cookie: String,
}

pub struct WebPages {
    /// Loopback ports that are open for registered callbacks, and until when.
    ports: tokio::sync::Mutex<HashMap<SocketAddr, Deadline>>,
    options: Options,
    tasks: Tasks,
}

impl WebPages {
    pub fn new(options: Options, tasks: Tasks) -> Self {
        Self {
            ports: Default::default(),
            options,
            tasks,
        }
    }
}

impl SignIns {
    pub(super) async fn bind_to_browser(
        self: &Arc<Self>,
        redirect_uri: &str,
        consent_page: Url,
    ) -> Result<Binding> {
        let callback = Url::parse(redirect_uri).map_err(|_| Code::RedirectRefused)?;
        match loopback_socket(redirect_uri) {
            Some(address) => self.listen(address).await?,
            None if callback.scheme() == "https" => {}
            None => {
                return Err(Code::RedirectRefused.saying(
                    "A Web client's redirect must be HTTPS, or on loopback. Register such a one.",
                ));
            }
        }
        Ok(Binding {
            callback,
            consent_page,
            ticket: Some(ids::unguessable()?),
            cookie: ids::unguessable()?,
        })
    }

    async fn listen(self: &Arc<Self>, address: SocketAddr) -> Result<()> {
        let mut ports = self.web.ports.lock().await;
        if !ports.contains_key(&address) {
            let listener = match listener::bind(address).await {
                Ok(listener) => listener,
                // With --listen, the port's holder is the body itself or the gateway before it.
                Err(_) if self.web.options.listen.is_some() => return Ok(()),
                Err(problem) => return Err(problem),
            };
            let pages = axum::Router::new()
                .fallback(sign_in_page)
                .with_state(self.clone());
            let owner = self.clone();
            self.web.tasks.spawn(async move {
                tokio::select! {
                    () = listener::serve(listener, pages, owner.web.tasks.stopping.clone()) => {}
                    () = owner.until_unused(address) => {}
                }
            });
        }
        ports.insert(address, Deadline::after(FLOW_SECONDS as u32));
        Ok(())
    }

    async fn until_unused(&self, address: SocketAddr) {
        loop {
            tokio::time::sleep(Duration::from_secs(30)).await;
            let mut ports = self.web.ports.lock().await;
            if ports.get(&address).is_none_or(|deadline| deadline.passed()) {
                ports.remove(&address);
                return;
            }
        }
    }

    fn open_start_page(&self, ticket: &str, uri: &Uri, headers: &HeaderMap) -> Result<Response> {
        let is_it = |flow: &Flow| {
            let Stage::Redirect(waiting) = &flow.stage else {
                return false;
            };
            waiting.web.as_ref().is_some_and(|web| {
                web.is_at(uri, headers)
                    && web
                        .ticket
                        .as_ref()
                        .is_some_and(|own| ids::same_secret(own, ticket))
            })
        };
        self.flows.with(is_it, |flow| {
            let Stage::Redirect(waiting) = &mut flow.stage else {
                return Err(Code::UnknownFlow.into());
            };
            let web = waiting.web.as_mut().ok_or(Code::UnknownFlow)?;
            web.ticket = None;
            let cookie = Cookie::build((COOKIE, &web.cookie))
                .path(web.callback.path())
                .max_age(cookie::time::Duration::seconds(FLOW_SECONDS as i64))
                .http_only(true)
                .same_site(SameSite::Lax)
                .secure(web.callback.scheme() == "https");
            let onward = self.web.options.sandbox.as_ref().map_or_else(
                || web.consent_page.to_string(),
                |sandbox| sandbox.rewrite(&web.consent_page),
            );
            let headers = [
                (header::SET_COOKIE, cookie.to_string()),
                (header::LOCATION, onward),
                (header::CACHE_CONTROL, "no-store".into()),
            ];
            Ok((StatusCode::FOUND, headers).into_response())
        })
    }

    async fn callback(&self, uri: Uri, headers: HeaderMap) -> Result<Response> {
        let redirect = Redirect::parse(&uri.to_string())?;
        let is_same_visit = |_, waiting: &Waiting| {
            waiting
                .web
                .as_ref()
                .is_some_and(|web| web.is_at(&uri, &headers) && web.is_same_browser(&headers))
        };
        let (flow, consent) = self.redeem(&redirect, is_same_visit).await?;
        match consent {
            Ok(consent) => self.flows.advance(&flow, Stage::Held(Box::new(consent)))?,
            Err(problem) => drop(self.finish(&flow, Err(problem)).await?),
        }
        self.announcer.changed(Topic::Accounts);
        Ok(landing_page(
            "One more step",
            "Go back to Vestibule and confirm that the account is yours.",
            None,
        )
        .into_response())
    }
}

impl Binding {
    /// On the callback's own path, so that a gateway has one address to pass on.
    pub(super) fn start_page(&self) -> String {
        format!(
            "{}?{TICKET}{}",
            &self.callback[..Position::AfterPath],
            self.ticket.as_deref().unwrap_or_default()
        )
    }

    fn is_at(&self, uri: &Uri, headers: &HeaderMap) -> bool {
        let host = headers
            .get(header::HOST)
            .and_then(|host| host.to_str().ok());
        let authority = &self.callback[Position::BeforeHost..Position::AfterPort];
        uri.path() == self.callback.path()
            && host.is_some_and(|host| host.eq_ignore_ascii_case(authority))
    }

    fn is_same_browser(&self, headers: &HeaderMap) -> bool {
        let lines = headers
            .get_all(header::COOKIE)
            .iter()
            .filter_map(|line| line.to_str().ok());
        let mut cookies = lines.flat_map(Cookie::split_parse).flatten();
        cookies
            .any(|cookie| cookie.name() == COOKIE && ids::same_secret(cookie.value(), &self.cookie))
    }
}

pub async fn sign_in_page(
    State(sign_ins): State<Arc<SignIns>>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
) -> Response {
    let answer = match uri.query().and_then(|query| query.strip_prefix(TICKET)) {
        _ if method != Method::GET => Err(Code::UnknownFlow.into()),
        Some(ticket) => sign_ins.open_start_page(ticket, &uri, &headers),
        // In a task of its own, so that closing the tab does not strand the flow.
        None => tokio::spawn(async move { sign_ins.callback(uri, headers).await })
            .await
            .unwrap_or_else(|_| Err(Code::Internal.into())),
    };
    // The page says nothing of the provider or the account: a gateway reads it.
    answer.unwrap_or_else(|_| {
        let page = landing_page(
            "Nothing was connected",
            "Go back to Vestibule, and start again from there.",
            None,
        );
        (StatusCode::NOT_FOUND, page).into_response()
    })
}
