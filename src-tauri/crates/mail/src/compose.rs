//! A draft as MIME.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use mail_builder::MessageBuilder;
use mail_builder::headers::address::Address;
use mail_builder::headers::raw::Raw;
use vestibule_protocol::{Mailbox, Original, Signature};

use crate::headers::is_message_id;
use crate::limits::MAX_REFERENCES;
use crate::plain::{one_line, unix_lines};

pub const MARKER_HEADER: &str = "X-Vestibule-Operation";

/// Message ids come without their angle brackets. One that could not stand in a header is left out.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Outgoing {
    pub from: Mailbox,
    pub to: Vec<Mailbox>,
    pub cc: Vec<Mailbox>,
    pub subject: String,
    pub text: String,
    pub signature: Option<Signature>,
    pub original: Option<Original>,
    pub reply_to: Option<Mailbox>,
    pub in_reply_to: Option<String>,
    pub references: Vec<String>,
}

impl Outgoing {
    pub(crate) fn written_in_reply_to(&self) -> Vec<String> {
        self.in_reply_to
            .iter()
            .filter(|id| is_message_id(id))
            .cloned()
            .collect()
    }

    pub(crate) fn written_references(&self) -> Vec<String> {
        let mut ids: Vec<_> = self
            .references
            .iter()
            .filter(|id| is_message_id(id))
            .cloned()
            .collect();
        if ids.len() > MAX_REFERENCES {
            ids.drain(1..=ids.len() - MAX_REFERENCES);
        }
        ids
    }

    /// The text as HTML. Gmail hard-wraps a draft that has only a plain part.
    pub(crate) fn html_twin(&self) -> String {
        let split = |original: Original| {
            Some((
                self.text.split_at_checked(original.start)?,
                original.is_quoted,
            ))
        };
        match self.original.and_then(split) {
            Some(((own, original), is_quoted)) => format!(
                "{}<br>{}",
                self.signed_html(own),
                original_html(original.trim_start_matches('\n'), is_quoted)
            ),
            None => self.signed_html(&self.text),
        }
    }

    /// `text` is the draft's, or the start of it.
    fn signed_html(&self, text: &str) -> String {
        let around =
            |it: &Signature| Some((text.get(..it.place.start)?, text.get(it.place.end..)?));
        let html = match self
            .signature
            .as_ref()
            .and_then(|signature| Some((signature, around(signature)?)))
        {
            // Gmail's editor and its "trimmed content" know a signature by these classes.
            Some((Signature { html, .. }, (before, after))) => format!(
                "{}<br><br><span class=\"gmail_signature_prefix\">-- </span><br><div dir=\"ltr\" \
                 class=\"gmail_signature\" data-smartmail=\"gmail_signature\">{html}</div>{}",
                html_lines(before),
                html_lines(after.strip_prefix('\n').unwrap_or(after))
            ),
            None => html_lines(text),
        };
        format!("<div dir=\"auto\">{html}</div>")
    }
}

/// In the markup by which Gmail draws a quote with its bar, and folds it away.
fn original_html(original: &str, is_quoted: bool) -> String {
    let (heading, text) = original
        .split_once(if is_quoted { "\n" } else { "\n\n" })
        .unwrap_or((original, ""));
    let html = match is_quoted {
        true => {
            let unquoted = text.lines().map(|line| {
                line.strip_prefix("> ")
                    .or(line.strip_prefix('>'))
                    .unwrap_or(line)
            });
            format!(
                "<blockquote class=\"gmail_quote\" style=\"margin:0 0 0 0.8ex;border-left:1px \
                 solid #ccc;padding-left:1ex\">{}</blockquote>",
                html_lines(&unquoted.collect::<Vec<_>>().join("\n"))
            )
        }
        false => format!("<br>{}", html_lines(text)),
    };
    let heading = format!(
        "<div dir=\"auto\" class=\"gmail_attr\">{}<br></div>",
        html_lines(heading)
    );
    format!("<div class=\"gmail_quote\">{heading}{html}</div>")
}

/// `text` with the plain form of the signature `html` after it. A signature that shows nothing is
/// left out.
pub fn sign(text: &str, html: &str) -> (String, Option<Signature>) {
    let (own, words) = (text.trim_end(), crate::html::words_only(html));
    if words.is_empty() && !html.to_lowercase().contains("<img") {
        return (text.to_owned(), None);
    }
    let signed = if words.is_empty() {
        own.to_owned()
    } else {
        format!("{own}\n\n-- \n{words}")
    };
    let signature = Signature {
        html: unix_lines(html),
        place: own.len()..signed.len(),
    };
    (signed, Some(signature))
}

/// The draft as `multipart/alternative`, with `marker` in [`MARKER_HEADER`] and the Message-ID.
pub fn compose(draft: &Outgoing, marker: &str) -> Vec<u8> {
    let marker = marker.replace(|c: char| !c.is_ascii_graphic() || "<>@".contains(c), "");
    let mut message = MessageBuilder::new()
        .message_id(format!("{marker}@vestibule.invalid"))
        .header(MARKER_HEADER, Raw::new(marker))
        .from(address(&draft.from));
    for (name, mailboxes) in [("To", &draft.to), ("Cc", &draft.cc)] {
        if !mailboxes.is_empty() {
            message = message.header(
                name,
                Address::new_list(mailboxes.iter().map(address).collect()),
            );
        }
    }
    if let Some(reply_to) = &draft.reply_to {
        message = message.reply_to(address(reply_to));
    }
    let subject = header_text(&draft.subject);
    message = if subject.contains("=?") {
        message.header("Subject", Raw::new(encoded_words(&subject)))
    } else {
        message.subject(subject)
    };
    if let ids @ [_, ..] = &draft.written_in_reply_to()[..] {
        message = message.in_reply_to(ids.to_vec());
    }
    if let ids @ [_, ..] = &draft.written_references()[..] {
        message = message.references(ids.to_vec());
    }
    let mut raw = Vec::new();
    message
        .text_body(unix_lines(&draft.text))
        .html_body(draft.html_twin())
        .serialize(&mut raw);
    raw
}

/// `Re: ` and the subject, unless it already begins so.
pub fn reply_subject(original: &str) -> String {
    with_prefix("Re:", original)
}

pub fn forward_subject(original: &str) -> String {
    with_prefix("Fwd:", original)
}

fn with_prefix(prefix: &str, original: &str) -> String {
    let subject = header_text(original);
    match subject
        .get(..prefix.len())
        .is_some_and(|start| start.eq_ignore_ascii_case(prefix))
    {
        true => subject,
        false => format!("{prefix} {subject}").trim_end().into(),
    }
}

/// The original below those of its `headers` that have a value, as Gmail forwards it.
pub fn forwarded(original_text: &str, headers: &[(&str, String)]) -> String {
    let mut text = "---------- Forwarded message ---------".to_owned();
    for (name, value) in headers.iter().filter(|(_, value)| !value.is_empty()) {
        text += &format!("\n{name}: {}", one_line(value));
    }
    format!("{text}\n\n{}", unix_lines(original_text).trim_end())
}

/// An attribution line, and the original with `> ` before each line.
pub fn quote(original_text: &str, from: &Mailbox, date: &str) -> String {
    let mut quoted = one_line(&format!("On {date}, {from} wrote:"));
    for line in unix_lines(original_text).trim_end().lines() {
        quoted.push_str(if line.is_empty() { "\n>" } else { "\n> " });
        quoted.push_str(line);
    }
    quoted
}

/// `text` with nothing in it that could end a header.
pub(crate) fn header_text(text: &str) -> String {
    text.replace(char::is_control, " ").trim().into()
}

fn address(mailbox: &Mailbox) -> Address<'static> {
    let name = mailbox
        .name
        .as_deref()
        .map(header_text)
        .filter(|name| !name.is_empty());
    // Readers decode an encoded word even in quotes. A final space makes the builder encode the
    // name instead.
    let name = name.map(|name| {
        if name.contains("=?") {
            name + " "
        } else {
            name
        }
    });
    Address::new_address(
        name,
        mailbox
            .address
            .replace(|c: char| c.is_control() || "<>".contains(c), ""),
    )
}

/// The builder leaves ASCII as it is, so text that looks like an encoded word would be decoded by
/// its reader.
fn encoded_words(text: &str) -> String {
    let mut words = Vec::new();
    let mut rest = text;
    while !rest.is_empty() {
        let (word, after) = rest.split_at(rest.floor_char_boundary(39));
        words.push(format!("=?utf-8?B?{}?=", STANDARD.encode(word)));
        rest = after;
    }
    words.join(" ")
}

fn html_lines(text: &str) -> String {
    unix_lines(text)
        .split('\n')
        .map(html_line)
        .collect::<Vec<_>>()
        .join("<br>")
}

fn html_line(line: &str) -> String {
    let mut html = String::with_capacity(line.len());
    let mut space_would_collapse = true;
    for c in html_escape::encode_text(line).chars() {
        match c {
            ' ' if space_would_collapse => html.push_str("&nbsp;"),
            '\t' => html.push_str("<span style=\"white-space:pre\">\t</span>"),
            _ => html.push(c),
        }
        space_would_collapse = c == ' ' && !space_would_collapse;
    }
    html
}
