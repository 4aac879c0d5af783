//! The log's size. Whoever has the most entries loses their oldest, so a flood of reads erases
//! nobody else's record.

use crate::READS_SHOWN;
use rusqlite::{Connection, Result};

/// About 100 MB.
const MAX_ENTRIES: i64 = 200_000;
const CHECK_EVERY: i64 = 1000;

pub struct Trimmed {
    /// The agent's id, or `None` for the entries that are no reads.
    pub reader: Option<String>,
    pub count: usize,
}

/// To be called after each new entry.
pub fn trim_now_and_then(database: &Connection) -> Result<Option<Trimmed>> {
    let newest = database.last_insert_rowid();
    if newest > MAX_ENTRIES && newest % CHECK_EVERY == 0 {
        trim(database, MAX_ENTRIES)
    } else {
        Ok(None)
    }
}

fn trim(database: &Connection, most: i64) -> Result<Option<Trimmed>> {
    let total: i64 = database.query_row("SELECT count(*) FROM activity", [], |row| row.get(0))?;
    if total <= most {
        return Ok(None);
    }
    let largest = "SELECT reader, count(*) FROM activity GROUP BY reader ORDER BY 2 DESC LIMIT 1";
    let (reader, own): (Option<String>, i64) =
        database.query_row(largest, [], |row| row.try_into())?;
    // Its latest reads of mail stay, because its approvals must show them.
    let count = database.execute(
        "DELETE FROM activity WHERE id IN (
             SELECT id FROM activity WHERE reader IS ?1
                 AND id NOT IN (SELECT id FROM activity WHERE reader = ?1 AND mail
                 ORDER BY id DESC LIMIT ?2)
             ORDER BY id LIMIT ?3)",
        (
            &reader,
            READS_SHOWN,
            (total - most + most / 20).min(own / 2),
        ),
    )?;
    Ok(Some(Trimmed { reader, count }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_loses_its_own_oldest_entries_but_not_its_reads_of_mail() {
        let database = Connection::open_in_memory().unwrap();
        database
            .execute_batch(
                "CREATE TABLE activity (id INTEGER PRIMARY KEY, reader TEXT, mail INTEGER)",
            )
            .unwrap();
        for (reader, mail, count) in [
            (None, false, 5),
            (Some("other"), false, 5),
            (Some("flood"), true, 1),
            (Some("flood"), false, 109),
        ] {
            for _ in 0..count {
                database
                    .execute("INSERT INTO activity VALUES (NULL, ?1, ?2)", (reader, mail))
                    .unwrap();
            }
        }
        let Trimmed { reader, count } = trim(&database, 100).unwrap().unwrap();
        assert_eq!((reader.as_deref(), count), (Some("flood"), 25));
        let gap = "SELECT min(id), (SELECT count(*) FROM activity WHERE id <= 11) FROM activity \
            WHERE id > 11";
        assert_eq!(
            database.query_row(gap, [], |row| row.try_into()),
            Ok((37, 11))
        );
        assert!(trim(&database, 100).unwrap().is_none());
    }
}
