//! From an agent's arguments to the exact draft that the owner is asked about.

use super::known::mark_recipients;
use super::sender::Senders;
use super::source::Source;
use super::wish::Wish;
use super::{forward, given, reply};
use crate::mail::AgentView;
use vestibule_custody::Reader;
use vestibule_ledger::Proposal;
use vestibule_protocol::tools::MailDraft;
use vestibule_protocol::{ApiRoute, Code, DraftWrite, Result, Write};
use vestibule_toolkit::Context;

/// `agent` is `None` for the owner's own test draft, which is about no message.
pub async fn resolve(
    agent: Option<&Context<'_>>,
    reader: &Reader,
    request: &MailDraft,
) -> Result<Proposal> {
    let wish = Wish::of(request)?;
    let (answered, forwarded) = (
        given(&request.reply_to_message),
        given(&request.forward_message),
    );
    let advice = match (answered, forwarded) {
        (Some(_), Some(_)) => Some("Give `reply_to_message` or `forward_message`, not both."),
        (None, _) if wish.to_all => Some("`reply_all` needs `reply_to_message`."),
        (None, Some(_)) if wish.to.is_empty() => {
            Some("Give at least one address in `to`, to forward it to.")
        }
        (None, None) if wish.to.is_empty() => {
            Some("Give at least one address in `to`, or `reply_to_message` for a reply.")
        }
        _ => None,
    };
    advice.map_or(Ok(()), |advice| Err(Code::BadRequest.saying(advice)))?;

    let Some((id, context)) = answered.or(forwarded).zip(agent) else {
        let senders = Senders::of(reader).await?;
        return mark_recipients(reader, &senders, propose_new(&senders, wish)?).await;
    };
    let (senders, (view, (message, content))) =
        tokio::try_join!(Senders::of(reader), AgentView::find(context, reader, id))?;
    if view.withholds_from_subject(&content) {
        context
            .note_refusal("A reply to, or a forward of, a message with a secret in its subject.");
        return Err(Code::BadRequest.saying(
            "That message's subject holds something that is withheld, and this draft would repeat \
             it. Write a new draft with `to` and `subject` instead.",
        ));
    }
    let is_quoted_by_google = answered.is_some() && reader.account().route == ApiRoute::Mcp;
    if is_quoted_by_google && context.withholder().is_some() && !content.secrets().is_empty() {
        context.note_refusal("A reply in which Google would quote a withheld secret.");
        return Err(Code::BadRequest.saying(
            "That message holds something that is withheld, and on this account's route Google \
         quotes all of it in a reply. Write a new draft with `to` and `subject` instead.",
        ));
    }
    let source = Source::new(
        reader.account(),
        &message,
        &content,
        context.withholder().is_some(),
    )?;
    let proposal = match answered {
        Some(_) => reply::propose(&senders, wish, &source)?,
        None => forward::propose(&senders, wish, &source)?,
    };
    mark_recipients(reader, &senders, proposal).await
}

fn propose_new(senders: &Senders, wish: Wish) -> Result<Proposal> {
    let alias = wish.alias(senders, || senders.default_alias())?;
    let Wish {
        to,
        cc,
        subject,
        body,
        ..
    } = wish;
    let draft = DraftWrite {
        to,
        cc,
        subject,
        ..senders.begin_draft(alias, body, senders.account.options.signature)
    };
    let mut addresses: Vec<_> = draft
        .to
        .iter()
        .map(|mailbox| mailbox.address.to_lowercase())
        .collect();
    addresses.sort();
    Ok(Proposal::new(
        Write::Draft(draft),
        format!("to {}", addresses.join(" ")),
    ))
}
