//! Listing and searching the log.

use crate::ActivityLog;
use vestibule_protocol::{Activity, ActivityEntry, ListActivity, RETENTION_DAYS, Result};

/// A search lets go of the database after this many rows, so that it holds up no tool call.
const SEARCH_BATCH: u32 = 500;

impl ActivityLog {
    /// Blocks.
    pub fn search(&self, request: &ListActivity) -> Result<Activity> {
        let query = request.query.as_deref().unwrap_or_default().to_lowercase();
        let words: Vec<_> = query.split_whitespace().take(16).collect();
        let limit = request.limit.unwrap_or(50).clamp(1, 500) as usize;
        let mut activity = Activity {
            entries: Vec::new(),
            next: None,
            retention_days: RETENTION_DAYS,
        };
        let mut before = request.before.unwrap_or(i64::MAX);
        loop {
            let batch: Vec<(i64, i64, Vec<u8>)> = self.store.with(|database| {
                let mut select = database.prepare_cached(
                    "SELECT id, at, sealed FROM activity WHERE id < ?1 AND sealed != x'' ORDER BY \
                     id DESC LIMIT ?2",
                )?;
                let rows = select.query_map((before, SEARCH_BATCH), |row| row.try_into())?;
                Ok(rows.collect::<rusqlite::Result<_>>()?)
            })?;
            if batch.is_empty() {
                return Ok(activity);
            }
            for (id, at, sealed) in batch {
                let entry = self.open(at, &sealed);
                if mentions(&entry, &words) {
                    if activity.entries.len() == limit {
                        return Ok(Activity {
                            next: Some(before),
                            ..activity
                        });
                    }
                    activity.entries.push(entry);
                }
                before = id;
            }
        }
    }
}

fn mentions(entry: &ActivityEntry, words: &[&str]) -> bool {
    let ActivityEntry {
        actor,
        action,
        summary,
        kind,
        ..
    } = entry;
    let (account, operation) = (
        entry.account.as_deref().unwrap_or_default(),
        entry.operation.as_deref().unwrap_or_default(),
    );
    let status = entry.status.map_or("", |status| status.as_str());
    let (disclosed, withheld) = (
        entry.disclosed.join(" "),
        entry.withheld_in_words().unwrap_or_default(),
    );
    let text = format!(
        "{actor} {action} {summary} {kind} {account} {operation} {status} {disclosed} {withheld}"
    )
    .to_lowercase();
    words.iter().all(|word| text.contains(word))
}
