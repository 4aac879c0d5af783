//! From Gmail's view of a message to the text that a person sees.

use crate::custody::Session;
use crate::providers::google::rest::gmail::{self, Message};
use jiff::Timestamp;
use std::collections::HashMap;
use tokio::sync::Semaphore;
use vestibule_mail::limits::{MAX_PART_DEPTH, MAX_TEXT_BYTES};
use vestibule_mail::{Headers, Part, Readable, Visible};
use vestibule_protocol::{Code, Result};

const MAX_FETCHED_PARTS: usize = 4;
/// A pathological message takes seconds and hundreds of megabytes, so only a few are converted at once.
static CONVERSIONS: Semaphore = Semaphore::const_new(4);

/// What a search row shows.
pub struct Heading {
    pub id: String,
    pub thread: String,
    pub date: Option<Timestamp>,
    pub headers: Headers,
    pub snippet: Visible,
}

pub struct Content {
    pub readable: Readable,
    /// Which of the owner's addresses received it, where the visible headers do not say.
    pub delivered_to: Vec<String>,
}

impl Heading {
    pub fn of(message: &Message) -> Self {
        let headers = headers_of(&message.payload);
        let received = message.internal_date.parse::<i64>().ok().map(|milliseconds| milliseconds / 1000);
        Self {
            id: message.id.clone(),
            thread: message.thread_id.clone(),
            date: received.or(headers.date).and_then(|seconds| Timestamp::from_second(seconds).ok()),
            snippet: vestibule_mail::visible(&html_escape::decode_html_entities(&message.snippet)),
            headers,
        }
    }

    pub fn bytes(&self) -> usize {
        let headers = &self.headers;
        let people = [&headers.from, &headers.reply_to, &headers.to, &headers.cc, &headers.bcc].into_iter().flatten();
        let people: usize =
            people.map(|person| 48 + person.address.len() + person.name.as_ref().map_or(0, String::len)).sum();
        let references: usize = headers.references.iter().chain(&headers.in_reply_to).map(|id| 24 + id.len()).sum();
        768 + people + references + headers.subject.len() + self.snippet.text.len()
    }
}

impl Content {
    /// Of a message in the `full` format.
    pub async fn of(session: &Session, message: Message) -> Result<Self> {
        let mut apart = Vec::new();
        find_text_kept_apart(&message.payload, &mut apart);
        let mut fetched = HashMap::new();
        for (id, part) in apart.into_iter().take(MAX_FETCHED_PARTS) {
            match gmail::part_data(session, &message.id, id).await {
                Ok(bytes) => drop(fetched.insert(id.to_owned(), decode_as_labelled(part, &bytes))),
                // The text then says that a part could not be read.
                Err(problem) if matches!(problem.error, Code::TooLarge | Code::BadProviderReply | Code::BadRequest) => {
                }
                Err(problem) => return Err(problem),
            }
        }
        let _turn = CONVERSIONS.acquire().await;
        let converting = tokio::task::spawn_blocking(move || {
            let payload = &message.payload;
            let delivered_to = payload.headers.iter().filter(|header| header.name.eq_ignore_ascii_case("Delivered-To"));
            let readable = vestibule_mail::read_parts(headers_of(payload), &tree(payload, &mut fetched, 0));
            Self {
                readable,
                delivered_to: delivered_to.take(10).map(|header| header.value.trim().to_owned()).collect(),
            }
        });
        converting.await.map_err(|_| Code::BadProviderReply.into())
    }

    /// For a message of which only the heading could be read.
    pub fn unreadable(heading: &Heading) -> Self {
        let readable = Readable {
            headers: heading.headers.clone(),
            text: String::new(),
            folded: None,
            attachments: Vec::new(),
            hidden_dropped: false,
            problems: vec![
                "The message is too large or too tangled to be read here. The owner can open its link.".to_owned(),
            ],
        };
        Self { readable, delivered_to: Vec::new() }
    }

    pub fn bytes(&self) -> usize {
        let readable = &self.readable;
        let attachments: usize = readable.attachments.iter().map(|attachment| 96 + attachment.name.len()).sum();
        1024 + attachments + readable.text.len() + readable.folded.as_ref().map_or(0, String::len)
    }
}

fn headers_of(part: &gmail::Part) -> Headers {
    Headers::from_pairs(part.headers.iter().map(|header| (header.name.as_str(), header.value.as_str())))
}

fn is_attachment(part: &gmail::Part) -> bool {
    part.header("Content-Disposition")
        .is_some_and(|disposition| disposition.trim_start().to_ascii_lowercase().starts_with("attachment"))
}

/// Gmail keeps a large body apart, as it does attachments. Those stay unread.
fn find_text_kept_apart<'a>(part: &'a gmail::Part, found: &mut Vec<(&'a str, &'a gmail::Part)>) {
    let is_body =
        part.mime_type.to_ascii_lowercase().starts_with("text/") && part.filename.is_empty() && !is_attachment(part);
    if let (true, Some(id)) = (is_body && part.body.size <= 4 * MAX_TEXT_BYTES as u64, &part.body.attachment_id) {
        found.push((id, part));
    }
    part.parts.iter().rev().for_each(|child| find_text_kept_apart(child, found));
}

/// Unlike the text that comes with a message, a part that is fetched apart is still in its own character set.
fn decode_as_labelled(part: &gmail::Part, bytes: &[u8]) -> String {
    let media_type = part.header("Content-Type").and_then(|value| value.parse::<mime::Mime>().ok());
    let label = media_type.as_ref().and_then(|media_type| media_type.get_param(mime::CHARSET));
    let encoding = label.and_then(|label| encoding_rs::Encoding::for_label(label.as_str().as_bytes()));
    encoding.unwrap_or(encoding_rs::UTF_8).decode(bytes).0.into_owned()
}

fn tree(part: &gmail::Part, fetched: &mut HashMap<String, String>, depth: usize) -> Part {
    let mut children: Vec<_> =
        part.parts.iter().filter(|_| depth <= MAX_PART_DEPTH).map(|child| tree(child, fetched, depth + 1)).collect();
    if let ("message/rfc822", [enclosed]) = (part.mime_type.to_ascii_lowercase().as_str(), part.parts.as_slice()) {
        children.insert(0, Part::enclosed_headers(&headers_of(enclosed)));
    }
    // Gmail has made this UTF-8 already, whatever the header still says.
    let inline = part
        .body
        .data
        .as_deref()
        .and_then(|data| gmail::decode(data).ok())
        .map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    let parameters =
        part.header("Content-Type").and_then(|value| value.split_once(';')).map_or("", |(_, parameters)| parameters);
    Part {
        media_type: format!("{};{parameters}", part.mime_type),
        filename: Some(part.filename.clone()).filter(|name| !name.is_empty()),
        is_attachment: is_attachment(part),
        size: part.body.size,
        text: inline.or_else(|| fetched.remove(part.body.attachment_id.as_ref()?)),
        children,
    }
}
