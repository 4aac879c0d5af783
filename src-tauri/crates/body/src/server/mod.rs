//! The two listeners. The one behind a gateway has only the envelope and the sign-in pages; the bearer API has its
//! own, on loopback. Neither logs anything.

mod envelope;
mod listener;
mod operator;

pub use envelope::serve_envelope;
pub use listener::{Lobby, bind, serve};

use crate::core::Core;
use crate::{ids, sign_in};
use axum::Router;
use axum::extract::{State, WebSocketUpgrade};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;
use tokio::net::TcpListener;
use vestibule_envelope::{BearerFile, ENVELOPE_PATH, EnvelopeFile, Wire, write_private};
use vestibule_protocol::{Code, Entered, Result};

pub struct Addresses {
    pub operator: String,
    pub envelope: String,
}

pub async fn start(core: &Arc<Core>) -> Result<Addresses> {
    let any_port = SocketAddr::from((Ipv4Addr::LOCALHOST, 0));
    let (outer, inner) = (bind(core.options.listen.unwrap_or(any_port)).await?, bind(any_port).await?);
    let (outer_address, inner_address) = (local_address(&outer)?, local_address(&inner)?);
    let addresses =
        Addresses { operator: format!("http://{inner_address}"), envelope: format!("http://{outer_address}") };
    let bearer = BearerFile { url: addresses.operator.clone(), bearer: Entered::new(ids::unguessable()?) };

    let home = &core.options.home;
    let envelope_file = EnvelopeFile { url: addresses.envelope.parse().map_err(|_| Code::Internal)? };
    write_private(&home.envelope_file(), &to_json(&envelope_file)?)?;
    write_private(&home.bearer_file(), &to_json(&bearer)?)?;

    let public = Router::new().route(ENVELOPE_PATH, axum::routing::get(upgrade)).fallback(sign_in::sign_in_page);
    core.spawn(serve(outer, public.with_state(core.clone()), core.stopping.clone()));
    core.spawn(serve(inner, operator::router(core.clone(), inner_address, bearer), core.stopping.clone()));
    Ok(addresses)
}

fn to_json(value: &impl serde::Serialize) -> Result<Vec<u8>> {
    serde_json::to_vec(value).map_err(|_| Code::Internal.into())
}

/// Where a program on this machine reaches the listener.
fn local_address(listener: &TcpListener) -> Result<SocketAddr> {
    let mut address = listener.local_addr().map_err(|_| Code::CannotListen)?;
    if address.ip().is_unspecified() {
        address.set_ip(if address.is_ipv4() { Ipv4Addr::LOCALHOST.into() } else { Ipv6Addr::LOCALHOST.into() });
    }
    Ok(address)
}

async fn upgrade(State(core): State<Arc<Core>>, headers: HeaderMap, upgrade: WebSocketUpgrade) -> Response {
    // Only browsers send an origin, and no web page is a device.
    if headers.contains_key(header::ORIGIN) {
        return StatusCode::FORBIDDEN.into_response();
    }
    Wire::limit(upgrade).on_upgrade(|socket| serve_envelope(core, Wire::accepted(socket)))
}
