//! Gmail's methods, each with its price in quota units.

use super::Quota;
use crate::api::{
    Api, Format, History, Label, Message, PartBody, Search, SendAs, answers, decode,
    reaches_spam_or_trash,
};
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_PAD_INDIFFERENT as BASE64;
use serde::{Deserialize, Deserializer};
use serde_json::json;
use std::borrow::Cow;
use vestibule_custody::json::Rows;
use vestibule_custody::{ApiRequest, Reader, Response};
use vestibule_mail::limits::MAX_TEXT_BYTES;
use vestibule_protocol::{Code, Result};
use vestibule_toolkit::paging::Page;

const BASE: &str = "https://gmail.googleapis.com/gmail/v1/users/me";
/// Holds a raw message with 25 MB of attachments, which are in base64 twice over.
const MAX_CONTENT_BYTES: usize = 48 * 1024 * 1024;
/// In base64. It is a little more than is read, so that the reader sees the cut and says so.
const MAX_ENCODED_TEXT_BYTES: usize = (MAX_TEXT_BYTES / 3 + 4) * 4;
const ROW_HEADERS: [&str; 5] = ["From", "To", "Cc", "Bcc", "Subject"];

impl Format {
    fn apply(self, request: ApiRequest) -> (ApiRequest, u32) {
        let (name, units) = match self {
            Self::Minimal => ("minimal", 20),
            Self::Metadata => ("metadata", 20),
            Self::Full => ("full", 60),
            Self::Raw => ("raw", 60),
        };
        (
            request
                .query("format", name)
                .allow_response_of(MAX_CONTENT_BYTES),
            units,
        )
    }
}

answers! {
    Draft { strict { id: String, message: Message } }
    Lists {
        strict { messages: Rows<Message>, drafts: Vec<Draft>, next_page_token: Option<String> }
        lists { labels: Label, send_as: SendAs }
    }
    Thread { strict { messages: Vec<Message> } }
}

fn at(path: &[&str]) -> Result<ApiRequest> {
    ApiRequest::get(BASE, path)
}

pub async fn search(
    reader: &Reader,
    Search { label, query, size }: Search<'_>,
    page: Option<String>,
) -> Result<Page<Message>> {
    let request = at(&["messages"])?
        .query_if("labelIds", label)
        .query_if("q", query)
        .query_if(
            "includeSpamTrash",
            query.is_some_and(reaches_spam_or_trash).then_some(true),
        )
        .query("maxResults", size)
        .query_if("pageToken", page);
    let list: Lists = Api::Gmail.get(reader, request, 5).await?;
    Ok(Page::of(list.messages, list.next_page_token))
}

pub async fn message(reader: &Reader, id: &str, format: Format) -> Result<Message> {
    let (mut request, units) = format.apply(at(&["messages", id])?);
    if format == Format::Metadata {
        request = ROW_HEADERS.iter().fold(request, |request, name| {
            request.query("metadataHeaders", name)
        });
    }
    Api::Gmail
        .get::<Message>(reader, request, units)
        .await?
        .checked(format)
}

pub async fn thread(reader: &Reader, id: &str, format: Format) -> Result<Vec<Message>> {
    let (request, units) = format.apply(at(&["threads", id])?);
    let messages = Api::Gmail
        .get::<Thread>(reader, request, 2 * units)
        .await?
        .messages;
    if messages.is_empty() {
        return Err(Code::BadProviderReply.into());
    }
    messages
        .into_iter()
        .map(|message| message.checked(format))
        .collect()
}

fn part(message: &str, attachment: &str) -> Result<ApiRequest> {
    Ok(at(&["messages", message, "attachments", attachment])?.allow_response_of(MAX_CONTENT_BYTES))
}

pub async fn part_data(reader: &Reader, message: &str, attachment: &str) -> Result<Vec<u8>> {
    let body: PartBody = Api::Gmail
        .get(reader, part(message, attachment)?, 20)
        .await?;
    decode(&body.data.ok_or(Code::BadProviderReply)?)
}

/// A text part that was too large to come with its message. Only as much is copied as will be read.
pub async fn part_text(reader: &Reader, message: &str, attachment: &str) -> Result<String> {
    #[derive(Deserialize)]
    struct TextPart {
        #[serde(deserialize_with = "start_of_text")]
        data: String,
    }
    let text: TextPart = Api::Gmail
        .get(reader, part(message, attachment)?, 20)
        .await?;
    Ok(String::from_utf8_lossy(&decode(&text.data)?).into_owned())
}

fn start_of_text<'de, D: Deserializer<'de>>(field: D) -> Result<String, D::Error> {
    #[derive(Deserialize)]
    struct Borrowed<'a>(#[serde(borrow)] Cow<'a, str>);
    let Borrowed(data) = Borrowed::deserialize(field)?;
    Ok(data[..data.floor_char_boundary(MAX_ENCODED_TEXT_BYTES)].to_owned())
}

pub async fn labels(reader: &Reader) -> Result<Vec<Label>> {
    Ok(Api::Gmail
        .get::<Lists>(reader, at(&["labels"])?, 1)
        .await?
        .labels)
}

pub async fn aliases(reader: &Reader) -> Result<Vec<SendAs>> {
    Ok(Api::Gmail
        .get::<Lists>(reader, at(&["settings", "sendAs"])?, 1)
        .await?
        .send_as)
}

/// The mailbox's present point in its history.
pub async fn history_id(reader: &Reader) -> Result<Option<u64>> {
    Ok(Api::Gmail
        .get::<History>(reader, at(&["profile"])?, 1)
        .await?
        .history_id
        .parse()
        .ok())
}

pub async fn history(reader: &Reader, since: u64) -> Result<History> {
    Api::Gmail
        .get(
            reader,
            at(&["history"])?
                .query("startHistoryId", since)
                .query("maxResults", 500),
            2,
        )
        .await
}

/// With no query, because search lags behind.
pub async fn drafts(reader: &Reader, page: Option<String>) -> Result<Page<String>> {
    let list: Lists = Api::Gmail
        .get(
            reader,
            at(&["drafts"])?
                .query("maxResults", 500)
                .query_if("pageToken", page),
            5,
        )
        .await?;
    Ok(Page {
        items: list.drafts.into_iter().map(|draft| draft.id).collect(),
        next: list.next_page_token,
        unreadable: 0,
    })
}

pub async fn draft(reader: &Reader, id: &str, format: Format) -> Result<Message> {
    let (request, units) = format.apply(at(&["drafts", id])?);
    Api::Gmail
        .get::<Draft>(reader, request, units)
        .await?
        .message
        .checked(format)
}

pub fn create_draft(raw: &[u8], thread: Option<&str>) -> Result<ApiRequest> {
    let mut message = json!({"raw": BASE64.encode(raw)});
    if let Some(thread) = thread {
        message["threadId"] = thread.into();
    }
    Ok(ApiRequest::post(BASE, &["drafts"])?.json(&json!({"message": message})))
}

/// The new draft's id, from the successful answer to that request.
pub fn created_draft(reader: &Reader, response: &Response) -> Option<String> {
    reader.memory::<Quota>().spend(10);
    response
        .json::<Draft>()
        .ok()
        .map(|draft| draft.id)
        .filter(|id| !id.is_empty())
}
