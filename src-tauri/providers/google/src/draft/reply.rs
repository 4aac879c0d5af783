//! A reply takes its thread, subject and people from the message that it answers. The agent can
//! only add to its Cc, and the owner is shown that it did.

use super::domains::are_colleagues;
use super::sender::Senders;
use super::source::{Source, append_original};
use super::wish::{MAX_RECIPIENTS, Wish};
use crate::mail::Loaded;
use vestibule_ledger::Proposal;
use vestibule_mail::Headers;
use vestibule_protocol::{
    ApiRoute, Code, DraftWrite, Mailbox, Remarks, ReplyBinding, Result, Warning, Write,
    list_mailboxes, shorten,
};

const MAX_QUOTED_CHARS: usize = 20_000;
const DIVERTED: &str = "The message's Reply-To differs from its sender";
const DOUBTFUL: &str = "The message is in Sent but";
const UNREAD_REPLY_TO: &str = "The message's Reply-To cannot be read on this route, so this goes \
    to its sender.";

pub fn propose(senders: &Senders, wish: Wish, source: &Source) -> Result<Proposal> {
    let (options, message, headers) = (&senders.account.options, source.message, source.headers());
    let follows_up = is_owners(senders, message, headers);
    let to = reply_to(senders, headers, follows_up)?;
    let mut on_original = others_on(senders, headers, &to);
    let (cc, added_by_agent) = copy_to(headers, &wish, &to, &on_original)?;
    // A Reply-To takes the author's place even in a reply to all, so they are named as left out.
    for author in headers.from.iter().take(MAX_RECIPIENTS) {
        if !senders.is_own(author) && !is_among(&on_original, author) {
            on_original.push(author.clone());
        }
    }
    let alias = wish.alias(senders, || match follows_up {
        true => senders.among(headers.from.iter().map(|mailbox| &mailbox.address)),
        false => senders.among(
            headers
                .to
                .iter()
                .chain(&headers.cc)
                .map(|it| &it.address)
                .chain(&source.content.delivered_to),
        ),
    })?;

    let earlier = if headers.references.is_empty() {
        &headers.in_reply_to
    } else {
        &headers.references
    };
    let reply = ReplyBinding {
        message: message.heading.id.clone(),
        thread: message.heading.thread.clone(),
        in_reply_to: headers.message_id.clone(),
        references: earlier.iter().chain(&headers.message_id).cloned().collect(),
    };
    let warnings = warnings(senders, message, headers, follows_up, &to);
    let mut draft = DraftWrite {
        to,
        cc,
        subject: vestibule_mail::reply_subject(&source.subject()),
        reply: Some(reply),
        remarks: Remarks {
            on_original,
            added_by_agent,
            ..Remarks::default()
        },
        ..senders.begin_draft(
            alias,
            wish.body,
            options.signature && !options.unsigned_replies,
        )
    };
    // On the other route Google adds a quote of its own.
    if options.quote && draft.route == ApiRoute::Rest {
        let text = shorten(
            &source.passed_on(&source.content.readable.text),
            MAX_QUOTED_CHARS,
        );
        let author = headers.from.first().cloned().unwrap_or_default();
        append_original(
            &mut draft,
            &vestibule_mail::quote(&text, &author, &source.date()),
            true,
        );
    }
    Ok(Proposal {
        warnings,
        source: Some(source.shown()),
        ..Proposal::new(
            Write::Draft(draft),
            format!("thread {}", message.heading.thread),
        )
    })
}

/// Whether a warning speaks of where the message itself sends its reply.
pub fn is_about_recipients(warning: &Warning) -> bool {
    [DIVERTED, DOUBTFUL, UNREAD_REPLY_TO]
        .iter()
        .any(|opening| warning.text.starts_with(opening))
}

/// Whether writing to `recipient` reaches `author`: it is their address, or another of their
/// organisation's, as with a help desk. What comes from the owner's own address may be a contact
/// form's, or forged, so there only the address itself will do.
pub fn reaches(senders: &Senders, recipient: &Mailbox, author: &Mailbox) -> bool {
    author.is(&recipient.address)
        || (!senders.is_own(author) && are_colleagues(&author.address, &recipient.address))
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
        && !to.iter().all(|it| {
            headers
                .from
                .iter()
                .any(|author| reaches(senders, it, author))
        });
    let is_to_others = follows_up && !to.iter().all(|recipient| senders.is_own(recipient));
    let is_from_other = !headers.from.iter().all(|author| senders.is_own(author));
    let is_doubtful = is_to_others && (message.has("INBOX") || is_from_other);
    let passes_over_reply_to = follows_up
        && !headers
            .reply_to
            .iter()
            .all(|address| senders.is_own(address));
    let diverted =
        format!("{DIVERTED}: this goes to {recipients}, and the message is from {authors}.");
    let doubtful = format!(
        "{DOUBTFUL} {}, so you may not have written it. This goes to its \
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
            message.heading.lacks_reply_to && !follows_up,
            false,
            UNREAD_REPLY_TO.to_owned(),
        ),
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

fn reply_to(senders: &Senders, headers: &Headers, follows_up: bool) -> Result<Vec<Mailbox>> {
    let named = match (follows_up, headers.reply_to.is_empty()) {
        (true, _) => &headers.to,
        (false, true) => &headers.from,
        (false, false) => &headers.reply_to,
    };
    let has_others = named.iter().any(|person| !senders.is_own(person));
    let to: Option<Vec<_>> = named
        .iter()
        .filter(|person| !(has_others && senders.is_own(person)))
        .map(writable)
        .collect();
    to.filter(|to| (1..=MAX_RECIPIENTS).contains(&to.len()))
        .ok_or_else(|| {
            Code::BadRequest.saying(
                "That message has no address that a reply can go to. Write a new \
            draft with `to` instead.",
            )
        })
}

/// `to`, and the message's recipients but for the owner, each once.
fn others_on(senders: &Senders, headers: &Headers, to: &[Mailbox]) -> Vec<Mailbox> {
    let mut others: Vec<Mailbox> = Vec::new();
    for person in to.iter().chain(&headers.to).chain(&headers.cc) {
        if !senders.is_own(person) && !is_among(&others, person) {
            others.push(person.clone());
        }
    }
    others
}

fn is_among(people: &[Mailbox], person: &Mailbox) -> bool {
    people.iter().any(|other| other.is(&person.address))
}

/// The Cc, with the names that the message gives them, and the addresses that it does not have.
fn copy_to(
    headers: &Headers,
    wish: &Wish,
    to: &[Mailbox],
    on_original: &[Mailbox],
) -> Result<(Vec<Mailbox>, Vec<String>)> {
    let (mut cc, mut added) = (Vec::new(), Vec::new());
    if wish.to_all {
        cc.extend(
            on_original
                .iter()
                .filter(|person| !is_among(to, person))
                .filter_map(writable),
        );
        if cc.len() > MAX_RECIPIENTS
            || ["to", "cc"]
                .iter()
                .any(|list| headers.cut_lists.contains(list))
        {
            return Err(Code::TooLarge.saying(format!(
                "That message has more than {MAX_RECIPIENTS} recipients. Leave `reply_all` out, \
                 and name some in `cc`."
            )));
        }
    }
    // The addresses are not repeated here: an error is not marked as untrusted, and the sender
    // chose them.
    if !wish
        .to
        .iter()
        .all(|person| is_among(to, person) || is_among(&cc, person))
    {
        return Err(Code::BadRequest.saying(
            "A reply goes to the message's Reply-To or sender. Leave `to` out, and use \
             `reply_all` or `cc` for others.",
        ));
    }
    for person in &wish.cc {
        if is_among(to, person) || is_among(&cc, person) {
            continue;
        }
        let mut on_message = [&headers.from, &headers.reply_to, &headers.to, &headers.cc]
            .into_iter()
            .flatten();
        match on_message.find(|known| known.is(&person.address)) {
            Some(known) => cc.push(writable(known).unwrap_or_else(|| person.clone())),
            None => {
                added.push(person.address.clone());
                cc.push(person.clone());
            }
        }
    }
    Ok((cc, added))
}

/// The mailbox if it can be written as it is, or else its bare address.
fn writable(mailbox: &Mailbox) -> Option<Mailbox> {
    let parse = |text: &str| {
        vestibule_mail::parse_recipient(text).filter(|parsed| parsed.address == mailbox.address)
    };
    parse(&mailbox.to_string()).or_else(|| parse(&mailbox.address))
}
