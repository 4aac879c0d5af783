//! How Linux, macOS and Windows differ. Each system's module holds its decisions as values and pure
//! functions, so all are compiled and tested on any of them.

pub mod linux;
pub mod macos;
pub mod windows;

use std::env;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;

pub const HERE: System = if cfg!(target_os = "macos") {
    macos::SYSTEM
} else if cfg!(windows) {
    windows::SYSTEM
} else {
    linux::SYSTEM
};

pub struct System {
    /// The default home within the user's data folder.
    home: &'static str,
    /// Where programs are installed, beyond the `PATH` that an app gets from the desktop.
    program_folders: &'static [&'static str],
    /// Makes an argument one word of the entry that starts the app at login.
    pub login_argument: fn(&str) -> String,
    /// The same for the program's path.
    pub login_program: fn(&str) -> String,
    /// Whether a program at this path will be gone from there later.
    pub is_passing_place: fn(&str) -> bool,
    /// Whether a file of this name, with any extension, would be a device.
    pub is_device_name: fn(&str) -> bool,
    /// How often to try to replace a file that another program may hold open.
    pub replace_tries: u32,
    pub message_box: MessageBox,
}

pub struct MessageBox {
    /// In tenths of an em. The system would break a longer line, and leave its rest unmarked.
    pub line_width: usize,
    /// More would push the buttons off a small screen.
    pub max_lines: usize,
    /// Whether code can take one down. If not, the next must wait until it is pressed.
    pub can_be_closed: bool,
    /// Whether the yes is safe from stray keys only in a box that belongs to a window.
    pub needs_window: bool,
    /// Whether it can open behind other windows, so that a notification must tell of it.
    pub can_hide: bool,
}

impl System {
    /// A home that the first release made stays where it is.
    pub fn default_home(&self, data_folder: &Path, exists: impl Fn(&Path) -> bool) -> PathBuf {
        let first = data_folder.join("vestibule");
        if exists(&first.join("store.sqlite")) || exists(&first.join("agents")) {
            first
        } else {
            data_folder.join(self.home)
        }
    }

    /// `path`, and then this system's usual folders.
    pub fn search_path(&self, path: OsString) -> OsString {
        let usual = self.program_folders.iter().map(PathBuf::from);
        env::join_paths(env::split_paths(&path).chain(usual)).unwrap_or(path)
    }
}

/// A child that is found as in a terminal, and opens no window of its own.
pub fn command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    #[cfg(windows)]
    std::os::windows::process::CommandExt::creation_flags(&mut command, windows::CREATE_NO_WINDOW);
    command.env(
        "PATH",
        HERE.search_path(env::var_os("PATH").unwrap_or_default()),
    );
    command
}

/// Call it before listening. macOS lets an app open fewer files than a body takes connections.
pub fn allow_enough_open_files() {
    #[cfg(target_os = "macos")]
    let _ = rlimit::increase_nofile_limit(macos::OPEN_FILES);
}
