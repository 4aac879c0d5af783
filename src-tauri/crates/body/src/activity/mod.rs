//! The sealed log of who read or wrote what. An agent's reads are also its taint: they outlast its process, and each
//! approval shows them.

mod cap;

use crate::accounts::StoredAccount;
use crate::clock;
use crate::core::Core;
use rusqlite::Connection;
use std::sync::Arc;
use std::time::Duration;
use vestibule_protocol::{
    Activity, ActivityEntry, ActivityKind, Code, ListActivity, RETENTION_DAYS, Result, Timestamp, Topic, shorten,
};

const LABEL: &str = "activity";
const TAINT_SECONDS: i64 = 24 * 3600;
pub const READS_SHOWN: u32 = 20;
const MAX_SUMMARY_CHARS: usize = 300;
/// A search lets go of the database after this many rows, so that it holds up no tool call.
const SEARCH_BATCH: u32 = 500;
const ANNOUNCE_EVERY: Duration = Duration::from_millis(250);

/// Who is tainted by a read.
pub struct Reader<'a> {
    pub agent: &'a str,
    pub read_mail: bool,
}

pub fn entry(kind: ActivityKind, actor: &str, action: &str, summary: &str) -> ActivityEntry {
    ActivityEntry {
        at: clock::now(),
        kind,
        actor: actor.to_owned(),
        action: action.to_owned(),
        account: None,
        summary: shorten(summary, MAX_SUMMARY_CHARS),
        link: None,
        operation: None,
        status: None,
    }
}

/// An entry about `account` is erased with it.
pub fn record(
    core: &Core,
    mut entry: ActivityEntry,
    account: Option<&StoredAccount>,
    reader: Option<Reader>,
) -> Result<()> {
    entry.account = account.map(|account| account.name.clone());
    let sealed = core.store.sealer.seal(LABEL, &entry)?;
    let key = account.map(|account| &account.key);
    let trimmed = core.store.with(|database| {
        if let Some(key) = key {
            // Nothing of an account may be stored after it was disconnected.
            core.store.state().account(key)?;
        }
        let (agent, mail) = reader.map_or((None, false), |reader| (Some(reader.agent), reader.read_mail));
        let mut insert = database.prepare_cached("INSERT INTO activity VALUES (NULL, ?1, ?2, ?3, ?4, ?5)")?;
        insert.execute((entry.at.as_second(), key, agent, mail, sealed))?;
        Ok(cap::trim_now_and_then(database)?)
    })?;
    core.activity_added.notify_one();
    let Some(cap::Trimmed { reader, count }) = trimmed else { return Ok(()) };
    let state = core.store.state();
    let what = match reader {
        Some(id) => format!("reads of {}", state.agent(&id).map_or("a removed agent", |(peer, _)| &peer.name)),
        None => "entries of writes and setup".to_owned(),
    };
    let summary = format!("The log is full, so the oldest {count} {what} were erased.");
    record(core, self::entry(ActivityKind::Setup, "Vestibule", "Trim", &summary), None, None)
}

/// In seconds.
pub fn latest_time(core: &Core) -> Result<Option<i64>> {
    let select = "SELECT (SELECT at FROM activity ORDER BY id DESC LIMIT 1)";
    core.store.with(|database| Ok(database.query_row(select, [], |row| row.get(0))?))
}

/// Tells devices of new entries, a few times a second at most.
pub async fn announce(core: Arc<Core>) {
    loop {
        core.activity_added.notified().await;
        core.changed(Topic::Activity);
        tokio::time::sleep(ANNOUNCE_EVERY).await;
    }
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
        Self { agent, since: request.as_second() - TAINT_SECONDS, until }
    }

    /// Newest first.
    pub fn latest(&self, core: &Core, only_mail: bool) -> Result<Vec<ActivityEntry>> {
        let sealed: Vec<Vec<u8>> = core.store.with(|database| {
            let mut select = database.prepare_cached(
                "SELECT sealed FROM activity WHERE reader = ?1 AND at BETWEEN ?2 AND ?3 AND mail >= ?4 AND sealed != x''
                 ORDER BY at DESC, id DESC LIMIT ?5",
            )?;
            let rows =
                select.query_map((self.agent, self.since, self.until, only_mail, READS_SHOWN), |row| row.get(0))?;
            Ok(rows.collect::<rusqlite::Result<_>>()?)
        })?;
        let mut reads: Vec<_> = sealed.iter().map(|sealed| open(core, self.until, sealed)).collect();
        reads.dedup_by(|a, b| (&a.summary, &a.link) == (&b.summary, &b.link));
        Ok(reads)
    }

    /// Erased ones count too.
    pub fn count(&self, core: &Core, only_mail: bool) -> Result<u32> {
        core.store.with(|database| {
            let mut count = database.prepare_cached(
                "SELECT count(*) FROM activity WHERE reader = ?1 AND at BETWEEN ?2 AND ?3 AND mail >= ?4",
            )?;
            Ok(count.query_row((self.agent, self.since, self.until, only_mail), |row| row.get(0))?)
        })
    }
}

pub fn last_read(core: &Core, agent: &str) -> Result<Option<Timestamp>> {
    let second: Option<i64> = core.store.with(|database| {
        Ok(database.query_row("SELECT max(at) FROM activity WHERE reader = ?1", [agent], |row| row.get(0))?)
    })?;
    Ok(second.and_then(|second| Timestamp::from_second(second).ok()))
}

/// A damaged entry shows as such, so that it neither hides the others nor passes unnoticed.
fn open(core: &Core, at: i64, sealed: &[u8]) -> ActivityEntry {
    core.store.sealer.open(LABEL, sealed).unwrap_or_else(|_| ActivityEntry {
        at: Timestamp::from_second(at).unwrap_or_default(),
        ..entry(
            ActivityKind::Setup,
            "unknown",
            "unknown",
            "This entry is damaged and cannot be read. A backup may have it.",
        )
    })
}

pub async fn list(core: &Arc<Core>, request: ListActivity) -> Result<Activity> {
    let core = core.clone();
    tokio::task::spawn_blocking(move || search(&core, &request)).await.map_err(|_| Code::Internal)?
}

fn search(core: &Core, request: &ListActivity) -> Result<Activity> {
    let query = request.query.as_deref().unwrap_or_default().to_lowercase();
    let words: Vec<_> = query.split_whitespace().take(16).collect();
    let limit = request.limit.unwrap_or(50).clamp(1, 500) as usize;
    let mut activity = Activity { entries: Vec::new(), next: None, retention_days: RETENTION_DAYS };
    let mut before = request.before.unwrap_or(i64::MAX);
    loop {
        let batch: Vec<(i64, i64, Vec<u8>)> = core.store.with(|database| {
            let mut select = database.prepare_cached(
                "SELECT id, at, sealed FROM activity WHERE id < ?1 AND sealed != x'' ORDER BY id DESC LIMIT ?2",
            )?;
            let rows = select.query_map((before, SEARCH_BATCH), |row| row.try_into())?;
            Ok(rows.collect::<rusqlite::Result<_>>()?)
        })?;
        if batch.is_empty() {
            return Ok(activity);
        }
        for (id, at, sealed) in batch {
            let entry = open(core, at, &sealed);
            if mentions(&entry, &words) {
                if activity.entries.len() == limit {
                    return Ok(Activity { next: Some(before), ..activity });
                }
                activity.entries.push(entry);
            }
            before = id;
        }
    }
}

fn mentions(entry: &ActivityEntry, words: &[&str]) -> bool {
    let ActivityEntry { actor, action, summary, kind, .. } = entry;
    let (account, operation) =
        (entry.account.as_deref().unwrap_or_default(), entry.operation.as_deref().unwrap_or_default());
    let status = entry.status.map_or("", |status| status.as_str());
    let text = format!("{actor} {action} {summary} {kind} {account} {operation} {status}").to_lowercase();
    words.iter().all(|word| text.contains(word))
}

/// An agent still knows the mail that it read, so the bare fact of such a read stays, with no content or account.
pub fn erase_account(database: &Connection, key: &str) -> rusqlite::Result<()> {
    database.execute("UPDATE activity SET account = NULL, sealed = x'' WHERE account = ?1 AND mail", [key])?;
    database.execute("DELETE FROM activity WHERE account = ?1", [key]).map(drop)
}

pub fn erase_before(database: &Connection, time: Timestamp) -> rusqlite::Result<()> {
    database.execute("DELETE FROM activity WHERE at < ?1", [time.as_second()]).map(drop)
}
