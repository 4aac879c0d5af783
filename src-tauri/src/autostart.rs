//! Starting at login, hidden, on the same home.

use crate::{launch::Launch, shell::Shell};
use tauri::{Wry, plugin::TauriPlugin};
use tauri_plugin_autostart::ManagerExt;
use vestibule_home::Home;
use vestibule_protocol::{Code, Result};

pub fn plugin(launch: &Launch, home: &Home) -> TauriPlugin<Wry> {
    let key_file = launch
        .key_file
        .as_ref()
        .and_then(|path| std::path::absolute(path).ok());
    let options = [
        ("--home", Some(home.path().display().to_string())),
        (
            "--key-file",
            key_file.map(|path| path.display().to_string()),
        ),
        (
            "--sandbox",
            launch.sandbox.as_ref().map(ToString::to_string),
        ),
    ];
    let words = options
        .into_iter()
        .filter_map(|(name, value)| Some([name.to_owned(), quote(&value?)]))
        .flatten();
    tauri_plugin_autostart::Builder::new()
        .arg("--hidden")
        .args(words)
        .build()
}

pub fn is_on(shell: &Shell) -> bool {
    shell.app.autolaunch().is_enabled().unwrap_or(false)
}

pub fn set(shell: &Shell, on: bool) -> Result<()> {
    let launcher = shell.app.autolaunch();
    let changed = if on {
        launcher.enable()
    } else {
        launcher.disable()
    };
    changed.map_err(|error| {
        Code::StorageFailed.saying(format!(
            "Start at login could not be changed: {error}. Use the system's settings."
        ))
    })?;
    shell.update(|state| state.autostart = on);
    Ok(())
}

/// The plugin writes each word as it is into a property list, a command line or a desktop entry.
fn quote(word: &str) -> String {
    if cfg!(target_os = "macos") {
        return html_escape::encode_text(word).into_owned();
    }
    if cfg!(windows) {
        return format!("\"{}\"", word.trim_end_matches('\\'));
    }
    let escaped = word.chars().map(|c| match c {
        '\\' => r"\\\\".to_owned(),
        '"' | '`' | '$' => format!(r"\\{c}"),
        '%' => "%%".to_owned(),
        '\n' => r"\n".to_owned(),
        _ => c.to_string(),
    });
    format!("\"{}\"", escaped.collect::<String>())
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    #[test]
    fn a_path_stays_one_word_of_a_desktop_entry() {
        assert_eq!(
            super::quote("/a b/100%/$x\"\n"),
            r#""/a b/100%%/\\$x\\"\n""#
        );
    }
}
