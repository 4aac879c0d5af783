//! Drafts: working out exactly what an agent asks for, and saving it once.

mod by_mcp;
mod by_rest;
mod domains;
mod edit;
mod forward;
mod google_changes;
mod kind;
mod known;
mod reply;
mod resolve;
mod save;
mod saving;
mod sender;
mod source;
mod wish;

pub use kind::kind;
pub use resolve::resolve;
pub use save::{existing, saving};

use serde_json::Value;
use vestibule_protocol::tools::MailDraft;
use vestibule_protocol::{
    Code, DraftWrite, Grant, Provider, Result, Write, list_mailboxes, shorten,
};
use vestibule_toolkit::{Context, given};

pub async fn mail_draft(context: &Context<'_>, request: &MailDraft) -> Result<Value> {
    let reader = context.reader(Provider::Google, request.account.as_deref())?;
    if given(&request.reply_to_message)
        .or(given(&request.forward_message))
        .is_some()
    {
        // Its receipt shows the agent who wrote the message and about what.
        context.require_in(&reader, Grant::MailRead)?;
    }
    let resolving = async {
        let proposal = resolve(Some(context), &reader, request).await?;
        if let Some(source) = &proposal.source {
            let summary = format!(
                "Was told only the subject: “{}” from {}",
                shorten(&source.subject, 120),
                list_mailboxes(&source.from)
            );
            context.note_read(reader.account(), &summary, Some(&source.link))?;
        }
        Ok(proposal)
    };
    context
        .request_write(&reader, given(&request.replaces), resolving)
        .await
}

pub fn of(write: &Write) -> Result<&DraftWrite> {
    match write {
        Write::Draft(draft) => Ok(draft),
        _ => Err(Code::Internal.into()),
    }
}

/// The message that the draft answers or forwards.
fn source_id(draft: &DraftWrite) -> Option<&str> {
    draft
        .reply
        .as_ref()
        .map(|reply| &reply.message)
        .or(draft.forwards.as_ref())
        .or(draft.remarks.once_answered.as_ref())
        .map(String::as_str)
}
