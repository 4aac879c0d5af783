//! The key that seals a home: in the OS keyring, or in a file if the owner chose that.

use keyring::Entry;
use std::path::{Path, PathBuf};
use vestibule_envelope::SecretKey;
use vestibule_home::{Home, write_private};
use vestibule_protocol::{Code, Result};
use zeroize::Zeroizing;

const KEYRING_SERVICE: &str = "Vestibule";

#[derive(Clone, Debug)]
pub enum KeySource {
    Keyring(String),
    File(PathBuf),
}

pub fn default_key_file(home: &Home) -> PathBuf {
    home.path().join("device.key")
}

impl KeySource {
    pub(super) fn of_home(
        home: &Home,
        key_file: Option<&Path>,
        keyring_entry: Option<String>,
    ) -> Result<Self> {
        match (keyring_entry, key_file) {
            (Some(entry), None) => Ok(Self::Keyring(entry)),
            (Some(_), Some(_)) => Err(Code::KeyMissing
                .saying("This home's key is in the keyring. Start without --key-file.")),
            (None, file) => Ok(Self::File(
                file.map_or_else(|| default_key_file(home), Path::to_owned),
            )),
        }
    }

    /// Whether the key could be read again now. Blocks.
    pub fn check(&self) -> Result<()> {
        load(self).map(drop)
    }
}

/// `Entry::new` connects once for the whole process, so a keyring that was started late would never
/// be found.
#[cfg(target_os = "linux")]
fn entry(name: &str) -> keyring::Result<Entry> {
    use keyring_core::api::CredentialStoreApi;
    Ok(Entry {
        inner: zbus_secret_service_keyring_store::Store::new()?.build(
            KEYRING_SERVICE,
            name,
            None,
        )?,
    })
}

#[cfg(not(target_os = "linux"))]
fn entry(name: &str) -> keyring::Result<Entry> {
    Entry::new(KEYRING_SERVICE, name)
}

/// Whether there is a keyring at all. Blocks.
pub fn probe_keyring() -> Result<()> {
    entry("probe").map(drop).map_err(|_| Code::NoKeyring.into())
}

pub(super) fn load(source: &KeySource) -> Result<SecretKey> {
    match source {
        KeySource::File(path) => read_file(path),
        KeySource::Keyring(name) => match entry(name).and_then(|entry| entry.get_password()) {
            Ok(text) => {
                SecretKey::from_hex(Zeroizing::new(text).as_bytes()).ok_or(Code::KeyMissing.into())
            }
            Err(keyring::Error::NoEntry) => Err(Code::KeyMissing.into()),
            Err(_) => Err(Code::KeyringLocked.into()),
        },
    }
}

/// The key is read back before anything is sealed with it: a locked keychain can accept a secret
/// and keep nothing.
pub(super) fn create(source: &KeySource) -> Result<SecretKey> {
    let key = SecretKey::generate()?.expose_hex();
    match source {
        KeySource::File(path) if path.exists() => {}
        KeySource::File(path) => write_private(path, key.as_bytes())?,
        KeySource::Keyring(name) => {
            let entry = entry(name).map_err(|_| Code::NoKeyring)?;
            entry.set_password(&key).map_err(|_| Code::KeyringLocked)?;
        }
    }
    load(source)
}

fn read_file(path: &Path) -> Result<SecretKey> {
    let shown = path.display();
    let unreadable = || {
        Code::KeyMissing.saying(format!(
            "The key file {shown} cannot be read. Pass this home's --key-file. Nothing was changed."
        ))
    };
    let not_a_key = || {
        Code::KeyMissing.saying(format!(
            "{shown} is not a Vestibule key file (64 hex digits). Name \
            this home's key file or, for a new home, a file that does not exist yet."
        ))
    };
    let metadata = path.metadata().map_err(|_| unreadable())?;
    if !metadata.is_file() || metadata.len() > 1024 {
        return Err(not_a_key());
    }
    SecretKey::from_hex(&Zeroizing::new(
        std::fs::read(path).map_err(|_| unreadable())?,
    ))
    .ok_or_else(not_a_key)
}
