//! Starting at login, hidden, on the same home.

use crate::{program, shell::Shell};
use auto_launch::{AutoLaunch, AutoLaunchBuilder, WindowsEnableMode};
use std::path::Path;
use vestibule_protocol::{Code, Problem, Result};
use vestibule_system::HERE;

pub fn is_on(shell: &Shell) -> bool {
    entry(shell).is_ok_and(|entry| entry.is_enabled().unwrap_or(false))
}

pub fn set(shell: &Shell, on: bool) -> Result<()> {
    let entry = entry(shell)?;
    let changed = if on { entry.enable() } else { entry.disable() };
    changed.map_err(not_changed)?;
    shell.update(|state| state.autostart = on);
    Ok(())
}

fn entry(shell: &Shell) -> Result<AutoLaunch> {
    let text = |path: &Path| path.display().to_string();
    let key_file = shell
        .launch
        .key_file
        .as_ref()
        .and_then(|path| std::path::absolute(path).ok());
    let options = [
        ("--home", Some(text(shell.home.path()))),
        ("--key-file", key_file.as_deref().map(text)),
        (
            "--sandbox",
            shell.launch.sandbox.as_ref().map(ToString::to_string),
        ),
    ];
    let options = options
        .into_iter()
        .filter_map(|(name, value)| Some([name.to_owned(), (HERE.login_argument)(&value?)]));
    let words: Vec<_> = ["--hidden".to_owned()]
        .into_iter()
        .chain(options.flatten())
        .collect();
    AutoLaunchBuilder::new()
        .set_app_name("Vestibule")
        .set_app_path(&(HERE.login_program)(&text(&program::own()?)))
        .set_args(&words)
        .set_windows_enable_mode(WindowsEnableMode::CurrentUser)
        .build()
        .map_err(not_changed)
}

fn not_changed(error: auto_launch::Error) -> Problem {
    Code::StorageFailed.saying(format!(
        "Start at login could not be changed: {error}. Use the system's settings."
    ))
}
