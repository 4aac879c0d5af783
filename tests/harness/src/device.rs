//! A peer in the envelope, as the desktop app is.

use crate::approvals::decision;
use crate::{Transcript, World, within};
use serde_json::Value;
use tokio::sync::{Mutex, mpsc};
use vestibule_envelope::{Client, Events, Hello, Identity, PairingLink, Wire};
use vestibule_protocol::{Approval, Call, Event, Operation, Pair, Request, Result, UpdateAgent};

pub struct Device {
    pub client: Client,
    events: Mutex<mpsc::UnboundedReceiver<Event>>,
    transcript: Transcript,
}

impl World {
    /// A link to the body at `url`: for an agent if one is described, or else for a device.
    pub async fn pairing_link(&self, url: &str, agent: Option<UpdateAgent>) -> PairingLink {
        let pairing = self
            .call(Pair {
                url: url.to_owned(),
                agent,
            })
            .await
            .expect("a pairing link");
        PairingLink::parse(&pairing.link).expect("a whole link")
    }

    /// Pairs a key with Take Control, which reaches the body at `url`.
    pub async fn pair(&self, url: &str, name: &str) -> Identity {
        Identity::pair(&self.pairing_link(url, None).await, name)
            .await
            .expect("the pairing to work")
            .0
    }

    /// Pairs a device and connects it, with no gateway between.
    pub async fn pair_device(&self, name: &str) -> Device {
        self.connect(&self.pair(&self.envelope_url(), name).await)
            .await
            .expect("a paired device to connect")
    }

    /// Pairs a device that introduces itself as the first release's app does.
    pub async fn pair_first_release(&self, name: &str) -> Device {
        let (url, hello) = (
            self.envelope_url(),
            Hello {
                name: String::new(),
                revision: 0,
            },
        );
        let (identity, wire) = (
            self.pair(&url, name).await,
            Wire::dial(&url.parse().expect("an address")).await,
        );
        Device::new(
            Client::open(wire.expect("a body"), &identity, None, &hello)
                .await
                .expect("a paired device to connect"),
            &self.transcript,
        )
    }

    /// Connects a device's or an agent's key.
    pub async fn connect(&self, identity: &Identity) -> Result<Device> {
        Ok(Device::new(
            vestibule_client::connect(identity, &self.home()).await?,
            &self.transcript,
        ))
    }

    /// Connects a key at another address than its own, such as a relay's.
    pub async fn connect_at(&self, url: &str, identity: &Identity) -> Result<Device> {
        let wire = Wire::dial(&url.parse().expect("an address")).await?;
        Ok(Device::new(
            Client::connect(wire, identity).await?,
            &self.transcript,
        ))
    }
}

impl Device {
    /// Takes over a connection, such as the one that `Body::connect` gives.
    pub fn new((client, mut incoming): (Client, Events), transcript: &Transcript) -> Self {
        let ((queue, events), recorder) = (mpsc::unbounded_channel(), transcript.clone());
        tokio::spawn(async move {
            while let Some(event) = incoming.recv().await {
                recorder.record_json("events", &event);
                let _ = queue.send(event);
            }
        });
        Self {
            client,
            events: Mutex::new(events),
            transcript: transcript.clone(),
        }
    }

    pub async fn call<C: Call>(&self, call: C) -> Result<C::Reply> {
        Ok(serde_json::from_value(self.request(call.into()).await?).expect("the call's reply"))
    }

    pub async fn request(&self, request: Request) -> Result<Value> {
        let reply = within(request.route().call, self.client.request(request)).await;
        self.transcript.record_json("envelope replies", &reply);
        reply
    }

    pub async fn decide(&self, approval: &Approval, approve: bool) -> Result<Operation> {
        self.call(decision(approval, approve, None)).await
    }

    /// Passes over events until `pick` takes one.
    pub async fn event<T>(&self, mut pick: impl FnMut(Event) -> Option<T>) -> T {
        let mut events = self.events.lock().await;
        within("an event", async {
            loop {
                if let Some(picked) = pick(events.recv().await.expect("an open connection")) {
                    return picked;
                }
            }
        })
        .await
    }

    /// Waits for the connection to end, and gives the events that were not yet taken.
    pub async fn closed(&self) -> Vec<Event> {
        let (mut events, mut rest) = (self.events.lock().await, Vec::new());
        within("the connection to end", async {
            while events.recv_many(&mut rest, 64).await > 0 {}
        })
        .await;
        rest
    }
}
