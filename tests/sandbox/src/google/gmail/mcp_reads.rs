//! The tools of Gmail's MCP server that read.

use base64::prelude::*;
use serde_json::{Value, json};

use super::{
    Decoded, READ_DRAFTS, find_message, mcp_drafts,
    message::{Message, Part},
    search::Query,
};
use crate::{
    google::{
        api::Call,
        mcp::{Failure, ToolOutcome, page},
    },
    wire::{sparse, timestamp},
};

const READ: &str = "gmail.readonly gmail.modify";
const SHOWN_PER_THREAD: usize = 5;

pub(in crate::google) fn call_tool(call: &mut Call, tool: &str, arguments: &Value) -> ToolOutcome {
    if !call.user.has_mailbox {
        return Err(Failure::Tool("Mail service not enabled".into()));
    }
    let text = |name: &str| arguments[name].as_str().unwrap_or_default();
    let format = arguments["messageFormat"].as_str().unwrap_or("PLAIN_TEXT");
    call.needs(if tool.contains("draft") {
        READ_DRAFTS
    } else {
        READ
    })?;
    match tool {
        "search_threads" => search(call, arguments),
        "get_message" => {
            let message =
                Some(find_message(call, text("messageId"))?).filter(|it| !it.has("DRAFT"));
            let message = message.ok_or_else(|| call.not_found())?;
            if format == "RAW" && call.switches.mcp.refuse_raw && message.root.has_file("") {
                return Err(Failure::Tool(
                    "RAW format is not supported for messages with attachments.".into(),
                ));
            }
            Ok(render(message, format))
        }
        "get_thread" => match members(call, text("threadId")) {
            _ if format == "RAW" => Err(Failure::Tool(
                "RAW format is not supported for threads.".into(),
            )),
            members if members.is_empty() => Err(call.not_found().into()),
            members => {
                let messages: Value = members.into_iter().map(|it| render(it, format)).collect();
                Ok(json!({"id": text("threadId"), "messages": messages}))
            }
        },
        "get_draft" => draft(call, text("draftId"), format),
        "list_drafts" => {
            call.user.mailbox.draft_listings += 1;
            let mailbox = &call.user.mailbox;
            let listed = mailbox.drafts.iter().rev().filter(|(_, draft)| {
                mailbox.draft_listings - draft.listings_before > call.switches.late_listing
            });
            let (ids, next) = page(call, arguments, listed.map(|(id, _)| id).collect(), 20, 50)?;
            let drafts: ToolOutcome<Vec<_>> = ids
                .into_iter()
                .map(|id| draft(call, id, "METADATA_ONLY"))
                .collect();
            Ok(json!({"drafts": drafts?, "nextPageToken": next}))
        }
        "create_draft" => mcp_drafts::create(call, arguments),
        _ => {
            call.sent.push(tool.into());
            Ok(json!({}))
        }
    }
}

fn draft(call: &Call, id: &str, format: &str) -> ToolOutcome {
    let message = call
        .user
        .mailbox
        .draft_message(id)
        .ok_or_else(|| call.not_found())?;
    let mut draft = render(message, format);
    (draft["id"], draft["messageId"]) = (id.into(), message.id.clone().into());
    for absent in ["internalDate", "attachments", "addressDisplayNames"] {
        draft[absent] = Value::Null;
    }
    Ok(sparse(draft))
}

/// Oldest first. Only the tools for drafts give those.
fn members<'a>(call: &'a Call, thread: &'a str) -> Vec<&'a Message> {
    let mut members: Vec<_> = call
        .user
        .mailbox
        .in_thread(thread)
        .filter(|it| !it.has("DRAFT"))
        .collect();
    members.sort_by_key(|message| message.date);
    members
}

fn search(call: &Call, arguments: &Value) -> ToolOutcome {
    let (mailbox, query) = (
        &call.user.mailbox,
        Query::parse(arguments["query"].as_str().unwrap_or_default()),
    );
    let is_searched = |it: &&Message| {
        !it.has("DRAFT")
            && (arguments["includeTrash"] == true || !(it.has("SPAM") || it.has("TRASH")))
    };
    let mut found: Vec<_> = mailbox
        .messages
        .values()
        .rev()
        .filter(is_searched)
        .filter(|it| query.matches(it, mailbox))
        .collect();
    found.sort_by_key(|message| -message.date);
    let mut seen = std::collections::HashSet::new();
    found.retain(|message| seen.insert(&message.thread));
    let is_omitted = |it: &&Message| {
        call.switches
            .mcp
            .omitted_domain
            .is_some_and(|domain| it.header("From").contains(domain))
    };
    let (omitted, found): (Vec<_>, Vec<_>) = found.into_iter().partition(is_omitted);
    let (found, next) = page(call, arguments, found, 20, 50)?;
    // The first few messages, whether they match or not.
    let thread = |hit: &Message| {
        let members = members(call, &hit.thread);
        let shown: Value = members
            .iter()
            .take(SHOWN_PER_THREAD)
            .map(|it| render(it, "MINIMAL"))
            .collect();
        json!({"id": hit.thread, "messages": shown, "messageCount": members.len()})
    };
    let reasons = json!([{"reason": "DATA_PROTECTION_POLICY", "omittedCount": omitted.len()}]);
    Ok(json!({
        "threads": found.into_iter().map(thread).collect::<Value>(),
        "nextPageToken": next,
        "omittedContent": (!omitted.is_empty()).then(|| json!({"omittedReasonCounts": reasons})),
    }))
}

/// There is no field for Reply-To, Message-ID or References.
fn render(message: &Message, format: &str) -> Value {
    let mail = Decoded::of(&message.raw);
    let mut value = json!({
        "id": message.id,
        "threadId": message.thread,
        "labelIds": message.labels,
        "internalDate": (message.date * 1000).to_string(),
    });
    let mut add = |name: &str, field: Value| value[name] = field;
    if format == "RAW" {
        add("raw", BASE64_URL_SAFE.encode(&message.raw).into());
        return sparse(value);
    }
    let names = mail
        .names
        .iter()
        .map(|(address, name)| json!({"emailAddress": address, "displayName": name}));
    add("addressDisplayNames", names.collect());
    add("date", timestamp(message.date).to_string().into());
    add("sender", mail.from.into());
    add("toRecipients", mail.to.into());
    add("ccRecipients", mail.cc.into());
    add("bccRecipients", mail.bcc.into());
    if format != "METADATA_ONLY" {
        add("subject", mail.subject.into());
        add("snippet", message.snippet.clone().into());
    }
    let parts = all_parts(&message.root);
    let has_plain = parts
        .iter()
        .any(|part| part.mime == "text/plain" && part.filename.is_empty());
    if format == "PLAIN_TEXT" || format == "FULL_CONTENT" {
        let files = parts.iter().filter(|part| !part.filename.is_empty());
        add(
            "attachments",
            files
                .map(|it| json!({"filename": it.filename, "mimeType": it.mime}))
                .collect(),
        );
        add(
            "plaintextBody",
            (has_plain || format == "PLAIN_TEXT")
                .then_some(mail.text)
                .into(),
        );
        add(
            "htmlBody",
            mail.html.filter(|_| format == "FULL_CONTENT").into(),
        );
    }
    sparse(value)
}

fn all_parts(part: &Part) -> Vec<&Part> {
    [part]
        .into_iter()
        .chain(part.children.iter().flat_map(all_parts))
        .collect()
}
