//! What an agent has read, for its approvals to show.

use crate::Privacy;
use crate::{ActivityLog, READS_SHOWN};
use vestibule_protocol::{ActivityEntry, Result, Timestamp};

const TAINT_SECONDS: i64 = 24 * 3600;

/// The reader under which to log the subjects and titles that an agent's receipts tell it. They
/// taint it, but it did not read those items.
pub fn told_by_receipts(agent: &str) -> String {
    format!("{agent} told")
}

/// What an agent read in the day before one of its requests.
pub struct Reads<'a> {
    agent: &'a str,
    since: i64,
    until: i64,
}

impl<'a> Reads<'a> {
    pub fn before(agent: &'a str, request: Timestamp, last_read: Option<Timestamp>) -> Self {
        let until = request.max(last_read.unwrap_or(request)).as_second();
        Self {
            agent,
            since: request.as_second() - TAINT_SECONDS,
            until,
        }
    }

    /// Newest first.
    pub fn latest(&self, log: &ActivityLog, only_private: bool) -> Result<Vec<ActivityEntry>> {
        let sealed: Vec<Vec<u8>> = log.store.with(|database| {
            let mut select = database.prepare_cached(
                "SELECT sealed FROM activity WHERE reader = ?1 AND at BETWEEN ?2 AND ?3
                 AND mail >= ?4 AND sealed != x''
                 ORDER BY at DESC, id DESC LIMIT ?5",
            )?;
            let rows = select.query_map(
                (
                    self.agent,
                    self.since,
                    self.until,
                    only_private,
                    READS_SHOWN,
                ),
                |row| row.get(0),
            )?;
            Ok(rows.collect::<rusqlite::Result<_>>()?)
        })?;
        let mut reads: Vec<_> = sealed
            .iter()
            .map(|sealed| ActivityEntry {
                disclosed: Vec::new(),
                ..log.open(self.until, sealed)
            })
            .collect();
        reads.dedup_by(|a, b| (&a.summary, &a.link) == (&b.summary, &b.link));
        Ok(reads)
    }

    /// Erased ones count too. With `only`, just the reads of that kind.
    pub fn count(&self, log: &ActivityLog, only: Option<Privacy>) -> Result<u32> {
        log.store.with(|database| {
            let mut count = database.prepare_cached(
                "SELECT count(*) FROM activity WHERE reader = ?1 AND at BETWEEN ?2 AND ?3
                 AND mail = coalesce(?4, mail)",
            )?;
            let values = (self.agent, self.since, self.until, only.map(|it| it as u8));
            Ok(count.query_row(values, |row| row.get(0))?)
        })
    }
}

impl ActivityLog {
    pub fn last_read(&self, agent: &str) -> Result<Option<Timestamp>> {
        let second: Option<i64> = self.store.with(|database| {
            Ok(database.query_row(
                "SELECT max(at) FROM activity WHERE reader = ?1",
                [agent],
                |row| row.get(0),
            )?)
        })?;
        Ok(second.and_then(|second| Timestamp::from_second(second).ok()))
    }
}
