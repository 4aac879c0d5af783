//! One account's messages in memory, bounded by size. A message's content never changes. Its labels
//! do, so they are trusted only while Gmail's history, asked on every call, accounts for every
//! change since they were read.

use super::content::{Content, Heading};
use crate::api::History;
use lru::LruCache;
use std::sync::Arc;
use std::time::Instant;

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
    pub content: Arc<Content>,
    pub labels: Vec<String>,
    /// When Gmail was asked for the labels.
    pub labels_read: Instant,
    /// Whether the history has accounted for every change to them since.
    pub is_tracked: bool,
}

impl Entry {
    fn bytes(&self) -> usize {
        self.heading.bytes() + self.content.bytes()
    }
}

impl Default for Cache {
    fn default() -> Self {
        Self {
            messages: LruCache::unbounded(),
            bytes: 0,
            history: None,
        }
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
        self.messages.contains(id)
    }

    /// Whether any of the thread's messages is here.
    pub fn has_read(&self, thread: &str) -> bool {
        self.messages
            .iter()
            .any(|(_, entry)| entry.heading.thread == thread)
    }

    /// `history` is where the cache stood before the entry was fetched. If it has moved on, a
    /// change to these labels may have been passed over, so they are not tracked. Gives the entry,
    /// marked so.
    pub fn put(&mut self, entry: Entry, history: Option<u64>) -> Entry {
        let entry = Entry {
            is_tracked: history.is_some() && history == self.history,
            ..entry
        };
        let known = self.remove(&entry.heading.id);
        self.insert(
            known
                .filter(|known| known.is_tracked && !entry.is_tracked)
                .unwrap_or_else(|| entry.clone()),
        );
        entry
    }

    fn insert(&mut self, entry: Entry) {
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

    /// Stops trusting all labels, and follows the history from `history` on.
    pub fn restart(&mut self, history: Option<u64>) {
        self.history = history;
        self.messages
            .iter_mut()
            .for_each(|(_, entry)| entry.is_tracked = false);
    }

    /// Replaying changes in order ends in the same labels, even if some were read after the first
    /// of them.
    pub fn apply(&mut self, changes: History, until: u64) {
        if self.history.is_none_or(|history| history >= until) {
            return;
        }
        self.history = Some(until);
        for change in changes.history {
            let added = change.labels_added.iter().map(|it| (it, true));
            for (relabelled, adds) in
                added.chain(change.labels_removed.iter().map(|it| (it, false)))
            {
                if let Some(Entry { labels, .. }) = self.messages.peek_mut(&relabelled.message.id) {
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
