//! What the owner types or pipes in.

use std::io::{BufRead, IsTerminal, Read};
use std::path::Path;
use tokio::sync::mpsc;
use vestibule_protocol::{Code, Entered, Result, reveal_line};

const MAX_LINE_BYTES: u64 = 16 * 1024;
/// More than any write takes, so that the body can name the real limit.
const MAX_TEXT_BYTES: u64 = 512 * 1024;

/// Reads a secret from a hidden prompt or a pipe. An argument would show in the process list and
/// the shell's history.
pub fn secret(what: &str) -> Result<Entered> {
    let read = if std::io::stdin().is_terminal() {
        rpassword::prompt_password(format!("{what} (hidden): "))
    } else {
        std::io::read_to_string(std::io::stdin().take(MAX_LINE_BYTES + 1))
    };
    let missing = || {
        Code::BadRequest.saying(format!(
            "{what}: none was given. Type it at the prompt, or pipe it in."
        ))
    };
    let read = Entered::new(read.map_err(|_| missing())?);
    match read.expose().trim() {
        _ if read.expose().len() as u64 > MAX_LINE_BYTES => Err(Code::TooLarge.into()),
        "" => Err(missing()),
        secret => Ok(Entered::new(secret.to_owned())),
    }
}

/// The text of a file, or of stdin for `-`.
pub fn text_file(path: &Path) -> Result<String> {
    let read = || {
        let source: Box<dyn Read> = if path == "-" {
            Box::new(std::io::stdin())
        } else {
            Box::new(std::fs::File::open(path)?)
        };
        std::io::read_to_string(source.take(MAX_TEXT_BYTES + 1))
    };
    let name = reveal_line(&path.to_string_lossy());
    let text = read().map_err(|error| {
        Code::BadRequest.saying(format!(
            "{name} could not be read: {error}. Name a text file that is saved as UTF-8."
        ))
    })?;
    if text.len() as u64 > MAX_TEXT_BYTES {
        return Err(Code::TooLarge.saying(format!(
            "{name} is too long for a draft or an issue. Shorten it."
        )));
    }
    Ok(text.trim_start_matches('\u{FEFF}').to_owned())
}

/// The lines of stdin that are not blank, read on a thread of their own so that waiting for one can
/// be given up.
pub fn lines() -> mpsc::Receiver<Entered> {
    let (sender, lines) = mpsc::channel(1);
    std::thread::spawn(move || {
        let mut stdin = std::io::stdin().lock();
        loop {
            let mut line = Vec::new();
            let Ok(1..) = stdin
                .by_ref()
                .take(MAX_LINE_BYTES)
                .read_until(b'\n', &mut line)
            else {
                return;
            };
            let line = String::from_utf8_lossy(&line).trim().to_owned();
            if !line.is_empty() && sender.blocking_send(Entered::new(line)).is_err() {
                return;
            }
        }
    });
    lines
}
