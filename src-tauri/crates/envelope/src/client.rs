//! Requests and events over one connection.

use crate::frames::{
    FromBody, Hello, MAX_REPLY_BYTES, MAX_REQUEST_BYTES, PING_EVERY, ToBody, Welcome,
};
use crate::{Broken, HANDSHAKE_LIMIT, Identity, Receiver, SecretKey, Sender, Wire, handshake};
use parking_lot::Mutex;
use serde_json::Value;
use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use tokio::sync::{mpsc, oneshot};
use vestibule_protocol::{Call, Code, Event, Problem, Request, Result};
use zeroize::Zeroizing;

/// Ends when the connection does.
pub type Events = mpsc::Receiver<Event>;
/// Gets the id of the operation that a request waits for, as soon as the body has it.
pub type OperationSlot = Arc<OnceLock<String>>;
const QUEUED_EVENTS: usize = 1024;

/// The connection closes when the last clone is dropped.
#[derive(Clone)]
pub struct Client {
    outbox: mpsc::Sender<Outgoing>,
    next_id: Arc<AtomicU64>,
    welcome: Arc<Welcome>,
    lost: Code,
}

struct Outgoing {
    id: u64,
    bytes: Zeroizing<Vec<u8>>,
    waiter: Waiter,
}

struct Waiter {
    reply: oneshot::Sender<Result<Value>>,
    operation: OperationSlot,
}

type Waiting = Mutex<HashMap<u64, Waiter>>;

impl Client {
    pub async fn connect(wire: Wire, identity: &Identity) -> Result<(Self, Events)> {
        Self::open(wire, identity, None, &Hello::new(String::new())).await
    }

    /// `psk` is that of a pairing link, for a key that is not paired yet.
    pub async fn open(
        wire: Wire,
        identity: &Identity,
        psk: Option<&SecretKey>,
        hello: &Hello,
    ) -> Result<(Self, Events)> {
        let lost = if identity.url.is_some() {
            Code::Unreachable
        } else {
            Code::NotRunning
        };
        let greeting = handshake::initiate(wire, &identity.keys, identity.body_key, psk, hello);
        let greeted = tokio::time::timeout(HANDSHAKE_LIMIT * 2, greeting)
            .await
            .map_err(|_| lost)?;
        let (sender, receiver, welcome) = greeted.map_err(|Broken| Code::Refused)?;

        let (outbox, outgoing) = mpsc::channel(16);
        let (event_sender, events) = mpsc::channel(QUEUED_EVENTS);
        tokio::spawn(async move {
            let (waiting, pings) = (Waiting::default(), receiver.networked);
            tokio::select! {
                _ = write(sender, outgoing, &waiting, pings) => {}
                _ = read(receiver, event_sender, &waiting) => {}
            }
        });
        Ok((
            Self {
                outbox,
                next_id: Arc::default(),
                welcome: Arc::new(welcome),
                lost,
            },
            events,
        ))
    }

    pub fn welcome(&self) -> &Welcome {
        &self.welcome
    }

    pub fn is_closed(&self) -> bool {
        self.outbox.is_closed()
    }

    pub async fn call<C: Call>(&self, call: C) -> Result<C::Reply> {
        let reply = self.request(call.into()).await?;
        serde_json::from_value(reply).map_err(|_| Code::UnknownRoute.into())
    }

    pub async fn request(&self, request: Request) -> Result<Value> {
        self.request_noting(request, &OperationSlot::default())
            .await
    }

    pub async fn request_noting(
        &self,
        request: Request,
        operation: &OperationSlot,
    ) -> Result<Value> {
        let id = self.next_id.fetch_add(1, Ordering::Relaxed);
        let bytes =
            serde_json::to_vec(&ToBody::Request { id, request }).map_err(|_| Code::Internal)?;
        if bytes.len() > MAX_REQUEST_BYTES {
            return Err(Code::TooLarge.into());
        }
        let (reply, replied) = oneshot::channel();
        let waiter = Waiter {
            reply,
            operation: operation.clone(),
        };
        self.outbox
            .send(Outgoing {
                id,
                bytes: Zeroizing::new(bytes),
                waiter,
            })
            .await
            .map_err(|_| self.lost)?;
        replied.await.map_err(|_| Problem::from(self.lost))?
    }
}

async fn write(
    mut sender: Sender,
    mut outgoing: mpsc::Receiver<Outgoing>,
    waiting: &Waiting,
    pings: bool,
) -> Result<(), Broken> {
    let mut ping = tokio::time::interval_at(tokio::time::Instant::now() + PING_EVERY, PING_EVERY);
    ping.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
    loop {
        tokio::select! {
            next = outgoing.recv() => {
                let Outgoing { id, bytes, waiter } = next.ok_or(Broken)?;
                waiting.lock().insert(id, waiter);
                sender.send_bytes(&bytes).await?;
            }
            _ = ping.tick(), if pings => sender.send(&ToBody::<()>::Ping).await?,
        }
    }
}

async fn read(
    mut receiver: Receiver,
    events: mpsc::Sender<Event>,
    waiting: &Waiting,
) -> Result<(), Broken> {
    loop {
        match receiver.receive::<FromBody>(MAX_REPLY_BYTES).await? {
            FromBody::Reply { id, result } => {
                if let Some(waiter) = waiting.lock().remove(&id) {
                    let _ = waiter.reply.send(result);
                }
            }
            FromBody::Event(event) => match serde_json::from_value(event) {
                Ok(Event::Waiting { call, operation }) => {
                    if let Some(waiter) = waiting.lock().get(&call) {
                        waiter.operation.get_or_init(|| operation);
                    }
                }
                // A listener this far behind has missed something; reconnecting makes it ask
                // afresh.
                Ok(event) => {
                    if let Err(mpsc::error::TrySendError::Full(_)) = events.try_send(event) {
                        return Err(Broken);
                    }
                }
                // A newer body's.
                Err(_) => {}
            },
            FromBody::Pong => {}
        }
    }
}
