//! One envelope connection, from its handshake to its end. Every refusal looks the same: the
//! connection closes.

use crate::listener::Lobby;
use crate::older_apps::{drop_newer_names, is_too_new};
use crate::roster::Caller;
use crate::routes::{self, Routes};
use std::sync::Arc;
use tokio::sync::broadcast::error::RecvError;
use tokio::sync::{Semaphore, broadcast, mpsc};
use vestibule_envelope::{
    Accepted, Broken, FromBody, HANDSHAKE_LIMIT, MAX_REQUEST_BYTES, Receiver, Sender, ToBody,
    Welcome, Wire, accept,
};
use vestibule_protocol::{Code, Event, NAMES_REVISION, Topic};
use vestibule_support::{Announcer, Tasks};
use vestibule_toolkit::OnWaiting;

const MAX_REQUESTS_AT_ONCE: usize = 64;
const MAX_OPEN_HANDSHAKES: usize = 128;

type Outbox = mpsc::Sender<FromBody<Event>>;

pub struct Envelopes {
    routes: Arc<Routes>,
    handshakes: Lobby,
    tasks: Tasks,
    announcer: Announcer,
}

impl Envelopes {
    pub fn new(routes: Arc<Routes>, tasks: Tasks, announcer: Announcer) -> Self {
        Self {
            routes,
            handshakes: Lobby::new(MAX_OPEN_HANDSHAKES),
            tasks,
            announcer,
        }
    }

    pub async fn serve(self: Arc<Self>, wire: Wire) {
        let keys = self.routes.roster.get().keys.clone();
        let handshake = tokio::time::timeout(
            HANDSHAKE_LIMIT,
            accept(wire, &keys, |claim| self.routes.pairings.expects(claim)),
        );
        let Some(Ok(Ok(accepted))) = self.handshakes.host(handshake).await else {
            return;
        };
        let Ok(caller) = self
            .routes
            .pairings
            .welcome(accepted.claim, &accepted.hello)
        else {
            return;
        };
        let Some(presence) = self
            .routes
            .presence
            .arrive(caller.peer_id().unwrap_or_default())
        else {
            return;
        };
        // Checked after arriving, so that a revocation cannot fall between the two.
        if self.routes.roster.is_revoked(&caller) {
            return;
        }
        self.announcer.changed(Topic::Agents);
        tokio::select! {
            _ = self.converse(&caller, accepted) => {}
            () = presence.cancelled() => {}
            () = self.tasks.stopping.cancelled() => {}
        }
        drop(presence);
        self.announcer.changed(Topic::Agents);
    }

    async fn converse(
        &self,
        caller: &Caller,
        Accepted {
            mut sender,
            receiver,
            hello,
            ..
        }: Accepted,
    ) -> Result<(), Broken> {
        let agent = matches!(caller, Caller::Agent { .. });
        let events = self.announcer.subscribe();
        let asked_before = self.routes.questions.open();
        let grants = self.grants_of(caller);
        sender
            .send(&Welcome {
                name: caller.name().to_owned(),
                agent,
                grants: grants.clone(),
            })
            .await?;
        // An agent's results are only passed on, whatever names they hold.
        let revision = if agent {
            NAMES_REVISION
        } else {
            hello.revision
        };
        let (outbox, outgoing) = mpsc::channel(16);
        tokio::select! {
            ended = self.read(caller, receiver, &outbox) => ended,
            ended = write(sender, outgoing, revision) => ended,
            ended = async {
                match grants {
                    Some(grants) => self.push_grants(caller, grants, events, &outbox).await,
                    None => push(asked_before, events, &outbox).await,
                }
            } => ended,
        }
    }

    /// `None` for a device, and none for an agent that has been removed.
    fn grants_of(&self, caller: &Caller) -> Option<Vec<String>> {
        let Caller::Agent { id, .. } = caller else {
            return None;
        };
        let peers = self.routes.roster.get();
        Some(
            peers
                .agent(id)
                .iter()
                .flat_map(|(_, allowed)| &allowed.grants)
                .map(ToString::to_string)
                .collect(),
        )
    }

    async fn push_grants(
        &self,
        agent: &Caller,
        mut told: Vec<String>,
        mut events: broadcast::Receiver<Event>,
        outbox: &Outbox,
    ) -> Result<(), Broken> {
        loop {
            match events.recv().await {
                Ok(Event::Changed {
                    topic: Topic::Agents,
                })
                | Err(RecvError::Lagged(_)) => {}
                Ok(_) => continue,
                Err(RecvError::Closed) => return Err(Broken),
            }
            if let Some(grants) = self
                .grants_of(agent)
                .filter(|now| *now != told && !self.routes.roster.is_revoked(agent))
            {
                told.clone_from(&grants);
                outbox
                    .send(FromBody::Event(Event::Grants { grants }))
                    .await
                    .map_err(|_| Broken)?;
            }
        }
    }

    async fn read(
        &self,
        caller: &Caller,
        mut receiver: Receiver,
        outbox: &Outbox,
    ) -> Result<(), Broken> {
        let at_once = Arc::new(Semaphore::new(MAX_REQUESTS_AT_ONCE));
        loop {
            let reply = match receiver.receive::<ToBody>(MAX_REQUEST_BYTES).await? {
                ToBody::Ping => FromBody::Pong,
                ToBody::Request { id, request } => {
                    match (routes::parse(request), at_once.clone().try_acquire_owned()) {
                        (Ok(request), Ok(turn)) => {
                            let serving = self.routes.clone().handle(
                                caller.clone(),
                                request,
                                tell_operation(id, outbox),
                            );
                            let outbox = outbox.clone();
                            tokio::spawn(async move {
                                let _ = outbox
                                    .send(FromBody::Reply {
                                        id,
                                        result: serving.await,
                                    })
                                    .await;
                                drop(turn);
                            });
                            continue;
                        }
                        (Err(problem), _) => FromBody::Reply {
                            id,
                            result: Err(problem),
                        },
                        (_, Err(_)) => FromBody::Reply {
                            id,
                            result: Err(Code::Busy.into()),
                        },
                    }
                }
            };
            outbox.send(reply).await.map_err(|_| Broken)?;
        }
    }
}

fn tell_operation(call: u64, outbox: &Outbox) -> OnWaiting {
    let outbox = outbox.clone();
    Box::new(move |operation| {
        let (outbox, event) = (
            outbox.clone(),
            Event::Waiting {
                call,
                operation: operation.to_owned(),
            },
        );
        tokio::spawn(async move { drop(outbox.send(FromBody::Event(event)).await) });
    })
}

async fn write(
    mut sender: Sender,
    mut outgoing: mpsc::Receiver<FromBody<Event>>,
    revision: u32,
) -> Result<(), Broken> {
    loop {
        let mut message = outgoing.recv().await.ok_or(Broken)?;
        match &mut message {
            FromBody::Reply {
                result: Ok(reply), ..
            } if revision < NAMES_REVISION => drop_newer_names(reply, revision),
            FromBody::Event(event) if is_too_new(event, revision) => continue,
            _ => {}
        }
        sender.send(&message).await?;
    }
}

async fn push(
    mut due: Vec<Event>,
    mut events: broadcast::Receiver<Event>,
    outbox: &Outbox,
) -> Result<(), Broken> {
    loop {
        for event in due {
            outbox
                .send(FromBody::Event(event))
                .await
                .map_err(|_| Broken)?;
        }
        due = match events.recv().await {
            Ok(event) => vec![event],
            Err(RecvError::Lagged(_)) => Topic::ALL
                .iter()
                .map(|&topic| Event::Changed { topic })
                .collect(),
            Err(RecvError::Closed) => return Err(Broken),
        };
    }
}
