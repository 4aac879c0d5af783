//! Tells a second launch whether the app is running, and on which home. The single-instance plugin
//! cannot: it ends every second launch with success.

#[cfg(target_os = "linux")]
use crate::session_bus::{has_owner, own};
#[cfg(not(target_os = "linux"))]
use lock_files::{has_owner, own};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use vestibule_home::Home;

const RUNNING: &str = "app.vestibule.desktop.Running";

pub fn is_running() -> bool {
    has_owner(RUNNING)
}

pub fn is_running_on(home: &Home) -> bool {
    has_owner(&name_of(home))
}

/// The home comes first, so that whoever finds the app running finds its home too.
pub fn mark(home: &Home) -> impl Sized + use<> {
    (own(&name_of(home)), own(RUNNING))
}

fn name_of(home: &Home) -> String {
    let mut hasher = DefaultHasher::new();
    resolve(home.path()).hash(&mut hasher);
    format!("app.vestibule.desktop.Home_{:x}", hasher.finish())
}

/// The same for every spelling of a path, before and after its folder is made.
fn resolve(path: &Path) -> PathBuf {
    path.canonicalize()
        .unwrap_or_else(|_| match (path.parent(), path.file_name()) {
            (Some(parent), Some(name)) => resolve(parent).join(name),
            _ => path.to_owned(),
        })
}

/// On macOS and Windows each user has a temporary folder of their own.
#[cfg(not(target_os = "linux"))]
mod lock_files {
    use std::fs::{File, TryLockError};

    fn open(name: &str) -> Option<File> {
        File::options()
            .create(true)
            .truncate(false)
            .write(true)
            .open(std::env::temp_dir().join(name))
            .ok()
    }

    pub fn has_owner(name: &str) -> bool {
        open(name)
            .is_some_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    pub fn own(name: &str) -> Option<File> {
        open(name).filter(|file| file.try_lock().is_ok())
    }
}
