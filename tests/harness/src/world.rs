//! The fake providers, and a machine on which `vestibule serve` talks to them.

use crate::{
    Evidence, Finished, Machine, Process, Transcript, command_that_dies_with_us, free_port, program,
};
use parking_lot::Mutex;
use std::ffi::OsString;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use vestibule_protocol::{Problem, Result};
use vestibule_sandbox::Sandbox;

/// Everything that a [`Machine`] does, it does too.
pub struct World {
    pub sandbox: Sandbox,
    // Before the machine, so that the body is killed before its folder is removed.
    server: Mutex<Option<Process>>,
    machine: Machine,
    listen: Option<SocketAddr>,
    server_env: Mutex<Vec<(String, OsString)>>,
}

#[derive(Default)]
#[must_use]
pub struct Setup {
    env: Vec<(String, OsString)>,
    listen: Option<SocketAddr>,
}

impl Setup {
    /// A variable for the body.
    pub fn env(mut self, name: &str, value: impl Into<OsString>) -> Self {
        self.env.push((name.to_owned(), value.into()));
        self
    }

    /// Passes `--listen`, with a port that stays the same across restarts.
    pub fn listen(self) -> Self {
        Self {
            listen: Some((Ipv4Addr::LOCALHOST, free_port()).into()),
            ..self
        }
    }

    /// With no body yet: start one later, or host the home in another program.
    pub async fn stopped(self) -> World {
        let (sandbox, machine) = (Sandbox::start().await, Machine::new(Transcript::default()));
        World {
            sandbox,
            server: Mutex::default(),
            machine,
            listen: self.listen,
            server_env: Mutex::new(self.env),
        }
    }

    pub async fn start(self) -> World {
        let world = self.stopped().await;
        world.restart().await;
        world
    }
}

impl std::ops::Deref for World {
    type Target = Machine;

    fn deref(&self) -> &Machine {
        &self.machine
    }
}

impl World {
    pub fn setup() -> Setup {
        Setup::default()
    }

    /// A running body on a new home.
    pub async fn start() -> Self {
        Self::setup().start().await
    }

    /// Outside the home.
    pub fn key_file(&self) -> PathBuf {
        self.folder().join("device.key")
    }

    pub fn listen_address(&self) -> SocketAddr {
        self.listen.expect("a world that was set up to listen")
    }

    /// Where a device reaches the body without a gateway.
    pub fn envelope_url(&self) -> String {
        match self.listen {
            Some(address) => format!("http://{address}"),
            None => self
                .home()
                .read_envelope_file()
                .expect("a running body")
                .url
                .into(),
        }
    }

    /// Takes effect at the body's next start.
    pub fn set_env(&self, name: &str, value: impl Into<OsString>) {
        self.server_env.lock().push((name.to_owned(), value.into()));
    }

    /// Kills the body if it runs, and starts it.
    pub async fn restart(&self) {
        self.try_restart().await.expect("the body to start");
    }

    /// Gives the error with which `vestibule serve` refused to start.
    pub async fn try_restart(&self) -> Result<()> {
        self.kill().await;
        let mut command = if cfg!(target_os = "linux") {
            let mut env = self.prepare(command_that_dies_with_us("/usr/bin/env"));
            // So that a write past `set_disk_full` fails, instead of ending the program.
            env.arg("--ignore-signal=XFSZ").arg(program("vestibule"));
            env
        } else {
            self.command(&[])
        };
        command
            .args([
                "serve",
                "--json",
                "--sandbox",
                self.sandbox.url(),
                "--key-file",
            ])
            .arg(self.key_file());
        command
            .args(self.listen.map(|address| format!("--listen={address}")))
            .envs(self.server_env.lock().clone());
        let server = Process::spawn("the body", &mut command, &self.transcript);
        if let Ok(problem) = serde_json::from_str::<Problem>(&server.stdout_line(|_| true).await) {
            server.finish().await.failure();
            return Err(problem);
        }
        remove_shared_memory(server.id());
        *self.server.lock() = Some(server);
        Ok(())
    }

    /// Like `kill -9`. Does nothing when no body runs.
    pub async fn kill(&self) {
        let server = self.server.lock().take();
        if let Some(server) = server {
            server.kill().await;
        }
    }

    /// Sends SIGTERM, or on Windows kills, and gives all that this run of the body printed.
    pub async fn stop(&self) -> Finished {
        let server = self.server.lock().take().expect("a running body");
        if cfg!(windows) {
            return server.kill().await;
        }
        server.signal("TERM").await;
        server.finish().await
    }

    pub fn body_pid(&self) -> u32 {
        self.server.lock().as_ref().expect("a running body").id()
    }

    /// Makes every write of the running body to a file fail, or work again. Linux only.
    pub fn set_disk_full(&self, full: bool) {
        self.limit(if full {
            "--fsize=0:"
        } else {
            "--fsize=unlimited:"
        });
    }

    /// Applies one of `prlimit`'s options to the running body. Linux only.
    pub fn limit(&self, option: &str) {
        let limited = std::process::Command::new("prlimit")
            .args(["--pid", &self.body_pid().to_string(), option])
            .status();
        assert!(limited.expect("prlimit").success());
    }

    /// A second machine, whose programs write to the same transcript.
    pub fn another_machine(&self) -> Machine {
        Machine::new(self.transcript.clone())
    }

    /// The transcript, and every file in the Vestibule home.
    pub fn evidence(&self) -> Evidence {
        self.transcript.evidence().with_files(self.home().path())
    }

    /// No token, code, key or client secret of the fakes is in any reply, event, output or file.
    #[track_caller]
    pub fn assert_no_leaks(&self) {
        self.evidence().assert_free_of(&self.sandbox.secrets());
    }
}

impl Drop for World {
    fn drop(&mut self) {
        if let Some(server) = self
            .server
            .get_mut()
            .as_ref()
            .filter(|_| std::thread::panicking())
        {
            eprintln!("The body's stderr:\n{}", server.stderr());
        }
    }
}

/// libfaketime keeps these for child processes, and a killed program would leave them behind.
fn remove_shared_memory(pid: u32) {
    for name in ["sem.faketime_sem", "faketime_shm"] {
        let _ = std::fs::remove_file(format!("/dev/shm/{name}_{pid}"));
    }
}
