//! From an agent's arguments to the exact draft that the owner is asked about.

use super::{given, reply};
use crate::custody::Session;
use crate::ledger::Proposal;
use crate::providers::google::mail::Mailbox as Mail;
use crate::providers::google::rest::gmail::{self, SendAs};
use futures::future::join_all;
use vestibule_protocol::tools::MailDraft;
use vestibule_protocol::{Code, DraftWrite, Grant, Mailbox, Result, Warning, Write, reveal_line, shorten};

pub const MAX_RECIPIENTS: usize = 100;
const MAX_SUBJECT_CHARS: usize = 500;
const MAX_BODY_BYTES: usize = 128 * 1024;
/// Each costs a search.
const MAX_RECIPIENTS_LOOKED_UP: usize = 20;

/// An agent's arguments, checked.
pub struct Wish {
    pub to: Vec<Mailbox>,
    pub cc: Vec<Mailbox>,
    pub subject: String,
    pub body: String,
}

pub async fn resolve(session: &Session, request: &MailDraft) -> Result<Proposal> {
    let wish = Wish::of(request)?;
    let (mut proposal, known) = match given(&request.reply_to_message) {
        Some(id) => {
            let mail = Mail::of(session);
            let (aliases, (message, content)) = tokio::try_join!(aliases(session), mail.message(id))?;
            let proposal = reply::propose(&session.account, &aliases, wish, &message, &content)?;
            let known = written_to(session, recipients(super::of(&proposal.write)?)).await;
            (proposal, known)
        }
        None => {
            if wish.to.is_empty() {
                return Err(
                    Code::BadRequest.saying("Give at least one address in `to`, or `reply_to_message` for a reply.")
                );
            }
            let (aliases, known) =
                tokio::join!(aliases(session), written_to(session, wish.to.iter().chain(&wish.cc).collect()));
            (propose_new(session, &aliases?, wish), known)
        }
    };
    if known.iter().any(|(_, known)| known.is_none()) {
        proposal.warnings.push(Warning {
            severe: false,
            text: "Not every recipient could be checked against your sent mail.".to_owned(),
        });
    }
    proposal.new_recipients =
        known.into_iter().filter(|(_, known)| *known == Some(false)).map(|(address, _)| address).collect();
    Ok(proposal)
}

fn propose_new(session: &Session, aliases: &[SendAs], wish: Wish) -> Proposal {
    let alias = aliases.iter().find(|alias| alias.is_default);
    let body = signed(&session.account, alias, wish.body);
    let draft = DraftWrite {
        from: sender(&session.account, alias),
        to: wish.to,
        cc: wish.cc,
        subject: wish.subject,
        body,
        reply: None,
    };
    let mut addresses: Vec<_> = draft.to.iter().map(|mailbox| mailbox.address.to_lowercase()).collect();
    addresses.sort();
    Proposal::new(Write::Draft(draft), format!("to {}", addresses.join(" ")))
}

impl Wish {
    fn of(request: &MailDraft) -> Result<Self> {
        let subject = request.subject.as_deref().unwrap_or_default();
        if subject.contains(|c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}')) {
            return Err(
                Code::BadRequest.saying("`subject` has a line break or a control character. Give it as one line.")
            );
        }
        if subject.chars().count() > MAX_SUBJECT_CHARS {
            return Err(Code::TooLarge.saying(format!("Keep `subject` to {MAX_SUBJECT_CHARS} characters.")));
        }
        if request.body.len() > MAX_BODY_BYTES {
            return Err(Code::TooLarge.saying(format!("Keep `body` to {} KB.", MAX_BODY_BYTES / 1024)));
        }
        let body = request.body.replace("\r\n", "\n").replace('\r', "\n");
        if body.contains(|c: char| c.is_control() && !matches!(c, '\n' | '\t')) {
            return Err(Code::BadRequest.saying("`body` has a control character, which mail cannot carry. Remove it."));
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
        return Err(Code::TooLarge.saying(format!("Keep `{field}` to {MAX_RECIPIENTS} recipients.")));
    }
    let parse = |text: &String| {
        vestibule_mail::parse_recipient(text).ok_or_else(|| {
            Code::BadRequest.saying(format!(
                "`{field}` has an entry that is not one recipient: {}. Give each as a@example.com or Name <a@example.com>, \
                 with no line break, and put a name that has a comma in double quotes.",
                reveal_line(&shorten(text, 80))
            ))
        })
    };
    texts.iter().map(parse).collect()
}

fn recipients(draft: &DraftWrite) -> Vec<&Mailbox> {
    draft.to.iter().chain(&draft.cc).collect()
}

/// The addresses that the owner may write from. An account that cannot read mail cannot list them.
async fn aliases(session: &Session) -> Result<Vec<SendAs>> {
    if !session.account.capabilities.contains(&Grant::MailRead) {
        return Ok(Vec::new());
    }
    let mut aliases = gmail::aliases(session).await?;
    aliases.retain(|alias| alias.is_primary || alias.verification_status == "accepted");
    Ok(aliases)
}

pub fn sender(account: &crate::accounts::StoredAccount, alias: Option<&SendAs>) -> Mailbox {
    match alias {
        Some(alias) => Mailbox {
            name: Some(alias.display_name.clone()).filter(|name| !name.is_empty()),
            address: alias.send_as_email.clone(),
        },
        None => Mailbox { name: None, address: account.name.clone() },
    }
}

pub fn signed(account: &crate::accounts::StoredAccount, alias: Option<&SendAs>, body: String) -> String {
    let signature =
        alias.filter(|_| account.options.signature).map(|alias| vestibule_mail::html_to_text(&alias.signature).text);
    match signature.as_deref().map(str::trim) {
        Some(signature) if !signature.is_empty() => format!("{}\n\n-- \n{signature}", body.trim_end()),
        _ => body,
    }
}

/// For each address, whether the owner has sent mail to it, where that can be found out.
async fn written_to(session: &Session, recipients: Vec<&Mailbox>) -> Vec<(String, Option<bool>)> {
    let can_search = session.account.capabilities.contains(&Grant::MailRead);
    let look_up = async |(place, mailbox): (usize, &Mailbox)| {
        let known = if mailbox.is(&session.account.name) {
            Some(true)
        } else if can_search && place < MAX_RECIPIENTS_LOOKED_UP {
            let query = format!("in:sent to:\"{}\"", mailbox.address);
            gmail::search(session, Some(&query), 1, None).await.ok().map(|page| !page.items.is_empty())
        } else {
            None
        };
        (mailbox.address.clone(), known)
    };
    join_all(recipients.into_iter().enumerate().map(look_up).collect::<Vec<_>>()).await
}
