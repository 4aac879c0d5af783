//! A stored message, taken apart once when it arrives.

use mail_parser::{
    Address, Header, HeaderValue, MessageParser, MimeHeaders, PartType, parsers::MessageStream,
};

const DEEPEST_PART: usize = 50;

/// A message or draft as its reader would see it. Addresses are bare, and lines end in `\n`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Decoded {
    /// The draft's id for a draft, otherwise the message's.
    pub id: String,
    pub message: String,
    pub thread: String,
    /// The address of the mailbox that holds it.
    pub account: String,
    pub from: String,
    pub to: Vec<String>,
    pub cc: Vec<String>,
    pub bcc: Vec<String>,
    /// The addresses of these that have a name, each with it.
    pub names: Vec<(String, String)>,
    pub subject: String,
    pub text: String,
    pub html: Option<String>,
    /// Names and decoded values, display names included.
    pub headers: Vec<(String, String)>,
    pub raw: Vec<u8>,
}

impl Decoded {
    pub fn header(&self, name: &str) -> Option<&str> {
        find_header(&self.headers, name)
    }

    pub(super) fn of(raw: &[u8]) -> Self {
        let Some(parsed) = parse(raw) else {
            return Self {
                raw: raw.into(),
                ..Self::default()
            };
        };
        let bare = |list: Option<&Address>| -> Vec<String> {
            list.into_iter()
                .flat_map(Address::iter)
                .map(|one| one.address().unwrap_or_default().into())
                .collect()
        };
        let people = [parsed.from(), parsed.to(), parsed.cc()]
            .into_iter()
            .flatten()
            .flat_map(Address::iter);
        let html = parsed
            .html_bodies()
            .find(|part| matches!(part.body, PartType::Html(_)));
        Self {
            from: bare(parsed.from()).concat(),
            to: bare(parsed.to()),
            cc: bare(parsed.cc()),
            bcc: bare(parsed.bcc()),
            names: people
                .filter_map(|one| Some((one.address()?.into(), one.name()?.into())))
                .collect(),
            subject: parsed.subject().unwrap_or_default().into(),
            text: parsed
                .body_text(0)
                .unwrap_or_default()
                .replace("\r\n", "\n"),
            html: html
                .and_then(|part| part.text_contents())
                .map(|html| html.replace("\r\n", "\n")),
            headers: parsed
                .headers()
                .iter()
                .map(|header| decode_header(raw, header))
                .collect(),
            raw: raw.into(),
            ..Self::default()
        }
    }
}

#[derive(Default)]
pub(super) struct Part {
    pub mime: String,
    pub filename: String,
    pub headers: Vec<(String, String)>,
    /// Text is already UTF-8 here, whatever charset the headers still name.
    pub data: Vec<u8>,
    pub children: Vec<Part>,
}

impl Part {
    fn of(message: &mail_parser::Message, index: u32, depth: usize) -> Option<Self> {
        let part = message.part(index).filter(|_| depth < DEEPEST_PART)?;
        let children = match &part.body {
            PartType::Multipart(parts) => parts
                .iter()
                .filter_map(|part| Self::of(message, *part, depth + 1))
                .collect(),
            PartType::Message(inner) => Self::of(inner, 0, depth + 1).into_iter().collect(),
            _ => Vec::new(),
        };
        let mime = part
            .content_type()
            .and_then(|kind| Some(format!("{}/{}", kind.ctype(), kind.subtype()?)));
        Some(Self {
            mime: mime.map_or("text/plain".into(), |mime| mime.to_lowercase()),
            filename: part.attachment_name().unwrap_or_default().into(),
            headers: part
                .headers
                .iter()
                .map(|header| decode_header(&message.raw_message, header))
                .collect(),
            data: part.contents().into(),
            children,
        })
    }

    pub fn has_file(&self, named: &str) -> bool {
        (!self.filename.is_empty() && self.filename.to_lowercase().contains(named))
            || self.children.iter().any(|child| child.has_file(named))
    }
}

#[derive(Default)]
pub(super) struct Message {
    pub id: String,
    pub thread: String,
    pub labels: Vec<String>,
    /// Seconds since the epoch.
    pub date: i64,
    pub history: u64,
    pub raw: Vec<u8>,
    pub root: Part,
    pub snippet: String,
    /// People, subject and text in lower case, for searches.
    pub words: String,
}

impl Message {
    /// Takes any bytes. What is not mail becomes one part of plain text.
    pub fn of(raw: Vec<u8>) -> Self {
        let parts = |parsed: mail_parser::Message| {
            Some((
                Part::of(&parsed, 0, 0)?,
                parsed.body_text(0).unwrap_or_default().into_owned(),
            ))
        };
        let parsed = std::panic::catch_unwind(|| parse(&raw).and_then(parts))
            .ok()
            .flatten();
        let (root, text) = parsed.unwrap_or_else(|| {
            let text = String::from_utf8_lossy(&raw).into_owned();
            (
                Part {
                    mime: "text/plain".into(),
                    data: text.clone().into(),
                    ..Part::default()
                },
                text,
            )
        });
        let opening = text
            .split_whitespace()
            .flat_map(|word| word.chars().chain([' ']))
            .take(200)
            .collect::<String>();
        let snippet =
            html_escape::encode_double_quoted_attribute(opening.trim_end()).replace('\'', "&#39;");
        let searched = ["From", "To", "Cc", "Subject"]
            .map(|name| find_header(&root.headers, name).unwrap_or_default());
        let words = format!("{} {text}", searched.join(" ")).to_lowercase();
        Self {
            raw,
            root,
            snippet,
            words,
            ..Self::default()
        }
    }

    pub fn has(&self, label: &str) -> bool {
        self.labels
            .iter()
            .any(|held| held.eq_ignore_ascii_case(label))
    }

    /// Empty when the header is missing.
    pub fn header(&self, name: &str) -> &str {
        find_header(&self.root.headers, name).unwrap_or_default()
    }
}

/// The parser panics on some malformed multiparts in debug builds.
fn parse(raw: &[u8]) -> Option<mail_parser::Message<'_>> {
    std::panic::catch_unwind(|| MessageParser::new().parse(raw))
        .ok()
        .flatten()
}

fn find_header<'a>(headers: &'a [(String, String)], wanted: &str) -> Option<&'a str> {
    headers
        .iter()
        .find(|(name, _)| name.eq_ignore_ascii_case(wanted))
        .map(|(_, value)| value.as_str())
}

/// The name as it was spelled, and the value unfolded with its encoded words decoded.
fn decode_header(raw: &[u8], header: &Header) -> (String, String) {
    let between = |start: u32, end: u32| raw.get(start as usize..end as usize).unwrap_or_default();
    let name = String::from_utf8_lossy(between(header.offset_field, header.offset_start));
    let written = between(header.offset_start, header.offset_end);
    let value = match &header.value {
        // A decoded name may hold a comma, so it needs quotes that the encoded one did not.
        HeaderValue::Address(list) if written.windows(2).any(|pair| pair == b"=?") => {
            let people =
                list.iter().map(
                    |one| match (one.name(), one.address().unwrap_or_default()) {
                        (Some(name), address) => format!(
                            "\"{}\" <{address}>",
                            name.replace('\\', "\\\\").replace('"', "\\\"")
                        ),
                        (None, address) => address.into(),
                    },
                );
            people.collect::<Vec<_>>().join(", ")
        }
        _ => MessageStream::new(&[written, b"\n"].concat())
            .parse_unstructured()
            .as_text()
            .unwrap_or_default()
            .into(),
    };
    (name.trim_end_matches(':').trim().into(), value)
}
