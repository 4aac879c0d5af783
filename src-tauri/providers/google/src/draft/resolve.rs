//! From an agent's arguments to the exact draft that the owner is asked about.

use super::known::written_to;
use super::sender::Senders;
use super::{given, reply};
use crate::mail::AgentView;
use vestibule_custody::Reader;
use vestibule_ledger::Proposal;
use vestibule_protocol::tools::MailDraft;
use vestibule_protocol::{Code, DraftWrite, Mailbox, Result, Warning, Write, reveal_line, shorten};
use vestibule_toolkit::Context;

pub const MAX_RECIPIENTS: usize = 100;
const MAX_SUBJECT_CHARS: usize = 500;
const MAX_BODY_BYTES: usize = 128 * 1024;

/// An agent's arguments, checked.
pub struct Wish {
    pub to: Vec<Mailbox>,
    pub cc: Vec<Mailbox>,
    pub subject: String,
    pub body: String,
}

/// `agent` is `None` for the owner's own test draft, which is no reply.
pub async fn resolve(
    agent: Option<&Context<'_>>,
    reader: &Reader,
    request: &MailDraft,
) -> Result<Proposal> {
    let wish = Wish::of(request)?;
    let (mut proposal, known) = match given(&request.reply_to_message).zip(agent) {
        Some((id, context)) => {
            let (senders, (view, (message, content))) =
                tokio::try_join!(Senders::of(reader), AgentView::find(context, reader, id))?;
            if view.withholds_from_subject(&content) {
                context.note_refusal("A reply to a message with a secret in its subject.");
                return Err(Code::BadRequest.saying(
                    "That message's subject holds something that is \
                    withheld, and a reply would repeat it. Write a new draft with `to` and \
                    `subject` instead.",
                ));
            }
            let proposal = reply::propose(&senders, wish, &message, &content)?;
            let known = written_to(reader, recipients(super::of(&proposal.write)?)).await;
            (proposal, known)
        }
        None => {
            if wish.to.is_empty() {
                return Err(Code::BadRequest.saying(
                    "Give at least one address in `to`, or `reply_to_message` for a reply.",
                ));
            }
            let (senders, known) = tokio::join!(
                Senders::of(reader),
                written_to(reader, wish.to.iter().chain(&wish.cc).collect())
            );
            (propose_new(&senders?, wish), known)
        }
    };
    if known.iter().any(|(_, known)| known.is_none()) {
        proposal.warnings.push(Warning {
            severe: false,
            text: "Not every recipient could be checked against your sent mail.".to_owned(),
        });
    }
    proposal.new_recipients = known
        .into_iter()
        .filter(|(_, known)| *known == Some(false))
        .map(|(address, _)| address)
        .collect();
    Ok(proposal)
}

fn propose_new(
    senders: &Senders,
    Wish {
        to,
        cc,
        subject,
        body,
    }: Wish,
) -> Proposal {
    let begun = senders.begin_draft(
        senders.default_alias(),
        body,
        senders.account.options.signature,
    );
    let draft = DraftWrite {
        to,
        cc,
        subject,
        ..begun
    };
    let mut addresses: Vec<_> = draft
        .to
        .iter()
        .map(|mailbox| mailbox.address.to_lowercase())
        .collect();
    addresses.sort();
    Proposal::new(Write::Draft(draft), format!("to {}", addresses.join(" ")))
}

impl Wish {
    fn of(request: &MailDraft) -> Result<Self> {
        let subject = request.subject.as_deref().unwrap_or_default();
        if subject.contains(|c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}')) {
            return Err(Code::BadRequest.saying(
                "`subject` has a line break or a control character. Give it as one line.",
            ));
        }
        if subject.chars().count() > MAX_SUBJECT_CHARS {
            return Err(
                Code::TooLarge.saying(format!("Keep `subject` to {MAX_SUBJECT_CHARS} characters."))
            );
        }
        if request.body.len() > MAX_BODY_BYTES {
            return Err(
                Code::TooLarge.saying(format!("Keep `body` to {} KB.", MAX_BODY_BYTES / 1024))
            );
        }
        let body = request.body.replace("\r\n", "\n").replace('\r', "\n");
        if body.contains(|c: char| c.is_control() && !matches!(c, '\n' | '\t')) {
            return Err(Code::BadRequest
                .saying("`body` has a control character, which mail cannot carry. Remove it."));
        }
        Ok(Self {
            to: parse_list("to", &request.to)?,
            cc: parse_list("cc", &request.cc)?,
            subject: subject.trim().to_owned(),
            body,
        })
    }
}

fn parse_list(field: &str, texts: &Option<Vec<String>>) -> Result<Vec<Mailbox>> {
    let texts = texts.as_deref().unwrap_or_default();
    if texts.len() > MAX_RECIPIENTS {
        return Err(
            Code::TooLarge.saying(format!("Keep `{field}` to {MAX_RECIPIENTS} recipients."))
        );
    }
    let parse = |text: &String| {
        vestibule_mail::parse_recipient(text).ok_or_else(|| {
            Code::BadRequest.saying(format!(
                "`{field}` has an entry that is not one recipient: {}. Give each as a@example.com \
                 or Name <a@example.com>, with no line break, and put a name that has a comma in \
                 double quotes.",
                reveal_line(&shorten(text, 80))
            ))
        })
    };
    texts.iter().map(parse).collect()
}

fn recipients(draft: &DraftWrite) -> Vec<&Mailbox> {
    draft.to.iter().chain(&draft.cc).collect()
}
