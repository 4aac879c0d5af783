//! Gmail's REST methods.

mod drafts;
mod history;
mod mail;
mod mailbox;
mod mcp_drafts;
mod mcp_reads;
mod message;
mod render;
pub(super) mod samples;
mod search;

use base64::{engine::general_purpose::URL_SAFE_PAD_INDIFFERENT, prelude::*};
use serde_json::{Value, json};

pub use mail::Mail;
pub use mailbox::{Alias, Delivered, Mailbox};
pub(super) use mcp_reads::call_tool;
pub use message::Decoded;

use super::api::Call;
use crate::wire::{Outcome, sparse};
use message::Message;
use render::Format;
use search::Query;

const READ: &str = "gmail.readonly gmail.modify gmail.metadata";
const READ_DRAFTS: &str = "gmail.readonly gmail.modify gmail.compose";
const FIELDS: &str = "id threadId labelIds snippet historyId internalDate payload sizeEstimate raw \
    classificationLabelValues message messages drafts nextPageToken resultSizeEstimate \
    attachmentId data size emailAddress messagesTotal threadsTotal labels sendAs history";
const SYSTEM_LABELS: &str = "INBOX SENT DRAFT SPAM TRASH UNREAD STARRED IMPORTANT CHAT \
    CATEGORY_PERSONAL CATEGORY_SOCIAL CATEGORY_PROMOTIONS CATEGORY_UPDATES CATEGORY_FORUMS";
const UPLOAD_LIMIT: usize = 36_700_160;

pub(super) fn route(call: &mut Call, path: &[&str]) -> Outcome<Value> {
    let (user, path) = path.split_first().ok_or_else(|| call.not_found())?;
    if *user != "me" && *user != call.user.email {
        return Err(call.error(403, "forbidden", "Delegation denied"));
    } else if !call.user.has_mailbox {
        return Err(call.error(400, "failedPrecondition", "Mail service not enabled"));
    }
    call.check_mood()?;
    call.has_fields(FIELDS)?;
    match (&*call.request.method, path) {
        ("GET", ["profile"]) => profile(call),
        ("GET", ["history"]) => history::list(call),
        ("GET", ["labels"]) => labels(call),
        ("GET", ["settings", "sendAs"]) => aliases(call),
        ("GET", ["messages"]) => list_messages(call),
        ("GET", ["messages", id]) => get_message(call, id),
        ("GET", ["messages", id, "attachments", attachment]) => {
            get_attachment(call, id, attachment)
        }
        ("GET", ["threads", id]) => get_thread(call, id),
        ("GET", ["drafts"]) => list_drafts(call),
        ("GET", ["drafts", id]) => get_draft(call, id),
        ("POST", ["drafts"]) => create_draft(call),
        ("POST", ["messages" | "drafts", "send"]) => send(call),
        _ => Err(call.not_found()),
    }
}

fn admit(call: &mut Call, scopes: &str, units: u64) -> Outcome<()> {
    call.needs(scopes)?;
    call.charge(units)
}

fn profile(call: &mut Call) -> Outcome<Value> {
    admit(
        call,
        "gmail.readonly gmail.modify gmail.metadata gmail.compose",
        1,
    )?;
    let mailbox = &call.user.mailbox;
    Ok(json!({
        "emailAddress": call.user.email,
        "messagesTotal": mailbox.messages.len(),
        "threadsTotal": mailbox.messages.values().filter(
            |message| message.id == message.thread
        ).count(),
        "historyId": mailbox.history.to_string(),
    }))
}

fn labels(call: &mut Call) -> Outcome<Value> {
    admit(call, READ, 1)?;
    let system = SYSTEM_LABELS
        .split_whitespace()
        .map(|id| json!({"id": id, "name": id, "type": "system"}));
    let own = call
        .user
        .mailbox
        .labels
        .iter()
        .map(|(id, name)| json!({"id": id, "name": name, "type": "user"}));
    Ok(json!({"labels": system.chain(own).collect::<Vec<_>>()}))
}

fn aliases(call: &mut Call) -> Outcome<Value> {
    admit(call, "gmail.readonly gmail.modify gmail.settings.basic", 1)?;
    let aliases = call
        .user
        .mailbox
        .aliases
        .iter()
        .enumerate()
        .map(|(at, alias)| {
            sparse(json!({
                "sendAsEmail": alias.email,
                "displayName": alias.display_name,
                "replyToAddress": alias.reply_to,
                "signature": alias.signature,
                "isPrimary": (at == 0).then_some(true),
                "isDefault": at == 0,
                "treatAsAlias": (at > 0).then_some(true),
                "verificationStatus": (at > 0).then_some(
                    if alias.verified { "accepted" } else { "pending" }
                ),
            }))
        });
    Ok(json!({"sendAs": aliases.collect::<Vec<_>>()}))
}

fn listing<T>(call: &Call, key: &str, found: Vec<T>, row: impl Fn(T) -> Value) -> Outcome<Value> {
    let (page, next) = call.page(found, "maxResults", 100, 500)?;
    // Gmail's estimate is not a count.
    let estimate = if next.is_some() { 201 } else { page.len() };
    let rows: Vec<_> = page.into_iter().map(row).collect();
    Ok(sparse(
        json!({key: rows, "nextPageToken": next, "resultSizeEstimate": estimate}),
    ))
}

fn ids(message: &Message) -> Value {
    json!({"id": message.id, "threadId": message.thread})
}

fn list_messages(call: &mut Call) -> Outcome<Value> {
    admit(call, READ, 5)?;
    let (request, mailbox) = (call.request, &call.user.mailbox);
    if request.param("q").is_some() && call.grant.has("gmail.metadata") {
        return Err(call.error(
            403,
            "forbidden",
            "Metadata scope does not support 'q' parameter",
        ));
    }
    let (query, labels) = (
        Query::parse(request.param("q").unwrap_or_default()),
        request.query.all("labelIds"),
    );
    // Reports differ on whether `in:spam` is enough, so this takes the stricter side.
    let hidden = |label| !request.flag("includeSpamTrash") && !labels.contains(&label);
    let mut found: Vec<_> = (mailbox.messages.values().rev())
        .filter(|message| {
            !["SPAM", "TRASH"]
                .into_iter()
                .any(|label| hidden(label) && message.has(label))
        })
        .filter(|message| {
            labels.iter().all(|label| message.has(label)) && query.matches(message, mailbox)
        })
        .collect();
    found.sort_by_key(|message| -message.date);
    listing(call, "messages", found, ids)
}

fn check_id(call: &Call, id: &str) -> Outcome<()> {
    u64::from_str_radix(id, 16)
        .map(drop)
        .map_err(|_| call.invalid("id value"))
}

fn find_message<'a>(call: &'a Call, id: &str) -> Outcome<&'a Message> {
    check_id(call, id)?;
    call.user
        .mailbox
        .messages
        .get(id)
        .ok_or_else(|| call.not_found())
}

fn get_message(call: &mut Call, id: &str) -> Outcome<Value> {
    let format = Format::of(call)?;
    admit(
        call,
        if format.has_content() {
            "gmail.readonly gmail.modify"
        } else {
            READ
        },
        format.units(),
    )?;
    Ok(render::message(
        find_message(call, id)?,
        format,
        &call.request.query.all("metadataHeaders"),
        call.switches,
    ))
}

fn get_attachment(call: &mut Call, id: &str, attachment: &str) -> Outcome<Value> {
    admit(call, "gmail.readonly gmail.modify", 20)?;
    render::attachment(find_message(call, id)?, attachment)
        .ok_or_else(|| call.invalid("attachment token"))
}

fn get_thread(call: &mut Call, id: &str) -> Outcome<Value> {
    let format = Format::of(call)?;
    if format == Format::Raw {
        return Err(call.invalid("value at 'format'"));
    }
    admit(call, READ, 2 * format.units())?;
    check_id(call, id)?;
    let (mailbox, headers) = (
        &call.user.mailbox,
        call.request.query.all("metadataHeaders"),
    );
    let mut members: Vec<_> = mailbox.in_thread(id).collect();
    if members.is_empty() {
        return Err(call.not_found());
    }
    members.sort_by_key(|message| message.date);
    let history = members
        .iter()
        .map(|message| message.history)
        .max()
        .unwrap_or_default();
    let messages: Vec<_> = members
        .iter()
        .map(|message| render::message(message, format, &headers, call.switches))
        .collect();
    Ok(json!({"id": id, "historyId": history.to_string(), "messages": messages}))
}

fn list_drafts(call: &mut Call) -> Outcome<Value> {
    admit(call, READ_DRAFTS, 5)?;
    call.user.mailbox.draft_listings += 1;
    let (mailbox, query) = (
        &call.user.mailbox,
        Query::parse(call.request.param("q").unwrap_or_default()),
    );
    let found = (mailbox.drafts.iter().rev())
        .filter(|(_, draft)| {
            mailbox.draft_listings - draft.listings_before > call.switches.late_listing
        })
        .filter_map(|(id, draft)| Some((id, mailbox.messages.get(&draft.message)?)))
        .filter(|(_, message)| query.matches(message, mailbox));
    listing(
        call,
        "drafts",
        found.collect(),
        |(id, message)| json!({"id": id, "message": ids(message)}),
    )
}

fn get_draft(call: &mut Call, id: &str) -> Outcome<Value> {
    let format = Format::of(call)?;
    admit(call, READ_DRAFTS, format.units())?;
    let message = call
        .user
        .mailbox
        .draft_message(id)
        .ok_or_else(|| call.not_found())?;
    Ok(json!({"id": id, "message": render::message(message, format, &[], call.switches)}))
}

fn create_draft(call: &mut Call) -> Outcome<Value> {
    if !call.grant.has("gmail.drafts.create") || call.switches.draft_scope_insufficient {
        call.needs("gmail.compose gmail.modify")?;
    }
    call.charge(10)?;
    let body = call.request.json();
    let raw = body["message"]["raw"]
        .as_str()
        .ok_or_else(|| call.invalid("draft: missing message"))?;
    let raw = URL_SAFE_PAD_INDIFFERENT
        .decode(raw)
        .map_err(|_| call.invalid("value at 'draft.message.raw'"))?;
    if raw.len() > UPLOAD_LIMIT {
        return Err(call.error(
            413,
            "uploadTooLarge",
            "Request payload size exceeds the limit.",
        ));
    }
    let thread = body["message"]["threadId"].as_str();
    if thread.is_some_and(|thread| call.user.mailbox.in_thread(thread).next().is_none()) {
        return Err(call.not_found());
    }
    let id = call
        .user
        .mailbox
        .create_draft(&raw, thread, call.switches)
        .ok_or_else(|| call.invalid("To header"))?;
    let message = call
        .user
        .mailbox
        .draft_message(&id)
        .ok_or_else(|| call.not_found())?;
    Ok(json!({
        "id": id,
        "message": {"id": message.id, "threadId": message.thread, "labelIds": message.labels}
    }))
}

fn send(call: &mut Call) -> Outcome<Value> {
    admit(call, "gmail.compose gmail.modify gmail.send", 100)?;
    call.sent.push(call.request.url.clone());
    let (body, mailbox) = (call.request.json(), &mut call.user.mailbox);
    let sent = match (
        body["id"].as_str(),
        body["raw"]
            .as_str()
            .and_then(|raw| URL_SAFE_PAD_INDIFFERENT.decode(raw).ok()),
    ) {
        (Some(draft), _) => mailbox.send_draft(draft),
        (_, raw) => raw.map(|raw| mailbox.store(raw, None, &["SENT"], crate::wire::now())),
    };
    let sent = sent.ok_or_else(|| call.invalid("message"))?;
    Ok(json!({"id": sent.id, "threadId": sent.thread, "labelIds": ["SENT"]}))
}
