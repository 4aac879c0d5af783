//! Taking a key away although the disk is full. An empty file needs no space, so its name keeps the
//! revocation across a restart until the store can.

use super::Roster;
use std::path::PathBuf;
use vestibule_protocol::{Code, Result};

const PREFIX: &str = "revoked-";

impl Roster {
    /// The key stops working at once, even if this fails.
    pub fn revoke_without_space(&self, id: &str) -> Result<()> {
        self.section
            .hold(|state| state.peers.retain(|peer| peer.id != id));
        self.tasks.unsaved.notify_one();
        let mut options = std::fs::File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let marked = options
            .create(true)
            .append(true)
            .open(self.home.path().join(format!("{PREFIX}{id}")));
        marked.map(drop).map_err(|_| {
            Code::StorageFailed.saying(
                "It is cut off, but that could not be stored, so it would be back after a restart. \
                 Free some disk space first.",
            )
        })
    }

    /// Each peer's id, and the file that stands for it.
    pub fn unsaved_revocations(&self) -> Vec<(String, PathBuf)> {
        let files = std::fs::read_dir(self.home.path())
            .into_iter()
            .flatten()
            .flatten();
        files
            .filter_map(|file| {
                Some((
                    file.file_name().to_str()?.strip_prefix(PREFIX)?.to_owned(),
                    file.path(),
                ))
            })
            .collect()
    }

    pub(super) fn apply_unsaved_revocations(&self) {
        for (id, _) in self.unsaved_revocations() {
            self.section
                .hold(|state| state.peers.retain(|peer| peer.id != id));
            self.tasks.unsaved.notify_one();
        }
    }

    /// Says whether none are left.
    pub fn save_unsaved_revocations(&self) -> bool {
        let files = self.unsaved_revocations();
        self.section.save_held()
            && files
                .iter()
                .all(|(_, path)| std::fs::remove_file(path).is_ok())
    }
}
