//! The two listeners. The one behind a gateway has only the envelope and the sign-in pages; the
//! bearer API has its own, on loopback. Neither logs anything.

mod envelope;
mod operator;

pub use envelope::Envelopes;

use crate::listener::{bind, serve};
use crate::options::Options;
use crate::routes::Routes;
use crate::sign_in::sign_in_page;
use axum::Router;
use axum::extract::{State, WebSocketUpgrade};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;
use tokio::net::TcpListener;
use vestibule_envelope::{ENVELOPE_PATH, Wire};
use vestibule_home::{BearerFile, EnvelopeFile, write_private};
use vestibule_protocol::{Code, Entered, Result};
use vestibule_support::{Tasks, blocking, ids};

pub struct Addresses {
    pub operator: String,
    pub envelope: String,
}

pub async fn start(
    options: &Options,
    routes: Arc<Routes>,
    envelopes: Arc<Envelopes>,
    tasks: &Tasks,
) -> Result<Addresses> {
    let any_port = SocketAddr::from((Ipv4Addr::LOCALHOST, 0));
    let (outer, inner) = (
        bind(options.listen.unwrap_or(any_port)).await?,
        bind(any_port).await?,
    );
    let (outer_address, inner_address) = (local_address(&outer)?, local_address(&inner)?);
    let addresses = Addresses {
        operator: format!("http://{inner_address}"),
        envelope: format!("http://{outer_address}"),
    };
    let bearer = BearerFile {
        url: addresses.operator.clone(),
        bearer: Entered::new(ids::unguessable()?),
    };

    let home = &options.home;
    let envelope_file = EnvelopeFile {
        url: addresses.envelope.parse().map_err(|_| Code::Internal)?,
    };
    blocking(|| {
        write_private(&home.envelope_file(), &to_json(&envelope_file)?)?;
        write_private(&home.bearer_file(), &to_json(&bearer)?)
    })?;

    let pages = Router::new()
        .fallback(sign_in_page)
        .with_state(routes.sign_ins.clone());
    let public = pages.route(
        ENVELOPE_PATH,
        axum::routing::get(upgrade).with_state(envelopes),
    );
    tasks.spawn(serve(outer, public, tasks.stopping.clone()));
    tasks.spawn(serve(
        inner,
        operator::router(routes, inner_address, bearer),
        tasks.stopping.clone(),
    ));
    Ok(addresses)
}

fn to_json(value: &impl serde::Serialize) -> Result<Vec<u8>> {
    serde_json::to_vec(value).map_err(|_| Code::Internal.into())
}

/// Where a program on this machine reaches the listener.
fn local_address(listener: &TcpListener) -> Result<SocketAddr> {
    let mut address = listener.local_addr().map_err(|_| Code::CannotListen)?;
    if address.ip().is_unspecified() {
        address.set_ip(if address.is_ipv4() {
            Ipv4Addr::LOCALHOST.into()
        } else {
            Ipv6Addr::LOCALHOST.into()
        });
    }
    Ok(address)
}

async fn upgrade(
    State(envelopes): State<Arc<Envelopes>>,
    headers: HeaderMap,
    upgrade: WebSocketUpgrade,
) -> Response {
    // Only browsers send an origin, and no web page is a device.
    if headers.contains_key(header::ORIGIN) {
        return StatusCode::FORBIDDEN.into_response();
    }
    Wire::limit(upgrade).on_upgrade(|socket| envelopes.serve(Wire::accepted(socket)))
}
