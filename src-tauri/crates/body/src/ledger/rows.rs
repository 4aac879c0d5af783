//! The ledger's table. Its plain columns only index; the sealed record is the truth.

use super::Record;
use super::record::REPEAT_WINDOW;
use crate::clock;
use crate::store::Store;
use rusqlite::{Connection, Params};
use vestibule_protocol::{Result, Timestamp};

fn label(id: &str) -> String {
    format!("operation {id}")
}

/// Writes all of `records` or none, synced.
pub fn save(store: &Store, records: &[&Record]) -> Result<()> {
    store.synced(|database| {
        let transaction = database.unchecked_transaction()?;
        for record in records {
            // Nothing of an account may be stored after it was disconnected.
            store.state().account(&record.account)?;
            let (id, sealed) = (record.id(), store.sealer.seal(&label(record.id()), record)?);
            let row = (
                id,
                &record.agent,
                &record.account,
                record.status().is_open(),
                record.receipt.updated.as_second(),
                sealed,
            );
            transaction.execute(
                "INSERT INTO operations VALUES (?1, ?2, ?3, ?4, ?5, ?6)
                 ON CONFLICT (id) DO UPDATE SET open = ?4, updated = ?5, sealed = ?6",
                row,
            )?;
        }
        Ok(transaction.commit()?)
    })
}

/// A damaged row is an error of its own.
fn select(store: &Store, condition: &str, values: impl Params) -> Result<impl Iterator<Item = Result<Record>>> {
    let rows: Vec<(String, Vec<u8>)> = store.with(|database| {
        let mut select = database.prepare_cached(&format!("SELECT id, sealed FROM operations WHERE {condition}"))?;
        let rows = select.query_map(values, |row| Ok((row.get(0)?, row.get(1)?)))?;
        Ok(rows.collect::<rusqlite::Result<_>>()?)
    })?;
    Ok(rows.into_iter().map(|(id, sealed)| store.sealer.open(&label(&id), &sealed)))
}

/// In the order in which they were requested. None may be missing, or its write could be made again.
pub fn live(store: &Store) -> Result<Vec<Record>> {
    let since = clock::from_now(-REPEAT_WINDOW.as_secs()).as_second();
    let indexed = "SELECT rowid FROM operations WHERE open = 1 UNION ALL SELECT rowid FROM operations WHERE open = 0 AND updated >= ?1";
    let condition = format!("rowid IN ({indexed}) ORDER BY rowid");
    select(store, &condition, [since])?.collect()
}

pub fn find(store: &Store, id: &str) -> Result<Option<Record>> {
    select(store, "id = ?1", [id])?.next().transpose()
}

pub fn latest_ended(store: &Store, limit: u32) -> Result<Vec<Record>> {
    Ok(select(store, "open = 0 ORDER BY updated DESC, rowid DESC LIMIT ?1", [limit])?.flatten().collect())
}

pub fn latest_of(store: &Store, agent: &str, limit: u32) -> Result<Vec<Record>> {
    Ok(select(store, "agent = ?1 ORDER BY updated DESC, rowid DESC LIMIT ?2", (agent, limit))?.flatten().collect())
}

/// The lists leave these out.
pub fn count_damaged(store: &Store) -> Result<usize> {
    Ok(select(store, "open = 0", [])?.filter(Result::is_err).count())
}

pub fn erase_account(database: &Connection, key: &str) -> rusqlite::Result<()> {
    database.execute("DELETE FROM operations WHERE account = ?1", [key]).map(drop)
}

pub fn erase_ended_before(database: &Connection, time: Timestamp) -> rusqlite::Result<()> {
    database.execute("DELETE FROM operations WHERE open = 0 AND updated < ?1", [time.as_second()]).map(drop)
}
