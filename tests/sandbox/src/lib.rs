//! The fake providers, over real HTTP. One loopback server answers for
//! `https://HOST/PATH` at `http://127.0.0.1:PORT/HOST/PATH`. The README lists the API and every
//! switch.

mod browser;
mod chaos;
mod fake;
mod faults;
pub mod files;
pub mod github;
pub mod google;
pub mod linear;
pub mod notion;
mod oauth;
mod page;
mod secrets;
mod server;
pub mod slack;
mod wire;

use std::{net::Ipv4Addr, sync::Arc, time::Duration};

pub use browser::{Browser, Consent, Page, Redirect};
pub use chaos::Chaos;
pub use faults::{Fault, Gate};
pub use secrets::SecretKind;
pub use wire::Request;

use server::{Running, World};

/// A running sandbox. Clones share it, and it stops when the last one is dropped.
///
/// It has threads of its own, so it keeps answering while a test blocks.
#[derive(Clone)]
pub struct Sandbox {
    url: String,
    world: Arc<World>,
    _running: Arc<Running>,
}

impl Sandbox {
    /// Starts on a free loopback port.
    pub async fn start() -> Self {
        Self::start_on(0).expect("a free loopback port")
    }

    pub fn start_on(port: u16) -> std::io::Result<Self> {
        let listener = std::net::TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
        let url = format!("http://{}", listener.local_addr()?);
        let world = Arc::new(World::new());
        let running = Running::start(listener, world.clone())?;
        Ok(Self {
            url,
            world,
            _running: Arc::new(running),
        })
    }

    /// `http://127.0.0.1:PORT`, the value for `--sandbox`.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// Where this sandbox serves a real `https://` address. Any other address comes back unchanged.
    pub fn rewrite(&self, address: &str) -> String {
        address
            .strip_prefix("https://")
            .map_or_else(|| address.to_owned(), |rest| format!("{}/{rest}", self.url))
    }

    /// Reads or changes the fake Google. Its requests wait until `act` returns.
    pub fn google<T>(&self, act: impl FnOnce(&mut google::Google) -> T) -> T {
        act(&mut self.world.google.lock())
    }

    pub fn github<T>(&self, act: impl FnOnce(&mut github::Github) -> T) -> T {
        act(&mut self.world.github.lock())
    }

    pub fn linear<T>(&self, act: impl FnOnce(&mut linear::Linear) -> T) -> T {
        act(&mut self.world.linear.lock())
    }

    pub fn slack<T>(&self, act: impl FnOnce(&mut slack::Slack) -> T) -> T {
        act(&mut self.world.slack.lock())
    }

    pub fn notion<T>(&self, act: impl FnOnce(&mut notion::Notion) -> T) -> T {
        act(&mut self.world.notion.lock())
    }

    /// Removes Gmail's quota and concurrency limit and GitHub's rate limits, for benchmarks and
    /// soaks.
    pub fn lift_limits(&self) {
        self.google(|google| {
            (google.switches.quota, google.switches.concurrency) = (u64::MAX, usize::MAX)
        });
        self.github(|github| github.limits = github::Limits::none());
    }

    /// Switches on the habits that real accounts show now and then, at a rate that every run meets.
    pub fn be_awkward(&self) {
        self.google(|google| {
            (
                google.switches.passing_400_every,
                google.switches.crowded_calls,
            ) = (4, 1);
            let signature = &mut google.mailbox(google::OWNER).aliases[0].signature;
            signature
                .push_str("<div><img src=\"https://example.com/logo.png\" alt=\"logo\"></div>");
        });
        self.github(|github| github.switches.stray_401_every = 7);
        self.linear(|linear| linear.switches.stray_401_every = 7);
    }

    /// A stand-in browser with no cookies yet.
    pub fn browser(&self) -> Browser {
        Browser::new(self.clone())
    }

    /// Every request so far, in order of arrival.
    pub fn requests(&self) -> Vec<Request> {
        self.requests_to("*", "")
    }

    /// The requests with this method (`*` for any) whose real address contains `fragment`.
    pub fn requests_to(&self, method: &str, fragment: &str) -> Vec<Request> {
        self.world
            .log
            .lock()
            .values()
            .filter(|request| request.matches(method, fragment))
            .cloned()
            .collect()
    }

    pub fn clear_requests(&self) {
        self.world.log.lock().clear();
    }

    /// Benchmarks and soaks switch the request log off.
    pub fn set_logging(&self, on: bool) {
        self.world.conditions.lock().unlogged = !on;
    }

    /// Every token, code, device code, client secret and API key ever issued or configured.
    pub fn secrets(&self) -> Vec<String> {
        self.secrets_except(&[])
    }

    /// For places where some kinds belong, such as a code in a redirect.
    pub fn secrets_except(&self, kinds: &[SecretKind]) -> Vec<String> {
        self.world.secrets.except(kinds)
    }

    /// Begins a fault for requests with this method (`*` for any) whose real address contains
    /// `fragment`.
    pub fn on(&self, method: &str, fragment: &str) -> Fault<'_> {
        Fault::new(&self.world.faults, method, fragment)
    }

    pub fn clear_faults(&self) {
        self.world.faults.clear();
    }

    /// Makes every request wait this long before it is acted on.
    pub fn set_delay(&self, delay: Duration) {
        self.world.conditions.lock().delay = delay;
    }

    /// Moves the `Date` header of every answer, and nothing else.
    pub fn shift_date(&self, seconds: i64) {
        self.world.conditions.lock().date_shift = seconds;
    }

    pub fn set_chaos(&self, chaos: Option<Chaos>) {
        self.world.conditions.lock().chaos = chaos;
    }
}
