//! From the threads that Gmail's server finds to the messages that REST would find.

use super::call;
use super::gmail::{self, Mail, Thread};
use super::query::Query;
use crate::api::{Api, Hit, Hits, Search, answers, reaches_spam_or_trash};
use futures::future::try_join_all;
use serde_json::{Value, json};
use vestibule_custody::Reader;
use vestibule_custody::json::Rows;
use vestibule_protocol::{ApiRoute, Code, Result};
use vestibule_toolkit::paging::Page;

/// A page costs as much as ten reads, and a long thread on it one more.
const THREADS_PER_PAGE: u32 = 25;
/// A search shows no more messages of a thread.
const SHOWN_PER_THREAD: usize = 5;

answers! {
    Found {
        strict { threads: Rows<Thread>, next_page_token: Option<String> }
        odd { omitted_content: Value }
    }
}

pub async fn search(reader: &Reader, wanted: Search<'_>, page: Option<String>) -> Result<Hits> {
    let text = wanted.query.unwrap_or_default();
    let is_for_drafts = |term: &str| {
        matches!(
            term.to_lowercase().trim_end_matches('s'),
            "in:draft" | "is:draft" | "label:draft"
        )
    };
    if text.split_whitespace().any(is_for_drafts) {
        return Err(ApiRoute::only_by_rest("search drafts"));
    }
    let everywhere = reaches_spam_or_trash(text);
    let arguments = json!({
        "query": wanted.query,
        "includeTrash": everywhere.then_some(true),
        "view": "THREAD_VIEW_MINIMAL",
        "pageSize": wanted.size.min(THREADS_PER_PAGE),
        "pageToken": page,
    });
    let found: Found = call(reader, Api::Gmail, "search_threads", arguments).await?;
    let query = Query::parse(text);
    let completing = found
        .threads
        .read
        .into_iter()
        .map(|thread| complete(reader, query.as_ref(), thread));
    let is_searched = |mail: &Mail| {
        let has = |label: &str| mail.label_ids.iter().any(|id| id == label);
        wanted.label.is_none_or(has) && (everywhere || !(has("SPAM") || has("TRASH")))
    };
    let threads = try_join_all(completing.collect::<Vec<_>>()).await?;
    let mut hits: Vec<_> = threads
        .iter()
        .flat_map(|thread| hits_in(thread, query.as_ref()))
        .filter(|(mail, _)| is_searched(mail))
        .collect();
    hits.sort_by_key(|(mail, _)| std::cmp::Reverse(mail.received()));
    let reasons = found.omitted_content["omittedReasonCounts"].as_array();
    Ok(Hits {
        page: Page {
            items: hits.into_iter().map(|(_, hit)| hit).collect(),
            next: found.next_page_token,
            unreadable: found.threads.unreadable,
        },
        some_omitted: reasons.is_some_and(|reasons| !reasons.is_empty()),
    })
}

/// With all of its messages, and with what it takes to tell them apart.
async fn complete(reader: &Reader, query: Option<&Query>, thread: Thread) -> Result<Thread> {
    let (shown, needs_content) = (
        thread.messages.len(),
        query.is_some_and(Query::needs_content),
    );
    let is_whole = (1..SHOWN_PER_THREAD).contains(&shown) && thread.message_count <= shown;
    if is_whole && (shown == 1 || !needs_content) {
        return Ok(thread);
    }
    let format = if needs_content {
        "PLAIN_TEXT"
    } else {
        "MINIMAL"
    };
    let messages = match gmail::thread(reader, &thread.id, format).await {
        Err(problem) if problem.error == Code::NotFound => Vec::new(),
        messages => messages?,
    };
    Ok(Thread { messages, ..thread })
}

fn hits_in<'a>(thread: &'a Thread, query: Option<&Query>) -> Vec<(&'a Mail, Hit)> {
    let verdicts: Vec<_> = thread
        .messages
        .iter()
        .map(|mail| query?.matches(mail))
        .collect();
    // Gmail also finds what we cannot see, such as the words in an attachment.
    let none_fits = verdicts.iter().all(|verdict| *verdict == Some(false));
    let hit = |mail: &Mail, is_certain: bool| {
        let others = thread
            .messages
            .iter()
            .filter(|other| !is_certain && other.id != mail.id);
        Hit {
            id: mail.id.clone(),
            thread_id: thread.id.clone(),
            may_stand_for: others.map(|other| other.id.clone()).collect(),
        }
    };
    let judged = thread.messages.iter().zip(verdicts);
    judged
        .filter(|(_, verdict)| none_fits || *verdict != Some(false))
        .map(|(mail, verdict)| (mail, hit(mail, verdict == Some(true))))
        .collect()
}
