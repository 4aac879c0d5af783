//! Which secrets a home holds and which of its files are secret. Never a value.

use crate::roster::Roster;
use crate::settings::SETTINGS_FILE;
use std::path::PathBuf;
use std::sync::Arc;
use vestibule_custody::Custody;
use vestibule_home::Home;
use vestibule_protocol::{HeldSecret, HomeFile, Inventory, Provider, SignInMethod};
use vestibule_store::{DATABASE_FILE, KeySource, LOCK_FILE, Store};

const SEALED: &str = "Encrypted in the store under the device key";
const PRIVATE_FILE: &str = "A file that only this OS user can read";

pub struct Secrets {
    pub home: Home,
    pub store: Arc<Store>,
    pub custody: Arc<Custody>,
    pub roster: Arc<Roster>,
}

impl Secrets {
    pub fn list(&self) -> Inventory {
        Inventory {
            secrets: self.secrets(),
            files: self.files(),
        }
    }

    fn secrets(&self) -> Vec<HeldSecret> {
        let (peers, home) = (self.roster.get(), &self.home);
        let mut secrets = Vec::new();
        let mut held = |name: String, purpose: &str, protected_by: &str| {
            secrets.push(HeldSecret {
                name,
                purpose: purpose.to_owned(),
                protected_by: protected_by.to_owned(),
            });
        };
        let keeper = match &self.store.key_source {
            KeySource::Keyring(entry) => {
                format!("The OS keyring (service Vestibule, entry {entry})")
            }
            KeySource::File(_) => format!("{PRIVATE_FILE}, which is weaker than a keyring"),
        };
        held("Device key".into(), "Encrypts the store", &keeper);
        held(
            "Body key".into(),
            "Proves this Vestibule to its devices and agents",
            SEALED,
        );
        held(
            "Operator bearer".into(),
            "Lets the command line call Vestibule until it stops",
            PRIVATE_FILE,
        );
        for account in &self.custody.connected().accounts {
            let kind = match account.method() {
                SignInMethod::Oauth => "tokens",
                SignInMethod::ApiKey => "API key",
                SignInMethod::BorrowedLogin => continue,
            };
            held(
                format!("{} {kind}: {}", account.provider.title(), account.name),
                "Acts as that account",
                SEALED,
            );
        }
        for &provider in Provider::ALL {
            let (clients, title) = (self.custody.clients(provider), provider.title());
            for id in clients.ids_with_secret() {
                held(
                    format!("{title} client secret: {id}"),
                    "Signs accounts in and refreshes their tokens",
                    SEALED,
                );
            }
            if clients.has_app_secret() {
                held(
                    format!("{title} app secret"),
                    "Ends the access on disconnect",
                    SEALED,
                );
            }
        }
        for url in peers
            .remotes
            .iter()
            .filter_map(|remote| remote.url.as_ref())
        {
            held(
                format!("Paired key: {url}"),
                "Lets this app act as the owner of that server",
                SEALED,
            );
        }
        for file in std::fs::read_dir(home.agents_folder())
            .into_iter()
            .flatten()
            .flatten()
        {
            if let Some(name) = file.file_name().to_string_lossy().strip_suffix(".json") {
                held(
                    format!("Agent key: {name}"),
                    "Lets that agent call its tools",
                    PRIVATE_FILE,
                );
            }
        }
        secrets
    }

    fn files(&self) -> Vec<HomeFile> {
        let home = &self.home;
        let file = |path: PathBuf, holds: &str, secret, back_up| HomeFile {
            path: path.display().to_string(),
            holds: holds.to_owned(),
            secret,
            back_up,
        };
        let mut files = vec![
            file(
                home.path().join(DATABASE_FILE),
                "Tokens, keys, requests and activity, all encrypted",
                true,
                true,
            ),
            file(
                home.path().join(format!("{DATABASE_FILE}-wal")),
                "The store's latest changes; absent after a clean stop",
                true,
                true,
            ),
            file(
                home.agents_folder(),
                "The keys of agents on this machine",
                true,
                true,
            ),
            file(
                home.bearer_file(),
                "The operator bearer, new at each start",
                true,
                false,
            ),
            file(
                home.path().join(SETTINGS_FILE),
                "Public OAuth client ids",
                false,
                true,
            ),
            file(
                home.envelope_file(),
                "The port at which local agents connect",
                false,
                false,
            ),
            file(
                home.path().join(LOCK_FILE),
                "Nothing; it keeps a second Vestibule out, and its time tells a restored home",
                false,
                false,
            ),
        ];
        let preferences = Some(home.preferences_file()).filter(|path| path.exists());
        files.extend(preferences.map(|path| file(path, "The app's quiet hours", false, true)));
        let revocations = self.roster.unsaved_revocations().into_iter();
        files.extend(revocations.map(|(_, path)| {
            file(
                path,
                "Nothing; it names a key that was removed on a full disk",
                false,
                true,
            )
        }));
        if let KeySource::File(path) = &self.store.key_source {
            let path = std::path::absolute(path).unwrap_or_else(|_| path.clone());
            files.push(file(
                path,
                "The device key. Back it up apart from the store",
                true,
                true,
            ));
        }
        files
    }
}
