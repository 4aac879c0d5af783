//! One envelope connection, from its handshake to its end. Every refusal looks the same: the connection closes.

use crate::access::{self, Caller};
use crate::core::Core;
use crate::dispatch;
use crate::tools::OnWaiting;
use std::sync::Arc;
use tokio::sync::broadcast::error::RecvError;
use tokio::sync::{Semaphore, broadcast, mpsc};
use vestibule_envelope::{
    Accepted, Broken, FromBody, HANDSHAKE_LIMIT, MAX_REQUEST_BYTES, Receiver, Sender, ToBody, Welcome, Wire, accept,
};
use vestibule_protocol::{Code, Event, Topic};

const MAX_REQUESTS_AT_ONCE: usize = 64;

type Outbox = mpsc::Sender<FromBody<Event>>;

pub async fn serve_envelope(core: Arc<Core>, wire: Wire) {
    let keys = core.store.state().keys.clone();
    let handshake = tokio::time::timeout(HANDSHAKE_LIMIT, accept(wire, &keys, |claim| access::expects(&core, claim)));
    let Some(Ok(Ok(accepted))) = core.handshakes.host(handshake).await else { return };
    let Ok(caller) = access::welcome(&core, accepted.claim, &accepted.hello) else { return };
    let Some(presence) = core.presence.arrive(caller.peer_id().unwrap_or_default()) else { return };
    // Checked after arriving, so that a revocation cannot fall between the two.
    if caller.is_revoked(&core) {
        return;
    }
    core.changed(Topic::Agents);
    tokio::select! {
        _ = converse(&core, &caller, accepted) => {}
        () = presence.cancelled() => {}
        () = core.stopping.cancelled() => {}
    }
    drop(presence);
    core.changed(Topic::Agents);
}

async fn converse(
    core: &Arc<Core>,
    caller: &Caller,
    Accepted { mut sender, receiver, .. }: Accepted,
) -> Result<(), Broken> {
    let agent = matches!(caller, Caller::Agent { .. });
    let events = core.events.subscribe();
    let asked_before = core.questions.open();
    sender.send(&Welcome { name: caller.name().to_owned(), agent }).await?;
    let (outbox, outgoing) = mpsc::channel(16);
    tokio::select! {
        ended = read(core, caller, receiver, &outbox) => ended,
        ended = write(sender, outgoing) => ended,
        ended = push(asked_before, events, &outbox), if !agent => ended,
    }
}

async fn read(core: &Arc<Core>, caller: &Caller, mut receiver: Receiver, outbox: &Outbox) -> Result<(), Broken> {
    let at_once = Arc::new(Semaphore::new(MAX_REQUESTS_AT_ONCE));
    loop {
        let reply = match receiver.receive::<ToBody>(MAX_REQUEST_BYTES).await? {
            ToBody::Ping => FromBody::Pong,
            ToBody::Request { id, request } => match (dispatch::parse(request), at_once.clone().try_acquire_owned()) {
                (Ok(request), Ok(turn)) => {
                    let serving = dispatch::handle(core.clone(), caller.clone(), request, tell_operation(id, outbox));
                    let outbox = outbox.clone();
                    tokio::spawn(async move {
                        let _ = outbox.send(FromBody::Reply { id, result: serving.await }).await;
                        drop(turn);
                    });
                    continue;
                }
                (Err(problem), _) => FromBody::Reply { id, result: Err(problem) },
                (_, Err(_)) => FromBody::Reply { id, result: Err(Code::Busy.into()) },
            },
        };
        outbox.send(reply).await.map_err(|_| Broken)?;
    }
}

fn tell_operation(call: u64, outbox: &Outbox) -> OnWaiting {
    let outbox = outbox.clone();
    Box::new(move |operation| {
        let (outbox, event) = (outbox.clone(), Event::Waiting { call, operation: operation.to_owned() });
        tokio::spawn(async move { drop(outbox.send(FromBody::Event(event)).await) });
    })
}

async fn write(mut sender: Sender, mut outgoing: mpsc::Receiver<FromBody<Event>>) -> Result<(), Broken> {
    loop {
        sender.send(&outgoing.recv().await.ok_or(Broken)?).await?;
    }
}

async fn push(mut due: Vec<Event>, mut events: broadcast::Receiver<Event>, outbox: &Outbox) -> Result<(), Broken> {
    loop {
        for event in due {
            outbox.send(FromBody::Event(event)).await.map_err(|_| Broken)?;
        }
        due = match events.recv().await {
            Ok(event) => vec![event],
            Err(RecvError::Lagged(_)) => Topic::ALL.iter().map(|&topic| Event::Changed { topic }).collect(),
            Err(RecvError::Closed) => return Err(Broken),
        };
    }
}
