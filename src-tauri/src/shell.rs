//! What the shell's parts share: the app, the state that the page shows, and the ways to reach the
//! owner.

use crate::{launch::Launch, window};
use std::sync::OnceLock;
use tauri::{AppHandle, Manager};
use tauri_plugin_notification::NotificationExt;
use tauri_plugin_opener::OpenerExt;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use vestibule_body::Body;
use vestibule_home::Home;
use vestibule_protocol::window::{BUILT_IN, Notice, Phase, ShellState};
use vestibule_protocol::{Code, Result};

pub struct Shell {
    pub app: AppHandle,
    pub launch: Launch,
    pub home: Home,
    /// The page and the tray follow this.
    pub state: watch::Sender<ShellState>,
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
            quiet_hours: None,
            is_quiet: false,
        };
        let shell: &'static Self = Box::leak(Box::new(Self {
            app: app.clone(),
            launch,
            home,
            state: watch::Sender::new(state),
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

    /// The one value of this type. A part keeps its state in a private type, so no other part can
    /// reach it.
    pub fn part<T: Default + Send + Sync + 'static>(&self) -> &T {
        if self.app.try_state::<T>().is_none() {
            self.app.manage(T::default());
        }
        self.app.state::<T>().inner()
    }

    pub fn show_window(&'static self) {
        self.page.show(&self.app);
    }

    pub async fn keep_page_current(&self) {
        let mut changes = self.state.subscribe();
        while changes.changed().await.is_ok() {
            let state = Box::new(changes.borrow_and_update().clone());
            self.page.tell(&self.app, Notice::State { state });
        }
    }

    pub fn keep_body(&self, body: Body) -> &Body {
        self.body.get_or_init(|| body)
    }

    pub fn body(&self) -> Result<&Body> {
        self.body.get().ok_or_else(|| {
            Code::NotRunning.saying("Vestibule has not started yet. Try again in a moment.")
        })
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

    /// Tells the owner how something ended, in the words given. With the window closed, only a
    /// failure is worth a notification.
    pub fn report(&self, outcome: Result<String>) {
        match outcome {
            Ok(message) => {
                self.page.tell(&self.app, Notice::Succeeded { message });
            }
            Err(problem) => {
                if !self.page.tell(
                    &self.app,
                    Notice::Failed {
                        problem: problem.clone(),
                    },
                ) {
                    self.notify("Vestibule", &problem.message);
                }
            }
        }
    }

    pub fn notify(&self, title: &str, text: &str) {
        // Linux's notification services read the text as markup.
        let text = if cfg!(target_os = "linux") {
            html_escape::encode_text(text)
        } else {
            text.into()
        };
        let _ = self
            .app
            .notification()
            .builder()
            .title(title)
            .body(text)
            .show();
    }

    /// `address` must have come from `browser_address`.
    pub fn open_browser(&self, address: &str) -> Result<()> {
        let failed = |_| {
            Code::Internal.saying("No browser could be opened. Copy the link into one yourself.")
        };
        self.app
            .opener()
            .open_url(address, None::<&str>)
            .map_err(failed)
    }
}
