//! A reply takes its thread, subject and people from the message that it answers, never from the
//! agent.

use super::resolve::{MAX_RECIPIENTS, Wish};
use super::sender::Senders;
use crate::links;
use crate::mail::{Content, Loaded};
use vestibule_ledger::Proposal;
use vestibule_mail::Headers;
use vestibule_protocol::{
    Code, DraftWrite, Mailbox, ReplyBinding, Result, SourceMessage, Warning, Write, list_mailboxes,
    shorten,
};

const MAX_QUOTED_CHARS: usize = 20_000;
const MAX_SOURCE_CHARS: usize = 8_000;
const MAX_SUBJECT_CHARS: usize = 2_000;

pub fn propose(
    senders: &Senders,
    wish: Wish,
    message: &Loaded,
    content: &Content,
) -> Result<Proposal> {
    for (label, what) in [("DRAFT", "a draft"), ("CHAT", "a chat")] {
        if message.has(label) {
            let advice =
                format!("That message is {what}. Reply to mail that was sent or received.");
            return Err(Code::BadRequest.saying(advice));
        }
    }
    let (account, heading, readable) = (senders.account, &message.heading, &content.readable);
    let headers = &readable.headers;
    let follows_up = is_owners(senders, message, headers);
    let to = reply_to(headers, follows_up, &wish.to)?;
    let cc = copy_to(headers, &wish.cc, &to)?;

    let alias = match follows_up {
        true => senders.among(headers.from.iter().map(|mailbox| &mailbox.address)),
        false => senders.among(
            headers
                .to
                .iter()
                .chain(&headers.cc)
                .map(|it| &it.address)
                .chain(&content.delivered_to),
        ),
    };
    let mut draft = senders.begin_draft(
        alias,
        wish.body,
        account.options.signature && !account.options.unsigned_replies,
    );
    if account.options.quote {
        let date = heading
            .date
            .map(|date| date.strftime("%a, %-d %b %Y at %H:%M UTC").to_string())
            .unwrap_or_default();
        let author = headers.from.first().cloned().unwrap_or_default();
        draft.body = format!(
            "{}\n\n{}",
            draft.body.trim_end(),
            vestibule_mail::quote(&shorten(&readable.text, MAX_QUOTED_CHARS), &author, &date)
        );
    }
    let earlier = if headers.references.is_empty() {
        &headers.in_reply_to
    } else {
        &headers.references
    };
    let reply = ReplyBinding {
        message: heading.id.clone(),
        thread: heading.thread.clone(),
        in_reply_to: headers.message_id.clone(),
        references: earlier.iter().chain(&headers.message_id).cloned().collect(),
    };
    let warnings = warnings(senders, message, headers, follows_up, &to);
    let subject = vestibule_mail::reply_subject(&shorten(&headers.subject, MAX_SUBJECT_CHARS));
    let draft = DraftWrite {
        to,
        cc,
        subject,
        reply: Some(reply),
        ..draft
    };
    Ok(Proposal {
        warnings,
        source: Some(SourceMessage {
            from: headers.from.iter().take(5).cloned().collect(),
            date: heading.date,
            subject: shorten(&headers.subject, MAX_SUBJECT_CHARS),
            text: shorten(
                readable.folded.as_ref().unwrap_or(&readable.text),
                MAX_SOURCE_CHARS,
            ),
            link: links::thread(account, &heading.thread),
        }),
        ..Proposal::new(Write::Draft(draft), format!("thread {}", heading.thread))
    })
}

/// Whether a reply follows up on the owner's own mail to others. Anyone can put the owner's address
/// in From. Gmail's SENT is better proof, but it also marks what a contact form relays through the
/// account, and some forged mail.
fn is_owners(senders: &Senders, message: &Loaded, headers: &Headers) -> bool {
    let is_to_self = headers.to.iter().all(|recipient| senders.is_own(recipient));
    let is_from_other =
        message.has("INBOX") && !headers.from.iter().all(|author| senders.is_own(author));
    let is_contact_form = is_to_self && !headers.reply_to.is_empty();
    message.has("SENT") && !is_from_other && !is_contact_form
}

fn warnings(
    senders: &Senders,
    message: &Loaded,
    headers: &Headers,
    follows_up: bool,
    to: &[Mailbox],
) -> Vec<Warning> {
    let (recipients, authors) = (
        shorten(&list_mailboxes(to), 200),
        shorten(&list_mailboxes(&headers.from), 200),
    );
    let is_diverted = !follows_up
        && !to
            .iter()
            .all(|it| headers.from.iter().any(|author| author.is(&it.address)));
    let is_to_others = follows_up && !to.iter().all(|recipient| senders.is_own(recipient));
    let is_from_other = !headers.from.iter().all(|author| senders.is_own(author));
    let is_doubtful = is_to_others && (message.has("INBOX") || is_from_other);
    let passes_over_reply_to = follows_up
        && !headers
            .reply_to
            .iter()
            .all(|address| senders.is_own(address));
    let diverted = format!(
        "The message's Reply-To differs from its sender: this goes to {recipients}, and the \
         message is from {authors}."
    );
    let doubtful = format!(
        "The message is in Sent but {}, so you may not have written it. This goes to its \
         recipients: {recipients}.",
        if is_from_other {
            "from another address"
        } else {
            "also in Inbox"
        }
    );
    let all = [
        (is_diverted, true, diverted),
        (is_doubtful, true, doubtful),
        (
            passes_over_reply_to,
            false,
            "This follows up on your own message, so its Reply-To is not used.".to_owned(),
        ),
        (
            message.has("SPAM"),
            true,
            "The message is in Spam. A reply tells its sender that you read it.".to_owned(),
        ),
        (
            message.has("TRASH"),
            false,
            "The message is in the trash.".to_owned(),
        ),
    ];
    all.into_iter()
        .filter(|(applies, ..)| *applies)
        .map(|(_, severe, text)| Warning { severe, text })
        .collect()
}

fn reply_to(headers: &Headers, follows_up: bool, wished: &[Mailbox]) -> Result<Vec<Mailbox>> {
    let named = match (follows_up, headers.reply_to.is_empty()) {
        (true, _) => &headers.to,
        (false, true) => &headers.from,
        (false, false) => &headers.reply_to,
    };
    let to: Option<Vec<_>> = named.iter().map(writable).collect();
    let to = to
        .filter(|to| (1..=MAX_RECIPIENTS).contains(&to.len()))
        .ok_or_else(|| {
            Code::BadRequest.saying(
                "That message has no address that a reply can go to. Write a new draft with \
                `to` instead.",
            )
        })?;
    // The addresses are not repeated here: an error is not marked as untrusted, and the sender
    // chose them.
    if !wished
        .iter()
        .all(|wish| to.iter().any(|recipient| recipient.is(&wish.address)))
    {
        return Err(Code::BadRequest.saying(
            "A reply goes to the message's Reply-To or sender. Leave `to` out, and add others who \
             are on the message to `cc`.",
        ));
    }
    Ok(to)
}

/// With the names that the message gives them.
fn copy_to(headers: &Headers, wished: &[Mailbox], to: &[Mailbox]) -> Result<Vec<Mailbox>> {
    let on_message = || {
        [&headers.from, &headers.reply_to, &headers.to, &headers.cc]
            .into_iter()
            .flatten()
    };
    let others = wished
        .iter()
        .filter(|wish| !to.iter().any(|recipient| recipient.is(&wish.address)));
    let find = |wish: &Mailbox| {
        on_message()
            .find(|person| person.is(&wish.address))
            .and_then(writable)
            .ok_or_else(|| {
                Code::BadRequest.saying(format!(
                "{} is not on that message, so a reply cannot copy them. Remove them from `cc`, or \
                 write a new draft.",
                wish.address
            ))
            })
    };
    others.map(find).collect()
}

/// The mailbox if it can be written as it is, or else its bare address.
fn writable(mailbox: &Mailbox) -> Option<Mailbox> {
    let parse = |text: &str| {
        vestibule_mail::parse_recipient(text).filter(|parsed| parsed.address == mailbox.address)
    };
    parse(&mailbox.to_string()).or_else(|| parse(&mailbox.address))
}
