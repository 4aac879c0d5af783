//! Messages of any size over an established Noise session. Counted nonces make a replayed, dropped
//! or reordered frame fail to decrypt, which ends the channel.

use crate::wire::{Broken, FrameSink, FrameStream, MAX_FRAME_BYTES, Wire};
use futures::{SinkExt, StreamExt};
use serde::{Serialize, de::DeserializeOwned};
use snow::StatelessTransportState;
use std::sync::Arc;
use zeroize::Zeroizing;

const TAG_BYTES: usize = 16;
/// Each chunk begins with one of these two.
const MORE: u8 = 0;
const LAST: u8 = 1;
pub(crate) const CHUNK_BYTES: usize = MAX_FRAME_BYTES - TAG_BYTES - 1;

impl From<snow::Error> for Broken {
    fn from(_: snow::Error) -> Self {
        Self
    }
}

pub struct Sender {
    sink: FrameSink,
    session: Arc<StatelessTransportState>,
    nonce: u64,
}

pub struct Receiver {
    stream: FrameStream,
    session: Arc<StatelessTransportState>,
    nonce: u64,
    pub(crate) networked: bool,
}

pub(crate) fn split(wire: Wire, session: StatelessTransportState) -> (Sender, Receiver) {
    let session = Arc::new(session);
    let sender = Sender {
        sink: wire.sink,
        session: session.clone(),
        nonce: 0,
    };
    (
        sender,
        Receiver {
            stream: wire.stream,
            session,
            nonce: 0,
            networked: wire.networked,
        },
    )
}

impl Sender {
    pub async fn send(&mut self, message: &impl Serialize) -> Result<(), Broken> {
        let bytes = Zeroizing::new(serde_json::to_vec(message).map_err(|_| Broken)?);
        self.send_bytes(&bytes).await
    }

    pub(crate) async fn send_bytes(&mut self, bytes: &[u8]) -> Result<(), Broken> {
        let mut chunks = bytes.chunks(CHUNK_BYTES).peekable();
        while let Some(chunk) = chunks.next() {
            let plain = Zeroizing::new(
                [&[if chunks.peek().is_some() { MORE } else { LAST }], chunk].concat(),
            );
            let mut frame = vec![0; plain.len() + TAG_BYTES];
            self.session.write_message(self.nonce, &plain, &mut frame)?;
            self.nonce += 1;
            self.sink.send(frame.into()).await?;
        }
        Ok(())
    }
}

impl Receiver {
    /// The next message, of at most `limit` bytes. Not cancel-safe.
    pub async fn receive<T: DeserializeOwned>(&mut self, limit: usize) -> Result<T, Broken> {
        let mut message = Zeroizing::new(Vec::new());
        loop {
            let frame = self.next_frame().await.ok_or(Broken)?;
            let mut plain = Zeroizing::new(vec![0; frame.len()]);
            let length = self.session.read_message(self.nonce, &frame, &mut plain)?;
            self.nonce += 1;
            let Some([mark, chunk @ ..]) = plain.get(..length) else {
                return Err(Broken);
            };
            if message.len() + chunk.len() > limit {
                return Err(Broken);
            }
            message.extend_from_slice(chunk);
            match *mark {
                MORE if chunk.len() == CHUNK_BYTES => {}
                LAST => return serde_json::from_slice(&message).map_err(|_| Broken),
                _ => return Err(Broken),
            }
        }
    }

    async fn next_frame(&mut self) -> Option<bytes::Bytes> {
        if self.networked {
            tokio::time::timeout(crate::SILENCE_LIMIT, self.stream.next())
                .await
                .ok()?
        } else {
            self.stream.next().await
        }
    }
}
