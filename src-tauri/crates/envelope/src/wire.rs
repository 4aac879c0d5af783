//! What carries frames: a WebSocket, or a channel inside the process. Everything above is the same
//! for both.

use axum::extract::ws;
use bytes::Bytes;
use futures::{Sink, SinkExt, Stream, StreamExt, channel::mpsc, future::ready};
use std::pin::Pin;
use std::time::Duration;
use tokio_tungstenite::tungstenite::{Message, protocol::WebSocketConfig};
use url::Url;
use vestibule_protocol::{Code, Result};

pub const ENVELOPE_PATH: &str = "/v1/envelope";
/// Noise's own limit.
pub const MAX_FRAME_BYTES: usize = 65_535;
/// From the WebSocket's opening to the first transport message.
pub const HANDSHAKE_LIMIT: Duration = Duration::from_secs(5);

/// The one way in which a channel fails. It says no more, so that a peer learns nothing from it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Broken;
const READ_BUFFER_BYTES: usize = 16 * 1024;

pub(crate) type FrameSink = Pin<Box<dyn Sink<Bytes, Error = Broken> + Send + Sync>>;
pub(crate) type FrameStream = Pin<Box<dyn Stream<Item = Bytes> + Send + Sync>>;

pub struct Wire {
    pub(crate) sink: FrameSink,
    /// Ends at the first fault.
    pub(crate) stream: FrameStream,
    /// A network can go quiet without closing, so both ends watch for silence.
    pub(crate) networked: bool,
}

impl Wire {
    pub fn in_process() -> (Self, Self) {
        let ((to_a, from_b), (to_b, from_a)) = (mpsc::channel(16), mpsc::channel(16));
        (
            Self::of_channels(to_b, from_b),
            Self::of_channels(to_a, from_a),
        )
    }

    fn of_channels(sink: mpsc::Sender<Bytes>, stream: mpsc::Receiver<Bytes>) -> Self {
        Self {
            sink: Box::pin(sink.sink_map_err(|_| Broken)),
            stream: Box::pin(stream),
            networked: false,
        }
    }

    /// Connects to the body at `base`, an `http` or `https` address.
    pub async fn dial(base: &Url) -> Result<Self> {
        let scheme = if base.scheme() == "https" {
            "wss"
        } else {
            "ws"
        };
        let place = base[url::Position::BeforeHost..url::Position::AfterPath].trim_end_matches('/');
        let config = WebSocketConfig::default()
            .max_message_size(Some(MAX_FRAME_BYTES))
            .max_frame_size(Some(MAX_FRAME_BYTES))
            .read_buffer_size(READ_BUFFER_BYTES);
        let address = format!("{scheme}://{place}{ENVELOPE_PATH}");
        let connecting = tokio_tungstenite::connect_async_with_config(address, Some(config), true);
        let Ok(Ok((socket, _))) = tokio::time::timeout(HANDSHAKE_LIMIT * 2, connecting).await
        else {
            return Err(Code::Unreachable.into());
        };
        Ok(Self::of_socket(
            socket,
            Message::Binary,
            |message| match message {
                Message::Binary(frame) => Incoming::Frame(frame),
                Message::Ping(_) | Message::Pong(_) => Incoming::Control,
                _ => Incoming::End,
            },
        ))
    }

    /// Applies the frame limits to a WebSocket that is about to be accepted.
    pub fn limit(upgrade: ws::WebSocketUpgrade) -> ws::WebSocketUpgrade {
        upgrade
            .max_message_size(MAX_FRAME_BYTES)
            .max_frame_size(MAX_FRAME_BYTES)
            .read_buffer_size(READ_BUFFER_BYTES)
    }

    pub fn accepted(socket: ws::WebSocket) -> Self {
        Self::of_socket(socket, ws::Message::Binary, |message| match message {
            ws::Message::Binary(frame) => Incoming::Frame(frame),
            ws::Message::Ping(_) | ws::Message::Pong(_) => Incoming::Control,
            _ => Incoming::End,
        })
    }

    fn of_socket<S, M, E>(socket: S, wrap: fn(Bytes) -> M, unwrap: fn(M) -> Incoming) -> Self
    where
        S: Sink<M> + Stream<Item = Result<M, E>> + Send + 'static,
        M: Send + Sync + 'static,
    {
        let (sink, stream) = socket.split();
        let stream = stream
            .map(move |message| message.map_or(Incoming::End, unwrap))
            .take_while(|incoming| ready(!matches!(incoming, Incoming::End)))
            .filter_map(|incoming| {
                ready(if let Incoming::Frame(frame) = incoming {
                    Some(frame)
                } else {
                    None
                })
            });
        let sink = sink
            .sink_map_err(|_| Broken)
            .with(move |frame| ready(Ok(wrap(frame))));
        Self {
            sink: Box::pin(sink),
            stream: Box::pin(stream),
            networked: true,
        }
    }
}

enum Incoming {
    Frame(Bytes),
    /// A gateway's keep-alive.
    Control,
    End,
}
