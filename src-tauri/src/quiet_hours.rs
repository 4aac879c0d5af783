//! Hours in which requests wait without a dialog. One notification sums them up afterwards.

use crate::{concerns, dialogs, shell::Shell};
use serde::{Deserialize, Serialize};
use std::time::Duration;
use vestibule_protocol::window::QuietHours;
use vestibule_protocol::{Code, Result};

/// The clock is read again this often, because a timer stands still while the computer sleeps.
const LOOK_AGAIN: Duration = Duration::from_secs(30);

#[derive(Default, Serialize, Deserialize)]
struct Preferences {
    quiet_hours: Option<QuietHours>,
}

/// Call it before any request can arrive.
pub fn start(shell: &'static Shell) {
    let stored = std::fs::read(shell.home.preferences_file()).unwrap_or_default();
    let stored: Preferences = serde_json::from_slice(&stored).unwrap_or_default();
    shell.update(|state| state.quiet_hours = stored.quiet_hours);
    look_at_clock(shell);
    tauri::async_runtime::spawn(async {
        let mut states = shell.state.subscribe();
        while states.wait_for(|it| it.quiet_hours.is_some()).await.is_ok() {
            tokio::time::sleep(LOOK_AGAIN).await;
            look_at_clock(shell);
        }
    });
}

pub fn set(shell: &Shell, quiet_hours: Option<QuietHours>) -> Result<()> {
    let json = serde_json::to_vec(&Preferences { quiet_hours }).map_err(|_| Code::Internal)?;
    let file = shell.home.preferences_file();
    tokio::task::block_in_place(|| vestibule_home::write_private(&file, &json))?;
    shell.update(|state| state.quiet_hours = quiet_hours);
    look_at_clock(shell);
    Ok(())
}

fn look_at_clock(shell: &Shell) {
    let hours = shell.state.borrow().quiet_hours;
    let is_quiet = hours.is_some_and(|hours| hours.include(jiff::ZonedDateTime::now().hour()));
    let was_quiet = shell.update(|state| std::mem::replace(&mut state.is_quiet, is_quiet));
    if was_quiet == is_quiet {
        return;
    }
    dialogs::change_queue(shell, |queue| queue.is_quiet = is_quiet);
    let standing = concerns::Standing::of(&shell.state.borrow());
    if was_quiet && standing.needs_owner() {
        shell.notify("Quiet hours are over", &standing.lines().join("\n"));
    }
}
