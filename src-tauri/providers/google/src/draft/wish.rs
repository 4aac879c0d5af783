//! The checks on what an agent or the owner gives for a draft.

use super::given;
use super::sender::Senders;
use crate::api::SendAs;
use vestibule_protocol::tools::MailDraft;
use vestibule_protocol::{Code, Mailbox, Result, reveal_line, shorten};

pub const MAX_RECIPIENTS: usize = 100;
const MAX_SUBJECT_CHARS: usize = 500;
const MAX_BODY_BYTES: usize = 128 * 1024;

/// The arguments, checked.
pub struct Wish {
    pub from: Option<Mailbox>,
    pub to: Vec<Mailbox>,
    pub cc: Vec<Mailbox>,
    pub to_all: bool,
    pub subject: String,
    pub body: String,
}

impl Wish {
    pub fn of(request: &MailDraft) -> Result<Self> {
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
            from: parse_list(
                "from",
                &given(&request.from).map(|from| vec![from.to_owned()]),
            )?
            .pop(),
            to_all: request.reply_all == Some(true),
            to: parse_list("to", &request.to)?,
            cc: parse_list("cc", &request.cc)?,
            subject: subject.trim().to_owned(),
            body,
        })
    }
    /// The alias that it names, or else the `usual` one.
    pub fn alias<'a>(
        &self,
        senders: &'a Senders,
        usual: impl FnOnce() -> Option<&'a SendAs>,
    ) -> Result<Option<&'a SendAs>> {
        self.from
            .as_ref()
            .map_or_else(|| Ok(usual()), |from| senders.chosen(from))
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
