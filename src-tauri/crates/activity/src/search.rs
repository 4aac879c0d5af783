//! Listing and searching the log.

use crate::ActivityLog;
use std::collections::HashSet;
use vestibule_protocol::{Activity, ActivityEntry, ListActivity, RETENTION_DAYS, Result, Status};

/// A search lets go of the database after this many rows, so that it holds up no tool call.
const SEARCH_BATCH: u32 = 500;
/// A page ends early at this size. It is large, because a desktop app asks its owner before each
/// page that the command line wants.
const PAGE_BYTES: usize = 8 * 1024 * 1024;

impl ActivityLog {
    /// `status_of` tells how a write stands now. Blocks.
    pub fn search(
        &self,
        request: &ListActivity,
        status_of: impl Fn(&str) -> Option<Status>,
    ) -> Result<Activity> {
        let query = request.query.as_deref().unwrap_or_default().to_lowercase();
        let words: Vec<_> = query.split_whitespace().take(16).collect();
        let limit = request.limit.unwrap_or(50).max(1) as usize;
        let (mut bytes, mut listed_writes) = (0, HashSet::new());
        let mut activity = Activity {
            entries: Vec::new(),
            next: None,
            retention_days: RETENTION_DAYS,
        };
        let mut before = request.before.unwrap_or(i64::MAX);
        let since = request.since.map_or(i64::MIN, |time| time.as_second());
        let until = request.until.map_or(i64::MAX, |time| time.as_second());
        loop {
            let batch: Vec<(i64, i64, Vec<u8>)> = self.store.with(|database| {
                let mut select = database.prepare_cached(
                    "SELECT id, at, sealed FROM activity
                     WHERE id < ?1 AND at >= ?3 AND at < ?4 AND sealed != x''
                     ORDER BY id DESC LIMIT ?2",
                )?;
                let rows =
                    select.query_map((before, SEARCH_BATCH, since, until), |row| row.try_into())?;
                Ok(rows.collect::<rusqlite::Result<_>>()?)
            })?;
            if batch.is_empty() {
                return Ok(activity);
            }
            for (id, at, sealed) in batch {
                let entry = self.open(at, &sealed);
                if fits(&entry, request)
                    && mentions(&entry, &words)
                    && !(request.one_per_write && is_outdated(&entry, &listed_writes, &status_of))
                {
                    if activity.entries.len() == limit || bytes >= PAGE_BYTES {
                        return Ok(Activity {
                            next: Some(before),
                            ..activity
                        });
                    }
                    bytes += sealed.len();
                    listed_writes.extend(entry.operation.clone());
                    activity.entries.push(entry);
                }
                before = id;
            }
        }
    }
}

fn fits(entry: &ActivityEntry, request: &ListActivity) -> bool {
    let is = |wanted: &Option<String>, own: Option<&String>| {
        wanted
            .as_ref()
            .is_none_or(|wanted| own.is_some_and(|own| own.eq_ignore_ascii_case(wanted)))
    };
    is(&request.agent, Some(&entry.actor))
        && is(&request.account, entry.account.as_ref())
        && request.kind.is_none_or(|kind| kind == entry.kind)
}

/// Whether a later entry tells of the same write. That one may be on an earlier page.
fn is_outdated(
    entry: &ActivityEntry,
    listed_writes: &HashSet<String>,
    status_of: impl Fn(&str) -> Option<Status>,
) -> bool {
    let Some((operation, status)) = entry.operation.as_deref().zip(entry.status) else {
        return false;
    };
    // A running write has no entry of its own.
    let has_moved_on =
        || status_of(operation).is_some_and(|now| now != status && now != Status::Running);
    listed_writes.contains(operation) || status.is_open() && has_moved_on()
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
    let status = entry.status.map_or_else(String::new, |status| {
        format!("{status} {}", entry.status_title(status))
    });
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
