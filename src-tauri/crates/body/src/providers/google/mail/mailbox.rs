//! One account's mail during one call: from the cache what cannot have changed, and the rest from Gmail.

use super::cache::Entry;
use super::content::{Content, Heading};
use crate::custody::Session;
use crate::providers::google::memory::Memory;
use crate::providers::google::rest::gmail::{self, Format, Message};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use vestibule_protocol::{Code, Problem, Result};

pub struct Mailbox<'a> {
    pub session: &'a Session,
    memory: Arc<Memory>,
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

impl<'a> Mailbox<'a> {
    pub fn of(session: &'a Session) -> Self {
        Self { session, memory: Memory::of(session), synced: AtomicBool::new(false) }
    }

    /// Brings the cached labels up to date. Failing that, this call does without them.
    pub async fn sync(&self) {
        let since = self.memory.mail.lock().history();
        if let Some(since) = since {
            let changes = match gmail::history(self.session, since).await {
                // A later call can still catch up from the same point.
                Err(problem) if is_passing(&problem) => return,
                changes => changes.ok().filter(|changes| changes.next_page_token.is_none()),
            };
            match changes.and_then(|changes| Some((changes.history_id.parse().ok()?, changes))) {
                Some((until, changes)) => {
                    self.memory.mail.lock().apply(changes, until);
                    return self.synced.store(true, Ordering::Relaxed);
                }
                None => self.memory.mail.lock().restart(None),
            }
        }
        let now = gmail::history_id(self.session).await.ok().flatten();
        let mut cache = self.memory.mail.lock();
        if cache.history().is_none() {
            cache.restart(now);
        }
    }

    /// For a search row. Call [`Self::sync`] first.
    pub async fn heading(&self, id: &str) -> Result<Loaded> {
        let (known, history) = self.cached(id);
        let (heading, labels) = match known {
            Some(Entry { heading, labels: Some(labels), .. }) if self.synced.load(Ordering::Relaxed) => {
                return Ok(Loaded { heading, labels });
            }
            Some(Entry { heading, .. }) => (heading, self.fetch(id, Format::Minimal).await?.label_ids),
            None => {
                let message = self.fetch(id, Format::Metadata).await?;
                (Arc::new(Heading::of(&message)), message.label_ids)
            }
        };
        self.memory
            .mail
            .lock()
            .put(Entry { heading: heading.clone(), content: None, labels: Some(labels.clone()) }, history);
        Ok(Loaded { heading, labels })
    }

    /// A whole message. Gmail is asked even if it is cached, so that one that was deleted is gone here too.
    pub async fn message(&self, id: &str) -> Result<(Loaded, Arc<Content>)> {
        match self.cached(id).0.and_then(|entry| entry.content) {
            Some(content) => {
                self.sync().await;
                Ok((self.heading(id).await?, content))
            }
            None => self.download(id).await,
        }
    }

    /// A thread's messages as they are now, oldest first, to be read with [`Self::member`].
    pub async fn thread(&self, id: &str) -> Result<Vec<Message>> {
        let gone = |problem| name_wrong_id(problem, "thread", "`thread`");
        check_id(id).map_err(gone)?;
        let list = async || gmail::thread(self.session, id, Format::Minimal).await.map_err(gone);
        let has_read = self.memory.mail.lock().has_read(id);
        let listed = if has_read { Some(list().await?) } else { None };
        // One full thread costs as much as two messages.
        let is_new = |member: &&Message| !self.memory.mail.lock().has_content(&member.id);
        if listed.as_ref().is_none_or(|members| members.iter().filter(is_new).count() > 2) {
            match gmail::thread(self.session, id, Format::Full).await {
                Ok(messages) => return Ok(self.keep_all(messages).await),
                Err(problem) if is_too_much(&problem) || problem.error == Code::ProviderUnavailable => {}
                Err(problem) => return Err(gone(problem)),
            }
        }
        match listed {
            Some(members) => Ok(members),
            None => list().await,
        }
    }

    pub async fn member(&self, member: &Message) -> Result<(Loaded, Arc<Content>)> {
        match self.cached(&member.id).0 {
            Some(Entry { heading, content: Some(content), .. }) => {
                Ok((Loaded { heading, labels: member.label_ids.clone() }, content))
            }
            _ => self.download(&member.id).await,
        }
    }

    async fn keep_all(&self, messages: Vec<Message>) -> Vec<Message> {
        let mut members = Vec::new();
        for message in messages {
            members.push(Message {
                id: message.id.clone(),
                label_ids: message.label_ids.clone(),
                ..Message::default()
            });
            if !self.memory.mail.lock().has_content(&message.id) {
                // One that fails here is fetched by itself when it is needed.
                let _ = self.keep(message, None).await;
            }
        }
        members
    }

    async fn download(&self, id: &str) -> Result<(Loaded, Arc<Content>)> {
        let history = self.cached(id).1;
        let whole = async {
            let message = match self.fetch(id, Format::Full).await {
                // Parts can be nested deeper than JSON is read.
                Err(problem) if problem.error == Code::BadProviderReply => self.fetch(id, Format::Raw).await?,
                message => message?,
            };
            self.keep(message, history).await
        };
        match whole.await {
            Err(problem) if is_too_much(&problem) => {
                let message = self.fetch(id, Format::Metadata).await?;
                let heading = Arc::new(Heading::of(&message));
                let content = Arc::new(Content::unreadable(&heading));
                Ok((Loaded { heading, labels: message.label_ids }, content))
            }
            outcome => outcome,
        }
    }

    async fn keep(&self, message: Message, history: Option<u64>) -> Result<(Loaded, Arc<Content>)> {
        let (heading, labels) = (Heading::of(&message), message.label_ids.clone());
        let content = match message.raw.is_empty() {
            true => Content::of(self.session, message).await?,
            false => Content::of_raw(message).await?,
        };
        let (heading, content) = (Arc::new(heading.with(&content)), Arc::new(content));
        let entry = Entry { heading: heading.clone(), content: Some(content.clone()), labels: Some(labels.clone()) };
        self.memory.mail.lock().put(entry, history);
        Ok((Loaded { heading, labels }, content))
    }

    async fn fetch(&self, id: &str, format: Format) -> Result<Message> {
        let fetching = async {
            check_id(id)?;
            gmail::message(self.session, id, format).await
        };
        let message = fetching.await.map_err(|problem| name_wrong_id(problem, "message", "`id`"));
        if message.as_ref().is_err_and(|problem| problem.error == Code::NotFound) {
            self.memory.mail.lock().remove(id);
        }
        message
    }

    fn cached(&self, id: &str) -> (Option<Entry>, Option<u64>) {
        let mut cache = self.memory.mail.lock();
        (cache.get(id), cache.history())
    }
}

fn is_too_much(problem: &Problem) -> bool {
    matches!(problem.error, Code::TooLarge | Code::BadProviderReply)
}

fn is_passing(problem: &Problem) -> bool {
    matches!(problem.error, Code::QuotaSpent | Code::RateLimited | Code::ProviderUnavailable)
}

fn check_id(id: &str) -> Result<()> {
    let is_plain =
        (1..=64).contains(&id.len()) && id.chars().all(|c| c.is_ascii_alphanumeric() || c == '-' || c == '_');
    if is_plain { Ok(()) } else { Err(Code::NotFound.into()) }
}

fn name_wrong_id(problem: Problem, what: &str, field: &str) -> Problem {
    match problem.error {
        Code::NotFound | Code::BadRequest => Code::NotFound.saying(format!(
            "This account has no {what} with that id; it may have been deleted. Use the {field} and `account` of a mail_search row."
        )),
        _ => problem,
    }
}
