//! Gmail's messages, labels and searches.

use super::answers;
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_PAD_INDIFFERENT as BASE64;
use vestibule_protocol::{Code, Result};
use vestibule_toolkit::paging::Page;

#[derive(Clone, Copy, Default)]
pub struct Search<'a> {
    /// Only among the messages that have the label with this id.
    pub label: Option<&'a str>,
    pub query: Option<&'a str>,
    /// The most hits that are of use on one page.
    pub size: u32,
}

pub struct Hits {
    pub page: Page<Hit>,
    /// Google says that it left some out.
    pub some_omitted: bool,
}

pub struct Hit {
    pub id: String,
    pub thread_id: String,
    /// Other messages of its thread that the query may have matched in its place.
    pub may_stand_for: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    /// Ids and labels.
    Minimal,
    Metadata,
    Full,
    Raw,
}

answers! {
    Message {
        strict { id: String, payload: Part, raw: String }
        odd { thread_id: String, internal_date: String, size_estimate: usize }
        lists { label_ids: String }
        ours { lacks_reply_to: bool }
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
}

impl Message {
    pub fn has_payload(&self) -> bool {
        !(self.payload.mime_type.is_empty() && self.payload.headers.is_empty())
    }

    /// Fails for an answer that lacks what `format` promises, which would read as a blank message.
    pub fn checked(self, format: Format) -> Result<Self> {
        let is_whole = match format {
            Format::Minimal => true,
            Format::Metadata | Format::Full => self.has_payload(),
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

/// Whether a query asks for them. Reports differ on whether Gmail must then be told so again.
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
