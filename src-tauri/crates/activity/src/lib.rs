//! The sealed log of who read or wrote what. An agent's reads are also its taint: they outlast its
//! process, and each approval shows them.

#![cfg_attr(
    not(test),
    deny(clippy::unwrap_used, clippy::expect_used, clippy::panic)
)]

mod cap;
mod messages;
mod reads;
mod search;
mod today;

pub use reads::{Reads, told_by_receipts};

use rusqlite::Connection;
use std::sync::Arc;
use std::time::Duration;
use tokio::sync::Notify;
use vestibule_custody::{ConnectedAccount, Custody};
use vestibule_protocol::{ActivityEntry, ActivityKind, Privacy, Result, Timestamp, Topic, shorten};
use vestibule_store::Store;
use vestibule_support::{Announcer, clock};

const LABEL: &str = "activity";
pub const READS_SHOWN: u32 = 20;
const MAX_SUMMARY_CHARS: usize = 300;
const ANNOUNCE_EVERY: Duration = Duration::from_millis(250);

pub const TABLES: &str = "
    CREATE TABLE IF NOT EXISTS activity (
        id INTEGER PRIMARY KEY, at INTEGER NOT NULL, account TEXT, reader TEXT,
        mail INTEGER NOT NULL,
        sealed BLOB NOT NULL);
    CREATE INDEX IF NOT EXISTS activity_by_reader ON activity (reader, at) WHERE reader IS NOT NULL;
    CREATE TABLE IF NOT EXISTS messages_read (
        message BLOB PRIMARY KEY, account TEXT NOT NULL, at INTEGER NOT NULL) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS tallies (
        agent TEXT, quarter INTEGER, at INTEGER NOT NULL, withheld INTEGER NOT NULL,
        writes INTEGER NOT NULL, PRIMARY KEY (agent, quarter)) WITHOUT ROWID;
";

pub struct ActivityLog {
    store: Arc<Store>,
    custody: Arc<Custody>,
    added: Notify,
}

/// Who is tainted by a read.
pub struct ReadBy<'a> {
    pub agent: &'a str,
    pub privacy: Privacy,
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
        done: None,
        disclosed: Vec::new(),
        withheld: Vec::new(),
    }
}

impl ActivityLog {
    pub fn new(store: &Arc<Store>, custody: &Arc<Custody>) -> Self {
        Self {
            store: store.clone(),
            custody: custody.clone(),
            added: Notify::new(),
        }
    }

    /// An entry about `account` is erased with it.
    pub fn record(
        &self,
        mut entry: ActivityEntry,
        account: Option<&ConnectedAccount>,
        reader: Option<ReadBy>,
    ) -> Result<()> {
        entry.account = account.map(|account| account.name.clone());
        let sealed = self.store.sealer.seal(LABEL, &entry)?;
        let key = account.map(|account| &account.key);
        let trimmed = self.store.with(|database| {
            if let Some(key) = key {
                // Nothing of an account may be stored after it was disconnected.
                self.custody.connected().account(key)?;
            }
            let (agent, mail) = reader.map_or((None, 0), |reader| {
                (Some(reader.agent), reader.privacy as u8)
            });
            let mut insert = database
                .prepare_cached("INSERT INTO activity VALUES (NULL, ?1, ?2, ?3, ?4, ?5)")?;
            insert.execute((entry.at.as_second(), key, agent, mail, sealed))?;
            Ok(cap::trim_now_and_then(database)?)
        })?;
        self.added.notify_one();
        let Some(cap::Trimmed { reader, count }) = trimmed else {
            return Ok(());
        };
        let what = match reader {
            Some(id) => format!("reads of {}", self.name_of_reader(&id)?),
            None => "entries of writes and setup".to_owned(),
        };
        let summary = format!("The log is full, so the oldest {count} {what} were erased.");
        self.record(
            crate::entry(ActivityKind::Setup, "Vestibule", "Trim", &summary),
            None,
            None,
        )
    }

    /// For a change of setup that has been made. A full disk must not make it look as if it had
    /// failed.
    pub fn note_setup(
        &self,
        actor: &str,
        action: &str,
        summary: &str,
        account: Option<&ConnectedAccount>,
    ) {
        let _ = self.record(
            entry(ActivityKind::Setup, actor, action, summary),
            account,
            None,
        );
    }

    /// For a call that gave the agent nothing. These count apart from its reads, and from the
    /// entries of writes, so that a flood of them pushes neither out of the log.
    pub fn note_refusal(&self, entry: ActivityEntry, agent: &str) {
        let agent = &format!("{agent} refused");
        let _ = self.record(
            entry,
            None,
            Some(ReadBy {
                agent,
                privacy: Privacy::Ordinary,
            }),
        );
    }

    /// As the agent's latest entry has it.
    fn name_of_reader(&self, agent: &str) -> Result<String> {
        let select = "SELECT (SELECT sealed FROM activity WHERE reader = ?1 AND sealed != x'' \
            ORDER BY id DESC LIMIT 1)";
        let sealed: Option<Vec<u8>> = self
            .store
            .with(|database| Ok(database.query_row(select, [agent], |row| row.get(0))?))?;
        Ok(sealed.map_or_else(
            || "an agent".to_owned(),
            |sealed| self.open(0, &sealed).actor,
        ))
    }

    /// In seconds.
    pub fn latest_time(&self) -> Result<Option<i64>> {
        let select = "SELECT (SELECT at FROM activity ORDER BY id DESC LIMIT 1)";
        self.store
            .with(|database| Ok(database.query_row(select, [], |row| row.get(0))?))
    }

    /// Tells devices of new entries, a few times a second at most.
    pub async fn announce(&self, announcer: &Announcer) {
        loop {
            self.added.notified().await;
            announcer.changed(Topic::Activity);
            tokio::time::sleep(ANNOUNCE_EVERY).await;
        }
    }

    /// A damaged entry shows as such, so that it neither hides the others nor passes unnoticed.
    fn open(&self, at: i64, sealed: &[u8]) -> ActivityEntry {
        self.store
            .sealer
            .open(LABEL, sealed)
            .unwrap_or_else(|_| ActivityEntry {
                at: Timestamp::from_second(at).unwrap_or_default(),
                ..entry(
                    ActivityKind::Setup,
                    "unknown",
                    "unknown",
                    "This entry is damaged and cannot be read. A backup may have it.",
                )
            })
    }
}

/// An agent still knows the mail that it read, so the bare fact of such a read stays, with no
/// content or account.
pub fn erase_account(database: &Connection, key: &str) -> rusqlite::Result<()> {
    database.execute("DELETE FROM messages_read WHERE account = ?1", [key])?;
    database.execute(
        "UPDATE activity SET account = NULL, sealed = x'' WHERE account = ?1 AND mail",
        [key],
    )?;
    database
        .execute("DELETE FROM activity WHERE account = ?1", [key])
        .map(drop)
}

pub fn erase_before(database: &Connection, time: Timestamp) -> rusqlite::Result<()> {
    database.execute(
        "DELETE FROM messages_read WHERE at < ?1",
        [time.as_second()],
    )?;
    database.execute("DELETE FROM tallies WHERE at < ?1", [time.as_second()])?;
    database
        .execute("DELETE FROM activity WHERE at < ?1", [time.as_second()])
        .map(drop)
}
