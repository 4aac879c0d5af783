//! Accepting HTTP connections so that strangers cannot use up the body.

use axum::Router;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use parking_lot::Mutex;
use std::collections::VecDeque;
use std::net::SocketAddr;
use std::sync::{Arc, Weak};
use std::time::Duration;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;
use vestibule_envelope::HANDSHAKE_LIMIT;
use vestibule_protocol::{Code, Result};

/// Not counting those that have become an envelope.
const MAX_HTTP_CONNECTIONS: usize = 256;
const MAX_HEAD_BYTES: usize = 64 * 1024;

/// Holds a bounded number of unproven callers. When it is full the oldest goes, so that silent
/// connections cannot keep out a paired device, which needs only a moment.
pub struct Lobby {
    capacity: usize,
    guests: Mutex<VecDeque<Weak<CancellationToken>>>,
}

impl Lobby {
    pub fn new(capacity: usize) -> Self {
        Self {
            capacity,
            guests: Mutex::default(),
        }
    }

    /// Runs `work` unless it is turned out first.
    pub async fn host<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        let place = Arc::new(CancellationToken::new());
        {
            let mut guests = self.guests.lock();
            guests.retain(|guest| guest.strong_count() > 0);
            if guests.len() >= self.capacity
                && let Some(oldest) = guests.pop_front().and_then(|guest| guest.upgrade())
            {
                oldest.cancel();
            }
            guests.push_back(Arc::downgrade(&place));
        }
        place.run_until_cancelled(work).await
    }
}

pub async fn bind(address: SocketAddr) -> Result<TcpListener> {
    TcpListener::bind(address).await.map_err(|_| {
        Code::CannotListen.saying(format!(
            "{address} is in use or not allowed. Stop the program that holds it, or choose another."
        ))
    })
}

pub async fn serve(listener: TcpListener, router: Router, stopping: CancellationToken) {
    let lobby = Arc::new(Lobby::new(MAX_HTTP_CONNECTIONS));
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            // Out of file descriptors, most likely; some will be closed soon.
            tokio::time::sleep(Duration::from_millis(100)).await;
            continue;
        };
        let _ = stream.set_nodelay(true);
        let connection = hyper::server::conn::http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(HANDSHAKE_LIMIT)
            .max_buf_size(MAX_HEAD_BYTES)
            .serve_connection(
                TokioIo::new(stream),
                TowerToHyperService::new(router.clone()),
            )
            .with_upgrades();
        let lobby = lobby.clone();
        tokio::spawn(
            stopping
                .clone()
                .run_until_cancelled_owned(async move { drop(lobby.host(connection).await) }),
        );
    }
}
