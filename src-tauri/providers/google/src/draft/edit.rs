//! A draft with the owner's changes. What Vestibule added below the text stays as it is.

use super::known::mark_recipients;
use super::reply::is_about_recipients;
use super::sender::Senders;
use super::source::Source;
use super::wish::Wish;
use crate::mail::MessageLoader;
use vestibule_custody::Reader;
use vestibule_ledger::Proposal;
use vestibule_protocol::tools::{MailDraft, split_recipients};
use vestibule_protocol::{Changes, Code, FieldValue, Result, SourceMessage, Warning, Write};

const LEAVES_THREAD: &str = "With another subject, Gmail starts a new conversation for it.";

pub async fn apply(reader: &Reader, asked: &Proposal, changes: &Changes) -> Result<Proposal> {
    let (mut proposal, mut draft) = (asked.clone(), super::of(&asked.write)?.clone());
    super::saving(reader, &draft)?;
    if proposal.source.is_none()
        && let Some(id) = super::source_id(&draft)
    {
        proposal.source = load_source(reader, id).await;
    }

    let text = |name| changes.get(name).map(FieldValue::to_text);
    let people = |name| text(name).map(|text| text.lines().flat_map(split_recipients).collect());
    // Only a changed subject is checked: a reply's comes from its source, and may be longer.
    let subject = text("subject").filter(|subject| subject.trim() != draft.subject);
    let given = MailDraft {
        to: people("to"),
        cc: people("cc"),
        subject,
        body: text("body").unwrap_or_default(),
        ..MailDraft::default()
    };
    let wish = Wish::of(&given)?;

    if given.to.is_some() {
        if wish.to.is_empty() {
            return Err(Code::BadRequest.saying("A draft needs at least one address in `to`."));
        }
        draft.to = wish.to;
    }
    if given.cc.is_some() {
        draft.cc = wish.cc;
    }
    let first_recipients = &super::of(&asked.write)?.to;
    if !first_recipients
        .iter()
        .any(|old| draft.recipients().any(|new| new.is(&old.address)))
    {
        proposal
            .warnings
            .retain(|warning| !is_about_recipients(warning));
    }
    if given.subject.is_some() {
        draft.subject = wish.subject;
        if let Some(reply) = draft.reply.take() {
            draft.remarks.once_answered = Some(reply.message);
            proposal.warnings.push(Warning {
                severe: false,
                text: LEAVES_THREAD.to_owned(),
            });
        }
    }
    if changes.contains_key("body") {
        draft.set_own_text(&wish.body);
    }
    proposal.write = Write::Draft(draft);
    mark_recipients(reader, &Senders::of(reader).await?, proposal).await
}

/// The ledger does not keep it once a request has ended. Without it the draft can still be judged.
async fn load_source(reader: &Reader, id: &str) -> Option<SourceMessage> {
    let (message, content) = MessageLoader::of(reader).message(id).await.ok()?;
    Some(
        Source::new(reader.account(), &message, &content, false)
            .ok()?
            .shown(),
    )
}
