//! Reading a sent message back, or looking for one whose answer was lost.

use super::Post;
use crate::messages::{self, Message, Range};
use crate::people::Names;
use crate::sign_in::ids_of;
use crate::{blocks, links, markup};
use vestibule_custody::Reader;
use vestibule_ledger::{Attempt, Finding};
use vestibule_protocol::{Code, Result};

/// How far before the attempt the search begins. This machine's clock may be ahead of Slack's.
const MARGIN_SECONDS: i64 = 900;
const MAX_PAGES: usize = 10;

pub fn has_marker(message: &Message, marker: &str) -> bool {
    message
        .blocks
        .iter()
        .any(|block| block["block_id"] == marker)
}

pub async fn find(post: &Post, reader: &Reader, attempt: &Attempt) -> Result<Finding> {
    let (_, owner) = ids_of(reader.account());
    let mut messages = match &attempt.id {
        Some(ts) => {
            Vec::from_iter(messages::one(reader, &post.channel, ts, post.thread.as_deref()).await?)
        }
        None => since(post, reader, attempt).await?,
    };
    // Anyone in the channel can copy a marker into a message of their own.
    messages.retain(|message| attempt.id.is_some() || message.user.as_deref() == Some(owner));
    let link = |message: &Message| {
        links::to_message(&post.host, &post.channel, &message.ts, message.parent())
    };
    let is_it = |message: &&Message| attempt.id.is_some() || has_marker(message, &attempt.marker);
    let Some(message) = messages.iter().find(is_it) else {
        let candidates = messages
            .iter()
            .filter(|message| has_text(message, &post.text));
        return Ok(Finding::NotFound {
            candidates: candidates.map(link).collect(),
            ruled_out: Vec::new(),
        });
    };
    let checks = [
        ("author", message.user.as_deref() == Some(owner)),
        ("thread", message.parent() == post.thread.as_deref()),
        ("text", has_text(message, &post.text)),
    ];
    Ok(Finding::checked(&message.ts, link(message), &checks))
}

/// The channel is searched for a reply too, which lands there if its parent went at the last
/// moment.
async fn since(post: &Post, reader: &Reader, attempt: &Attempt) -> Result<Vec<Message>> {
    let oldest = format!("{}.000000", attempt.started.as_second() - MARGIN_SECONDS);
    let (threads, mut found) = (
        post.thread.as_deref().map(Some).into_iter().chain([None]),
        Vec::new(),
    );
    for thread in threads {
        let (range, mut cursor) = (
            Range {
                thread,
                oldest: &oldest,
                latest: "",
            },
            None,
        );
        for _ in 0..MAX_PAGES {
            let page = match messages::page(reader, &post.channel, range, cursor).await {
                Err(problem) if problem.error == Code::NotFound && thread.is_some() => break,
                page => page?,
            };
            found.extend(page.items);
            cursor = page.next;
            if cursor.is_none() {
                break;
            }
        }
    }
    Ok(found)
}

/// Slack may make a link or an emoji of a part of the text, which reads the same. A mention that
/// reads the same is a difference, because it notifies.
fn has_text(message: &Message, text: &str) -> bool {
    let shown = match message.blocks.as_slice() {
        [] => message.text.clone(),
        blocks => blocks::markup(blocks),
    };
    !shown.contains("<@")
        && !shown.contains("<!")
        && markup::readable(&shown, &Names::new()) == text
}
