//! A released app and `vestibule mcp` keep working against this body.
//!
//! Each file in `recordings` holds what one release's two programs sent to its own headless body,
//! with the replies. The recordings are never made again. Their ids are swapped here for those that
//! this body gives.

use serde::Deserialize;
use serde_json::Value;
use std::collections::HashMap;
use std::path::Path;
use vestibule_harness::{Device, World, eventually};
use vestibule_protocol::{Grant, ListAccounts, ListAgents, Request};
use vestibule_sandbox::google::DESKTOP_CLIENT;
use vestibule_sandbox::{Consent, github};

/// The fields that a released program reads into a closed set of names, or on which it acts.
const MUST_BE_EQUAL: [&str; 9] = [
    "status",
    "provider",
    "kind",
    "method",
    "error",
    "host",
    "capabilities",
    "grants",
    "more",
];
/// Lists whose content was wrong, and has been corrected since. Any list of their rows fits.
const CORRECTED: [&str; 2] = ["new_recipients", "recent_reads"];
/// The fields that a later request repeats.
const REPEATED_LATER: [&str; 5] = ["id", "thread", "operation", "digest", "flow"];

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Program {
    App,
    Mcp,
}

#[derive(Deserialize)]
struct Exchange {
    from: Program,
    request: Value,
    /// `Ok` or `Err`, as the envelope carries it.
    reply: Value,
    /// It is answered only after the app's next `Decide`.
    #[serde(default)]
    waits: bool,
}

/// From each recorded id to the one that this body gave in its place.
#[derive(Default)]
struct Ids(HashMap<String, String>);

impl Ids {
    fn swap(&self, value: &Value) -> Value {
        match value {
            Value::String(text) => self.0.get(text).unwrap_or(text).as_str().into(),
            Value::Object(fields) => fields
                .iter()
                .map(|(name, value)| (name.clone(), self.swap(value)))
                .collect(),
            other => other.clone(),
        }
    }

    fn learn(&mut self, name: &str, now: &Value, then: &Value) {
        match (now, then) {
            (Value::String(now), Value::String(then)) if REPEATED_LATER.contains(&name) => {
                self.0.insert(then.clone(), now.clone());
            }
            (Value::Array(now), Value::Array(then)) => {
                now.iter()
                    .zip(then)
                    .for_each(|(now, then)| self.learn(name, now, then));
            }
            (_, Value::Object(then)) => then
                .iter()
                .for_each(|(name, then)| self.learn(name, &now[name], then)),
            _ => {}
        }
    }
}

/// The first place at which a program that expects `then` would fail on `now`. Added fields do no
/// harm.
fn misfit(name: &str, now: &Value, then: &Value) -> Option<String> {
    let differs = || Some(format!("`{name}` was {then} and is {now}"));
    match (now, then) {
        (_, Value::Null) => None,
        (Value::Array(_), Value::Array(_)) if CORRECTED.contains(&name) => None,
        _ if MUST_BE_EQUAL.contains(&name) && now != then => differs(),
        (Value::Object(now), Value::Object(then)) => then
            .iter()
            .find_map(|(name, then)| misfit(name, now.get(name).unwrap_or(&Value::Null), then)),
        (Value::Array(now), Value::Array(then)) if now.is_empty() && !then.is_empty() => differs(),
        (Value::Array(now), Value::Array(then)) => now
            .iter()
            .zip(then)
            .find_map(|(now, then)| misfit(name, now, then)),
        _ if std::mem::discriminant(now) != std::mem::discriminant(then) => differs(),
        _ => None,
    }
}

async fn send(peer: &Device, request: &Value) -> Value {
    let request: Request = serde_json::from_value(request.clone()).unwrap();
    serde_json::to_value(peer.request(request).await).unwrap()
}

/// Does what the owner did in the browser, and gives the code and state with which that ended.
async fn consent(world: &World, started: &Value) -> Option<Value> {
    if let Some(code) = started["user_code"].as_str() {
        world
            .sandbox
            .browser()
            .enter_github_code(code, Consent::allow())
            .await
            .unwrap();
        return None;
    }
    let ended = world
        .sandbox
        .browser()
        .consent(started["authorize_url"].as_str()?, Consent::allow())
        .await;
    Some(serde_json::to_value(vestibule_harness::redirect_of(&ended.unwrap())).unwrap())
}

struct Replay {
    world: World,
    app: Device,
    ids: Ids,
    redirect: Option<Value>,
}

impl Replay {
    fn check(&mut self, exchange: &Exchange, reply: &Value) {
        assert_eq!(
            misfit("", reply, &exchange.reply),
            None,
            "{}",
            exchange.request
        );
        self.ids.learn("", reply, &exchange.reply);
    }

    async fn as_app(&mut self, exchange: &Exchange) {
        let (call, mut request) = (
            exchange.request["call"].as_str().unwrap(),
            self.ids.swap(&exchange.request),
        );
        if call == "ImportGoogleClient" {
            // Each fake has a client secret of its own.
            request["with"]["file"] = self.world.client_file(DESKTOP_CLIENT).into_bytes().into();
        }
        if call.starts_with("Complete") {
            let redirect = self.redirect.take().unwrap();
            for field in ["code", "state"] {
                request["with"][field] = redirect[field].clone();
            }
        }
        // The app asks for these again at each event, or until the sign-in has ended.
        if call == "ListApprovals" || call == "PollGithub" {
            let fitting = || async {
                Some(send(&self.app, &request).await)
                    .filter(|reply| misfit("", reply, &exchange.reply).is_none())
            };
            let reply = eventually(call, fitting).await;
            return self.check(exchange, &reply);
        }
        let reply = send(&self.app, &request).await;
        self.check(exchange, &reply);
        if call.starts_with("Start") {
            self.redirect = consent(&self.world, &reply["Ok"]).await;
        }
    }

    /// The agent was added by the command line, just before its first call.
    async fn add_agent(&self) -> Device {
        let released: Vec<_> = Grant::ALL
            .iter()
            .copied()
            .filter(|grant| grant.revision() == 0)
            .collect();
        drop(self.world.add_agent("recorded", &released).await);
        self.world
            .connect(&self.world.home().load_agent("recorded").unwrap())
            .await
            .unwrap()
    }
}

async fn replay(recording: &str) {
    let world = World::setup()
        .env("VESTIBULE_GITHUB_OAUTH_CLIENT_ID", github::OAUTH_APP)
        .start()
        .await;
    world.sandbox.github(|github| github.switches.interval = 0);
    let app = world.pair_first_release("app").await;
    let mut replay = Replay {
        world,
        app,
        ids: Ids::default(),
        redirect: None,
    };
    let (mut agent, mut waiting) = (None, None);
    for exchange in recording
        .lines()
        .map(|line| serde_json::from_str::<Exchange>(line).unwrap())
    {
        if let Program::App = exchange.from {
            replay.as_app(&exchange).await;
        } else {
            if agent.is_none() {
                agent = Some(std::sync::Arc::new(replay.add_agent().await));
            }
            let (agent, request) = (agent.clone().unwrap(), replay.ids.swap(&exchange.request));
            let reply = tokio::spawn(async move { send(&agent, &request).await });
            if exchange.waits {
                waiting = Some((exchange, reply));
                continue;
            }
            replay.check(&exchange, &reply.await.unwrap());
        }
        if let Some((write, reply)) = waiting.take_if(|_| exchange.request["call"] == "Decide") {
            replay.check(&write, &reply.await.unwrap());
        }
    }
    assert_eq!(
        replay.world.sandbox.google(|google| google.drafts().len()),
        1
    );
}

#[tokio::test]
async fn the_messages_of_every_released_app_and_mcp_server_are_answered_in_the_same_shape() {
    let recordings: Vec<_> = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("recordings")
        .read_dir()
        .unwrap()
        .collect();
    assert!(!recordings.is_empty());
    for recording in recordings {
        replay(&std::fs::read_to_string(recording.unwrap().path()).unwrap()).await;
    }
}

#[tokio::test]
async fn an_older_app_is_not_told_of_grants_that_it_cannot_read() {
    let world = World::start().await;
    let grants = [Grant::DriveRead, Grant::DriveContent];
    world
        .connect_google(vestibule_sandbox::google::OWNER, &grants)
        .await;
    world.add_agent("reader", &grants).await;
    for (app, known) in [
        (world.pair_first_release("old").await, &grants[..1]),
        (world.pair_device("new").await, &grants),
    ] {
        let account = app.call(ListAccounts {}).await.unwrap().accounts.remove(0);
        let agent = app.call(ListAgents {}).await.unwrap().agents.remove(0);
        assert!(account.capabilities.iter().eq(known) && agent.allowance.grants.iter().eq(known));
    }
}
