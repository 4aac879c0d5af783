//! A Web client's redirect, which comes to the body's own page. A cookie from a one-use start page binds it to the
//! owner's browser. A gateway can read all of that, so the account is then held until the owner confirms it.

use super::Stage;
use super::code::{Waiting, redeem};
use super::flows::Flow;
use crate::clock::Deadline;
use crate::core::Core;
use crate::{ids, server};
use axum::extract::State;
use axum::http::{HeaderMap, Method, StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use cookie::{Cookie, SameSite};
use std::collections::HashMap;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;
use url::{Position, Url};
use vestibule_envelope::{Catcher, page};
use vestibule_protocol::{Code, FLOW_SECONDS, Provider, Redirect, Result, Topic};

const COOKIE: &str = "vestibule_sign_in";
const TICKET: &str = "start=";

pub struct Binding {
    callback: Url,
    consent_page: Url,
    /// `None` once the start page has been opened.
    ticket: Option<String>,
    cookie: String,
}

/// Loopback ports that are open for registered callbacks, and until when.
#[derive(Default)]
pub struct WebPorts(tokio::sync::Mutex<HashMap<SocketAddr, Deadline>>);

pub(super) async fn bind(core: &Arc<Core>, redirect_uri: &str, consent_page: Url) -> Result<Binding> {
    let callback = Url::parse(redirect_uri).map_err(|_| Code::RedirectRefused)?;
    match Catcher::socket_of(&callback) {
        Some(address) => listen(core, address).await?,
        None if callback.scheme() == "https" => {}
        None => {
            return Err(Code::RedirectRefused
                .saying("A Web client's redirect must be HTTPS, or on loopback. Register such a one."));
        }
    }
    Ok(Binding { callback, consent_page, ticket: Some(ids::unguessable()?), cookie: ids::unguessable()? })
}

async fn listen(core: &Arc<Core>, address: SocketAddr) -> Result<()> {
    let mut ports = core.flows.web_ports.0.lock().await;
    if !ports.contains_key(&address) {
        let listener = match server::bind(address).await {
            Ok(listener) => listener,
            // With --listen, the port's holder is the body itself or the gateway before it.
            Err(_) if core.options.listen.is_some() => return Ok(()),
            Err(problem) => return Err(problem),
        };
        let pages = axum::Router::new().fallback(sign_in_page).with_state(core.clone());
        let owner = core.clone();
        core.spawn(async move {
            tokio::select! {
                () = server::serve(listener, pages, owner.stopping.clone()) => {}
                () = until_unused(&owner, address) => {}
            }
        });
    }
    ports.insert(address, Deadline::after(FLOW_SECONDS as u32));
    Ok(())
}

async fn until_unused(core: &Core, address: SocketAddr) {
    loop {
        tokio::time::sleep(Duration::from_secs(30)).await;
        let mut ports = core.flows.web_ports.0.lock().await;
        if ports.get(&address).is_none_or(|deadline| deadline.passed()) {
            ports.remove(&address);
            return;
        }
    }
}

impl Binding {
    /// On the callback's own path, so that a gateway has one address to pass on.
    pub(super) fn start_page(&self) -> String {
        format!("{}?{TICKET}{}", &self.callback[..Position::AfterPath], self.ticket.as_deref().unwrap_or_default())
    }

    fn is_at(&self, uri: &Uri, headers: &HeaderMap) -> bool {
        let host = headers.get(header::HOST).and_then(|host| host.to_str().ok());
        let authority = &self.callback[Position::BeforeHost..Position::AfterPort];
        uri.path() == self.callback.path() && host.is_some_and(|host| host.eq_ignore_ascii_case(authority))
    }

    fn is_same_browser(&self, headers: &HeaderMap) -> bool {
        let lines = headers.get_all(header::COOKIE).iter().filter_map(|line| line.to_str().ok());
        let mut cookies = lines.flat_map(Cookie::split_parse).flatten();
        cookies.any(|cookie| cookie.name() == COOKIE && ids::same_secret(cookie.value(), &self.cookie))
    }
}

pub async fn sign_in_page(State(core): State<Arc<Core>>, method: Method, uri: Uri, headers: HeaderMap) -> Response {
    let answer = match uri.query().and_then(|query| query.strip_prefix(TICKET)) {
        _ if method != Method::GET => Err(Code::UnknownFlow.into()),
        Some(ticket) => start(&core, ticket, &uri, &headers),
        // In a task of its own, so that closing the tab does not strand the flow.
        None => tokio::spawn(callback(core, uri, headers)).await.unwrap_or_else(|_| Err(Code::Internal.into())),
    };
    // The page says nothing of the provider or the account: a gateway reads it.
    answer.unwrap_or_else(|_| {
        page(StatusCode::NOT_FOUND, "Nothing was connected", "Go back to Vestibule, and start again from there.", None)
    })
}

fn start(core: &Core, ticket: &str, uri: &Uri, headers: &HeaderMap) -> Result<Response> {
    let is_it = |flow: &Flow| {
        let Stage::Redirect(waiting) = &flow.stage else { return false };
        waiting.web.as_ref().is_some_and(|web| {
            web.is_at(uri, headers) && web.ticket.as_ref().is_some_and(|own| ids::same_secret(own, ticket))
        })
    };
    core.flows.with(is_it, |flow| {
        let Stage::Redirect(waiting) = &mut flow.stage else { return Err(Code::UnknownFlow.into()) };
        let web = waiting.web.as_mut().ok_or(Code::UnknownFlow)?;
        web.ticket = None;
        let cookie = Cookie::build((COOKIE, &web.cookie))
            .path(web.callback.path())
            .max_age(cookie::time::Duration::seconds(FLOW_SECONDS as i64))
            .http_only(true)
            .same_site(SameSite::Lax)
            .secure(web.callback.scheme() == "https");
        let onward = core
            .options
            .sandbox
            .as_ref()
            .map_or_else(|| web.consent_page.to_string(), |sandbox| sandbox.rewrite(&web.consent_page));
        let headers = [
            (header::SET_COOKIE, cookie.to_string()),
            (header::LOCATION, onward),
            (header::CACHE_CONTROL, "no-store".into()),
        ];
        Ok((StatusCode::FOUND, headers).into_response())
    })
}

async fn callback(core: Arc<Core>, uri: Uri, headers: HeaderMap) -> Result<Response> {
    let redirect = Redirect::parse(&uri.to_string())?;
    let admits = |waiting: &Waiting| {
        waiting.web.as_ref().is_some_and(|web| web.is_at(&uri, &headers) && web.is_same_browser(&headers))
    };
    let (flow, consent) = redeem(&core, Provider::Google, &redirect, admits).await?;
    match consent {
        Ok(consent) => core.flows.advance(&flow, Stage::Held(Box::new(consent)))?,
        Err(problem) => drop(core.flows.finish(&core, &flow, Err(problem)).await?),
    }
    core.changed(Topic::Accounts);
    Ok(page(StatusCode::OK, "One more step", "Go back to Vestibule and confirm that the account is yours.", None))
}
