//! Checks that the key, the settings and each account's APIs work.

use crate::core::Core;
use crate::custody::Session;
use crate::settings;
use crate::store::KeySource;
use futures::future::join_all;
use std::sync::Arc;
use vestibule_protocol::{Check, Checks, Code, Problem};

pub async fn run_checks(core: &Arc<Core>) -> Checks {
    let checked = core.clone();
    let local = tokio::task::spawn_blocking(move || vec![key(&checked), store(&checked)]);
    let mut checks = local.await.unwrap_or_else(|_| vec![Check::of("Store", Err(Code::Internal.into()))]);
    checks.push(Check::of("Settings", settings::apps(core).map(|_| "Readable.".to_owned())));

    let sessions: Vec<_> = core.store.state().accounts.iter().map(|account| Session::new(core, account)).collect();
    checks
        .extend(join_all(sessions.iter().map(|session| session.service().probe(session))).await.into_iter().flatten());
    Checks { checks }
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
        if verdict == "ok" { Ok("Sound.".to_owned()) } else { Err(Problem::from(Code::StoreDamaged).into()) }
    });
    Check::of("Store", checked)
}
