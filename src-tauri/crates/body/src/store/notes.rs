//! Single numbers that the store keeps about itself, and by one of them, telling a restored home from the original.

use super::Store;
use rusqlite::OptionalExtension;
use std::fs::Metadata;
use std::time::SystemTime;
use vestibule_protocol::{Code, Result};

#[derive(Clone, Copy)]
pub enum Note {
    /// The time in seconds up to which the clock is believed.
    BelievedTime,
    /// Present once the writes from before there were fingerprints have theirs.
    FingerprintsComplete,
    /// When the lock file last changed.
    LockStamp,
}

impl Note {
    const fn name(self) -> &'static str {
        match self {
            Self::BelievedTime => "believed time",
            Self::FingerprintsComplete => "fingerprints complete",
            Self::LockStamp => "lock stamp",
        }
    }
}

impl Store {
    /// A damaged note reads as a missing one.
    pub fn note(&self, note: Note) -> Result<Option<i64>> {
        let select = "SELECT value FROM notes WHERE name = ?1";
        self.with(|database| {
            Ok(database.query_row(select, [note.name()], |row| Ok(row.get(0).ok())).optional()?.flatten())
        })
    }

    pub fn set_note(&self, note: Note, value: i64) -> Result<()> {
        let insert = "INSERT OR REPLACE INTO notes VALUES (?1, ?2)";
        self.with(|database| Ok(database.execute(insert, (note.name(), value)).map(drop)?))
    }

    /// Whether these files may be a copy, which lacks what happened after it was made. Copying cannot keep the time at
    /// which the lock file changed, and an older database has an older time on record.
    pub fn may_be_restored(&self) -> Result<bool> {
        Ok(self.note(Note::LockStamp)? != Some(self.lock_stamp(false)?))
    }

    /// From now on, every earlier copy of this home is known for one.
    pub fn outdate_copies(&self) -> Result<()> {
        // The lock file can change even on a full disk, so first see that the record of that can.
        self.set_note(Note::LockStamp, 0)?;
        self.set_note(Note::LockStamp, self.lock_stamp(true)?)
    }

    fn lock_stamp(&self, renew: bool) -> Result<i64> {
        let open = self.open.lock();
        let lock = &open.as_ref().ok_or(Code::NotRunning)?.lock;
        let renewed = if renew { lock.set_modified(SystemTime::now()) } else { Ok(()) };
        renewed.and_then(|()| lock.metadata()).map(|it| change_time(&it)).map_err(|_| Code::StorageFailed.into())
    }
}

#[cfg(unix)]
fn change_time(file: &Metadata) -> i64 {
    use std::os::unix::fs::MetadataExt;
    file.ctime().wrapping_mul(1_000_000_000).wrapping_add(file.ctime_nsec())
}

/// A copy is created anew.
#[cfg(windows)]
fn change_time(file: &Metadata) -> i64 {
    use std::os::windows::fs::MetadataExt;
    file.creation_time().wrapping_add(file.last_write_time()).cast_signed()
}
