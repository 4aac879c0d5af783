//! One user on one machine: a temporary `HOME`, with a Vestibule home in its default place.

use crate::{Finished, Process, Transcript, program};
use serde_json::Value;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use tempfile::TempDir;
use tokio::process::Command;
use vestibule_home::Home;
use vestibule_protocol::Result;

const DEFAULT_HOME: &str = if cfg!(target_os = "macos") {
    "Library/Application Support/vestibule"
} else {
    ".local/share/vestibule"
};

pub struct Machine {
    pub transcript: Transcript,
    pub(crate) http: reqwest::Client,
    pub(crate) env: Vec<(String, OsString)>,
    folder: TempDir,
}

impl Machine {
    pub fn new(transcript: Transcript) -> Self {
        // A pooled connection could belong to a body that has since been killed.
        let http = reqwest::Client::builder()
            .no_proxy()
            .tls_certs_only([])
            .pool_max_idle_per_host(0);
        let http = http
            .redirect(reqwest::redirect::Policy::none())
            .build()
            .expect("a plain HTTP client");
        let folder = tempfile::Builder::new()
            .prefix("vestibule-")
            .tempdir()
            .expect("a temporary folder");
        Self {
            transcript,
            http,
            env: Vec::new(),
            folder,
        }
    }

    /// Gives every program on this machine one more variable.
    pub fn with_env(mut self, name: &str, value: impl Into<OsString>) -> Self {
        self.env.push((name.to_owned(), value.into()));
        self
    }

    /// What `HOME` names.
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn home(&self) -> Home {
        Home::at(&self.folder().join(DEFAULT_HOME)).expect("an absolute path")
    }

    /// Writes a file under `HOME`, and gives its path.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.folder().join(name);
        std::fs::create_dir_all(path.parent().expect("a folder")).expect("a writable folder");
        std::fs::write(&path, content).expect("a writable file");
        path
    }

    /// Puts a shell script on `PATH`, which holds nothing else: no test opens a real browser or
    /// finds a real `gh`. Windows cannot run it.
    pub fn install(&self, name: &str, script: &str) {
        let _path = self.write(&format!("bin/{name}"), format!("#!/bin/sh\n{script}\n"));
        #[cfg(unix)]
        std::fs::set_permissions(_path, std::os::unix::fs::PermissionsExt::from_mode(0o700))
            .expect("our own file");
    }

    /// Gives `command` this machine's environment and no other.
    pub fn prepare(&self, mut command: Command) -> Command {
        command
            .env_clear()
            .env("HOME", self.folder())
            .env("PATH", self.folder().join("bin"));
        if cfg!(windows) {
            // Windows takes its folders from the account and not from `HOME`, and its sockets need
            // `SystemRoot`.
            command.env("VESTIBULE_HOME", self.home().path());
            command.envs(["USERPROFILE", "TEMP"].map(|name| (name, self.folder())));
            command.envs(std::env::var_os("SystemRoot").map(|root| ("SystemRoot", root)));
        }
        command
            .envs(self.env.iter().cloned())
            .current_dir(self.folder());
        command
    }

    /// `vestibule` with these arguments, not yet started.
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.prepare(Command::new(program("vestibule")));
        command.args(args);
        command
    }

    /// Starts `vestibule`, to read from and type to while it runs.
    pub fn spawn(&self, args: &[&str]) -> Process {
        let name = format!(
            "vestibule {}",
            args.iter()
                .find(|word| !word.starts_with('-'))
                .unwrap_or(&"")
        );
        Process::spawn(&name, &mut self.command(args), &self.transcript)
    }

    /// Runs `vestibule` to its end, with nothing on stdin.
    pub async fn cli(&self, args: &[&str]) -> Finished {
        self.spawn(args).finish().await
    }

    /// Runs `vestibule` with `--json`.
    pub async fn cli_json(&self, args: &[&str]) -> Result<Value> {
        self.cli(&[args, &["--json"]].concat()).await.json()
    }
}
