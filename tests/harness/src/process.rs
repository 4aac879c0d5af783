//! Child processes whose output is kept, and which end with their owner.

use crate::{Transcript, eventually, within};
use parking_lot::Mutex;
use serde_json::Value;
use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::{ExitStatus, Stdio};
use std::sync::Arc;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::process::{Child, Command};
use tokio::task::JoinHandle;
use vestibule_protocol::Problem;

/// A built program: in `VESTIBULE_BIN_DIR`, or in the target folder of the running test or
/// benchmark.
pub fn program(name: &str) -> PathBuf {
    let file = format!("{name}{}", std::env::consts::EXE_SUFFIX);
    let folders: Vec<PathBuf> = match std::env::var_os("VESTIBULE_BIN_DIR") {
        Some(folder) => vec![std::path::absolute(folder).expect("VESTIBULE_BIN_DIR")],
        None => std::env::current_exe()
            .expect("our own path")
            .ancestors()
            .skip(1)
            .take(2)
            .map(Into::into)
            .collect(),
    };
    let found = folders
        .iter()
        .map(|folder| folder.join(&file))
        .find(|path| path.is_file());
    found.unwrap_or_else(|| {
        panic!("{file} is not in {folders:?}: run `cargo build -p {name}` first")
    })
}

/// For servers, which would outlive a test that is killed. On Linux they end with the thread that
/// spawned them.
pub fn command_that_dies_with_us(program: impl AsRef<OsStr>) -> Command {
    if !cfg!(target_os = "linux") {
        return Command::new(program);
    }
    let mut command = Command::new("/usr/bin/setpriv");
    command.args(["--pdeathsig", "KILL", "--"]).arg(program);
    command
}

/// One of a child's output streams, as far as it has come.
pub(crate) struct Captured {
    bytes: Arc<Mutex<Vec<u8>>>,
    reader: JoinHandle<()>,
}

impl Captured {
    pub fn start(
        mut stream: impl AsyncRead + Send + Unpin + 'static,
        source: String,
        transcript: Transcript,
    ) -> Self {
        let bytes = Arc::<Mutex<Vec<u8>>>::default();
        let kept = bytes.clone();
        let reader = tokio::spawn(async move {
            let mut chunk = Vec::with_capacity(16 * 1024);
            while let Ok(1..) = stream.read_buf(&mut chunk).await {
                transcript.record(&source, &chunk);
                kept.lock().append(&mut chunk);
            }
        });
        Self { bytes, reader }
    }

    fn text(&self) -> String {
        String::from_utf8_lossy(&self.bytes.lock()).into_owned()
    }

    async fn whole(mut self) -> String {
        (&mut self.reader).await.expect("the reader");
        self.text()
    }

    /// The first whole line that fits, or `None` once the stream has ended without one.
    async fn line(&self, fits: impl Fn(&str) -> bool) -> Option<String> {
        eventually("a line of output", || async {
            let (ended, text) = (self.reader.is_finished(), self.text());
            let line = text
                .split_inclusive('\n')
                .filter_map(|line| line.strip_suffix('\n'))
                .find(|line| fits(line));
            (ended || line.is_some()).then(|| line.map(str::to_owned))
        })
        .await
    }
}

/// Killed when it is dropped.
pub struct Process {
    child: Child,
    stdout: Captured,
    stderr: Captured,
}

impl Process {
    /// `name` labels its output in the transcript.
    pub fn spawn(name: &str, command: &mut Command, transcript: &Transcript) -> Self {
        let mut child = spawn_piped(command);
        let stdout = Captured::start(
            child.stdout.take().expect("a pipe"),
            format!("stdout of {name}"),
            transcript.clone(),
        );
        let stderr = Captured::start(
            child.stderr.take().expect("a pipe"),
            format!("stderr of {name}"),
            transcript.clone(),
        );
        Self {
            child,
            stdout,
            stderr,
        }
    }

    pub fn id(&self) -> u32 {
        self.child.id().expect("a running process")
    }

    pub fn is_running(&mut self) -> bool {
        self.child.try_wait().expect("the child's status").is_none()
    }

    pub fn stdout(&self) -> String {
        self.stdout.text()
    }

    pub fn stderr(&self) -> String {
        self.stderr.text()
    }

    /// Waits for a line on stdout that fits. `None` if the process closes stdout first.
    pub async fn try_stdout_line(&self, fits: impl Fn(&str) -> bool) -> Option<String> {
        self.stdout.line(fits).await
    }

    pub async fn stdout_line(&self, fits: impl Fn(&str) -> bool) -> String {
        self.stdout
            .line(fits)
            .await
            .unwrap_or_else(|| self.ended_early())
    }

    pub async fn stderr_line(&self, fits: impl Fn(&str) -> bool) -> String {
        self.stderr
            .line(fits)
            .await
            .unwrap_or_else(|| self.ended_early())
    }

    fn ended_early(&self) -> ! {
        panic!(
            "the process ended without the line\nstdout: {}\nstderr: {}",
            self.stdout(),
            self.stderr()
        )
    }

    pub async fn type_line(&mut self, line: impl std::fmt::Display) {
        let stdin = self.child.stdin.as_mut().expect("an open stdin");
        stdin
            .write_all(format!("{line}\n").as_bytes())
            .await
            .expect("a process that reads");
    }

    pub fn close_stdin(&mut self) {
        self.child.stdin = None;
    }

    /// Sends a signal by name, such as `TERM`.
    pub async fn signal(&self, name: &str) {
        let mut kill = Command::new("/bin/sh");
        kill.args(["-c", "kill -s \"$0\" \"$1\"", name, &self.id().to_string()]);
        assert!(
            kill.status().await.expect("a shell").success(),
            "could not send {name}"
        );
    }

    /// Closes stdin and waits for the end.
    pub async fn finish(mut self) -> Finished {
        within("a process to end", async {
            let status = self.child.wait().await.expect("the child's status");
            Finished {
                status,
                stdout: self.stdout.whole().await,
                stderr: self.stderr.whole().await,
            }
        })
        .await
    }

    /// Like `kill -9`.
    pub async fn kill(mut self) -> Finished {
        self.child.start_kill().expect("our own child");
        self.finish().await
    }
}

pub(crate) fn spawn_piped(command: &mut Command) -> Child {
    command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .kill_on_drop(true);
    command.spawn().unwrap_or_else(|error| {
        panic!(
            "{:?} did not start: {error}",
            command.as_std().get_program()
        )
    })
}

#[derive(Debug)]
pub struct Finished {
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
}

impl Finished {
    /// The stdout of a run that must have succeeded.
    #[track_caller]
    pub fn success(&self) -> &str {
        assert!(self.status.success(), "{self:#?}");
        &self.stdout
    }

    /// The stderr of a run that must have failed.
    #[track_caller]
    pub fn failure(&self) -> &str {
        assert!(!self.status.success(), "{self:#?}");
        &self.stderr
    }

    /// The reply or the error of a run with `--json`.
    #[track_caller]
    pub fn json(&self) -> Result<Value, Problem> {
        let reply = if self.status.success() {
            serde_json::from_str(&self.stdout).map(Ok)
        } else {
            serde_json::from_str(&self.stdout).map(Err)
        };
        reply.unwrap_or_else(|error| panic!("{error}: {self:#?}"))
    }
}
