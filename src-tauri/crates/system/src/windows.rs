//! Windows.

use crate::{MessageBox, System};

pub const CREATE_NO_WINDOW: u32 = 0x0800_0000;

pub const SYSTEM: System = System {
    // The installer puts the programs into `Vestibule`, and its "delete app data" clears this one.
    home: r"app.vestibule.desktop\home",
    program_folders: &[],
    login_argument: command_line_word,
    login_program: command_line_word,
    is_passing_place: |_| false,
    is_device_name,
    // A virus scanner opens each new file for a moment.
    replace_tries: 20,
    message_box: MessageBox {
        line_width: 260,
        max_lines: 26,
        can_be_closed: false,
        needs_window: false,
        can_hide: true,
    },
};

/// No path holds a quote, but a backslash before the closing one would escape it.
fn command_line_word(word: &str) -> String {
    let backslashes = word.len() - word.trim_end_matches('\\').len();
    format!("\"{word}{}\"", "\\".repeat(backslashes))
}

fn is_device_name(name: &str) -> bool {
    matches!(
        name.to_ascii_lowercase().as_bytes(),
        b"con"
            | b"prn"
            | b"aux"
            | b"nul"
            | [b'c', b'o', b'm', b'0'..=b'9']
            | [b'l', b'p', b't', b'0'..=b'9']
    )
}

/// A folder takes its permissions from above, and only the user's profile keeps others out.
pub fn is_in_profile(folder: &str, profile: &str) -> bool {
    let plain = |path: &str| {
        let path = path.trim_start_matches(r"\\?\").replace('/', "\\");
        format!("{}\\", path.trim_end_matches('\\').to_lowercase())
    };
    !profile.is_empty() && plain(folder).starts_with(&plain(profile))
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::path::Path;

    #[test]
    fn a_new_home_is_not_the_install_folder_and_an_old_one_stays() {
        let data = Path::new("Local");
        let new = SYSTEM.default_home(data, |path| path.ends_with("vestibule"));
        assert_eq!(new, data.join(r"app.vestibule.desktop\home"));
        let old = SYSTEM.default_home(data, |path| path.ends_with("vestibule/store.sqlite"));
        assert_eq!(old, data.join("vestibule"));
    }

    #[test]
    fn a_path_stays_one_word() {
        assert_eq!(command_line_word(r"C:\A B\x.exe"), r#""C:\A B\x.exe""#);
        assert_eq!(command_line_word(r"D:\"), r#""D:\\""#);
    }

    #[test]
    fn devices_are_known_in_any_case() {
        let names = ["NUL", "com1", "Con", "console", "com"];
        assert_eq!(names.map(is_device_name), [true, true, true, false, false]);
    }

    #[test]
    fn a_neighbours_folder_is_not_in_the_profile() {
        let folders = [r"\\?\c:\users\owner\home", r"C:\Users\Owner2", r"D:\home"];
        let inside = folders.map(|it| is_in_profile(it, r"C:\Users\Owner"));
        assert_eq!(inside, [true, false, false]);
    }
}
