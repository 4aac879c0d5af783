//! A forward: the agent's note, and below it the original's headers and text.

use super::sender::Senders;
use super::source::{Source, append_original};
use super::wish::Wish;
use vestibule_ledger::Proposal;
use vestibule_protocol::{
    Code, DraftWrite, Remarks, Result, Warning, Write, list_mailboxes, shorten,
};

const MAX_ORIGINAL_BYTES: usize = 256 * 1024;
const MAX_NAMED_ATTACHMENTS: usize = 20;

pub fn propose(senders: &Senders, wish: Wish, source: &Source) -> Result<Proposal> {
    let (readable, headers) = (&source.content.readable, source.headers());
    if readable.text.len() > MAX_ORIGINAL_BYTES {
        return Err(Code::TooLarge.saying(
            "That message is too long to forward here. The owner can forward it in Gmail.",
        ));
    }
    let heading = [
        ("From", list_mailboxes(&headers.from)),
        ("Date", source.date()),
        ("Subject", source.subject()),
        ("To", list_mailboxes(&headers.to)),
        ("Cc", list_mailboxes(&headers.cc)),
    ];
    let original = vestibule_mail::forwarded(&readable.text, &heading);
    let passed_on = source.passed_on(&original);

    let (options, alias) = (
        &senders.account.options,
        wish.alias(senders, || senders.default_alias())?,
    );
    let Wish {
        to,
        cc,
        subject,
        body,
        ..
    } = wish;
    let mut draft = DraftWrite {
        to,
        cc,
        subject: if subject.is_empty() {
            vestibule_mail::forward_subject(&source.subject())
        } else {
            subject
        },
        forwards: Some(source.message.heading.id.clone()),
        remarks: Remarks {
            left_behind: attachment_names(source),
            ..Remarks::default()
        },
        ..senders.begin_draft(alias, body, options.signature && !options.unsigned_replies)
    };
    append_original(&mut draft, &passed_on, false);

    let notes = [
        (
            passed_on != original,
            "Its codes, sign-in links or keys are withheld from this agent, so the forward has \
             [withheld] in their place.",
        ),
        (
            !readable.problems.is_empty(),
            "Not all of the original could be read, so the forward may lack some of it.",
        ),
    ];
    let notes = notes.into_iter().filter(|(applies, _)| *applies);
    Ok(Proposal {
        warnings: notes
            .map(|(_, text)| Warning {
                severe: false,
                text: text.to_owned(),
            })
            .collect(),
        source: Some(source.shown()),
        ..Proposal::new(
            Write::Draft(draft),
            format!("forward {}", source.message.heading.id),
        )
    })
}

fn attachment_names(source: &Source) -> Vec<String> {
    let attachments = &source.content.readable.attachments;
    let named = attachments
        .iter()
        .take(MAX_NAMED_ATTACHMENTS)
        .map(|attachment| match attachment.name.as_str() {
            "" => "(no name)".to_owned(),
            name => shorten(&source.passed_on(name), 100),
        });
    let rest = attachments.len().saturating_sub(MAX_NAMED_ATTACHMENTS);
    named
        .chain((rest > 0).then(|| format!("… and {rest} more")))
        .collect()
}
