//! Saving the activity log where the owner says. The page never names a path.

use crate::{dialogs, links, links::ChosenBody, shell::Shell, window};
use tauri::async_runtime::spawn_blocking;
use tauri_plugin_dialog::DialogExt;
use vestibule_protocol::{Code, ListActivity, Result};

/// Gives the path, unless the picker was closed.
pub async fn activity(
    shell: &'static Shell,
    id: String,
    request: ListActivity,
) -> Result<Option<String>> {
    links::check_understood(shell, &id, &request.clone().into()).await?;
    let csv = vestibule_client::activity_as_csv(&ChosenBody { shell, id }, request).await?;
    let _screen = dialogs::take_screen(shell).await?;
    let mut picker = shell
        .app
        .dialog()
        .file()
        .set_title("Export activity")
        .set_file_name("vestibule-activity.csv");
    if let Some(window) = window::get(&shell.app) {
        picker = picker.set_parent(&window);
    }
    let save = move || {
        let Some(path) = picker
            .blocking_save_file()
            .and_then(|it| it.into_path().ok())
        else {
            return Ok(None);
        };
        vestibule_home::write_private(&path, &csv)?;
        Ok(Some(path.display().to_string()))
    };
    spawn_blocking(save).await.map_err(|_| Code::Internal)?
}
