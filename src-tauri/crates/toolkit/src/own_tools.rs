//! The tools that belong to no provider.

use crate::secret_request::secret_request;
use crate::{Context, Toolset, writes};
use async_trait::async_trait;
use serde_json::{Value, json};
use vestibule_protocol::tools::Tool;
use vestibule_protocol::{Grant, Result};

pub struct OwnTools;

#[async_trait]
impl Toolset for OwnTools {
    async fn answer(&self, context: &Context<'_>) -> Option<Result<Value>> {
        Some(match context.tool {
            Tool::Accounts(_) => Ok(accounts(context)),
            Tool::SecretRequest(it) => secret_request(context, it).await,
            Tool::OperationStatus(it) => writes::status(context, it.operation.as_deref()).await,
            _ => return None,
        })
    }
}

fn accounts(context: &Context) -> Value {
    let (connected, allowed) = (&context.connected, context.allowed);
    let accounts = connected
        .accounts
        .iter()
        .filter(|account| allowed.accounts.contains(&account.key))
        .map(|account| {
            let (status, problem) = context.toolkit.custody.health(account);
            let may: Vec<&Grant> = allowed
                .grants
                .iter()
                .filter(|grant| allowed.may(&account.key, **grant))
                .filter(|grant| account.capabilities.contains(&grant.capability()))
                .collect();
            let mut row = json!({
                "provider": account.provider,
                "account": connected.label(account),
                "status": status,
                "may": may
            });
            if let Some(problem) = problem {
                row["problem"] = json!(problem);
            }
            row
        });
    let accounts: Vec<_> = accounts.collect();
    let mut result =
        json!({"agent": context.agent.name, "grants": allowed.grants, "accounts": accounts});
    if !allowed.projects.is_empty() {
        result["projects"] = json!(allowed.projects);
    }
    if !allowed.guards.only_channels.is_empty() {
        result["channels"] = json!(allowed.guards.only_channels);
    }
    let guards = &allowed.guards;
    let notes = [
        guards.withholds_secrets().then(|| {
            "Codes, passwords, sign-in links and keys are withheld. secret_request asks the owner \
             for one."
                .to_owned()
        }),
        guards.has_mail_rules().then(|| {
            "The owner's rules hide some mail. It looks as if it did not exist, so do not conclude \
             that it does not."
                .to_owned()
        }),
        guards.reads_per_hour.map(|limit| {
            format!("Reading more than {limit} messages in an hour waits for the owner.")
        }),
    ];
    let notes: Vec<_> = notes.into_iter().flatten().collect();
    if !notes.is_empty() {
        result["rules"] = notes.into();
    }
    if accounts.is_empty() {
        result["note"] =
            "This agent may use no account yet. The owner can connect one and allow it under \
             Agents in Vestibule."
                .into();
    }
    result
}
