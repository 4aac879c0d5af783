//! A screen, a session bus, a window manager and a keyring, all in a temporary `HOME`.

use parking_lot::Mutex;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use tokio::process::Command;
use vestibule_harness::{
    Machine, Process, Transcript, command_that_dies_with_us, eventually, within,
};
use vestibule_sandbox::Sandbox;
use zbus::zvariant::ObjectPath;

/// It names no service folder, so the bus starts nothing by itself and every process is ours to
/// end.
const BUS: &str = "<busconfig><type>session</type><listen>unix:dir=FOLDER</listen><policy \
    context='default'><allow send_destination='*'/><allow receive_sender='*'/><allow \
    own='*'/></policy></busconfig>";
const SECRETS: &str = "org.freedesktop.secrets";

/// Everything that a [`Machine`] does, it does too.
pub struct Desktop {
    pub sandbox: Sandbox,
    pub(crate) bus: zbus::Connection,
    // Before the machine, so that they end before its folder is removed.
    services: Mutex<Vec<Process>>,
    machine: Machine,
    screenshots: PathBuf,
    screenshots_taken: AtomicUsize,
    pages_opened: AtomicUsize,
}

#[must_use]
pub struct Setup {
    name: String,
    keyring: bool,
    theme: String,
    sandbox: Option<Sandbox>,
}

impl Setup {
    pub fn without_keyring(self) -> Self {
        Self {
            keyring: false,
            ..self
        }
    }

    /// A GTK theme, such as `Adwaita:dark`.
    pub fn theme(self, theme: &str) -> Self {
        Self {
            theme: theme.to_owned(),
            ..self
        }
    }

    /// Shares the fake providers of another machine.
    pub fn sandbox(self, sandbox: &Sandbox) -> Self {
        Self {
            sandbox: Some(sandbox.clone()),
            ..self
        }
    }

    pub async fn start(self) -> Desktop {
        let machine = Machine::new(Transcript::default()).with_env("GTK_THEME", self.theme);
        let folder = machine.folder().to_owned();
        let config = machine.write(
            "run/bus.conf",
            BUS.replace("FOLDER", &folder.join("run").to_string_lossy()),
        );
        let machine =
            with_stand_in_browser(machine).with_env("XDG_RUNTIME_DIR", folder.join("run"));
        let machine = machine
            .with_env("PATH", "/usr/bin:/bin")
            .with_env("LANG", "C.UTF-8")
            .with_env("GIO_USE_VFS", "local");

        let only_abstract = ["-nolisten", "tcp", "-nolisten", "unix"];
        let screen = ["-displayfd", "1", "-noreset", "-screen", "0", "1280x800x24"];
        let screen = serve(&machine, "Xvfb", &[&screen[..], &only_abstract].concat());
        let bus = serve(
            &machine,
            "dbus-daemon",
            &[
                "--print-address",
                "--config-file",
                &config.to_string_lossy(),
            ],
        );
        let (display, address) = (
            screen.stdout_line(|_| true).await,
            bus.stdout_line(|_| true).await,
        );
        let machine = machine.with_env("DISPLAY", format!(":{display}"));
        let machine = machine
            .with_env("DBUS_SESSION_BUS_ADDRESS", &address)
            .with_env("AT_SPI_BUS_ADDRESS", &address);

        let manager = serve(
            &machine,
            "openbox",
            &["--sm-disable", "--startup", "echo ready"],
        );
        let registry = serve(&machine, "/usr/libexec/at-spi2-registryd", &[]);
        manager.stdout_line(|line| line == "ready").await;
        let screenshots = target_folder().join("screenshots").join(self.name);
        let _ = std::fs::remove_dir_all(&screenshots);
        std::fs::create_dir_all(&screenshots).expect("a folder for screenshots");
        let desktop = Desktop {
            sandbox: self
                .sandbox
                .unwrap_or_else(|| Sandbox::start_on(0).expect("a free port")),
            bus: zbus::connection::Builder::address(&*address)
                .expect("an address")
                .build()
                .await
                .expect("the bus"),
            services: Mutex::new(vec![registry, manager, bus, screen]),
            machine,
            screenshots,
            screenshots_taken: AtomicUsize::new(0),
            pages_opened: AtomicUsize::new(0),
        };
        desktop.wait_for_service("org.a11y.atspi.Registry").await;
        if self.keyring {
            desktop.start_keyring().await;
        }
        desktop
    }
}

/// The browser only notes each address. It is the default too, so that no real one is ever opened.
fn with_stand_in_browser(machine: Machine) -> Machine {
    machine.install("browser", "printf '%s\\n' \"$1\" >> \"$HOME/opened-pages\"");
    let browser = machine.folder().join("bin/browser");
    let entry = format!(
        "[Desktop Entry]\nType=Application\nName=Browser\nExec={} %u\n",
        browser.display()
    );
    machine.write(".local/share/applications/browser.desktop", entry);
    let defaults =
        "x-scheme-handler/http=browser.desktop\nx-scheme-handler/https=browser.desktop\n";
    machine.write(
        ".config/mimeapps.list",
        format!("[Default Applications]\n{defaults}"),
    );
    machine.with_env("BROWSER", browser)
}

fn serve(machine: &Machine, program: &str, arguments: &[&str]) -> Process {
    Process::spawn(
        program,
        machine
            .prepare(command_that_dies_with_us(program))
            .args(arguments),
        &machine.transcript,
    )
}

/// The profile's folder, such as `target/debug`.
pub fn target_folder() -> PathBuf {
    let own = std::env::current_exe().expect("our own path");
    own.ancestors()
        .skip(1)
        .find(|folder| !folder.ends_with("deps"))
        .expect("a target folder")
        .to_owned()
}

impl std::ops::Deref for Desktop {
    type Target = Machine;

    fn deref(&self) -> &Machine {
        &self.machine
    }
}

impl Desktop {
    /// `name` is the folder of its screenshots.
    pub fn setup(name: &str) -> Setup {
        Setup {
            name: name.to_owned(),
            keyring: true,
            theme: "Adwaita".to_owned(),
            sandbox: None,
        }
    }

    pub async fn start(name: &str) -> Self {
        Self::setup(name).start().await
    }

    /// Starts a program on this desktop.
    pub fn serve(&self, program: impl AsRef<Path>, arguments: &[&str]) -> Process {
        serve(self, &program.as_ref().to_string_lossy(), arguments)
    }

    async fn wait_for_service(&self, name: &str) {
        let bus = zbus::fdo::DBusProxy::new(&self.bus).await.expect("the bus");
        eventually(name, || async {
            bus.name_has_owner(name.try_into().ok()?)
                .await
                .ok()?
                .then_some(())
        })
        .await;
    }

    pub async fn start_keyring(&self) {
        let mut keyring = self.serve(
            "gnome-keyring-daemon",
            &["--unlock", "--components=secrets", "--foreground"],
        );
        keyring.type_line("a password").await;
        keyring.close_stdin();
        self.wait_for_service(SECRETS).await;
        self.services.lock().insert(0, keyring);
    }

    /// Nothing on this desktop can ask for its password.
    pub async fn lock_keyring(&self) {
        let login = vec![ObjectPath::from_static_str_unchecked(
            "/org/freedesktop/secrets/collection/login",
        )];
        let (path, interface) = (
            "/org/freedesktop/secrets",
            Some("org.freedesktop.Secret.Service"),
        );
        self.bus
            .call_method(Some(SECRETS), path, interface, "Lock", &(login,))
            .await
            .expect("a keyring to lock");
    }

    /// What a tool prints, or `None` if it fails.
    pub async fn tool(&self, program: &str, arguments: &[&str]) -> Option<String> {
        let mut command = self.prepare(Command::new(program));
        let output = within(program, command.args(arguments).kill_on_drop(true).output())
            .await
            .expect(program);
        output
            .status
            .success()
            .then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
    }

    /// `words` are split at spaces.
    pub async fn xdotool(&self, words: &str) -> Option<String> {
        self.tool("xdotool", &words.split(' ').collect::<Vec<_>>())
            .await
    }

    /// The id of the visible window whose title matches a regular expression.
    pub async fn find_window(&self, title: &str) -> Option<String> {
        self.tool(
            "xdotool",
            &["search", "--onlyvisible", "--limit", "1", "--name", title],
        )
        .await
    }

    pub async fn window(&self, title: &str) -> String {
        eventually(&format!("the window {title}"), || self.find_window(title)).await
    }

    pub async fn size_of(&self, window: &str) -> (u32, u32) {
        let geometry = self
            .xdotool(&format!("getwindowgeometry --shell {window}"))
            .await
            .expect("a window");
        let value = |name: &str| {
            geometry
                .lines()
                .find_map(|line| line.strip_prefix(name)?.parse().ok())
                .expect(name)
        };
        (value("WIDTH="), value("HEIGHT="))
    }

    pub async fn key(&self, window: &str, key: &str) {
        self.xdotool(&format!("windowactivate --sync {window} key {key}"))
            .await
            .expect("a window to type into");
    }

    /// Hands a link to the system, as a browser does.
    pub async fn open_link(&self, link: &str) {
        self.tool("gio", &["open", link])
            .await
            .expect("a program for the link's scheme");
    }

    /// The next address that the app opened in the browser.
    pub async fn opened_page(&self) -> String {
        let index = self.pages_opened.fetch_add(1, Ordering::Relaxed);
        eventually("the browser to open", || async {
            let opened = std::fs::read_to_string(self.folder().join("opened-pages")).ok()?;
            Some(
                opened
                    .split_inclusive('\n')
                    .nth(index)?
                    .strip_suffix('\n')?
                    .to_owned(),
            )
        })
        .await
    }

    /// Keeps the whole screen under `screenshots` in the target folder.
    pub fn screenshot(&self, name: &str) -> PathBuf {
        let number = self.screenshots_taken.fetch_add(1, Ordering::Relaxed) + 1;
        let path = self.screenshots.join(format!("{number:02}-{name}.png"));
        let mut import = self.prepare(Command::new("import")).into_std();
        let _ = import
            .args(["-silent", "-window", "root", "-quality", "10"])
            .arg(&path)
            .status();
        path
    }
}
