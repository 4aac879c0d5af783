//! `mail_read` and `mail_thread`.

use super::content::Content;
use super::message_loader::{Loaded, MessageLoader, no_thread};
use super::shown;
use super::view::AgentView;
use crate::api::Message;
use crate::links;
use serde_json::{Value, json};
use vestibule_custody::ConnectedAccount;
use vestibule_protocol::tools::{MailRead, MailThread};
use vestibule_protocol::{Code, Provider, Result, shorten};
use vestibule_toolkit::{Context, RESULT_CHARS, paging};

const LIST_CHARS: usize = 2000;

pub async fn mail_read(context: &Context<'_>, request: &MailRead) -> Result<Value> {
    let reader = context.reader(Provider::Google, request.account.as_deref())?;
    let offset = context.open_cursor(request.cursor.as_deref())?.unwrap_or(0);
    let (view, message) = AgentView::find(context, &reader, request.id.trim()).await?;
    let (message, content) = view.show(message)?;
    let (mut value, rest) = whole(
        reader.account(),
        &message,
        &content,
        request.quoted == Some(true),
        offset,
    )?;
    value["more"] = rest.is_some().into();
    value["cursor"] = rest
        .map(|offset| context.seal_cursor(&offset))
        .transpose()?
        .into();
    context.note_read(
        reader.account(),
        &shown::summary(&message),
        value["link"].as_str(),
    )?;
    Ok(value)
}

pub async fn mail_thread(context: &Context<'_>, request: &MailThread) -> Result<Value> {
    let reader = context.reader(Provider::Google, request.account.as_deref())?;
    let limit = paging::limit(request.limit, 50, 50);
    let before: Option<(String, usize)> = context.open_cursor(request.cursor.as_deref())?;
    let (loader, account, thread) = (
        MessageLoader::of(&reader),
        reader.account(),
        links::thread_id(request.id.trim()),
    );
    let (view, members) = tokio::join!(AgentView::of(context, &reader), loader.thread(thread));
    let view = view?;
    let members = within_rules(context, &view, &loader, members?).await?;
    let end = match before {
        // That message may be gone by now, as a draft is after each save.
        Some((id, index)) => members
            .iter()
            .position(|member| member.id == id)
            .unwrap_or(index.min(members.len())),
        None => members.len(),
    };

    // From the newest back, for as long as they fit.
    let (mut messages, mut room, mut summary) = (Vec::new(), RESULT_CHARS, None);
    for member in members.iter().take(end).rev().take(limit) {
        let mut value = match loader.member(member).await {
            Ok(loaded) => {
                let (message, content) = view.show(loaded)?;
                summary.get_or_insert_with(|| shown::summary(&message));
                let (mut value, rest) =
                    whole(account, &message, &content, request.quoted == Some(true), 0)?;
                value["cut"] = rest
                    .map(|_| "The text goes on. Read this message with mail_read.")
                    .into();
                value
            }
            Err(problem) => json!({"id": member.id, "unreadable": problem}),
        };
        value = paging::without_nulls(value);
        let size = paging::size_of(&value);
        if size > room && !messages.is_empty() {
            break;
        }
        room = room.saturating_sub(size);
        messages.push(value);
    }
    messages.reverse();

    let earlier = end - messages.len();
    let cursor = members
        .get(earlier)
        .filter(|_| earlier > 0)
        .map(|member| context.seal_cursor(&(&member.id, earlier)))
        .transpose()?;
    let link = links::thread(account, thread);
    context.note_read(
        account,
        &format!("Thread {}", summary.unwrap_or_default()),
        Some(&link),
    )?;
    Ok(json!({
        "account": account.name, "thread": thread, "link": link, "total": members.len(),
        "messages": messages,
        "more": cursor.is_some(), "earlier_messages": cursor.as_ref().map(|_| earlier),
        "cursor": cursor,
    }))
}

/// Counts and cursors come from what is left, so that they tell nothing of the others.
async fn within_rules(
    context: &Context<'_>,
    view: &AgentView<'_>,
    loader: &MessageLoader<'_>,
    members: Vec<Message>,
) -> Result<Vec<Message>> {
    if !context.allowed.guards.has_mail_rules() {
        return Ok(members);
    }
    let mut allowed = Vec::new();
    for member in members {
        match loader.member(&member).await {
            Ok((message, _)) if view.allows(&message) => allowed.push(member),
            Err(problem) if problem.error != Code::NotFound => return Err(problem),
            _ => {}
        }
    }
    if allowed.is_empty() {
        context.note_refusal("A thread outside its rules.");
        return Err(no_thread());
    }
    Ok(allowed)
}

/// A message with as much of its text, from `offset`, as a result holds, and where the rest begins.
fn whole(
    account: &ConnectedAccount,
    message: &Loaded,
    content: &Content,
    quoted: bool,
    offset: usize,
) -> Result<(Value, Option<usize>)> {
    let readable = &content.readable;
    let folded = readable.folded.as_ref().filter(|_| !quoted);
    let attachments = readable
        .attachments
        .iter()
        .enumerate()
        .map(|(index, attachment)| {
            json!({
                "number": index + 1,
                "name": shorten(&attachment.name, 200),
                "media_type": shorten(&attachment.media_type, 100),
                "size": (!message.heading.lacks_reply_to).then_some(attachment.size)
            })
        });
    let some = |list: Vec<Value>| Value::from(Some(list).filter(|list| !list.is_empty()));

    let mut value = shown::heading(account, message, LIST_CHARS);
    value["reply_to"] = some(shown::people(
        &readable.headers,
        "reply-to",
        &readable.headers.reply_to,
        500,
    ));
    value["reply_to_unknown"] = message.heading.lacks_reply_to.then_some(true).into();
    value["bcc"] = some(shown::people(
        &readable.headers,
        "bcc",
        &readable.headers.bcc,
        500,
    ));
    value["spam"] = message.has("SPAM").then_some(true).into();
    value["trash"] = message.has("TRASH").then_some(true).into();
    value["attachments"] = paging::within(attachments, 2 * LIST_CHARS).into();
    value["quoted_history_folded"] = folded
        .map(|_| "Call again with quoted: true to see it.")
        .into();
    value["hidden_text_dropped"] = readable.hidden_dropped.then_some(true).into();
    value["problems"] = some(
        readable
            .problems
            .iter()
            .map(|problem| problem.as_str().into())
            .collect(),
    );

    let room = RESULT_CHARS
        .saturating_sub(paging::size_of(&value))
        .max(1000);
    let (text, rest) = paging::piece(folded.unwrap_or(&readable.text), offset, room)?;
    value["text"] = text.into();
    Ok((value, rest))
}
