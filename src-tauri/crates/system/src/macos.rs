//! macOS.

use crate::{MessageBox, System};

pub const OPEN_FILES: u64 = 4096;

pub const SYSTEM: System = System {
    home: "vestibule",
    program_folders: &["/opt/homebrew/bin", "/usr/local/bin"],
    // It goes into a property list as it is.
    login_argument: |word| html_escape::encode_text(word).into_owned(),
    // The library checks that this file exists, so it cannot be escaped.
    login_program: str::to_owned,
    is_passing_place,
    is_device_name: |_| false,
    replace_tries: 1,
    message_box: MessageBox {
        // An alert is 260 points wide, with margins, and its text is 11 points high.
        line_width: 190,
        max_lines: 26,
        can_be_closed: false,
        // An alert without a window has no button that Return, Escape and Space all leave alone.
        needs_window: true,
        can_hide: true,
    },
};

/// The mounted disk image, or the random copy from which the system runs an app that was not moved.
fn is_passing_place(path: &str) -> bool {
    let volume = path.strip_prefix("/Volumes/");
    volume.is_some_and(|it| it.starts_with("Vestibule")) || path.contains("/AppTranslocation/")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_moved_app_stays_where_it_is() {
        for (folder, is_passing) in [
            ("/Volumes/Vestibule 1", true),
            ("/private/var/folders/x/T/AppTranslocation/1F/d", true),
            ("/Applications", false),
            ("/Volumes/Work/Applications", false),
        ] {
            let program = format!("{folder}/Vestibule.app/Contents/MacOS/vestibule");
            assert_eq!(is_passing_place(&program), is_passing, "{folder}");
        }
    }

    #[test]
    fn homebrew_is_searched_last() {
        let path = SYSTEM.search_path("/usr/bin".into());
        let folders: Vec<_> = std::env::split_paths(&path).collect();
        assert_eq!(
            folders[..2],
            ["/usr/bin", "/opt/homebrew/bin"].map(std::path::PathBuf::from)
        );
    }
}
