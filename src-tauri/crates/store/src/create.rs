//! Opening a home, and making a new one. Nothing here ever replaces a store that exists.

use crate::device_key::{self, KeySource};
use crate::{DATABASE_FILE, Fault, Fields, LOCK_FILE, Open, STATE_LABEL, Sealer, Store, notes};
use parking_lot::Mutex;
use rusqlite::{Connection, OpenFlags};
use std::fs::{File, TryLockError};
use std::path::Path;
use vestibule_home::{Home, write_private};
use vestibule_protocol::{Code, Problem};
use vestibule_support::ids;

const FORMAT: u32 = 1;

const HOME_TABLE: &str = "CREATE TABLE IF NOT EXISTS home (format INTEGER NOT NULL, keyring_entry \
    TEXT, state BLOB NOT NULL);";

/// What the layers above keep in a store.
pub struct Layout<'a> {
    /// Statements that make the tables which do not exist. They run at each opening, so a table can
    /// be added without a new format, and a release that does not know it leaves it alone.
    pub tables: &'a [&'a str],
    /// Fills in the state of a new home.
    pub begin: &'a dyn Fn(&mut Fields) -> Result<(), Problem>,
    /// Can refuse a home by its state, before anything in it is changed.
    pub check: &'a dyn Fn(&Fields) -> Result<(), Problem>,
}

impl Layout<'_> {
    fn all_tables(&self) -> String {
        [&[HOME_TABLE], self.tables, &[notes::TABLE]]
            .concat()
            .concat()
    }
}

pub(crate) fn open(home: &Home, key_file: Option<&Path>, layout: &Layout) -> Result<Store, Fault> {
    home.create()?;
    let lock = lock(&home.path().join(LOCK_FILE))?;
    let path = home.path().join(DATABASE_FILE);
    if !path.try_exists().map_err(storage_failed)? {
        create(key_file, layout, &path)?;
    }

    let database = open_database(&path)?;
    let (entry, sealed): (Option<String>, Vec<u8>) =
        database.query_row("SELECT keyring_entry, state FROM home", [], |row| {
            Ok((row.get(0)?, row.get(1)?))
        })?;
    let key_source = KeySource::of_home(home, key_file, entry)?;
    let sealer = Sealer::new(&device_key::load(&key_source)?);
    let state: Fields = sealer.open(STATE_LABEL, &sealed)?;
    (layout.check)(&state)?;

    database.query_row("PRAGMA journal_mode = WAL", [], |_| Ok(()))?;
    database.query_row("PRAGMA secure_delete = ON", [], |_| Ok(()))?;
    // On macOS a plain sync leaves the data in the drive's cache.
    database.execute_batch("PRAGMA fullfsync = ON; PRAGMA synchronous = NORMAL")?;
    database.execute_batch(&layout.all_tables())?;
    let open = Mutex::new(Some(Open { database, lock }));
    Ok(Store {
        open,
        state: Mutex::new(state),
        sealer,
        key_source,
    })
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

/// The name of the key in the keyring, for a home whose body does not run. `None` if it has a key
/// file.
pub fn keyring_entry(home: &Home) -> Result<Option<String>, Problem> {
    let _lock = lock(&home.path().join(LOCK_FILE))?;
    let entry = open_database(&home.path().join(DATABASE_FILE)).and_then(|database| {
        Ok(database.query_row("SELECT keyring_entry FROM home", [], |row| row.get(0))?)
    });
    entry.map_err(|Fault(problem)| problem)
}

/// Built under another name and then moved, so that a crash leaves no half-made store.
fn create(key_file: Option<&Path>, layout: &Layout, path: &Path) -> Result<(), Fault> {
    if path.with_extension("sqlite-wal").exists() {
        return Err(Problem::from(Code::StoreDamaged).into());
    }
    let (key_source, entry) = match key_file {
        Some(file) => (KeySource::File(file.to_owned()), None),
        None => {
            let entry = format!("device-key-{}", ids::short()?);
            (KeySource::Keyring(entry.clone()), Some(entry))
        }
    };
    let sealer = Sealer::new(&device_key::create(&key_source)?);
    let mut state = Fields::default();
    (layout.begin)(&mut state)?;
    let state = sealer.seal(STATE_LABEL, &state)?;

    let draft = path.with_extension("new");
    write_private(&draft, &[])?;
    let database = Connection::open(&draft)?;
    database.execute_batch(&format!("BEGIN; {}", layout.all_tables()))?;
    database.execute(
        "INSERT INTO home VALUES (?1, ?2, ?3)",
        (FORMAT, entry, state),
    )?;
    database.execute_batch("COMMIT")?;
    drop(database);
    write_private(path, &std::fs::read(&draft).map_err(storage_failed)?)?;
    Ok(std::fs::remove_file(draft).map_err(storage_failed)?)
}

fn lock(path: &Path) -> Result<File, Problem> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let file = options
        .create(true)
        .write(true)
        .truncate(false)
        .open(path)
        .map_err(storage_failed)?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => Err(Code::HomeInUse.into()),
        Err(TryLockError::Error(error)) => Err(storage_failed(error)),
    }
}

fn storage_failed(_: std::io::Error) -> Problem {
    Code::StorageFailed.into()
}
