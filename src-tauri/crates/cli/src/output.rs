//! The only way to the terminal. Replies go to stdout, all else to stderr, and no control character
//! gets through.

use indicatif::ProgressBar;
use serde::Serialize;
use std::io::{ErrorKind, IsTerminal, Write};
use std::process::ExitCode;
use std::time::Duration;
use vestibule_protocol::{Code, Problem, Result, reveal};

/// How a command ends. One that printed a reply can still exit with a failure, as `doctor` does.
pub type Exit = Result<ExitCode>;

#[derive(Clone, Copy)]
pub struct Output {
    pub json: bool,
}

impl Output {
    /// Prints `reply` as JSON, or in the words that `describe` gives it.
    pub fn show<T: Serialize>(self, reply: &T, describe: impl FnOnce(&T) -> String) -> Exit {
        let text = if self.json {
            to_json(reply)?
        } else {
            reveal(&describe(reply))
        };
        let mut stdout = std::io::stdout().lock();
        match writeln!(stdout, "{}", text.trim_end()).and_then(|()| stdout.flush()) {
            Err(error) if error.kind() != ErrorKind::BrokenPipe => {
                let kind = error.kind();
                Err(Code::StorageFailed.saying(format!(
                    "The reply could not be printed: {kind}. Redirect it elsewhere."
                )))
            }
            _ => Ok(ExitCode::SUCCESS),
        }
    }

    /// Like [`Self::show`], for a reply that tells of a failure unless `succeeded`.
    pub fn show_outcome<T: Serialize>(
        self,
        succeeded: bool,
        reply: &T,
        describe: impl FnOnce(&T) -> String,
    ) -> Exit {
        self.show(reply, describe)?;
        Ok(if succeeded {
            ExitCode::SUCCESS
        } else {
            ExitCode::FAILURE
        })
    }

    pub fn report(self, problem: &Problem) {
        if !self.json || self.show(problem, Problem::to_string).is_err() {
            note(format!("error: {problem} ({})", problem.error));
        }
    }
}

/// Tells the person at the terminal something that is not the reply.
pub fn note(text: impl AsRef<str>) {
    let _ = writeln!(std::io::stderr(), "{}", reveal(text.as_ref()));
}

fn to_json(reply: &impl Serialize) -> Result<String> {
    let json = if std::io::stdout().is_terminal() {
        serde_json::to_string_pretty(reply)
    } else {
        serde_json::to_string(reply)
    };
    let mut safe = String::new();
    for c in json.map_err(|_| Code::Internal)?.chars() {
        // JSON escapes only the ASCII controls, and terminals obey others too.
        if c <= '~' || c.is_alphanumeric() {
            safe.push(c);
        } else {
            safe.extend(
                c.encode_utf16(&mut [0; 2])
                    .iter()
                    .map(|unit| format!("\\u{unit:04x}")),
            );
        }
    }
    Ok(safe)
}

/// Turns until it is dropped. It draws nothing unless stderr is a terminal.
pub struct Spinner(ProgressBar);

impl Spinner {
    pub fn start(message: impl Into<std::borrow::Cow<'static, str>>) -> Self {
        let bar = ProgressBar::new_spinner().with_message(message);
        if !bar.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(100));
        }
        Self(bar)
    }
}

impl Drop for Spinner {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}
