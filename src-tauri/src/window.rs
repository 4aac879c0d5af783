//! The one window. Closing it destroys its web view, and showing it makes a new one.

use parking_lot::Mutex;
use tauri::async_runtime::spawn_blocking;
use tauri::webview::NewWindowResponse;
use tauri::{AppHandle, Emitter, Manager, WebviewUrl, WebviewWindow, WebviewWindowBuilder};
use url::Url;
use vestibule_protocol::window::Notice;

const LABEL: &str = "main";

/// The way to the page, which misses what is said before it listens.
#[derive(Default)]
pub struct Page(Mutex<Stage>);

#[derive(Default)]
enum Stage {
    #[default]
    Closed,
    Loading(Vec<Notice>),
    Listening,
}

impl Page {
    /// False if there is no window to tell.
    pub fn tell(&self, app: &AppHandle, notice: Notice) -> bool {
        match &mut *self.0.lock() {
            Stage::Closed => return false,
            Stage::Loading(missed) => {
                missed.push(notice);
                return true;
            }
            Stage::Listening => {}
        }
        app.emit_to(LABEL, "notice", notice).is_ok()
    }

    /// The page has asked for the state, so it needs only the messages that it missed.
    pub fn listens(&self, app: &AppHandle) {
        let missed = {
            let mut stage = self.0.lock();
            let Stage::Loading(missed) = &mut *stage else {
                return;
            };
            let missed = std::mem::take(missed);
            *stage = Stage::Listening;
            missed
        };
        for notice in missed {
            if matches!(notice, Notice::Succeeded { .. } | Notice::Failed { .. }) {
                self.tell(app, notice);
            }
        }
    }

    /// For the app's set-up. The web view's process then starts while the rest is set up.
    pub fn show_at_once(&self, app: &AppHandle) {
        if self.begin_loading() {
            self.open(app);
        }
    }

    pub fn show(&'static self, app: &'static AppHandle) {
        let is_closed = self.begin_loading();
        // Making a window inside an event handler deadlocks on Windows.
        spawn_blocking(move || {
            if is_closed {
                return self.open(app);
            }
            let _ = get(app).map(|window| window.unminimize().and_then(|()| window.set_focus()));
        });
    }

    /// False if the window is there already, or on its way.
    fn begin_loading(&self) -> bool {
        let mut stage = self.0.lock();
        let is_closed = matches!(*stage, Stage::Closed);
        if is_closed {
            *stage = Stage::Loading(Vec::new());
        }
        is_closed
    }

    fn open(&self, app: &AppHandle) {
        if let Err(error) = create(app) {
            eprintln!("The window could not be opened: {error}");
            self.note_closed();
        }
    }

    pub fn note_closed(&self) {
        *self.0.lock() = Stage::Closed;
    }
}

pub fn get(app: &AppHandle) -> Option<WebviewWindow> {
    app.get_webview_window(LABEL)
}

fn create(app: &AppHandle) -> tauri::Result<WebviewWindow> {
    let window = WebviewWindowBuilder::new(app, LABEL, WebviewUrl::default())
        .title("Vestibule")
        .inner_size(1040.0, 720.0)
        .min_inner_size(720.0, 480.0)
        .prevent_overflow()
        .center()
        .on_navigation(is_own_page)
        .on_new_window(|_, _| NewWindowResponse::Deny)
        .build()?;
    #[cfg(target_os = "linux")]
    window.with_webview(|view| {
        crate::webkit::draw_without_gpu(&view.inner());
        crate::webkit::reload_after_crash(&view.inner());
    })?;
    Ok(window)
}

fn is_own_page(url: &Url) -> bool {
    let own = if cfg!(windows) {
        ("http", Some("tauri.localhost"))
    } else {
        ("tauri", Some("localhost"))
    };
    (url.scheme(), url.host_str()) == own && url.port().is_none()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_window_stays_on_its_own_page() {
        let own = if cfg!(windows) {
            "http://tauri.localhost/"
        } else {
            "tauri://localhost/index.html"
        };
        assert!(is_own_page(&own.parse().unwrap()));
        for other in [
            "https://example.com/",
            "http://localhost/",
            "http://tauri.localhost:8/",
            "file:///",
            "data:,a",
        ] {
            assert!(!is_own_page(&other.parse().unwrap()), "{other}");
        }
    }
}
