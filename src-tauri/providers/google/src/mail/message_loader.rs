//! One account's mail during one call: from the cache what cannot have changed, and the rest from
//! Gmail.

use super::cache::Entry;
use super::content::{Content, Heading};
use super::download::MailMemory;
use super::download::{self, OnLowQuota, is_too_much};
use crate::api::{Format, Message};
use crate::rest::gmail;
use crate::route::reads;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;
use vestibule_custody::Reader;
use vestibule_protocol::{Code, Problem, Result};

pub struct MessageLoader<'a> {
    pub reader: &'a Reader,
    memory: Arc<MailMemory>,
    /// Whether the cached labels were brought up to date in this call.
    synced: AtomicBool,
}

/// A message with its labels as they are now.
pub struct Loaded {
    pub heading: Arc<Heading>,
    pub labels: Vec<String>,
}

impl Loaded {
    pub fn has(&self, label: &str) -> bool {
        self.labels.iter().any(|own| own == label)
    }
}

impl<'a> MessageLoader<'a> {
    pub fn of(reader: &'a Reader) -> Self {
        Self {
            reader,
            memory: reader.memory::<MailMemory>(),
            synced: AtomicBool::new(false),
        }
    }

    /// Brings the cached labels up to date. Failing that, this call does without them.
    pub async fn sync(&self) {
        let since = self.memory.mail.lock().history();
        if let Some(since) = since {
            let changes = match gmail::history(self.reader, since).await {
                // A later call can still catch up from the same point.
                Err(problem) if problem.is_passing() => return,
                changes => changes
                    .ok()
                    .filter(|changes| changes.next_page_token.is_none()),
            };
            match changes.and_then(|changes| Some((changes.history_id.parse().ok()?, changes))) {
                Some((until, changes)) => {
                    self.memory.mail.lock().apply(changes, until);
                    return self.synced.store(true, Ordering::Relaxed);
                }
                None => self.memory.mail.lock().restart(None),
            }
        }
        let now = reads(self.reader).history_id().await.ok().flatten();
        let mut cache = self.memory.mail.lock();
        if cache.history().is_none() {
            cache.restart(now);
        }
    }

    /// A whole message. Gmail is asked even if it is cached, so that one that was deleted is gone
    /// here too.
    pub async fn message(&self, id: &str) -> Result<(Loaded, Arc<Content>)> {
        if self.memory.mail.lock().has_content(id) {
            self.sync().await;
        }
        self.load(id, OnLowQuota::GoOn).await
    }

    /// Call [`Self::sync`] first, or the labels of a cached message cost a request.
    pub async fn load(&self, id: &str, on_low_quota: OnLowQuota) -> Result<(Loaded, Arc<Content>)> {
        let loading = async {
            let entry = self.entry(id, on_low_quota).await?;
            let is_fresh = entry.labels_read >= self.reader.requester.began;
            if is_fresh || (entry.is_tracked && self.synced.load(Ordering::Relaxed)) {
                return Ok(entry);
            }
            let (history, labels_read) = (self.memory.mail.lock().history(), Instant::now());
            let labels = reads(self.reader)
                .message(id, Format::Minimal)
                .await?
                .label_ids;
            Ok(self.memory.mail.lock().put(
                Entry {
                    labels,
                    labels_read,
                    ..entry
                },
                history,
            ))
        };
        let Entry {
            heading,
            content,
            labels,
            ..
        } = loading.await.map_err(|problem| self.failed(id, problem))?;
        Ok((Loaded { heading, labels }, content))
    }

    /// A thread's messages as they are now, oldest first, to be read with [`Self::member`].
    pub async fn thread(&self, id: &str) -> Result<Vec<Message>> {
        let gone = |problem| name_wrong_id(problem, "thread", "`thread`");
        check_id(id).map_err(gone)?;
        let list = async || {
            reads(self.reader)
                .thread(id, Format::Minimal)
                .await
                .map_err(gone)
        };
        let has_read = self.memory.mail.lock().has_read(id);
        let listed = if has_read { Some(list().await?) } else { None };
        // One full thread costs as much as two messages.
        let is_new = |member: &&Message| !self.memory.mail.lock().has_content(&member.id);
        if listed
            .as_ref()
            .is_none_or(|members| members.iter().filter(is_new).count() > 2)
        {
            match download::thread(self.reader, &self.memory, id).await {
                Ok(members) => return Ok(members),
                Err(problem)
                    if is_too_much(&problem) || problem.error == Code::ProviderUnavailable => {}
                Err(problem) => return Err(gone(problem)),
            }
        }
        match listed {
            Some(members) => Ok(members),
            None => list().await,
        }
    }

    pub async fn member(&self, member: &Message) -> Result<(Loaded, Arc<Content>)> {
        let entry = self
            .entry(&member.id, OnLowQuota::GoOn)
            .await
            .map_err(|problem| self.failed(&member.id, problem))?;
        Ok((
            Loaded {
                heading: entry.heading,
                labels: member.label_ids.clone(),
            },
            entry.content,
        ))
    }

    async fn entry(&self, id: &str, on_low_quota: OnLowQuota) -> Result<Entry> {
        check_id(id)?;
        let cached = self.memory.mail.lock().get(id);
        match cached {
            Some(entry) => Ok(entry),
            // Boxed, or each cached row of a search would carry a download's large state.
            None => {
                Box::pin(download::message(
                    self.reader,
                    &self.memory,
                    id,
                    on_low_quota,
                ))
                .await
            }
        }
    }

    fn failed(&self, id: &str, problem: Problem) -> Problem {
        let problem = name_wrong_id(problem, "message", "`id`");
        if problem.error == Code::NotFound {
            self.memory.mail.lock().remove(id);
        }
        problem
    }
}

fn check_id(id: &str) -> Result<()> {
    let is_plain = (1..=64).contains(&id.len())
        && id
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || c == '-' || c == '_');
    if is_plain {
        Ok(())
    } else {
        Err(Code::NotFound.into())
    }
}

/// Also the answer for a message outside the owner's rules.
pub fn no_message() -> Problem {
    name_wrong_id(Code::NotFound.into(), "message", "`id`")
}

pub fn no_thread() -> Problem {
    name_wrong_id(Code::NotFound.into(), "thread", "`thread`")
}

fn name_wrong_id(problem: Problem, what: &str, field: &str) -> Problem {
    match problem.error {
        Code::NotFound | Code::BadRequest => Code::NotFound.saying(format!(
            "This account has no {what} with that id; it may have been deleted. Use the {field} \
             and `account` of a mail_search row."
        )),
        _ => problem,
    }
}
