//! The home's one database. Everything in it but row ids and times is sealed under the device key.
//! What the rows and the state mean is for the layers above.

#![cfg_attr(
    not(test),
    deny(clippy::unwrap_used, clippy::expect_used, clippy::panic)
)]

mod create;
mod device_key;
mod notes;
mod seal;
mod state;

pub use create::{Layout, keyring_entry};
pub use device_key::{KeySource, default_key_file, probe_keyring};
pub use seal::Sealer;
pub use state::{Fields, Part, Section};

use parking_lot::Mutex;
use rusqlite::{Connection, ErrorCode};
use std::fs::File;
use std::path::Path;
use vestibule_home::Home;
use vestibule_protocol::{Code, Problem, Result};
use vestibule_support::blocking;

pub const DATABASE_FILE: &str = "store.sqlite";
pub const LOCK_FILE: &str = "lock";
const STATE_LABEL: &str = "state";

pub struct Store {
    /// `None` once the body has stopped and let go of the home.
    open: Mutex<Option<Open>>,
    /// As last committed.
    state: Mutex<Fields>,
    pub sealer: Sealer,
    pub key_source: KeySource,
}

struct Open {
    database: Connection,
    lock: File,
}

/// Why work on the database ended early.
pub struct Fault(Problem);

impl From<rusqlite::Error> for Fault {
    fn from(error: rusqlite::Error) -> Self {
        Self(match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase | ErrorCode::Unknown)
            | None => Code::StoreDamaged.into(),
            Some(_) => Code::StorageFailed.into(),
        })
    }
}

impl From<Problem> for Fault {
    fn from(problem: Problem) -> Self {
        Self(problem)
    }
}

impl Store {
    /// `key_file` seals a new home in place of the keyring, or opens one that was made so. Blocks.
    pub fn open(home: &Home, key_file: Option<&Path>, layout: &Layout) -> Result<Self> {
        create::open(home, key_file, layout).map_err(|Fault(problem)| problem)
    }

    /// For reads, and for writes that must survive a crash of the program but may be lost with the
    /// power.
    pub fn with<T>(&self, work: impl FnOnce(&Connection) -> Result<T, Fault>) -> Result<T> {
        self.with_open(|open| work(&open.database))
    }

    fn with_open<T>(&self, work: impl FnOnce(&Open) -> Result<T, Fault>) -> Result<T> {
        blocking(|| {
            work(self.open.lock().as_ref().ok_or(Code::NotRunning)?)
                .map_err(|Fault(problem)| problem)
        })
    }

    /// For writes that must be on the disk when this returns.
    pub fn synced<T>(&self, work: impl FnOnce(&Connection) -> Result<T, Fault>) -> Result<T> {
        self.with(|database| {
            database.execute_batch("PRAGMA synchronous = FULL")?;
            let outcome = work(database);
            // If this fails, later writes are only slower.
            let _ = database.execute_batch("PRAGMA synchronous = NORMAL");
            outcome
        })
    }

    /// Empties the write-ahead log, in which deleted rows would linger.
    pub fn flush_deleted(&self) -> Result<()> {
        self.synced(|database| {
            Ok(database.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |_| Ok(()))?)
        })
    }

    /// Reads the whole database, and fails if it is damaged.
    pub fn check_integrity(&self) -> Result<()> {
        let verdict: String = self.with(|database| {
            Ok(database.query_row("PRAGMA quick_check(1)", [], |row| row.get(0))?)
        })?;
        if verdict == "ok" {
            Ok(())
        } else {
            Err(Code::StoreDamaged.into())
        }
    }

    /// Fails unless the disk takes a write now.
    pub fn check_writable(&self) -> Result<()> {
        self.synced(|database| self.save_state(database, &self.state.lock()))
    }

    fn save_state(&self, database: &Connection, state: &Fields) -> Result<(), Fault> {
        Ok(database
            .execute(
                "UPDATE home SET state = ?1",
                [self.sealer.seal(STATE_LABEL, state)?],
            )
            .map(drop)?)
    }

    pub fn close(&self) {
        blocking(|| drop(self.open.lock().take()));
    }
}
