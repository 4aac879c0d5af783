//! A reply takes its thread, subject and people from the message that it answers, never from the agent.

use super::resolve::{MAX_RECIPIENTS, Wish, sender, signed};
use crate::accounts::StoredAccount;
use crate::ledger::Proposal;
use crate::providers::google::links;
use crate::providers::google::mail::{Content, Loaded};
use crate::providers::google::rest::gmail::SendAs;
use vestibule_mail::Headers;
use vestibule_protocol::{
    Code, DraftWrite, Mailbox, ReplyBinding, Result, SourceMessage, Warning, Write, list_mailboxes, shorten,
};

const MAX_QUOTED_CHARS: usize = 20_000;
const MAX_SOURCE_CHARS: usize = 8_000;
const MAX_SUBJECT_CHARS: usize = 2_000;

pub fn propose(
    account: &StoredAccount,
    aliases: &[SendAs],
    wish: Wish,
    message: &Loaded,
    content: &Content,
) -> Result<Proposal> {
    if message.has("DRAFT") {
        return Err(Code::BadRequest.saying("That message is a draft. Reply to a message that was sent or received."));
    }
    let (heading, readable, headers) = (&message.heading, &content.readable, &content.readable.headers);
    // By Gmail's label, because anyone can put the owner's address in From.
    let follows_up = message.has("SENT");
    let to = reply_to(headers, follows_up, &wish.to)?;
    let cc = copy_to(headers, &wish.cc, &to)?;

    let own_side: Vec<&str> = match follows_up {
        true => headers.from.iter().map(|mailbox| mailbox.address.as_str()).collect(),
        false => headers
            .to
            .iter()
            .chain(&headers.cc)
            .map(|mailbox| &mailbox.address)
            .chain(&content.delivered_to)
            .map(String::as_str)
            .collect(),
    };
    let receiving = own_side
        .iter()
        .find_map(|address| aliases.iter().find(|alias| alias.send_as_email.eq_ignore_ascii_case(address)));
    let alias = receiving.or_else(|| aliases.iter().find(|alias| alias.is_primary));

    let mut body = signed(account, alias, wish.body);
    if account.options.quote {
        let date = heading.date.map(|date| date.strftime("%a, %-d %b %Y at %H:%M UTC").to_string()).unwrap_or_default();
        let author = headers.from.first().cloned().unwrap_or_default();
        body = format!(
            "{}\n\n{}",
            body.trim_end(),
            vestibule_mail::quote(&shorten(&readable.text, MAX_QUOTED_CHARS), &author, &date)
        );
    }
    let earlier = if headers.references.is_empty() { &headers.in_reply_to } else { &headers.references };
    let reply = ReplyBinding {
        message: heading.id.clone(),
        thread: heading.thread.clone(),
        in_reply_to: headers.message_id.clone(),
        references: earlier.iter().chain(&headers.message_id).cloned().collect(),
    };
    let diverted =
        !follows_up && !to.iter().all(|recipient| headers.from.iter().any(|author| author.is(&recipient.address)));
    let warning = diverted.then(|| Warning {
        severe: true,
        text: format!(
            "The message's Reply-To differs from its sender: this goes to {}, and the message is from {}.",
            shorten(&list_mailboxes(&to), 200),
            shorten(&list_mailboxes(&headers.from), 200)
        ),
    });
    let subject = vestibule_mail::reply_subject(&shorten(&headers.subject, MAX_SUBJECT_CHARS));
    let draft = DraftWrite { from: sender(account, alias), to, cc, subject, body, reply: Some(reply) };
    Ok(Proposal {
        warnings: warning.into_iter().collect(),
        source: Some(SourceMessage {
            from: headers.from.iter().take(5).cloned().collect(),
            date: heading.date,
            subject: shorten(&headers.subject, MAX_SUBJECT_CHARS),
            text: shorten(readable.folded.as_ref().unwrap_or(&readable.text), MAX_SOURCE_CHARS),
            link: links::thread(account, &heading.thread),
        }),
        ..Proposal::new(Write::Draft(draft), format!("thread {}", heading.thread))
    })
}

fn reply_to(headers: &Headers, follows_up: bool, wished: &[Mailbox]) -> Result<Vec<Mailbox>> {
    let named = match (follows_up, headers.reply_to.is_empty()) {
        (true, _) => &headers.to,
        (false, true) => &headers.from,
        (false, false) => &headers.reply_to,
    };
    let to: Option<Vec<_>> = named.iter().map(writable).collect();
    let to = to.filter(|to| (1..=MAX_RECIPIENTS).contains(&to.len())).ok_or_else(|| {
        Code::BadRequest
            .saying("That message has no address that a reply can go to. Write a new draft with `to` instead.")
    })?;
    // The addresses are not repeated here: an error is not marked as untrusted, and the sender chose them.
    if !wished.iter().all(|wish| to.iter().any(|recipient| recipient.is(&wish.address))) {
        return Err(Code::BadRequest.saying(
            "A reply goes to the message's Reply-To or sender. Leave `to` out, and add others who are on the message to `cc`.",
        ));
    }
    Ok(to)
}

/// With the names that the message gives them.
fn copy_to(headers: &Headers, wished: &[Mailbox], to: &[Mailbox]) -> Result<Vec<Mailbox>> {
    let on_message = || [&headers.from, &headers.reply_to, &headers.to, &headers.cc].into_iter().flatten();
    let others = wished.iter().filter(|wish| !to.iter().any(|recipient| recipient.is(&wish.address)));
    let find = |wish: &Mailbox| {
        on_message().find(|person| person.is(&wish.address)).and_then(writable).ok_or_else(|| {
            Code::BadRequest.saying(format!(
                "{} is not on that message, so a reply cannot copy them. Remove them from `cc`, or write a new draft.",
                wish.address
            ))
        })
    };
    others.map(find).collect()
}

/// The mailbox if it can be written as it is, or else its bare address.
fn writable(mailbox: &Mailbox) -> Option<Mailbox> {
    let parse = |text: &str| vestibule_mail::parse_recipient(text).filter(|parsed| parsed.address == mailbox.address);
    parse(&mailbox.to_string()).or_else(|| parse(&mailbox.address))
}
