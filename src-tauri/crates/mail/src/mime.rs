//! Raw bytes to a tree of parts.
//!
//! `mail-parser` is driven one part at a time. Given a whole message it has no limit on parts or
//! nesting (deep nesting overflows the stack), and it ends a part at a boundary in the middle of a
//! line.

use std::borrow::Cow;

use mail_parser::decoders::base64::base64_decode;
use mail_parser::parsers::MessageStream;
use mail_parser::{ContentType, DateTime};
use vestibule_protocol::Mailbox;

use crate::fields::Fields;
use crate::limits::{MAX_MESSAGE_BYTES, MAX_PART_DEPTH};
use crate::notes::{Notes, Problem};
use crate::{Headers, charsets};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Part {
    /// `text/plain`, or the whole Content-Type value: its `format` and `delsp` are honoured, its
    /// charset is not.
    pub media_type: String,
    pub filename: Option<String>,
    pub is_attachment: bool,
    pub size: u64,
    /// Already UTF-8. `None` if not fetched or not text.
    pub text: Option<String>,
    pub children: Vec<Part>,
}

impl Part {
    /// The first child of a `message/rfc822` part: who wrote the enclosed message, when and to
    /// whom.
    pub fn enclosed_headers(headers: &Headers) -> Self {
        let list = |mailboxes: &[Mailbox]| {
            mailboxes
                .iter()
                .map(Mailbox::to_string)
                .collect::<Vec<_>>()
                .join(", ")
        };
        let date = headers
            .date
            .map(|date| DateTime::from_timestamp(date).to_rfc822())
            .unwrap_or_default();
        let lines = [
            ("From", list(&headers.from)),
            ("Date", date),
            ("Subject", headers.subject.clone()),
            ("To", list(&headers.to)),
            ("Cc", list(&headers.cc)),
        ];
        let text = lines
            .iter()
            .filter(|line| !line.1.is_empty())
            .map(|(name, value)| format!("{name}: {value}\n"));
        Self {
            media_type: "text/rfc822-headers".into(),
            text: Some(text.collect()),
            ..Self::default()
        }
    }

    /// `type/subtype` in lower case.
    pub(crate) fn essence(&self) -> String {
        match self.media_type.split(';').next().unwrap_or_default().trim() {
            "" => "text/plain".into(),
            essence => essence.to_ascii_lowercase(),
        }
    }

    pub(crate) fn name(&self) -> Option<&str> {
        self.filename.as_deref().filter(|name| !name.is_empty())
    }
}

pub(crate) fn is_message(essence: &str) -> bool {
    matches!(essence, "message/rfc822" | "message/global")
}

pub(crate) fn is_text(essence: &str) -> bool {
    essence.starts_with("text/") || (essence.starts_with("message/") && !is_message(essence))
}

pub(crate) fn parse<'a>(raw: &'a [u8], notes: &mut Notes) -> (Fields<'a>, Part) {
    if raw.len() > MAX_MESSAGE_BYTES {
        notes.report(Problem::MessageTooLarge);
    }
    let raw = raw.get(..MAX_MESSAGE_BYTES).unwrap_or(raw);
    let (fields, body) = Fields::split(
        raw.strip_prefix("\u{feff}".as_bytes()).unwrap_or(raw),
        notes,
    );
    if fields.is_empty() {
        notes.report(Problem::NoHeaders);
    }
    let root = part(&fields, body, "text/plain", 0, notes);
    (fields, root)
}

/// The children of a `message/rfc822` part.
pub(crate) fn enclosed(raw: &[u8], depth: usize, notes: &mut Notes) -> Vec<Part> {
    let (fields, body) = Fields::split(raw.trim_ascii_start(), notes);
    let headers = Part::enclosed_headers(&Headers::from_fields(&fields, notes));
    vec![headers, part(&fields, body, "text/plain", depth + 1, notes)]
}

fn part(fields: &Fields, body: &[u8], default_type: &str, depth: usize, notes: &mut Notes) -> Part {
    let content_type = fields.content_type("content-type", notes);
    let disposition = fields.content_type("content-disposition", notes);
    let parameter = |name| {
        content_type
            .as_ref()
            .and_then(|value| value.attribute(name))
    };
    let essence = content_type
        .as_ref()
        .and_then(|value| Some(format!("{}/{}", value.ctype(), value.subtype()?)));
    let mut part = Part {
        media_type: essence.unwrap_or_else(|| default_type.into()),
        filename: disposition
            .as_ref()
            .and_then(|d| d.attribute("filename"))
            .or(parameter("name"))
            .map(Into::into),
        is_attachment: disposition.as_ref().is_some_and(ContentType::is_attachment),
        ..Part::default()
    };
    if depth > MAX_PART_DEPTH {
        notes.report(Problem::NestedTooDeeply);
        return part;
    }
    if part.media_type.starts_with("multipart/") {
        let default_type = if part.media_type == "multipart/digest" {
            "message/rfc822"
        } else {
            "text/plain"
        };
        for section in sections(body, parameter("boundary").unwrap_or_default(), notes) {
            let (fields, body) = Fields::split(section, notes);
            part.children
                .push(self::part(&fields, body, default_type, depth + 1, notes));
        }
        if !part.children.is_empty() || notes.problems.contains(&Problem::TooManyParts) {
            return part;
        }
        part.media_type = "text/plain".into();
    }
    let bytes = decode(
        body,
        &fields.text("content-transfer-encoding", notes),
        notes,
    );
    part.size = bytes.len() as u64;
    if is_message(&part.media_type) {
        part.children = enclosed(&bytes, depth, notes);
    } else if is_text(&part.media_type)
        && (!part.is_attachment || depth == 0 || part.media_type == "text/calendar")
    {
        part.text = Some(charsets::decode(
            parameter("charset").unwrap_or_default(),
            &bytes,
        ));
        for name in ["format", "delsp"] {
            part.media_type
                .extend(parameter(name).map(|value| format!("; {name}={value}")));
        }
    }
    part
}

/// What lies between the boundary lines of a multipart.
fn sections<'a>(body: &'a [u8], boundary: &str, notes: &mut Notes) -> Vec<&'a [u8]> {
    let mut sections = Vec::new();
    let (mut start, mut offset) = (None, 0);
    for line in body.split_inclusive(|byte| *byte == b'\n') {
        let before = &body[start.unwrap_or(offset)..offset];
        offset += line.len();
        let tail = line
            .strip_prefix(b"--")
            .and_then(|line| line.strip_prefix(boundary.as_bytes()));
        let Some(tail @ (b"" | b"--")) = tail
            .filter(|_| !boundary.is_empty())
            .map(<[u8]>::trim_ascii)
        else {
            continue;
        };
        let before = before.strip_suffix(b"\n").unwrap_or(before);
        sections.extend(start.map(|_| before.strip_suffix(b"\r").unwrap_or(before)));
        if tail == b"--" {
            return sections;
        }
        if !notes.parts.spend(1) {
            notes.report(Problem::TooManyParts);
            return sections;
        }
        start = Some(offset);
    }
    notes.report(Problem::BrokenStructure);
    sections.extend(start.map(|start| &body[start..]));
    sections
}

fn decode<'a>(body: &'a [u8], encoding: &str, notes: &mut Notes) -> Cow<'a, [u8]> {
    let is_base64 = encoding.eq_ignore_ascii_case("base64");
    if !is_base64 && !encoding.eq_ignore_ascii_case("quoted-printable") {
        body.into()
    } else if !notes.decoded_bytes.spend(body.len()) {
        notes.report(Problem::MessageTooLarge);
        Cow::default()
    } else if is_base64 {
        base64_decode(body).map(Cow::Owned).unwrap_or_else(|| {
            // RFC 2045 has a reader skip what is not in the alphabet.
            notes.report(Problem::BrokenEncoding);
            let kept = body
                .iter()
                .copied()
                .filter(|byte| byte.is_ascii_alphanumeric() || b"+/=".contains(byte));
            base64_decode(&kept.collect::<Vec<_>>())
                .unwrap_or_default()
                .into()
        })
    } else {
        MessageStream::new(&escape_stray_equals(body))
            .decode_quoted_printable_mime(b"")
            .1
            .into_owned()
            .into()
    }
}

/// Senders leave `=` unescaped in links, and the decoder gives up on a whole part at the first
/// `==`.
fn escape_stray_equals(body: &[u8]) -> Vec<u8> {
    let mut pieces = body.split(|byte| *byte == b'=').peekable();
    let mut escaped = pieces.next().unwrap_or_default().to_vec();
    while let Some(piece) = pieces.next() {
        let is_escape = piece
            .get(..2)
            .is_some_and(|digits| digits.iter().all(u8::is_ascii_hexdigit));
        let next = piece.iter().find(|byte| !b" \t\r".contains(byte));
        let is_soft_break = next.map_or(pieces.peek().is_none(), |byte| *byte == b'\n');
        escaped.extend_from_slice(if is_escape || is_soft_break {
            b"="
        } else {
            b"=3D"
        });
        escaped.extend_from_slice(piece);
    }
    escaped
}
