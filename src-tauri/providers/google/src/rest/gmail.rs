//! Gmail's methods, each with its price in quota units.

use super::Quota;
use super::{Api, answers};
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_PAD_INDIFFERENT as BASE64;
use serde_json::json;
use vestibule_custody::json::Rows;
use vestibule_custody::{ApiRequest, Reader, Response};
use vestibule_protocol::{Code, Result};
use vestibule_toolkit::paging::Page;

const BASE: &str = "https://gmail.googleapis.com/gmail/v1/users/me";
/// Holds a raw message with 25 MB of attachments, which are in base64 twice over.
const MAX_CONTENT_BYTES: usize = 48 * 1024 * 1024;
const ROW_HEADERS: [&str; 5] = ["From", "To", "Cc", "Bcc", "Subject"];

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    /// Ids and labels.
    Minimal,
    Metadata,
    Full,
    Raw,
}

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
    Message {
        strict { id: String, payload: Part, raw: String }
        odd { thread_id: String, internal_date: String, size_estimate: usize }
        lists { label_ids: String }
    }
    Part {
        strict { parts: Vec<Part> } odd {
            mime_type: String,
            filename: String,
            body: PartBody
        } lists { headers: Header }
    }
    Header { odd { name: String, value: String } }
    PartBody { odd { size: u64, data: Option<String>, attachment_id: Option<String> } }
    Draft { strict { id: String, message: Message } }
    Label { odd { id: String, name: String } }
    SendAs {
        strict { send_as_email: String }
        odd {
            display_name: String,
            reply_to_address: String,
            signature: String,
            is_primary: bool,
            is_default: bool,
            verification_status: String
        }
    }
    History { strict { history: Vec<Change>, history_id: String, next_page_token: Option<String> } }
    Change {
        strict {
            messages_deleted: Vec<Relabelled>,
            labels_added: Vec<Relabelled>,
            labels_removed: Vec<Relabelled>
        }
    }
    Relabelled { strict { message: Message, label_ids: Vec<String> } }
    Lists {
        strict { messages: Rows<Message>, drafts: Vec<Draft>, next_page_token: Option<String> }
        lists { labels: Label, send_as: SendAs }
    }
    Thread { strict { messages: Vec<Message> } }
}

impl Message {
    /// Fails for an answer that lacks what `format` promises, which would read as a blank message.
    fn checked(self, format: Format) -> Result<Self> {
        let has_payload = !(self.payload.mime_type.is_empty() && self.payload.headers.is_empty());
        let is_whole = match format {
            Format::Minimal => true,
            Format::Metadata | Format::Full => has_payload,
            Format::Raw => !self.raw.is_empty(),
        };
        if is_whole && !self.id.is_empty() {
            Ok(self)
        } else {
            Err(Code::BadProviderReply.into())
        }
    }
}

impl Part {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers
            .iter()
            .find(|header| header.name.eq_ignore_ascii_case(name))
            .map(|header| header.value.as_str())
    }
}

pub fn decode(data: &str) -> Result<Vec<u8>> {
    BASE64
        .decode(data)
        .map_err(|_| Code::BadProviderReply.into())
}

fn at(path: &[&str]) -> Result<ApiRequest> {
    ApiRequest::get(BASE, path)
}

pub async fn search(
    reader: &Reader,
    query: Option<&str>,
    size: u32,
    page: Option<String>,
) -> Result<Page<Message>> {
    search_label(reader, None, query, size, page).await
}

/// With `label`, only among the messages that have this id.
pub async fn search_label(
    reader: &Reader,
    label: Option<&str>,
    query: Option<&str>,
    size: u32,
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

/// Whether a query asks for them. Reports differ on whether Gmail also needs `includeSpamTrash`
/// then.
pub fn reaches_spam_or_trash(query: &str) -> bool {
    let query = query.to_lowercase();
    let mut terms = query
        .split([' ', '(', ')', '{', '}'])
        .filter_map(|term| term.split_once(':'));
    terms.any(|(operator, place)| {
        matches!(operator, "in" | "label" | "is")
            && matches!(place.trim_matches('"'), "spam" | "trash" | "anywhere")
    })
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

/// A text part that was too large to come with its message.
pub async fn part_data(reader: &Reader, message: &str, attachment: &str) -> Result<Vec<u8>> {
    let request =
        at(&["messages", message, "attachments", attachment])?.allow_response_of(MAX_CONTENT_BYTES);
    decode(
        &Api::Gmail
            .get::<PartBody>(reader, request, 20)
            .await?
            .data
            .ok_or(Code::BadProviderReply)?,
    )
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
