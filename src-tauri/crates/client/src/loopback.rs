//! A listener on this machine that catches one sign-in's redirect.

use axum::http::{StatusCode, Uri};
use std::net::Ipv4Addr;
use subtle::ConstantTimeEq;
use tokio::net::TcpListener;
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;
use vestibule_protocol::{Code, Redirect, Result, landing_page, loopback_socket};

/// Holds its port from `bind` until the redirect has come, or until it is dropped.
pub struct Catcher {
    listener: TcpListener,
    redirect_uri: String,
}

impl Catcher {
    /// On a port that the system chooses. `path` is empty or starts with a slash.
    pub async fn on_any_port(path: &str) -> Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))
            .await
            .map_err(|_| Code::CannotListen)?;
        let address = listener.local_addr().map_err(|_| Code::CannotListen)?;
        Ok(Self {
            listener,
            redirect_uri: format!("http://{address}{path}"),
        })
    }

    /// On the port of a registered redirect. `None` if that is not a loopback address.
    pub async fn at(redirect_uri: &str) -> Result<Option<Self>> {
        let Some(address) = loopback_socket(redirect_uri) else {
            return Ok(None);
        };
        let in_use = |_| {
            Code::CannotListen.saying(format!(
                "{address} is in use. Stop the program that holds it, and try again."
            ))
        };
        let listener = TcpListener::bind(address).await.map_err(in_use)?;
        Ok(Some(Self {
            listener,
            redirect_uri: redirect_uri.to_owned(),
        }))
    }

    pub fn redirect_uri(&self) -> &str {
        &self.redirect_uri
    }

    /// Waits for the redirect that has this `state`; any other request leaves it waiting.
    /// With `deep_link`, the page that answers hands the redirect on to that link too.
    pub async fn catch(self, state: String, deep_link: Option<&'static str>) -> Result<Redirect> {
        let (caught, mut catches) = mpsc::channel(1);
        let answer = move |uri: Uri| {
            let redirect = Redirect::parse(&uri.to_string()).ok();
            let ours = redirect.filter(|redirect| {
                redirect
                    .state
                    .expose()
                    .as_bytes()
                    .ct_eq(state.as_bytes())
                    .into()
            });
            std::future::ready(match ours {
                Some(redirect) => {
                    let link =
                        deep_link.map(|link| format!("{link}?{}", uri.query().unwrap_or_default()));
                    let _ = caught.try_send(redirect);
                    let text = "You can close this tab. Vestibule shows the result.";
                    (
                        StatusCode::OK,
                        landing_page("Back to Vestibule", text, link.as_deref()),
                    )
                }
                None => (
                    StatusCode::NOT_FOUND,
                    landing_page("Nothing was connected", Code::UnknownFlow.advice(), None),
                ),
            })
        };
        let stop = CancellationToken::new();
        let server = axum::serve(self.listener, axum::Router::new().fallback(answer));
        tokio::spawn(
            server
                .with_graceful_shutdown(stop.clone().cancelled_owned())
                .into_future(),
        );
        let _stop_on_drop = stop.drop_guard();
        catches
            .recv()
            .await
            .ok_or_else(|| Code::CannotListen.into())
    }
}
