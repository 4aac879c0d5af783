//! A TCP relay that keeps every byte that passes.

use crate::Evidence;
use parking_lot::Mutex;
use std::io::Cursor;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::tcp::{OwnedReadHalf, OwnedWriteHalf};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::{AbortHandle, JoinSet};
use tokio_tungstenite::tungstenite::protocol::frame::FrameHeader;

/// One direction of one connection.
#[derive(Default)]
struct Tape {
    bytes: Mutex<Vec<u8>>,
    silent: AtomicBool,
}

pub struct Recorder {
    pub address: SocketAddr,
    state: Arc<Mutex<State>>,
    accepting: AbortHandle,
}

#[derive(Default)]
struct State {
    tapes: Vec<Arc<Tape>>,
    relays: JoinSet<()>,
}

impl Recorder {
    pub async fn start(target: SocketAddr) -> Self {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))
            .await
            .expect("a free port");
        let (address, state) = (
            listener.local_addr().expect("an address"),
            Arc::<Mutex<State>>::default(),
        );
        let shared = state.clone();
        let accepting = tokio::spawn(async move {
            while let Ok((client, _)) = listener.accept().await {
                let Ok(server) = TcpStream::connect(target).await else {
                    continue;
                };
                let _ = (client.set_nodelay(true), server.set_nodelay(true));
                let ((from_client, to_client), (from_server, to_server)) =
                    (client.into_split(), server.into_split());
                let mut state = shared.lock();
                for (from, to) in [(from_client, to_server), (from_server, to_client)] {
                    let tape = Arc::<Tape>::default();
                    state.tapes.push(tape.clone());
                    state.relays.spawn(relay(from, to, tape));
                }
            }
        });
        Self {
            address,
            state,
            accepting: accepting.abort_handle(),
        }
    }

    /// Drops every open connection, as a failing network does. New ones still work.
    pub fn cut(&self) {
        self.state.lock().relays.abort_all();
    }

    /// Lets nothing more pass on the open connections but closes none, as when a laptop sleeps. New
    /// ones still work.
    pub fn silence(&self) {
        self.state
            .lock()
            .tapes
            .iter()
            .for_each(|tape| tape.silent.store(true, SeqCst));
    }

    /// The bytes as they passed, and the WebSocket payloads among them with their masks removed.
    pub fn evidence(&self) -> Evidence {
        let tapes: Vec<_> = self
            .state
            .lock()
            .tapes
            .iter()
            .map(|tape| tape.bytes.lock().clone())
            .collect();
        tapes.iter().fold(Evidence::default(), |all, tape| {
            all.with("bytes", tape).with("payloads", payloads(tape))
        })
    }

    pub fn bytes_passed(&self) -> usize {
        self.state
            .lock()
            .tapes
            .iter()
            .map(|tape| tape.bytes.lock().len())
            .sum()
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        self.accepting.abort();
    }
}

async fn relay(mut from: OwnedReadHalf, mut to: OwnedWriteHalf, tape: Arc<Tape>) {
    let mut chunk = Vec::with_capacity(64 * 1024);
    while let Ok(1..) = from.read_buf(&mut chunk).await {
        if tape.silent.load(SeqCst) {
            return std::future::pending().await;
        }
        tape.bytes.lock().extend(&chunk);
        if to.write_all(&chunk).await.is_err() {
            return;
        }
        chunk.clear();
    }
}

/// Reads all after the HTTP head as frames.
fn payloads(tape: &[u8]) -> Vec<u8> {
    let Some(head) = tape.windows(4).position(|bytes| bytes == b"\r\n\r\n") else {
        return Vec::new();
    };
    let (mut rest, mut plain) = (&tape[head + 4..], Vec::new());
    loop {
        let mut cursor = Cursor::new(rest);
        let Ok(Some((header, length))) = FrameHeader::parse(&mut cursor) else {
            return plain;
        };
        let after_header = &rest[cursor.position() as usize..];
        let (payload, next) = after_header.split_at(after_header.len().min(length as usize));
        let mask = header.mask.unwrap_or_default();
        plain.extend(
            payload
                .iter()
                .zip(mask.iter().cycle())
                .map(|(byte, mask)| byte ^ mask),
        );
        rest = next;
    }
}
