//! Checks that the key, the settings and each account's APIs work.

mod live;

use crate::settings::Settings;
use futures::future::join_all;
use std::sync::Arc;
use vestibule_custody::Custody;
use vestibule_home::{Home, write_private};
use vestibule_ledger::Ledger;
use vestibule_protocol::{Check, Checks, Code, Result};
use vestibule_store::{self as store, KeySource, Store};

/// More than a write with its receipt takes.
const SPACE_NEEDED: usize = 1024 * 1024;

pub struct Doctor {
    pub home: Home,
    pub store: Arc<Store>,
    pub custody: Arc<Custody>,
    pub ledger: Arc<Ledger>,
    pub settings: Arc<Settings>,
}

impl Doctor {
    pub async fn run_checks(self: &Arc<Self>) -> Checks {
        let checked = self.clone();
        let local = tokio::task::spawn_blocking(move || {
            vec![
                checked.check_key(),
                checked.check_store(),
                checked.check_disk(),
            ]
        });
        let mut checks = local
            .await
            .unwrap_or_else(|_| vec![Check::of("Store", Err(Code::Internal.into()))]);
        checks.push(Check::of(
            "Settings",
            self.settings.apps().map(|_| "Readable.".to_owned()),
        ));

        let readers: Vec<_> = self
            .custody
            .connected()
            .accounts
            .iter()
            .map(|it| self.custody.reader(it))
            .collect();
        checks.extend(
            join_all(readers.iter().map(|reader| reader.probe()))
                .await
                .into_iter()
                .flatten(),
        );
        Checks { checks }
    }

    fn check_key(&self) -> Check {
        let source = &self.store.key_source;
        let (name, detail) = match source {
            KeySource::Keyring(_) => ("Keyring", "Holds the device key.".to_owned()),
            KeySource::File(path) => (
                "Key file",
                format!(
                    "{} holds the device key. This is weaker than a keyring.",
                    path.display()
                ),
            ),
        };
        Check::of(name, source.check().map(|()| detail))
    }

    fn check_store(&self) -> Check {
        let verdict = self.store.check_integrity().and_then(|()| {
            match self.ledger.count_damaged()? {
            0 => Ok("Sound.".to_owned()),
            count => Err(Code::StoreDamaged.saying(format!(
                "Damaged records of writes: {count}. The lists leave them out; a backup may have \
                 them."
            ))),
        }
        });
        Check::of("Store", verdict)
    }

    /// The database can overwrite its own log on a full disk, so a new file is tried too.
    fn check_disk(&self) -> Check {
        let probe = self.home.path().join("space-check");
        let written = write_private(&probe, &vec![1; SPACE_NEEDED])
            .and_then(|()| self.store.check_writable());
        // It is absent if it could not be written.
        let _ = std::fs::remove_file(probe);
        let advice = "The home takes no writes, so agents can read nothing and no request can be \
            approved. Free some disk space.";
        Check::of(
            "Disk",
            written
                .map(|()| "Has room.".to_owned())
                .map_err(|_| Code::StorageFailed.saying(advice)),
        )
    }
}

/// For a home whose body does not run. Blocks.
pub fn check_keyring(home: &Home) -> Result<String> {
    if !home.path().join(store::DATABASE_FILE).exists() {
        return store::probe_keyring().map(|()| "It answers.".to_owned());
    }
    match store::keyring_entry(home)? {
        Some(entry) => KeySource::Keyring(entry)
            .check()
            .map(|()| "Holds the device key.".to_owned()),
        None => Ok("Not used: this home has a key file, which is weaker.".to_owned()),
    }
}
