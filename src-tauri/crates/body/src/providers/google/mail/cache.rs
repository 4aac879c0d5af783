//! One account's messages in memory, bounded by size. A message's content never changes. Its labels do, so they
//! are kept only while Gmail's history, asked on every call, accounts for every change since they were read.

use super::content::{Content, Heading};
use crate::providers::google::rest::gmail::History;
use lru::LruCache;
use std::sync::Arc;

const MAX_BYTES: usize = 16 * 1024 * 1024;

pub struct Cache {
    messages: LruCache<String, Entry>,
    bytes: usize,
    /// The point in the mailbox's history up to which the labels are right.
    history: Option<u64>,
}

#[derive(Clone)]
pub struct Entry {
    pub heading: Arc<Heading>,
    pub content: Option<Arc<Content>>,
    pub labels: Option<Vec<String>>,
}

impl Entry {
    fn bytes(&self) -> usize {
        self.heading.bytes() + self.content.as_ref().map_or(0, |content| content.bytes())
    }
}

impl Default for Cache {
    fn default() -> Self {
        Self { messages: LruCache::unbounded(), bytes: 0, history: None }
    }
}

impl Cache {
    pub fn history(&self) -> Option<u64> {
        self.history
    }

    pub fn get(&mut self, id: &str) -> Option<Entry> {
        self.messages.get(id).cloned()
    }

    pub fn has_content(&self, id: &str) -> bool {
        self.messages.peek(id).is_some_and(|entry| entry.content.is_some())
    }

    /// Whether the content of any of the thread's messages is here.
    pub fn has_read(&self, thread: &str) -> bool {
        self.messages.iter().any(|(_, entry)| entry.content.is_some() && entry.heading.thread == thread)
    }

    /// `history` is where the cache stood before the entry was fetched. If it has moved on, a change to these labels
    /// may have been passed over, so they are not kept.
    pub fn put(&mut self, mut entry: Entry, history: Option<u64>) {
        let known = self.remove(&entry.heading.id);
        if history.is_none() || history != self.history {
            entry.labels = known.as_ref().and_then(|known| known.labels.clone());
        }
        if let Some(known) = known.filter(|known| known.content.is_some() && entry.content.is_none()) {
            (entry.heading, entry.content) = (known.heading, known.content);
        }
        self.bytes += entry.bytes();
        self.messages.put(entry.heading.id.clone(), entry);
        while self.bytes > MAX_BYTES
            && let Some((_, oldest)) = self.messages.pop_lru()
        {
            self.bytes -= oldest.bytes();
        }
    }

    pub fn remove(&mut self, id: &str) -> Option<Entry> {
        let entry = self.messages.pop(id)?;
        self.bytes -= entry.bytes();
        Some(entry)
    }

    /// Drops all labels, and follows the history from `history` on.
    pub fn restart(&mut self, history: Option<u64>) {
        self.history = history;
        self.messages.iter_mut().for_each(|(_, entry)| entry.labels = None);
    }

    /// Replaying changes in order ends in the same labels, even if some were read after the first of them.
    pub fn apply(&mut self, changes: History, until: u64) {
        if self.history.is_none_or(|history| history >= until) {
            return;
        }
        self.history = Some(until);
        for change in changes.history {
            let added = change.labels_added.iter().map(|it| (it, true));
            for (relabelled, adds) in added.chain(change.labels_removed.iter().map(|it| (it, false))) {
                if let Some(labels) =
                    self.messages.peek_mut(&relabelled.message.id).and_then(|entry| entry.labels.as_mut())
                {
                    labels.retain(|label| !relabelled.label_ids.contains(label));
                    labels.extend(relabelled.label_ids.iter().filter(|_| adds).cloned());
                }
            }
            for deleted in change.messages_deleted {
                self.remove(&deleted.message.id);
            }
        }
    }
}
