//! Linux, with GTK's dialogs and XDG's desktop entries.

use crate::{MessageBox, System};

pub const SYSTEM: System = System {
    home: "vestibule",
    program_folders: &[],
    login_argument: desktop_entry_word,
    login_program: desktop_entry_word,
    is_passing_place: |_| false,
    is_device_name: |_| false,
    replace_tries: 1,
    message_box: MessageBox {
        // GTK breaks lines at about 34 em.
        line_width: 320,
        max_lines: 24,
        can_be_closed: true,
        needs_window: false,
        can_hide: false,
    },
};

fn desktop_entry_word(word: &str) -> String {
    let escaped = word.chars().map(|c| match c {
        '\\' => r"\\\\".to_owned(),
        '"' | '`' | '$' => format!(r"\\{c}"),
        '%' => "%%".to_owned(),
        '\n' => r"\n".to_owned(),
        _ => c.to_string(),
    });
    format!("\"{}\"", escaped.collect::<String>())
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_path_stays_one_word_of_a_desktop_entry() {
        assert_eq!(
            super::desktop_entry_word("/a b/100%/$x\"\n"),
            r#""/a b/100%%/\\$x\\"\n""#
        );
    }
}
