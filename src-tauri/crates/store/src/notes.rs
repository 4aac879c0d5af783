//! Single numbers that are kept by name, and by one of them, telling a restored home from the
//! original.

use crate::Store;
use rusqlite::OptionalExtension;
use std::fs::Metadata;
use std::time::SystemTime;
use vestibule_protocol::{Code, Problem, Result};

pub const TABLE: &str = "CREATE TABLE IF NOT EXISTS notes (name TEXT PRIMARY KEY, value INTEGER \
    NOT NULL) WITHOUT ROWID;";
/// The note of when the lock file last changed.
const LOCK_STAMP: &str = "lock stamp";

impl Store {
    /// A damaged note reads as a missing one.
    pub fn note(&self, name: &str) -> Result<Option<i64>> {
        let select = "SELECT value FROM notes WHERE name = ?1";
        self.with(|database| {
            Ok(database
                .query_row(select, [name], |row| Ok(row.get(0).ok()))
                .optional()?
                .flatten())
        })
    }

    pub fn set_note(&self, name: &str, value: i64) -> Result<()> {
        let insert = "INSERT OR REPLACE INTO notes VALUES (?1, ?2)";
        self.with(|database| Ok(database.execute(insert, (name, value)).map(drop)?))
    }

    /// Whether these files may be a copy, which lacks what happened after it was made. Copying
    /// cannot keep the time at which the lock file changed, and an older database has an older time
    /// on record.
    pub fn may_be_restored(&self) -> Result<bool> {
        Ok(self.note(LOCK_STAMP)? != Some(self.lock_stamp(false)?))
    }

    /// From now on, every earlier copy of this home is known for one.
    pub fn outdate_copies(&self) -> Result<()> {
        // The lock file can change even on a full disk, so first see that the record of that can.
        self.set_note(LOCK_STAMP, 0)?;
        self.set_note(LOCK_STAMP, self.lock_stamp(true)?)
    }

    fn lock_stamp(&self, renew: bool) -> Result<i64> {
        self.with_open(|open| {
            let renewed = if renew {
                open.lock.set_modified(SystemTime::now())
            } else {
                Ok(())
            };
            let file = renewed
                .and_then(|()| open.lock.metadata())
                .map_err(|_| Problem::from(Code::StorageFailed))?;
            Ok(change_time(&file))
        })
    }
}

#[cfg(unix)]
fn change_time(file: &Metadata) -> i64 {
    use std::os::unix::fs::MetadataExt;
    file.ctime()
        .wrapping_mul(1_000_000_000)
        .wrapping_add(file.ctime_nsec())
}

/// A copy is created anew.
#[cfg(windows)]
fn change_time(file: &Metadata) -> i64 {
    use std::os::windows::fs::MetadataExt;
    file.creation_time()
        .wrapping_add(file.last_write_time())
        .cast_signed()
}
