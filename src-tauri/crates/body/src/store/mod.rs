//! The home's one database. Everything in it but row ids and times is sealed under the device key.

mod create;
mod device_key;
mod notes;
mod seal;
mod state;

pub use create::keyring_entry;
pub use device_key::{KeySource, default_key_file, probe_keyring};
pub use notes::Note;
pub use seal::Sealer;
pub use state::State;

use crate::Options;
use parking_lot::{Mutex, RwLock};
use rusqlite::{Connection, ErrorCode};
use std::fs::File;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use vestibule_protocol::{Code, Problem, Result};

pub const DATABASE_FILE: &str = "store.sqlite";
pub const LOCK_FILE: &str = "lock";
const STATE_LABEL: &str = "state";

pub struct Store {
    /// `None` once the body has stopped and let go of the home.
    open: Mutex<Option<Open>>,
    state: RwLock<Arc<State>>,
    /// The state has a change that the disk lacks.
    is_held: AtomicBool,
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
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase | ErrorCode::Unknown) | None => {
                Code::StoreDamaged.into()
            }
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
    pub fn open(options: &Options) -> Result<Self> {
        create::open(options).map_err(|Fault(problem)| problem)
    }

    /// Accounts, clients and peers as last committed.
    pub fn state(&self) -> Arc<State> {
        self.state.read().clone()
    }

    /// The one way to change the state: it is on disk before anyone sees it, and an error changes nothing.
    pub fn commit<T>(&self, change: impl FnOnce(&mut State) -> Result<T>) -> Result<T> {
        self.commit_with(change, |_| Ok(()))
    }

    /// Like [`Self::commit`], with `rows` changed in the same transaction.
    pub fn commit_with<T>(
        &self,
        change: impl FnOnce(&mut State) -> Result<T>,
        rows: impl FnOnce(&Connection) -> rusqlite::Result<()>,
    ) -> Result<T> {
        self.synced(|database| {
            let mut state = State::clone(&self.state());
            let value = change(&mut state)?;
            let transaction = database.unchecked_transaction()?;
            transaction.execute("UPDATE home SET state = ?1", [self.sealer.seal(STATE_LABEL, &state)?])?;
            rows(&transaction)?;
            transaction.commit()?;
            *self.state.write() = Arc::new(state);
            self.is_held.store(false, Ordering::Relaxed);
            Ok(value)
        })
    }

    /// Changes the state in memory alone, for what must hold although the disk is full. The next commit stores it.
    pub fn hold(&self, change: impl FnOnce(&mut State)) {
        let _no_commit = self.open.lock();
        let mut state = State::clone(&self.state());
        change(&mut state);
        *self.state.write() = Arc::new(state);
        self.is_held.store(true, Ordering::Relaxed);
    }

    /// Says whether the disk now has all that was held.
    pub fn save_held(&self) -> bool {
        !self.is_held.load(Ordering::Relaxed) || self.commit(|_| Ok(())).is_ok()
    }

    /// For reads, and for writes that must survive a crash of the program but may be lost with the power.
    pub fn with<T>(&self, work: impl FnOnce(&Connection) -> Result<T, Fault>) -> Result<T> {
        let open = self.open.lock();
        work(&open.as_ref().ok_or(Code::NotRunning)?.database).map_err(|Fault(problem)| problem)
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
        self.synced(|database| Ok(database.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |_| Ok(()))?))
    }

    pub fn close(&self) {
        self.open.lock().take();
    }
}
