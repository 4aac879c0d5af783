//! The one HTTP server: it logs each request, applies faults, and hands it to the fake for its
//! host.

use std::{
    collections::BTreeMap,
    io,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use axum::{Router, body::Body, extract::State, response::Response, serve::ListenerExt};
use bytes::Bytes;
use jiff::fmt::rfc2822::DateTimePrinter;
use parking_lot::Mutex;
use tokio::runtime::Runtime;

use crate::{
    chaos::Chaos,
    fake::Fake,
    faults::{Effect, Faults},
    github::Github,
    google::Google,
    linear::Linear,
    notion::Notion,
    page,
    secrets::Secrets,
    slack::Slack,
    wire::{Reply, Request, now, timestamp},
};

#[derive(Default)]
pub(crate) struct Conditions {
    pub unlogged: bool,
    pub delay: Duration,
    pub chaos: Option<Chaos>,
    /// How far the `Date` header is from this machine's clock, in seconds.
    pub date_shift: i64,
}

pub(crate) struct World {
    pub google: Mutex<Google>,
    pub github: Mutex<Github>,
    pub linear: Mutex<Linear>,
    pub slack: Mutex<Slack>,
    pub notion: Mutex<Notion>,
    pub secrets: Secrets,
    pub faults: Faults,
    pub conditions: Mutex<Conditions>,
    pub log: Mutex<BTreeMap<u64, Request>>,
    arrivals: AtomicU64,
}

impl World {
    pub fn new() -> Self {
        let secrets = Secrets::default();
        Self {
            google: Mutex::new(Google::new(secrets.clone())),
            github: Mutex::new(Github::new(secrets.clone())),
            linear: Mutex::new(Linear::new(secrets.clone())),
            slack: Mutex::new(Slack::new(secrets.clone())),
            notion: Mutex::new(Notion::new(secrets.clone())),
            secrets,
            faults: Faults::default(),
            conditions: Mutex::default(),
            log: Mutex::default(),
            arrivals: AtomicU64::new(0),
        }
    }

    fn fake(&self, host: &str) -> Option<&Mutex<dyn Fake>> {
        match host {
            "linear.app" | "api.linear.app" | "mcp.linear.app" => Some(&self.linear),
            "github.com" | "api.github.com" => Some(&self.github),
            "mcp.notion.com" | "app.notion.com" => Some(&self.notion),
            _ if host == "slack.com" || host.ends_with(".slack.com") => Some(&self.slack),
            _ if host.is_empty()
                || host.ends_with(".google.com")
                || host.ends_with(".googleapis.com") =>
            {
                Some(&self.google)
            }
            _ => None,
        }
    }

    /// `None` drops the connection.
    async fn serve(self: Arc<Self>, request: Request) -> Option<Reply> {
        let number = self.arrivals.fetch_add(1, Ordering::Relaxed);
        if !self.conditions.lock().unlogged {
            self.log.lock().insert(number, request.clone());
        }
        let reply = match self.fake(&request.host) {
            Some(fake) => self.admit(fake, &request).await,
            None => Some(page::not_served(&request)),
        };
        let date = DateTimePrinter::new()
            .timestamp_to_rfc9110_string(&timestamp(now() + self.conditions.lock().date_shift));
        let reply = reply.map(|reply| reply.header("date", date.unwrap_or_default()));
        if let Some(logged) = self.log.lock().get_mut(&number) {
            logged.status = reply.as_ref().map(|reply| reply.status);
        }
        reply
    }

    async fn admit(&self, fake: &Mutex<dyn Fake>, request: &Request) -> Option<Reply> {
        let admitted = fake.lock().enter(request);
        let delay = self.conditions.lock().delay;
        if !delay.is_zero() {
            tokio::time::sleep(delay).await;
        }
        if !admitted {
            return Some(fake.lock().too_many_requests(request));
        }
        let effect = self
            .faults
            .take(request)
            .or_else(|| self.conditions.lock().chaos.as_mut()?.strike(fake, request));
        let reply = perform(effect, fake, request).await;
        fake.lock().leave(request);
        reply
    }
}

async fn perform(
    effect: Option<Effect>,
    fake: &Mutex<dyn Fake>,
    request: &Request,
) -> Option<Reply> {
    let act = || {
        fake.lock()
            .handle(request)
            .unwrap_or_else(|refusal| refusal)
    };
    let echoing = |reply: Reply| {
        let body =
            String::from_utf8_lossy(&reply.body).replace("{secrets}", &request.credentials());
        Some(Reply {
            body: body.into(),
            ..reply
        })
    };
    match effect {
        None => Some(act()),
        Some(Effect::Answer(reply)) => echoing(reply),
        Some(Effect::ActThenAnswer(reply)) => {
            act();
            echoing(reply)
        }
        Some(Effect::Drop) => None,
        Some(Effect::ActThenDrop) => {
            act();
            None
        }
        Some(Effect::Edit(change)) => {
            let reply = act();
            let mut body = serde_json::from_slice(&reply.body).unwrap_or_default();
            change(&mut body);
            Some(Reply {
                body: body.to_string().into(),
                ..reply
            })
        }
        Some(Effect::Delay(delay)) => {
            tokio::time::sleep(delay).await;
            Some(act())
        }
        Some(Effect::HoldBefore(hold)) => hold.wait(act).await,
        Some(Effect::HoldAfter(hold)) => {
            let reply = act();
            hold.wait(|| reply).await
        }
    }
}

async fn answer(State(world): State<Arc<World>>, request: axum::extract::Request) -> Response {
    let (head, body) = request.into_parts();
    let Ok(body) = axum::body::to_bytes(body, 128 << 20).await else {
        return hang_up();
    };
    let target = head
        .uri
        .path_and_query()
        .map_or("/", |target| target.as_str());
    let request = Request::new(head.method.as_str(), target, head.headers, body);
    // A task of its own, so that the action completes when the client goes away.
    let Ok(Some(reply)) = tokio::spawn(world.serve(request)).await else {
        return hang_up();
    };
    let response = Response::builder().status(reply.status);
    let response = reply
        .headers
        .iter()
        .fold(response, |response, (name, value)| {
            response.header(name, value)
        });
    response
        .body(reply.body.into())
        .unwrap_or_else(|_| hang_up())
}

/// A body that fails at once makes hyper close the connection before it has sent the head.
fn hang_up() -> Response {
    Response::new(Body::from_stream(futures::stream::iter([Err::<Bytes, _>(
        io::Error::other("dropped"),
    )])))
}

pub(crate) struct Running(Option<Runtime>);

impl Running {
    pub fn start(listener: std::net::TcpListener, world: Arc<World>) -> io::Result<Self> {
        listener.set_nonblocking(true)?;
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(2)
            .enable_all()
            .build()?;
        runtime.spawn(async move {
            let listener = tokio::net::TcpListener::from_std(listener)?.tap_io(|stream| {
                let _ = stream.set_nodelay(true);
            });
            axum::serve(listener, Router::new().fallback(answer).with_state(world)).await
        });
        Ok(Self(Some(runtime)))
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(runtime) = self.0.take() {
            runtime.shutdown_background();
        }
    }
}
