//! Checks that the key, the settings and each account's APIs work.

mod assumptions;
mod live;

pub use assumptions::Assumptions;
pub use live::{check_live_reads, finish_live_check, start_live_check};

use crate::core::Core;
use crate::custody::Session;
use crate::store::{self, KeySource};
use crate::{ledger, settings};
use futures::future::join_all;
use std::sync::Arc;
use vestibule_envelope::{Home, write_private};
use vestibule_protocol::{Check, Checks, Code, Problem, Result};

/// More than a write with its receipt takes.
const SPACE_NEEDED: usize = 1024 * 1024;

pub async fn run_checks(core: &Arc<Core>) -> Checks {
    let checked = core.clone();
    let local = tokio::task::spawn_blocking(move || vec![key(&checked), store(&checked), disk(&checked)]);
    let mut checks = local.await.unwrap_or_else(|_| vec![Check::of("Store", Err(Code::Internal.into()))]);
    checks.push(Check::of("Settings", settings::apps(core).map(|_| "Readable.".to_owned())));

    let sessions: Vec<_> = core.store.state().accounts.iter().map(|account| Session::new(core, account)).collect();
    checks
        .extend(join_all(sessions.iter().map(|session| session.service().probe(session))).await.into_iter().flatten());
    Checks { checks }
}

/// For a home whose body does not run. Blocks.
pub fn check_keyring(home: &Home) -> Result<String> {
    if !home.path().join(store::DATABASE_FILE).exists() {
        return store::probe_keyring().map(|()| "It answers.".to_owned());
    }
    match store::keyring_entry(home)? {
        Some(entry) => KeySource::Keyring(entry).check().map(|()| "Holds the device key.".to_owned()),
        None => Ok("Not used: this home has a key file, which is weaker.".to_owned()),
    }
}

fn key(core: &Core) -> Check {
    let source = &core.store.key_source;
    let (name, detail) = match source {
        KeySource::Keyring(_) => ("Keyring", "Holds the device key.".to_owned()),
        KeySource::File(path) => {
            ("Key file", format!("{} holds the device key. This is weaker than a keyring.", path.display()))
        }
    };
    Check::of(name, source.check().map(|()| detail))
}

fn store(core: &Core) -> Check {
    let checked = core.store.with(|database| {
        let verdict: String = database.query_row("PRAGMA quick_check(1)", [], |row| row.get(0))?;
        if verdict == "ok" { Ok(()) } else { Err(Problem::from(Code::StoreDamaged).into()) }
    });
    let verdict = checked.and_then(|()| match ledger::count_damaged(&core.store)? {
        0 => Ok("Sound.".to_owned()),
        count => Err(Code::StoreDamaged
            .saying(format!("Damaged records of writes: {count}. The lists leave them out; a backup may have them."))),
    });
    Check::of("Store", verdict)
}

/// The database can overwrite its own log on a full disk, so a new file is tried too.
fn disk(core: &Core) -> Check {
    let probe = core.options.home.path().join("space-check");
    let written = write_private(&probe, &vec![1; SPACE_NEEDED]).and_then(|()| core.store.commit(|_| Ok(())));
    // It is absent if it could not be written.
    let _ = std::fs::remove_file(probe);
    let advice =
        "The home takes no writes, so agents can read nothing and no request can be approved. Free some disk space.";
    Check::of("Disk", written.map(|()| "Has room.".to_owned()).map_err(|_| Code::StorageFailed.saying(advice)))
}
