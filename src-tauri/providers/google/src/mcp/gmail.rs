//! Gmail's server: messages, threads and drafts.

use super::{GMAIL, call};
use crate::api::{Api, Format, Header, Label, Message, Part, PartBody, answers};
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE as BASE64;
use jiff::Timestamp;
use serde_json::json;
use vestibule_custody::{ApiRequest, Reader};
use vestibule_protocol::{Code, DraftWrite, Mailbox, Result};
use vestibule_toolkit::paging::{Page, without_nulls};

/// Their ids are their names. No tool that we may call names the owner's own.
const SYSTEM_LABELS: &str = "INBOX SENT DRAFT SPAM TRASH UNREAD STARRED IMPORTANT CHAT \
    CATEGORY_PERSONAL CATEGORY_SOCIAL CATEGORY_PROMOTIONS CATEGORY_UPDATES CATEGORY_FORUMS";

answers! {
    Mail {
        strict {
            id: String, raw: String, plaintext_body: String, html_body: String,
            label_ids: Vec<String>, to_recipients: Vec<String>, cc_recipients: Vec<String>,
            bcc_recipients: Vec<String>
        }
        odd {
            thread_id: String, sender: String, subject: String, date: String, internal_date: String
        }
        lists { attachments: Attachment, address_display_names: DisplayName }
    }
    Attachment { odd { filename: String, mime_type: String } }
    DisplayName { odd { email_address: String, display_name: Option<String> } }
    Thread { strict { id: String, messages: Vec<Mail> } odd { message_count: usize } }
    Drafts { strict { drafts: Vec<Mail>, next_page_token: Option<String> } }
}

pub fn system_labels() -> Vec<Label> {
    let label = |id: &str| Label {
        id: id.to_owned(),
        name: id.to_owned(),
    };
    SYSTEM_LABELS.split_whitespace().map(label).collect()
}

impl Mail {
    /// When Gmail got it. The schema does not say in which form that comes.
    pub fn received(&self) -> Option<Timestamp> {
        match self.internal_date.parse() {
            Ok(milliseconds) => Timestamp::from_millisecond(milliseconds).ok(),
            Err(_) => self.internal_date.parse().ok(),
        }
    }

    /// As a header has them, with the names that come apart from the addresses.
    pub fn people(&self, addresses: &[String]) -> String {
        let named = |address: &String| {
            let known = self
                .address_display_names
                .iter()
                .find(|it| it.email_address.eq_ignore_ascii_case(address));
            Mailbox {
                name: known.and_then(|it| it.display_name.clone()),
                address: address.clone(),
            }
            .to_string()
        };
        addresses.iter().map(named).collect::<Vec<_>>().join(", ")
    }

    pub fn author(&self) -> String {
        self.people(std::slice::from_ref(&self.sender))
    }

    pub fn into_minimal(self) -> Message {
        Message {
            internal_date: self
                .received()
                .map(|time| time.as_millisecond().to_string())
                .unwrap_or_default(),
            id: self.id,
            thread_id: self.thread_id,
            label_ids: self.label_ids,
            raw: self.raw,
            ..Message::default()
        }
    }

    /// With the parts that REST would give, as far as its fields tell them.
    fn into_parts(self) -> Message {
        let date = self.date.parse::<Timestamp>().ok();
        let headers = [
            ("From", self.author()),
            ("To", self.people(&self.to_recipients)),
            ("Cc", self.people(&self.cc_recipients)),
            ("Bcc", self.people(&self.bcc_recipients)),
            ("Subject", self.subject.clone()),
            (
                "Date",
                date.map_or_else(
                    || self.date.clone(),
                    |it| it.strftime("%a, %d %b %Y %T %z").to_string(),
                ),
            ),
        ];
        let headers = headers.into_iter().filter(|(_, value)| !value.is_empty());
        let texts = [
            ("text/plain", &self.plaintext_body),
            ("text/html", &self.html_body),
        ];
        let texts = texts
            .into_iter()
            .filter(|(_, text)| !text.is_empty())
            .map(|(kind, text)| Part {
                body: PartBody {
                    size: text.len() as u64,
                    data: Some(BASE64.encode(text)),
                    attachment_id: None,
                },
                ..part(kind, Vec::new())
            });
        let files = self.attachments.iter().map(|file| Part {
            filename: file.filename.clone(),
            headers: vec![header(("Content-Disposition", "attachment".to_owned()))],
            // Its content cannot be had, so it must not pass for an invitation or a message.
            ..part(
                match file.mime_type.as_str() {
                    "text/calendar" | "message/rfc822" => "application/octet-stream",
                    other => other,
                },
                Vec::new(),
            )
        });
        let parts = [part("multipart/alternative", texts.collect())]
            .into_iter()
            .chain(files);
        let payload = Part {
            headers: headers.map(header).collect(),
            ..part("multipart/mixed", parts.collect())
        };
        Message {
            payload,
            lacks_reply_to: true,
            ..self.into_minimal()
        }
    }
}

fn part(media_type: &str, parts: Vec<Part>) -> Part {
    Part {
        mime_type: media_type.to_owned(),
        parts,
        ..Part::default()
    }
}

fn header((name, value): (&str, String)) -> Header {
    Header {
        name: name.to_owned(),
        value,
    }
}

pub async fn message(reader: &Reader, id: &str, format: Format) -> Result<Message> {
    let get = async |name: &str| {
        let arguments = json!({"messageId": id, "messageFormat": name});
        call::<Mail>(reader, Api::Gmail, "get_message", arguments).await
    };
    let in_parts = async |name: &str| match get(name).await? {
        mail if mail.id.is_empty() || mail.sender.is_empty() && mail.subject.is_empty() => {
            Err(Code::BadProviderReply.into())
        }
        mail => Ok(mail.into_parts()),
    };
    match format {
        Format::Minimal => get("METADATA_ONLY").await?.into_minimal().checked(format),
        Format::Metadata => in_parts("MINIMAL").await,
        // Only the raw message has Reply-To, and it is refused for mail with attachments.
        Format::Full | Format::Raw => match get("RAW").await {
            Err(problem) if format == Format::Full && problem.error == Code::ProviderRefused => {
                in_parts("FULL_CONTENT").await
            }
            raw => raw?.into_minimal().checked(Format::Raw),
        },
    }
}

pub async fn thread(reader: &Reader, id: &str, format: &str) -> Result<Vec<Mail>> {
    let arguments = json!({"threadId": id, "messageFormat": format});
    let thread: Thread = call(reader, Api::Gmail, "get_thread", arguments).await?;
    match thread.messages.is_empty() || thread.messages.iter().any(|mail| mail.id.is_empty()) {
        true => Err(Code::BadProviderReply.into()),
        false => Ok(thread.messages),
    }
}

pub async fn drafts(reader: &Reader, page: Option<String>) -> Result<Page<String>> {
    let arguments = json!({"view": "DRAFT_VIEW_METADATA_ONLY", "pageSize": 50, "pageToken": page});
    let list: Drafts = call(reader, Api::Gmail, "list_drafts", arguments).await?;
    Ok(Page {
        items: list.drafts.into_iter().map(|draft| draft.id).collect(),
        next: list.next_page_token,
        unreadable: 0,
    })
}

pub async fn draft(reader: &Reader, id: &str) -> Result<Mail> {
    let arguments = json!({"draftId": id, "messageFormat": "FULL_CONTENT"});
    let draft: Mail = call(reader, Api::Gmail, "get_draft", arguments).await?;
    Some(draft)
        .filter(|draft| !draft.id.is_empty())
        .ok_or_else(|| Code::BadProviderReply.into())
}

/// Recipients and subject are given for a reply too, so that Google chooses none of its own.
pub async fn create_draft(reader: &Reader, draft: &DraftWrite) -> Result<ApiRequest> {
    let addresses = |people: &[Mailbox]| {
        people
            .iter()
            .map(|it| it.address.clone())
            .collect::<Vec<_>>()
    };
    let arguments = json!({
        "to": addresses(&draft.to),
        "cc": addresses(&draft.cc),
        "subject": draft.subject,
        "body": draft.body,
        "replyToMessageId": draft.reply.as_ref().map(|reply| &reply.message),
        "includeSignature": false,
    });
    GMAIL
        .request_for_call(reader, "create_draft", without_nulls(arguments))
        .await
}
