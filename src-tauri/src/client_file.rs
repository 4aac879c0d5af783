//! Importing a Google client file that was dropped or picked. The body judges its contents.

use crate::{dialogs, links, shell::Shell, window};
use std::io::Read;
use std::path::{Path, PathBuf};
use tauri::async_runtime::spawn_blocking;
use tauri_plugin_dialog::DialogExt;
use vestibule_protocol::{
    Code, Entered, GoogleClient, ImportGoogleClient, MAX_CLIENT_FILE_BYTES, Problem, Result,
};
use vestibule_protocol::{reveal_line, shorten};

pub async fn dropped(shell: &'static Shell, paths: Vec<PathBuf>) {
    let body = shell.state.borrow().selected.clone();
    let imported = import(shell, &body, paths)
        .await
        .map_err(Problem::for_owner);
    shell.report(imported.map(|_| "The Google client is imported.".to_owned()));
}

pub async fn pick(shell: &'static Shell, body: &str) -> Result<Option<GoogleClient>> {
    let picked = {
        let _screen = dialogs::take_screen(shell).await?;
        let mut picker = shell
            .app
            .dialog()
            .file()
            .set_title("Choose Google's client file");
        if let Some(window) = window::get(&shell.app) {
            picker = picker.set_parent(&window);
        }
        let picker = picker
            .add_filter("Client files", &["json", "plist"])
            .add_filter("All files", &["*"]);
        spawn_blocking(|| picker.blocking_pick_file())
            .await
            .map_err(|_| Code::Internal)?
    };
    match picked {
        Some(file) => import(shell, body, file.into_path().into_iter().collect())
            .await
            .map(Some),
        None => Ok(None),
    }
}

async fn import(shell: &'static Shell, body: &str, paths: Vec<PathBuf>) -> Result<GoogleClient> {
    let file = spawn_blocking(move || read(&paths))
        .await
        .map_err(|_| Code::Internal)??;
    links::client(shell, body)?
        .call(ImportGoogleClient {
            file: Entered::new(file),
        })
        .await
}

fn read(paths: &[PathBuf]) -> Result<Vec<u8>> {
    let path = match paths {
        // Linux passes on a dragged web address as if it were a path.
        [path] if path.is_absolute() => path,
        [] | [_] => {
            return Err(refuse(
                "That is a link or text, not a file on this computer",
            ));
        }
        several => return Err(refuse(&format!("That is {} files at once", several.len()))),
    };
    let name = name_of(path);
    let unreadable =
        |error: std::io::Error| refuse(&format!("{name} cannot be read ({})", error.kind()));
    let metadata = path.metadata().map_err(unreadable)?;
    if metadata.is_dir() {
        return Err(refuse(&format!("{name} is a folder")));
    }
    if !metadata.is_file() {
        return Err(refuse(&format!("{name} is a device or a pipe, not a file")));
    }
    let mut bytes = Vec::new();
    let file = std::fs::File::open(path).map_err(unreadable)?;
    file.take(MAX_CLIENT_FILE_BYTES as u64 + 1)
        .read_to_end(&mut bytes)
        .map_err(unreadable)?;
    if bytes.len() > MAX_CLIENT_FILE_BYTES {
        return Err(refuse(&format!(
            "{name} is too large to be a client file ({} KB)",
            metadata.len() / 1024
        )));
    }
    Ok(bytes)
}

fn name_of(path: &Path) -> String {
    reveal_line(&shorten(
        &path
            .file_name()
            .unwrap_or(path.as_os_str())
            .to_string_lossy(),
        80,
    ))
}

fn refuse(what: &str) -> Problem {
    Code::BadClientFile.saying(format!(
        "{what}. Drop the one JSON file that Google's console gave you for the client."
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_not_one_small_file_is_named() {
        let folder = tempfile::tempdir().unwrap();
        let (small, huge) = (
            folder.path().join("small.json"),
            folder.path().join("huge.json"),
        );
        std::fs::write(&small, "{}").unwrap();
        std::fs::write(&huge, vec![b' '; MAX_CLIENT_FILE_BYTES + 1]).unwrap();
        for (paths, words) in [
            (vec![], "not a file"),
            (vec!["https://example.com/client.json".into()], "a link"),
            (vec![small.clone(), huge.clone()], "2 files"),
            (vec![folder.path().to_owned()], "is a folder"),
            (vec![huge], "huge.json is too large"),
            (
                vec![folder.path().join("gone.json")],
                "gone.json cannot be read",
            ),
        ] {
            let message = read(&paths).unwrap_err().message;
            assert!(message.contains(words), "{message}");
        }
        assert_eq!(read(&[small]).unwrap(), b"{}");
    }
}
