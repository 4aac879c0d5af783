//! The ledger's table. Its plain columns only index; the sealed record is the truth.

use crate::Record;
use crate::record::REPEAT_WINDOW;
use rusqlite::{Connection, Params};
use vestibule_protocol::{Code, Result, Timestamp};
use vestibule_store::{Fault, Store};
use vestibule_support::clock;

pub const OPERATIONS_TABLE: &str = "
    CREATE TABLE IF NOT EXISTS operations (
        id TEXT NOT NULL UNIQUE, agent TEXT, account TEXT NOT NULL,
        open INTEGER NOT NULL, updated INTEGER NOT NULL, sealed BLOB NOT NULL);
    CREATE INDEX IF NOT EXISTS operations_by_age ON operations (open, updated);
    CREATE INDEX IF NOT EXISTS operations_by_agent ON operations (agent, updated);
";

/// In the column `open`, for a row that was open when it was found damaged.
const SET_ASIDE: u8 = 2;
const DAMAGED: &str = "The record of that request is damaged. It may or may not have been written, \
    so the owner must check at the provider before it is asked for again.";

fn label(id: &str) -> String {
    format!("operation {id}")
}

pub fn put(store: &Store, database: &Connection, record: &Record) -> Result<(), Fault> {
    let (sealed, updated) = (
        store.sealer.seal(&label(record.id()), record)?,
        record.receipt.updated.as_second(),
    );
    database.execute(
        "INSERT INTO operations VALUES (?1, ?2, ?3, ?4, ?5, ?6)
         ON CONFLICT (id) DO UPDATE SET open = ?4, updated = ?5, sealed = ?6",
        (
            record.id(),
            &record.agent,
            &record.account,
            record.status().is_open(),
            updated,
            sealed,
        ),
    )?;
    Ok(())
}

/// Each row's number and record. A damaged row is an error of its own.
fn select_rows(
    store: &Store,
    condition: &str,
    values: impl Params,
) -> Result<impl Iterator<Item = (i64, Result<Record>)>> {
    let rows: Vec<(i64, String, Vec<u8>)> = store.with(|database| {
        let mut select = database.prepare_cached(&format!(
            "SELECT rowid, id, sealed FROM operations WHERE {condition}"
        ))?;
        let rows = select.query_map(values, |row| {
            Ok((
                row.get(0)?,
                row.get(1).unwrap_or_default(),
                row.get(2).unwrap_or_default(),
            ))
        })?;
        Ok(rows.collect::<rusqlite::Result<_>>()?)
    })?;
    let open = |id: &str, sealed: &[u8]| {
        store
            .sealer
            .open(&label(id), sealed)
            .map_err(|_| Code::StoreDamaged.saying(DAMAGED))
    };
    Ok(rows
        .into_iter()
        .map(move |(number, id, sealed)| (number, open(&id, &sealed))))
}

fn select(
    store: &Store,
    condition: &str,
    values: impl Params,
) -> Result<impl Iterator<Item = Result<Record>>> {
    Ok(select_rows(store, condition, values)?.map(|(_, record)| record))
}

pub fn all(store: &Store) -> Result<impl Iterator<Item = Result<Record>>> {
    select(store, "true", [])
}

/// In the order in which they were requested, without those that are damaged.
pub fn live(store: &Store) -> Result<Vec<Record>> {
    let since = clock::from_now(-REPEAT_WINDOW.as_secs()).as_second();
    let indexed = "SELECT rowid FROM operations WHERE open = 1 UNION ALL SELECT rowid FROM \
        operations WHERE open = 0 AND updated >= ?1";
    let condition = format!("rowid IN ({indexed}) ORDER BY rowid");
    Ok(select(store, &condition, [since])?.flatten().collect())
}

/// Marks the open rows that are damaged, and says how many they were. Their fingerprints still warn
/// of a repeat.
pub fn set_damaged_aside(store: &Store) -> Result<usize> {
    let damaged: Vec<_> = select_rows(store, "open = 1", [])?
        .filter(|(_, record)| record.is_err())
        .collect();
    for (number, _) in &damaged {
        let update = "UPDATE operations SET open = ?1, updated = ?2 WHERE rowid = ?3";
        store.with(|database| {
            Ok(database.execute(update, (SET_ASIDE, clock::now().as_second(), number))?)
        })?;
    }
    Ok(damaged.len())
}

pub fn count_set_aside(store: &Store) -> Result<usize> {
    let count = "SELECT count(*) FROM operations WHERE open = ?1";
    store.with(|database| {
        Ok(database.query_row(count, [SET_ASIDE], |row| row.get::<_, u32>(0))? as usize)
    })
}

pub fn find(store: &Store, id: &str) -> Result<Option<Record>> {
    select(store, "id = ?1", [id])?.next().transpose()
}

pub fn latest_ended(store: &Store, limit: u32) -> Result<Vec<Record>> {
    Ok(select(
        store,
        "open = 0 ORDER BY updated DESC, rowid DESC LIMIT ?1",
        [limit],
    )?
    .flatten()
    .collect())
}

pub fn latest_of(store: &Store, agent: &str, limit: u32) -> Result<Vec<Record>> {
    Ok(select(
        store,
        "agent = ?1 ORDER BY updated DESC, rowid DESC LIMIT ?2",
        (agent, limit),
    )?
    .flatten()
    .collect())
}

/// Oldest first, without those that are damaged.
pub fn all_of(store: &Store, agent: &str) -> Result<impl Iterator<Item = Record>> {
    Ok(select(store, "agent = ?1 ORDER BY rowid", [agent])?.flatten())
}

pub fn erase_account(database: &Connection, key: &str) -> rusqlite::Result<()> {
    database
        .execute("DELETE FROM operations WHERE account = ?1", [key])
        .map(drop)
}

pub fn erase_ended_before(database: &Connection, time: Timestamp) -> rusqlite::Result<()> {
    database
        .execute(
            "DELETE FROM operations WHERE open IN (0, ?1) AND updated < ?2",
            (SET_ASIDE, time.as_second()),
        )
        .map(drop)
}
