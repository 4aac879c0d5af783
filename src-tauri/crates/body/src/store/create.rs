//! Opening a home, and making a new one. Nothing here ever replaces a store that exists.

use super::device_key::{self, KeySource};
use super::{DATABASE_FILE, Fault, LOCK_FILE, Open, STATE_LABEL, Sealer, State, Store};
use crate::{Options, ids};
use parking_lot::{Mutex, RwLock};
use rusqlite::{Connection, OpenFlags};
use std::fs::{File, TryLockError};
use std::path::Path;
use std::sync::Arc;
use vestibule_envelope::{Home, write_private};
use vestibule_protocol::{Code, Problem};

const FORMAT: u32 = 1;

const SCHEMA: &str = "
    CREATE TABLE home (format INTEGER NOT NULL, keyring_entry TEXT, state BLOB NOT NULL);
    CREATE TABLE operations (
        id TEXT NOT NULL UNIQUE, agent TEXT, account TEXT NOT NULL,
        open INTEGER NOT NULL, updated INTEGER NOT NULL, sealed BLOB NOT NULL);
    CREATE INDEX operations_by_age ON operations (open, updated);
    CREATE INDEX operations_by_agent ON operations (agent, updated);
    CREATE TABLE activity (
        id INTEGER PRIMARY KEY, at INTEGER NOT NULL, account TEXT, reader TEXT, mail INTEGER NOT NULL, sealed BLOB NOT NULL);
    CREATE INDEX activity_by_reader ON activity (reader, at) WHERE reader IS NOT NULL;
";

/// Made at the first opening that lacks them. A release that does not know them leaves them alone.
const ADDED_TABLES: &str = "
    CREATE TABLE IF NOT EXISTS notes (name TEXT PRIMARY KEY, value INTEGER NOT NULL) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS fingerprints (
        write BLOB NOT NULL, operation BLOB NOT NULL, at INTEGER NOT NULL, certain INTEGER NOT NULL,
        PRIMARY KEY (write, operation)) WITHOUT ROWID;
";

pub(super) fn open(options: &Options) -> Result<Store, Fault> {
    options.home.create()?;
    let lock = lock(&options.home.path().join(LOCK_FILE))?;
    let path = options.home.path().join(DATABASE_FILE);
    if !path.try_exists().map_err(storage_failed)? {
        create(options, &path)?;
    }

    let database = open_database(&path)?;
    let (entry, sealed): (Option<String>, Vec<u8>) =
        database.query_row("SELECT keyring_entry, state FROM home", [], |row| Ok((row.get(0)?, row.get(1)?)))?;
    let key_source = KeySource::of_home(options, entry)?;
    let sealer = Sealer::new(&device_key::load(&key_source)?);
    let state: State = sealer.open(STATE_LABEL, &sealed)?;
    state.check_fits(options)?;

    database.query_row("PRAGMA journal_mode = WAL", [], |_| Ok(()))?;
    database.query_row("PRAGMA secure_delete = ON", [], |_| Ok(()))?;
    database.execute_batch("PRAGMA synchronous = NORMAL")?;
    database.execute_batch(ADDED_TABLES)?;
    let open = Mutex::new(Some(Open { database, lock }));
    Ok(Store { open, state: RwLock::new(Arc::new(state)), is_held: false.into(), sealer, key_source })
}

fn open_database(path: &Path) -> Result<Connection, Fault> {
    let database = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    // The home has one user, so SQLite needs no shared-memory file.
    database.execute_batch("PRAGMA locking_mode = EXCLUSIVE")?;
    let format: u32 = database.query_row("SELECT format FROM home", [], |row| row.get(0))?;
    if format > FORMAT {
        return Err(Problem::from(Code::StoreTooNew).into());
    }
    Ok(database)
}

/// The name of the key in the keyring, for a home whose body does not run. `None` if it has a key file.
pub fn keyring_entry(home: &Home) -> Result<Option<String>, Problem> {
    let _lock = lock(&home.path().join(LOCK_FILE))?;
    let entry = open_database(&home.path().join(DATABASE_FILE))
        .and_then(|database| Ok(database.query_row("SELECT keyring_entry FROM home", [], |row| row.get(0))?));
    entry.map_err(|Fault(problem)| problem)
}

/// Built under another name and then moved, so that a crash leaves no half-made store.
fn create(options: &Options, path: &Path) -> Result<(), Fault> {
    if path.with_extension("sqlite-wal").exists() {
        return Err(Problem::from(Code::StoreDamaged).into());
    }
    let (key_source, entry) = match &options.key_file {
        Some(file) => (KeySource::File(file.clone()), None),
        None => {
            let entry = format!("device-key-{}", ids::short()?);
            (KeySource::Keyring(entry.clone()), Some(entry))
        }
    };
    let sealer = Sealer::new(&device_key::create(&key_source)?);
    let state = sealer.seal(STATE_LABEL, &State::new(options)?)?;

    let draft = path.with_extension("new");
    write_private(&draft, &[])?;
    let database = Connection::open(&draft)?;
    database.execute_batch(&format!("BEGIN; {SCHEMA} {ADDED_TABLES}"))?;
    database.execute("INSERT INTO home VALUES (?1, ?2, ?3)", (FORMAT, entry, state))?;
    database.execute_batch("COMMIT")?;
    drop(database);
    write_private(path, &std::fs::read(&draft).map_err(storage_failed)?)?;
    Ok(std::fs::remove_file(draft).map_err(storage_failed)?)
}

fn lock(path: &Path) -> Result<File, Problem> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let file = options.create(true).write(true).truncate(false).open(path).map_err(storage_failed)?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => Err(Code::HomeInUse.into()),
        Err(TryLockError::Error(error)) => Err(storage_failed(error)),
    }
}

fn storage_failed(_: std::io::Error) -> Problem {
    Code::StorageFailed.into()
}
