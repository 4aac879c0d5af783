//! Turns a stranger's file into text in a child process, so that a crash or a flaw in a parser
//! costs one call. The child is this same program, started afresh: it has none of the body's
//! memory, and gets only the file, on its stdin.

mod child;

pub use child::convert_instead_if_asked;

use std::io;
use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::Command;
use vestibule_protocol::files::{Declared, Document, MAX_TEXT_BYTES, Unreadable};
use vestibule_protocol::{Code, Result};

/// The child's only argument.
const FLAG: &str = "--convert-document";
const TIME_LIMIT: Duration = Duration::from_secs(20);
const MEMORY_LIMIT: u64 = 1 << 30;
/// JSON takes two bytes for a line break or a quotation mark.
const MAX_REPLY_BYTES: u64 = 3 * MAX_TEXT_BYTES as u64;

pub async fn convert(file: &[u8], declared: &Declared) -> Result<Document> {
    let give_up = |cause: String| {
        Code::TooLarge.saying(format!(
            "{cause} Do not try again; the owner can open it themselves."
        ))
    };
    let reply = tokio::time::timeout(TIME_LIMIT, ask_child(file, declared))
        .await
        .map_err(|_| {
            give_up(format!(
                "The file takes more than {} seconds to read.",
                TIME_LIMIT.as_secs()
            ))
        })?
        .map_err(|error| {
            Code::Internal.saying(format!(
                "Vestibule could not start its file reader ({}). Ask the owner to restart it.",
                error.kind()
            ))
        })?;
    match serde_json::from_slice::<Result<Document, Unreadable>>(&reply) {
        Ok(outcome) => Ok(outcome?),
        Err(_) => Err(give_up(format!(
            "The file is damaged, or needs more than {} GiB of memory to read.",
            MEMORY_LIMIT >> 30
        ))),
    }
}

/// A child that crashes gives a reply that is cut off.
async fn ask_child(file: &[u8], declared: &Declared) -> io::Result<Vec<u8>> {
    let mut command = Command::from(vestibule_system::command(own_program()?));
    command
        .arg(FLAG)
        .env_clear()
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .kill_on_drop(true);
    let mut child = command.spawn()?;
    let (mut input, output) = child
        .stdin
        .take()
        .zip(child.stdout.take())
        .ok_or(io::ErrorKind::BrokenPipe)?;
    let heading = format!("{}\n", serde_json::json!(declared));
    let _ = input
        .write_all(heading.as_bytes())
        .await
        .and(input.write_all(file).await);
    drop(input);
    let mut reply = Vec::new();
    output.take(MAX_REPLY_BYTES).read_to_end(&mut reply).await?;
    Ok(reply)
}

fn own_program() -> io::Result<PathBuf> {
    // This name still works after an upgrade has replaced the program's file.
    if cfg!(target_os = "linux") {
        Ok("/proc/self/exe".into())
    } else {
        std::env::current_exe()
    }
}
