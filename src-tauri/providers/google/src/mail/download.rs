//! Fetching a message or a thread into the cache, once for all the calls that want it at the same
//! time.

use super::cache::Cache;
use super::cache::Entry;
use super::content::{Content, Heading};
use crate::api::{Format, Message};
use crate::rest::Quota;
use crate::route::reads;
use parking_lot::Mutex;
use std::sync::Arc;
use std::time::Instant;
use vestibule_custody::{Reader, Requester};
use vestibule_protocol::{Code, Problem, Result};
use vestibule_support::{Shared, Turns};

/// As many as requests. A place is held until the message is converted, which bounds what waits in
/// memory.
const DOWNLOADS_AT_ONCE: usize = 32;
const SPARE_DOWNLOADS: usize = 4;

struct Downloads {
    turns: Turns,
    messages: Shared<String, Result<Entry>>,
    threads: Shared<String, Result<Vec<Message>>>,
}

impl Default for Downloads {
    fn default() -> Self {
        let turns = Turns::new(DOWNLOADS_AT_ONCE, SPARE_DOWNLOADS);
        Self {
            turns,
            messages: Shared::default(),
            threads: Shared::default(),
        }
    }
}

/// What is kept of one account's mail. None of it reaches the disk.
#[derive(Default)]
pub struct MailMemory {
    pub mail: Mutex<Cache>,
    downloads: Downloads,
}

/// What becomes of a download when the quota runs low.
#[derive(Clone, Copy, PartialEq)]
pub enum OnLowQuota {
    GoOn,
    Stop,
}

pub async fn message(
    reader: &Reader,
    memory: &MailMemory,
    id: &str,
    on_low_quota: OnLowQuota,
) -> Result<Entry> {
    let turn = || async {
        let turn = reader.requester.turn(&memory.downloads.turns).await;
        if on_low_quota == OnLowQuota::Stop
            && !memory.mail.lock().has_content(id)
            && reader.memory::<Quota>().is_low()
        {
            return Err(Code::QuotaSpent.saying(
                "Gmail's quota for this minute runs low, so pages are short until it returns.",
            ));
        }
        Ok(turn)
    };
    let work = |turn| async move {
        let _turn = turn;
        let cached = memory.mail.lock().get(id);
        match cached {
            Some(entry) => Ok(entry),
            None => fetch(&for_all(reader), memory, id).await,
        }
    };
    reader
        .requester
        .in_time(
            memory
                .downloads
                .messages
                .run(&id.to_owned(), None, turn, work),
        )
        .await?
}

/// Gives the ids and labels of the thread's messages.
pub async fn thread(reader: &Reader, memory: &MailMemory, id: &str) -> Result<Vec<Message>> {
    let turn = || async { Ok(reader.requester.turn(&memory.downloads.turns).await) };
    let work = |turn| async move {
        let (_turn, reader, asked) = (turn, for_all(reader), Instant::now());
        let mut members = Vec::new();
        let messages = reads(&reader).thread(id, Format::Full).await?;
        for message in messages {
            members.push(Message {
                id: message.id.clone(),
                label_ids: message.label_ids.clone(),
                ..Message::default()
            });
            if message.has_payload() && !memory.mail.lock().has_content(&message.id) {
                // One that fails here is fetched by itself when it is needed.
                let _ = convert(&reader, message, asked)
                    .await
                    .map(|entry| memory.mail.lock().put(entry, None));
            }
        }
        Ok(members)
    };
    reader
        .requester
        .in_time(memory.downloads.threads.run(
            &id.to_owned(),
            Some(reader.requester.began),
            turn,
            work,
        ))
        .await?
}

/// Others may have joined the work, so it must not fail by its first caller's deadline.
fn for_all(reader: &Reader) -> Reader {
    let mut reader = reader.keeping_room();
    reader.requester = Requester {
        deadline: None,
        ..reader.requester
    };
    reader
}

async fn fetch(reader: &Reader, memory: &MailMemory, id: &str) -> Result<Entry> {
    let (history, asked) = (memory.mail.lock().history(), Instant::now());
    let whole = async {
        let message = match reads(reader).message(id, Format::Full).await {
            // Parts can be nested deeper than JSON is read.
            Err(problem) if problem.error == Code::BadProviderReply => {
                reads(reader).message(id, Format::Raw).await?
            }
            message => message?,
        };
        convert(reader, message, asked).await
    };
    let (entry, lasts) = match whole.await {
        Err(problem) if is_too_much(&problem) => {
            let message = reads(reader).message(id, Format::Metadata).await?;
            (
                entry(
                    Heading::of(&message),
                    Content::unreadable(&message),
                    message.label_ids,
                    asked,
                ),
                problem.error == Code::TooLarge,
            )
        }
        entry => (entry?, true),
    };
    Ok(if lasts {
        memory.mail.lock().put(entry, history)
    } else {
        entry
    })
}

async fn convert(reader: &Reader, message: Message, asked: Instant) -> Result<Entry> {
    let (heading, labels) = (Heading::of(&message), message.label_ids.clone());
    let content = match message.raw.is_empty() {
        true => Content::of(reader, message).await?,
        false => Content::of_raw(reader, message).await?,
    };
    Ok(entry(heading, content, labels, asked))
}

fn entry(heading: Heading, content: Content, labels: Vec<String>, labels_read: Instant) -> Entry {
    let heading = Arc::new(heading.with(&content));
    Entry {
        heading,
        content: Arc::new(content),
        labels,
        labels_read,
        is_tracked: false,
    }
}

pub fn is_too_much(problem: &Problem) -> bool {
    matches!(problem.error, Code::TooLarge | Code::BadProviderReply)
}
