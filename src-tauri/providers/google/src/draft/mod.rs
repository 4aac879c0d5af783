//! Drafts: working out exactly what an agent asks for, and saving it once.

mod kind;
mod known;
mod reply;
mod resolve;
mod save;
mod sender;

pub use kind::kind;
pub use resolve::resolve;
pub use save::{existing, outgoing};

use serde_json::Value;
use vestibule_protocol::tools::MailDraft;
use vestibule_protocol::{
    Code, DraftWrite, Grant, Provider, Result, Write, list_mailboxes, shorten,
};
use vestibule_toolkit::{Context, given};

pub async fn mail_draft(context: &Context<'_>, request: &MailDraft) -> Result<Value> {
    let reader = context.reader(Provider::Google, request.account.as_deref())?;
    if given(&request.reply_to_message).is_some() {
        // A reply shows the agent who wrote the message and about what.
        context.require(Grant::MailRead)?;
    }
    let resolving = async {
        let proposal = resolve(Some(context), &reader, request).await?;
        if let Some(source) = &proposal.source {
            let summary = format!(
                "“{}” from {}",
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
