//! Faults that a test aims at chosen requests of any provider.

use std::{sync::Arc, time::Duration};

use parking_lot::Mutex;
use serde_json::Value;
use tokio::sync::watch;

use crate::wire::{Reply, Request};

#[derive(Clone)]
pub(crate) enum Effect {
    Answer(Reply),
    ActThenAnswer(Reply),
    Drop,
    ActThenDrop,
    Edit(Arc<dyn Fn(&mut Value) + Send + Sync>),
    Delay(Duration),
    HoldBefore(Hold),
    HoldAfter(Hold),
}

struct Target {
    method: String,
    fragment: String,
    body: String,
    skip: usize,
    times: usize,
}

#[derive(Default)]
pub(crate) struct Faults(Mutex<Vec<(Target, Effect)>>);

impl Faults {
    /// The effect of the oldest fault that wants this request.
    pub fn take(&self, request: &Request) -> Option<Effect> {
        for (target, effect) in self.0.lock().iter_mut() {
            let wanted = target.times > 0
                && request.matches(&target.method, &target.fragment)
                && (target.body.is_empty() || request.text().contains(&target.body));
            if wanted && target.skip > 0 {
                target.skip -= 1;
            } else if wanted {
                target.times -= 1;
                return Some(effect.clone());
            }
        }
        None
    }

    pub fn clear(&self) {
        self.0.lock().clear();
    }
}

/// A fault being described. It hits the next matching request, once, unless told otherwise.
#[must_use = "a fault does nothing until it is given an effect"]
pub struct Fault<'a> {
    faults: &'a Faults,
    target: Target,
}

impl<'a> Fault<'a> {
    pub(crate) fn new(faults: &'a Faults, method: &str, fragment: &str) -> Self {
        let target = Target {
            method: method.into(),
            fragment: fragment.into(),
            body: String::new(),
            skip: 0,
            times: 1,
        };
        Self { faults, target }
    }

    /// Only requests whose body contains this, such as `refresh_token` or an MCP tool's name.
    pub fn containing(mut self, text: &str) -> Self {
        self.target.body = text.into();
        self
    }

    /// Lets this many matching requests pass first.
    pub fn skip(mut self, requests: usize) -> Self {
        self.target.skip = requests;
        self
    }

    pub fn times(mut self, times: usize) -> Self {
        self.target.times = times;
        self
    }

    pub fn always(self) -> Self {
        self.times(usize::MAX)
    }

    /// Answers without acting. `{secrets}` in the body becomes the credentials that were sent.
    pub fn answer(self, status: u16, body: impl ToString) {
        self.answer_with(status, &[], body);
    }

    pub fn answer_with(self, status: u16, headers: &[(&str, &str)], body: impl ToString) {
        let reply = headers
            .iter()
            .fold(canned(status, body), |reply, (name, value)| {
                reply.header(name, value)
            });
        self.install(Effect::Answer(reply));
    }

    /// Answers with this status and an error that echoes the credentials, without acting.
    pub fn fail(self, status: u16) {
        self.install(Effect::Answer(server_error(status)));
    }

    pub fn redirect(self, status: u16, location: &str) {
        self.install(Effect::Answer(Reply::redirect(status, location)));
    }

    /// Closes the connection without acting.
    pub fn drop_connection(self) {
        self.install(Effect::Drop);
    }

    /// Acts, then answers 500.
    pub fn act_then_fail(self) {
        self.install(Effect::ActThenAnswer(server_error(500)));
    }

    pub fn act_then_answer(self, status: u16, body: impl ToString) {
        self.install(Effect::ActThenAnswer(canned(status, body)));
    }

    /// Acts, then closes the connection.
    pub fn act_then_drop(self) {
        self.install(Effect::ActThenDrop);
    }

    /// Acts, then changes the JSON answer.
    pub fn edit(self, change: impl Fn(&mut Value) + Send + Sync + 'static) {
        self.install(Effect::Edit(Arc::new(change)));
    }

    pub fn delay(self, delay: Duration) {
        self.install(Effect::Delay(delay));
    }

    /// Holds the request before acting. Once released it is acted on, even if the client has gone.
    pub fn hold_before(self) -> Gate {
        self.gate(Effect::HoldBefore)
    }

    /// Acts, then holds the answer.
    pub fn hold_after(self) -> Gate {
        self.gate(Effect::HoldAfter)
    }

    fn gate(self, effect: fn(Hold) -> Effect) -> Gate {
        let hold = Hold(watch::Sender::new(Passage::default()));
        self.install(effect(hold.clone()));
        Gate(hold)
    }

    fn install(self, effect: Effect) {
        self.faults.0.lock().push((self.target, effect));
    }
}

fn canned(status: u16, body: impl ToString) -> Reply {
    let body = body.to_string();
    Reply::new(
        status,
        if body.starts_with('<') {
            "text/html"
        } else {
            "application/json"
        },
        body,
    )
}

pub(crate) fn server_error(status: u16) -> Reply {
    let errors = [serde_json::json!({
        "domain": "global",
        "reason": "backendError",
        "message": "Backend Error"
    })];
    canned(
        status,
        serde_json::json!({
            "error": {"code": status, "message": "Backend Error {secrets}", "errors": errors}
        }),
    )
}

#[derive(Default)]
struct Passage {
    arrived: usize,
    finished: usize,
    open: bool,
    discard: bool,
}

#[derive(Clone)]
pub(crate) struct Hold(watch::Sender<Passage>);

impl Hold {
    /// Waits for the gate to open, then runs `pass` unless the test discarded the request.
    pub async fn wait(&self, pass: impl FnOnce() -> Reply) -> Option<Reply> {
        self.0.send_modify(|passage| passage.arrived += 1);
        self.until(|passage| passage.open).await;
        let discard = self.0.borrow().discard;
        let reply = (!discard).then(pass);
        self.0.send_modify(|passage| passage.finished += 1);
        reply
    }

    async fn until(&self, reached: impl FnMut(&Passage) -> bool) {
        // This cannot fail while `self` holds a sender.
        let _ = self.0.subscribe().wait_for(reached).await;
    }
}

/// Holds requests until it is released or dropped.
#[must_use = "dropping a gate opens it"]
pub struct Gate(Hold);

impl Gate {
    /// Waits until a request is being held. Panics after two minutes.
    pub async fn arrived(&self) {
        self.arrivals(1).await;
    }

    pub async fn arrivals(&self, count: usize) {
        let arrival = self.0.until(|passage| passage.arrived >= count);
        tokio::time::timeout(Duration::from_secs(120), arrival)
            .await
            .expect("a request should reach the gate");
    }

    /// How many requests have reached the gate.
    pub fn count(&self) -> usize {
        self.0.0.borrow().arrived
    }

    /// Opens the gate, and returns once the held requests have been acted on.
    pub async fn release(self) {
        self.open();
        self.0
            .until(|passage| passage.finished == passage.arrived)
            .await;
    }

    /// Closes the held connections instead. A request held before acting is never acted on.
    pub async fn discard(self) {
        self.0.0.send_modify(|passage| passage.discard = true);
        self.release().await;
    }

    fn open(&self) {
        self.0.0.send_modify(|passage| passage.open = true);
    }
}

impl Drop for Gate {
    fn drop(&mut self) {
        self.open();
    }
}
