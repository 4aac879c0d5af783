//! What the shell's parts share, and the life of the built-in body.

use crate::{bodies, deep_links, dialogs, launch::Launch, sign_in, window};
use std::path::PathBuf;
use std::sync::OnceLock;
use tauri::{AppHandle, Manager};
use tauri_plugin_notification::NotificationExt;
use tauri_plugin_opener::OpenerExt;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use vestibule_body::{Body, Options};
use vestibule_envelope::Home;
use vestibule_protocol::window::{BUILT_IN, Notice, Phase, ShellState};
use vestibule_protocol::{Code, Host, Result};

pub struct Shell {
    pub app: AppHandle,
    pub launch: Launch,
    pub home: Home,
    /// The page and the tray follow this.
    pub state: watch::Sender<ShellState>,
    pub links: bodies::Links,
    pub dialogs: dialogs::Dialogs,
    pub sign_ins: sign_in::SignIns,
    pub page: window::Page,
    pub quitting: CancellationToken,
    body: OnceLock<Body>,
}

impl Shell {
    /// There is one shell, and it lasts as long as the process.
    pub fn install(app: &AppHandle, launch: Launch, home: Home) -> &'static Self {
        let state = ShellState {
            phase: Phase::Starting,
            bodies: Vec::new(),
            selected: BUILT_IN.to_owned(),
            sandbox: launch.sandbox.is_some(),
            sign_in: None,
            reviewing: None,
            autostart: false,
            tray: false,
            home: home.path().display().to_string(),
        };
        let shell: &'static Self = Box::leak(Box::new(Self {
            app: app.clone(),
            launch,
            home,
            state: watch::Sender::new(state),
            links: Default::default(),
            dialogs: Default::default(),
            sign_ins: Default::default(),
            page: Default::default(),
            quitting: CancellationToken::new(),
            body: OnceLock::new(),
        }));
        app.manage(shell);
        shell
    }

    pub fn of(app: &AppHandle) -> Option<&'static Self> {
        app.try_state::<&'static Self>().map(|shell| *shell)
    }

    /// Does what a launch asks of the running app.
    pub fn greet(&'static self, launch: &Launch) {
        match &launch.link {
            Some(link) => deep_links::receive(self, link.clone()),
            None if launch.hidden => {}
            None => window::show(self),
        }
    }

    pub fn body(&self) -> Result<&Body> {
        self.body.get().ok_or_else(|| Code::NotRunning.saying("Vestibule has not started yet. Try again in a moment."))
    }

    pub async fn start(&'static self) {
        self.open_home(self.launch.key_file.clone()).await;
    }

    /// Tries again after a failure; at any other time it does nothing.
    pub async fn restart(&'static self, key_file: Option<PathBuf>) {
        let had_failed = self.update(|state| {
            let failed = matches!(state.phase, Phase::Failed { .. });
            if failed {
                state.phase = Phase::Starting;
            }
            failed
        });
        if had_failed {
            self.open_home(key_file).await;
        }
    }

    async fn open_home(&'static self, key_file: Option<PathBuf>) {
        let (home, sandbox) = (self.home.clone(), self.launch.sandbox.clone());
        let phase = match Body::start(Options { home, host: Host::Desktop, key_file, listen: None, sandbox }).await {
            Ok(body) => {
                bodies::attach_all(self, self.body.get_or_init(|| body)).await;
                Phase::Ready
            }
            Err(problem) => {
                eprintln!("{problem}");
                window::show(self);
                Phase::Failed { problem }
            }
        };
        self.update(|state| state.phase = phase);
    }

    pub fn quit(&self) {
        self.quitting.cancel();
        self.app.exit(0);
    }

    pub async fn stop(&self) {
        self.quitting.cancel();
        if let Some(body) = self.body.get() {
            body.stop().await;
        }
    }

    /// Wakes the page and the tray only if something has changed.
    pub fn update<T: Default>(&self, change: impl FnOnce(&mut ShellState) -> T) -> T {
        let mut result = T::default();
        self.state.send_if_modified(|state| {
            let before = state.clone();
            result = change(state);
            *state != before
        });
        result
    }

    /// Tells the owner how something ended. With the window closed, only a failure is worth a notification.
    pub fn report(&self, outcome: Result<String>) {
        match outcome {
            Ok(message) => {
                self.page.tell(&self.app, Notice::Succeeded { message });
            }
            Err(problem) => {
                if !self.page.tell(&self.app, Notice::Failed { problem: problem.clone() }) {
                    self.notify("Vestibule", &problem.message);
                }
            }
        }
    }

    pub fn notify(&self, title: &str, text: &str) {
        // Linux's notification services read the text as markup.
        let text = if cfg!(target_os = "linux") { html_escape::encode_text(text) } else { text.into() };
        let _ = self.app.notification().builder().title(title).body(text).show();
    }

    /// `address` must have come from `browser_address`.
    pub fn open_browser(&self, address: &str) -> Result<()> {
        let failed = |_| Code::Internal.saying("No browser could be opened. Copy the link into one yourself.");
        self.app.opener().open_url(address, None::<&str>).map_err(failed)
    }
}
