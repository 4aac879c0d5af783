//! Gmail's methods, each with its price in quota units.

use super::{Api, answers};
use crate::custody::{ApiRequest, Session, WriteError};
use crate::ledger::Permit;
use crate::providers::google::memory::Memory;
use crate::tools::paging::Page;
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_PAD_INDIFFERENT as BASE64;
use serde_json::json;
use vestibule_protocol::{Code, Result};

const BASE: &str = "https://gmail.googleapis.com/gmail/v1/users/me";
/// Holds a raw message with 25 MB of attachments, which are in base64 twice over.
const MAX_CONTENT_BYTES: usize = 48 * 1024 * 1024;
const ROW_HEADERS: [&str; 4] = ["From", "To", "Cc", "Subject"];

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
        (request.query("format", name).allow_response_of(MAX_CONTENT_BYTES), units)
    }
}

answers! {
    Message { id: String, thread_id: String, label_ids: Vec<String>, snippet: String, internal_date: String, payload: Part, raw: String }
    Part { mime_type: String, filename: String, headers: Vec<Header>, body: PartBody, parts: Vec<Part> }
    Header { name: String, value: String }
    PartBody { size: u64, data: Option<String>, attachment_id: Option<String> }
    Draft { id: String, message: Message }
    Label { id: String, name: String }
    SendAs { send_as_email: String, display_name: String, signature: String, is_primary: bool, is_default: bool, verification_status: String }
    History { history: Vec<Change>, history_id: String, next_page_token: Option<String> }
    Change { messages_deleted: Vec<Relabelled>, labels_added: Vec<Relabelled>, labels_removed: Vec<Relabelled> }
    Relabelled { message: Message, label_ids: Vec<String> }
    Lists { messages: Vec<Message>, drafts: Vec<Draft>, labels: Vec<Label>, send_as: Vec<SendAs>, next_page_token: Option<String> }
}

impl Part {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|header| header.name.eq_ignore_ascii_case(name)).map(|header| header.value.as_str())
    }
}

pub fn decode(data: &str) -> Result<Vec<u8>> {
    BASE64.decode(data).map_err(|_| Code::BadProviderReply.into())
}

fn at(path: &[&str]) -> Result<ApiRequest> {
    ApiRequest::get(BASE, path)
}

pub async fn search(session: &Session, query: Option<&str>, size: u32, page: Option<String>) -> Result<Page<Message>> {
    let request = at(&["messages"])?.query_if("q", query).query("maxResults", size).query_if("pageToken", page);
    let list: Lists = Api::Gmail.get(session, request, 5).await?;
    Ok(Page { items: list.messages, next: list.next_page_token })
}

pub async fn message(session: &Session, id: &str, format: Format) -> Result<Message> {
    let (mut request, units) = format.apply(at(&["messages", id])?);
    if format == Format::Metadata {
        request = ROW_HEADERS.iter().fold(request, |request, name| request.query("metadataHeaders", name));
    }
    Api::Gmail.get(session, request, units).await
}

pub async fn thread(session: &Session, id: &str, format: Format) -> Result<Vec<Message>> {
    let (request, units) = format.apply(at(&["threads", id])?);
    Ok(Api::Gmail.get::<Lists>(session, request, 2 * units).await?.messages)
}

/// A text part that was too large to come with its message.
pub async fn part_data(session: &Session, message: &str, attachment: &str) -> Result<Vec<u8>> {
    let request = at(&["messages", message, "attachments", attachment])?.allow_response_of(MAX_CONTENT_BYTES);
    decode(&Api::Gmail.get::<PartBody>(session, request, 20).await?.data.unwrap_or_default())
}

pub async fn labels(session: &Session) -> Result<Vec<Label>> {
    Ok(Api::Gmail.get::<Lists>(session, at(&["labels"])?, 1).await?.labels)
}

pub async fn aliases(session: &Session) -> Result<Vec<SendAs>> {
    Ok(Api::Gmail.get::<Lists>(session, at(&["settings", "sendAs"])?, 1).await?.send_as)
}

/// The mailbox's present point in its history.
pub async fn history_id(session: &Session) -> Result<Option<u64>> {
    Ok(Api::Gmail.get::<History>(session, at(&["profile"])?, 1).await?.history_id.parse().ok())
}

pub async fn history(session: &Session, since: u64) -> Result<History> {
    Api::Gmail.get(session, at(&["history"])?.query("startHistoryId", since).query("maxResults", 500), 2).await
}

/// With no query, because search lags behind.
pub async fn drafts(session: &Session, page: Option<String>) -> Result<Page<String>> {
    let list: Lists =
        Api::Gmail.get(session, at(&["drafts"])?.query("maxResults", 500).query_if("pageToken", page), 5).await?;
    Ok(Page { items: list.drafts.into_iter().map(|draft| draft.id).collect(), next: list.next_page_token })
}

pub async fn draft(session: &Session, id: &str, format: Format) -> Result<Message> {
    let (request, units) = format.apply(at(&["drafts", id])?);
    Ok(Api::Gmail.get::<Draft>(session, request, units).await?.message)
}

/// Gives the new draft's id.
pub async fn create_draft(
    session: &Session,
    permit: Permit,
    raw: &[u8],
    thread: Option<&str>,
) -> Result<String, WriteError> {
    let mut message = json!({"raw": BASE64.encode(raw)});
    if let Some(thread) = thread {
        message["threadId"] = thread.into();
    }
    let request =
        ApiRequest::post(BASE, &["drafts"]).map_err(WriteError::NotWritten)?.json(&json!({"message": message}));
    let response = session.write(permit, request).await.map_err(|error| match error {
        WriteError::NotWritten(problem) => WriteError::NotWritten(Api::Gmail.name_in(&session.account, problem)),
        unknown => unknown,
    })?;
    Memory::of(session).pace.spend(10);
    let id = response.json::<Draft>().ok().map(|draft| draft.id).filter(|id| !id.is_empty());
    id.ok_or(WriteError::Unknown)
}
