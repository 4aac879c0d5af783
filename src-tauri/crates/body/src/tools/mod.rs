//! The agents' tools: which accounts a call may use, and what all reads and all writes have in common.

mod context;
pub mod paging;
pub mod work;
mod writes;

pub use context::{Context, RESULT_CHARS};
pub use writes::WAIT_LIMIT;

use crate::access::Caller;
use crate::core::Core;
use crate::custody::Errand;
use crate::providers::google;
use serde_json::{Value, json};
use std::sync::Arc;
use std::time::Duration;
use vestibule_protocol::tools::Tool;
use vestibule_protocol::{Grant, Result};

/// Beyond [`WAIT_LIMIT`], for putting together what has been read by then.
const FINISH_LIMIT: Duration = Duration::from_secs(2);

/// Told the id of the operation that a call waits for, so that the caller has it even if the body stops.
pub type OnWaiting = Box<dyn Fn(&str) + Send + Sync>;

pub async fn call(core: &Arc<Core>, caller: &Caller, tool: Tool, on_waiting: &OnWaiting) -> Result<Value> {
    let context = Context::new(core, caller, &tool, on_waiting)?;
    let answer = tokio::time::timeout_at((context.deadline() + FINISH_LIMIT).into(), answer(&context));
    answer.await.unwrap_or_else(|_| Err(Errand::too_slow()))
}

async fn answer(context: &Context<'_>) -> Result<Value> {
    match context.tool {
        Tool::Accounts(_) => Ok(accounts(context)),
        Tool::MailSearch(it) => google::mail_search(context, it).await,
        Tool::MailRead(it) => google::mail_read(context, it).await,
        Tool::MailThread(it) => google::mail_thread(context, it).await,
        Tool::MailDraft(it) => google::mail_draft(context, it).await,
        Tool::CalendarEvents(it) => google::calendar_events(context, it).await,
        Tool::DriveSearch(it) => google::drive_search(context, it).await,
        Tool::DriveFile(it) => google::drive_file(context, it).await,
        Tool::WorkProjects(it) => work::work_projects(context, it).await,
        Tool::WorkList(it) => work::work_list(context, it).await,
        Tool::WorkShow(it) => work::work_show(context, it).await,
        Tool::WorkCreate(it) => work::work_create(context, it).await,
        Tool::WorkUpdate(it) => work::work_update(context, it).await,
        Tool::WorkComment(it) => work::work_comment(context, it).await,
        Tool::OperationStatus(it) => writes::status(context, it.operation.as_deref()).await,
    }
}

/// Models often send an empty text for an argument that they mean to leave out.
pub fn given(argument: &Option<String>) -> Option<&str> {
    argument.as_deref().map(str::trim).filter(|text| !text.is_empty())
}

fn accounts(context: &Context) -> Value {
    let (state, allowed) = (&context.state, &context.allowed);
    let accounts = state.accounts.iter().filter(|account| allowed.accounts.contains(&account.key)).map(|account| {
        let view = crate::accounts::view(context.core, account);
        let may: Vec<&Grant> = allowed.grants.intersection(&account.capabilities).collect();
        let mut row =
            json!({"provider": account.provider, "account": state.label(account), "status": view.status, "may": may});
        if let Some(problem) = view.problem {
            row["problem"] = json!(problem);
        }
        row
    });
    let accounts: Vec<_> = accounts.collect();
    let mut result = json!({"agent": context.name, "grants": allowed.grants, "accounts": accounts});
    if !allowed.projects.is_empty() {
        result["projects"] = json!(allowed.projects);
    }
    if accounts.is_empty() {
        result["note"] =
            "This agent may use no account yet. The owner can connect one and allow it under Agents in Vestibule."
                .into();
    }
    result
}
