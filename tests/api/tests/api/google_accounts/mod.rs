//! Google's clients, sign-ins and grants.

mod clients;
mod disconnect;
mod errors;
mod sign_in;
mod tokens;
mod verification;
mod web_client;

use serde_json::{Value, json};
use vestibule_harness::{Agent, LOOPBACK_REDIRECT, World};
use vestibule_protocol::*;
use vestibule_sandbox::google::{DESKTOP_CLIENT, OWNER};
use vestibule_sandbox::{Consent, Request};

pub const MAIL: &[Grant] = &[Grant::MailRead, Grant::MailDraft];

pub fn adding(jobs: &[Grant]) -> StartGoogle {
    let (capabilities, redirect_uri) = (
        jobs.iter().copied().collect(),
        Some(LOOPBACK_REDIRECT.to_owned()),
    );
    StartGoogle {
        capabilities,
        redirect_uri,
        ..StartGoogle::default()
    }
}

pub fn reconnecting(account: &str) -> StartGoogle {
    StartGoogle {
        account: Some(account.to_owned()),
        ..adding(&[])
    }
}

#[track_caller]
pub fn code<T: std::fmt::Debug>(outcome: Result<T>) -> Code {
    outcome.expect_err("a problem").error
}

/// Connects the owner's mail, and adds an agent that may read it and ask for drafts.
pub async fn writer(world: &World) -> Agent {
    world.connect_google(OWNER, MAIL).await;
    world.add_agent("writer", MAIL).await
}

pub async fn disconnect(world: &World, forget: bool) -> Result<Disconnected> {
    world
        .call(Disconnect {
            provider: Provider::Google,
            account: Some(OWNER.to_owned()),
            forget,
        })
        .await
}

pub async fn import(world: &World, file: impl Into<Vec<u8>>) -> Result<GoogleClient> {
    world
        .call(ImportGoogleClient {
            file: Entered::new(file.into()),
        })
        .await
}

pub async fn with_client() -> World {
    let world = World::start().await;
    world.import_client(DESKTOP_CLIENT).await;
    world
}

/// A consent whose redirect has not been handed to the body.
async fn consented(world: &World, start: StartGoogle) -> CompleteGoogle {
    CompleteGoogle(
        world
            .consent(&world.call(start).await.unwrap(), Consent::allow())
            .await,
    )
}

async fn status(world: &World) -> AccountStatus {
    world.account(Provider::Google).await.status
}

async fn connected(world: &World) -> Vec<String> {
    world
        .call(ListAccounts {})
        .await
        .unwrap()
        .accounts
        .into_iter()
        .filter_map(|row| row.account)
        .collect()
}

/// A search that always asks Gmail, and finds nothing.
fn empty_search() -> Value {
    json!({"query": "subject:absent"})
}

async fn read(agent: &Agent) -> Result<Value> {
    agent.call("mail_search", empty_search()).await
}

fn token_requests(world: &World, grant_type: &str) -> Vec<Request> {
    let mut requests = world.sandbox.requests_to("POST", "/token");
    requests.retain(|request| request.field("grant_type").as_deref() == Some(grant_type));
    requests
}
