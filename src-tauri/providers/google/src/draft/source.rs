//! The message that a draft answers or forwards.

use crate::links;
use crate::mail::{Content, Loaded};
use jiff::tz::TimeZone;
use vestibule_custody::ConnectedAccount;
use vestibule_mail::Headers;
use vestibule_protocol::{Code, DraftWrite, Original, Result, SourceMessage, shorten};

const MAX_SHOWN_CHARS: usize = 8_000;
const MAX_SUBJECT_CHARS: usize = 2_000;
/// Stands in a draft for a secret of the original. A marker's reference would mean nothing to its
/// readers.
const WITHHELD: &str = "[withheld]";

pub struct Source<'a> {
    account: &'a ConnectedAccount,
    pub message: &'a Loaded,
    pub content: &'a Content,
    /// Secrets are withheld from the agent, so it must not pass them on either.
    withholds_secrets: bool,
}

impl<'a> Source<'a> {
    pub fn new(
        account: &'a ConnectedAccount,
        message: &'a Loaded,
        content: &'a Content,
        withholds_secrets: bool,
    ) -> Result<Self> {
        for (label, what) in [("DRAFT", "a draft"), ("CHAT", "a chat")] {
            if message.has(label) {
                let advice =
                    format!("That message is {what}. Choose mail that was sent or received.");
                return Err(Code::BadRequest.saying(advice));
            }
        }
        Ok(Self {
            account,
            message,
            content,
            withholds_secrets,
        })
    }

    pub fn headers(&self) -> &'a Headers {
        &self.content.readable.headers
    }

    pub fn subject(&self) -> String {
        shorten(&self.headers().subject, MAX_SUBJECT_CHARS)
    }

    /// In this machine's time zone, as a mail program would write it.
    pub fn date(&self) -> String {
        let date = self
            .message
            .heading
            .date
            .map(|date| date.to_zoned_datetime(TimeZone::system()));
        date.map(|date| date.strftime("%a, %-d %b %Y at %H:%M %Z").to_string())
            .unwrap_or_default()
    }

    /// A text of the message, as the agent may pass it on.
    pub fn passed_on(&self, text: &str) -> String {
        match self.withholds_secrets {
            true => self.content.secrets().mask(text, |_| WITHHELD.to_owned()),
            false => text.to_owned(),
        }
    }

    /// For the owner, who sees all of it.
    pub fn shown(&self) -> SourceMessage {
        let (heading, readable) = (&self.message.heading, &self.content.readable);
        SourceMessage {
            from: self.headers().from.iter().take(5).cloned().collect(),
            date: heading.date,
            subject: self.subject(),
            text: shorten(
                readable.folded.as_ref().unwrap_or(&readable.text),
                MAX_SHOWN_CHARS,
            ),
            link: links::thread(self.account, &heading.thread),
        }
    }
}

/// Ends the draft with the text of another message.
pub fn append_original(draft: &mut DraftWrite, original: &str, is_quoted: bool) {
    let own = draft.body.trim_end();
    draft.original = Some(Original {
        start: own.len(),
        is_quoted,
    });
    draft.body = format!("{own}\n\n{original}");
}
