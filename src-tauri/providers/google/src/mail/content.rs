//! From Gmail's view of a message to the text that a person sees.

use crate::api::{self, Format, Message};
use crate::rest::gmail;
use crate::route::reads;
use jiff::Timestamp;
use std::collections::HashMap;
use std::sync::{LazyLock, OnceLock};
use vestibule_custody::{LARGE_ANSWER_BYTES, Reader};
use vestibule_guard::Secrets;
use vestibule_mail::limits::MAX_PART_DEPTH;
use vestibule_mail::{Headers, Part, Readable, Visible};
use vestibule_protocol::{Code, Result, shorten};
use vestibule_support::Turns;

const MAX_FETCHED_PARTS: usize = 4;
const SNIPPET_CHARS: usize = 200;
/// Beyond this, looking for secrets would hold up other callers.
const LONG_TEXT_BYTES: usize = 64 * 1024;
/// A pathological message takes seconds and hundreds of megabytes, so only a few are converted at
/// once.
static CONVERSIONS: LazyLock<Turns> = LazyLock::new(|| Turns::new(4, 1));

/// What a search row shows.
#[derive(Clone)]
pub struct Heading {
    pub id: String,
    pub thread: String,
    pub date: Option<Timestamp>,
    /// Gmail's own time, which a sender cannot choose.
    pub received: Option<Timestamp>,
    pub headers: Headers,
    /// The route gave neither that header nor the sizes of attachments.
    pub lacks_reply_to: bool,
    pub snippet: Visible,
}

pub struct Content {
    pub readable: Readable,
    /// Which of the owner's addresses received it, where the visible headers do not say.
    pub delivered_to: Vec<String>,
    secrets: OnceLock<Secrets>,
}

impl Heading {
    pub fn of(message: &Message) -> Self {
        let headers = headers_of(&message.payload);
        let received = message
            .internal_date
            .parse::<i64>()
            .ok()
            .map(|milliseconds| milliseconds / 1000);
        Self {
            id: message.id.clone(),
            thread: message.thread_id.clone(),
            date: received
                .or(headers.date)
                .and_then(|seconds| Timestamp::from_second(seconds).ok()),
            received: received.and_then(|seconds| Timestamp::from_second(seconds).ok()),
            snippet: Visible::default(),
            lacks_reply_to: message.lacks_reply_to,
            headers,
        }
    }

    /// The snippet is our own, because Gmail's can hold text that the message hides.
    pub fn with(self, Content { readable, .. }: &Content) -> Self {
        let text = opening(readable.folded.as_ref().unwrap_or(&readable.text));
        let snippet = Visible {
            text,
            hidden_dropped: readable.hidden_dropped,
        };
        Self {
            snippet,
            headers: readable.headers.clone(),
            ..self
        }
    }

    pub fn bytes(&self) -> usize {
        let headers = &self.headers;
        let people = [
            &headers.from,
            &headers.reply_to,
            &headers.to,
            &headers.cc,
            &headers.bcc,
        ]
        .into_iter()
        .flatten();
        let people: usize = people
            .map(|person| 48 + person.address.len() + person.name.as_ref().map_or(0, String::len))
            .sum();
        let references: usize = headers
            .references
            .iter()
            .chain(&headers.in_reply_to)
            .map(|id| 24 + id.len())
            .sum();
        768 + people + references + headers.subject.len() + self.snippet.text.len()
    }
}

impl Content {
    pub fn new(readable: Readable, delivered_to: Vec<String>) -> Self {
        Self {
            readable,
            delivered_to,
            secrets: OnceLock::new(),
        }
    }

    /// Looked for once, when the first agent from whom they are withheld gets this message.
    pub fn secrets(&self) -> &Secrets {
        let Readable {
            headers,
            text,
            attachments,
            ..
        } = &self.readable;
        let texts =
            || std::iter::once(text.as_str()).chain(attachments.iter().map(|it| it.name.as_str()));
        let find = || {
            self.secrets
                .get_or_init(|| Secrets::find(&headers.subject, texts()))
        };
        if text.len() > LONG_TEXT_BYTES && self.secrets.get().is_none() {
            vestibule_support::blocking(find)
        } else {
            find()
        }
    }

    /// Of a message in the `full` format.
    pub async fn of(reader: &Reader, message: Message) -> Result<Self> {
        let mut apart = Vec::new();
        find_text_kept_apart(&message.payload, &mut apart);
        // Google does not say whether a part that is fetched apart is in UTF-8 or as labelled. Raw
        // mail leaves no doubt.
        let (plain, doubtful): (Vec<_>, Vec<_>) = apart
            .into_iter()
            .partition(|(_, part)| is_labelled_utf8(part));
        let mut raw = None;
        let needs_raw =
            !message.lacks_reply_to && (!doubtful.is_empty() || is_garbled(&message.payload));
        let bytes = if needs_raw {
            message.size_estimate
        } else {
            plain.iter().map(|(_, it)| it.body.size as usize).sum()
        };
        if bytes > LARGE_ANSWER_BYTES {
            reader.make_room().await;
        }
        if needs_raw {
            raw = unless_unreadable(reads(reader).message(&message.id, Format::Raw).await)?;
        }
        let mut fetched = HashMap::new();
        for (id, _) in plain
            .into_iter()
            .take(MAX_FETCHED_PARTS)
            .filter(|_| raw.is_none())
        {
            let text = unless_unreadable(gmail::part_text(reader, &message.id, id).await)?;
            fetched.extend(text.map(|text| (id.to_owned(), text)));
        }
        let payload = message.payload;
        let delivered_to = payload
            .headers
            .iter()
            .filter(|header| header.name.eq_ignore_ascii_case("Delivered-To"));
        let delivered_to = delivered_to
            .take(10)
            .map(|header| header.value.trim().to_owned())
            .collect();
        let readable = convert(reader, move || {
            match raw.and_then(|message| api::decode(&message.raw).ok()) {
                Some(raw) => vestibule_mail::read(&raw),
                None => vestibule_mail::read_parts(
                    headers_of(&payload),
                    &tree(&payload, &mut fetched, 0),
                ),
            }
        });
        Ok(Self::new(readable.await?, delivered_to))
    }

    /// Of a message in the `raw` format.
    pub async fn of_raw(reader: &Reader, message: Message) -> Result<Self> {
        let raw = api::decode(&message.raw)?;
        Ok(Self::new(
            convert(reader, move || vestibule_mail::read(&raw)).await?,
            Vec::new(),
        ))
    }

    /// For a message of which only the heading could be read.
    pub fn unreadable(message: &Message) -> Self {
        let readable = Readable {
            headers: headers_of(&message.payload),
            text: String::new(),
            folded: None,
            attachments: Vec::new(),
            hidden_dropped: false,
            problems: vec![
                "The message is too large or too tangled to be read here. The owner can open its \
                 link."
                    .to_owned(),
            ],
        };
        Self::new(readable, Vec::new())
    }

    pub fn bytes(&self) -> usize {
        let readable = &self.readable;
        let attachments: usize = readable
            .attachments
            .iter()
            .map(|attachment| 96 + attachment.name.len())
            .sum();
        1024 + attachments + readable.text.len() + readable.folded.as_ref().map_or(0, String::len)
    }
}

async fn convert(
    reader: &Reader,
    work: impl FnOnce() -> Readable + Send + 'static,
) -> Result<Readable> {
    let turn = reader.requester.turn(&CONVERSIONS).await;
    // The turn goes with the work, which runs on when its caller has gone.
    let converted = tokio::task::spawn_blocking(move || (work(), turn)).await;
    converted
        .map(|(readable, _)| readable)
        .map_err(|_| Code::BadProviderReply.into())
}

/// `None` where another try would end the same way. The text then says that a part could not be
/// read.
fn unless_unreadable<T>(outcome: Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(problem)
            if matches!(
                problem.error,
                Code::TooLarge | Code::BadProviderReply | Code::BadRequest
            ) =>
        {
            Ok(None)
        }
        outcome => outcome.map(Some),
    }
}

fn opening(text: &str) -> String {
    shorten(
        &text
            .split_whitespace()
            .take(SNIPPET_CHARS)
            .collect::<Vec<_>>()
            .join(" "),
        SNIPPET_CHARS,
    )
}

fn headers_of(part: &api::Part) -> Headers {
    Headers::from_pairs(
        part.headers
            .iter()
            .map(|header| (header.name.as_str(), header.value.as_str())),
    )
}

fn is_attachment(part: &api::Part) -> bool {
    part.header("Content-Disposition")
        .is_some_and(|disposition| {
            disposition
                .trim_start()
                .to_ascii_lowercase()
                .starts_with("attachment")
        })
}

/// The part of a bounce or a read receipt that says what happened.
fn is_report(part: &api::Part) -> bool {
    let media_type = part.mime_type.to_ascii_lowercase();
    media_type
        .strip_prefix("message/")
        .is_some_and(|subtype| !matches!(subtype, "rfc822" | "global"))
}

/// Gmail keeps a large body apart, as it does attachments. Those stay unread.
fn find_text_kept_apart<'a>(part: &'a api::Part, found: &mut Vec<(&'a str, &'a api::Part)>) {
    let is_text = part.mime_type.to_ascii_lowercase().starts_with("text/") || is_report(part);
    // Mail programs show an invitation even when it is marked as an attachment.
    let is_invitation = part.mime_type.eq_ignore_ascii_case("text/calendar");
    let is_body = is_invitation || (is_text && part.filename.is_empty() && !is_attachment(part));
    if let (true, Some(id)) = (is_body, &part.body.attachment_id) {
        found.push((id, part));
    }
    part.parts
        .iter()
        .rev()
        .for_each(|child| find_text_kept_apart(child, found));
}

/// Whether Gmail failed to make UTF-8 of some text, as when it does not know the character set's
/// label.
fn is_garbled(part: &api::Part) -> bool {
    let is_clean =
        |bytes: Vec<u8>| str::from_utf8(&bytes).is_ok_and(|text| !text.contains('\u{fffd}'));
    let data = part
        .body
        .data
        .as_deref()
        .filter(|_| !is_labelled_utf8(part));
    data.is_some_and(|data| !api::decode(data).is_ok_and(is_clean))
        || ["Subject", "From"].iter().any(|name| {
            part.header(name)
                .is_some_and(|value| value.contains('\u{fffd}'))
        })
        || part.parts.iter().any(is_garbled)
}

fn is_labelled_utf8(part: &api::Part) -> bool {
    let media_type = part
        .header("Content-Type")
        .unwrap_or("text/plain")
        .parse::<mime::Mime>();
    media_type.is_ok_and(|it| {
        it.get_param(mime::CHARSET)
            .is_none_or(|label| label == "utf-8" || label == "us-ascii")
    })
}

fn tree(part: &api::Part, fetched: &mut HashMap<String, String>, depth: usize) -> Part {
    let mut children: Vec<_> = part
        .parts
        .iter()
        .filter(|_| depth <= MAX_PART_DEPTH)
        .map(|child| tree(child, fetched, depth + 1))
        .collect();
    if let ("message/rfc822", [enclosed]) = (
        part.mime_type.to_ascii_lowercase().as_str(),
        part.parts.as_slice(),
    ) {
        children.insert(0, Part::enclosed_headers(&headers_of(enclosed)));
    }
    // Gmail has made this UTF-8 already, whatever the header still says.
    let inline = part
        .body
        .data
        .as_deref()
        .and_then(|data| api::decode(data).ok())
        .map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    let parameters = part
        .header("Content-Type")
        .and_then(|value| value.split_once(';'))
        .map_or("", |(_, parameters)| parameters);
    // A report that Gmail has split into parts has its text in those.
    let media_type = if is_report(part) && !children.is_empty() {
        "multipart/mixed"
    } else {
        &part.mime_type
    };
    Part {
        media_type: format!("{media_type};{parameters}"),
        filename: Some(part.filename.clone()).filter(|name| !name.is_empty()),
        is_attachment: is_attachment(part),
        size: part.body.size,
        text: inline.or_else(|| fetched.remove(part.body.attachment_id.as_ref()?)),
        children,
    }
}
