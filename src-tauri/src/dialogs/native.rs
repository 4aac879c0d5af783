//! Putting one message box on the screen.

use super::text::Dialog;
use crate::{shell::Shell, window};
#[cfg(target_os = "linux")]
use gtk::prelude::{Cast, DialogExt as _, GtkWindowExt};
use std::pin::pin;
use std::time::{Duration, Instant};
use tauri::WebviewWindow;
use tauri_plugin_dialog::{DialogExt, MessageDialogButtons, MessageDialogResult};
use tokio::sync::oneshot;
use vestibule_system::HERE;

/// A yes that comes sooner was meant for whatever was on the screen before.
pub const TIME_TO_READ: Duration = Duration::from_secs(1);
const WINDOW_LIMIT: Duration = Duration::from_secs(10);
const ASKED_AGAIN: &str = " (asked again: that was too quick)";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pressed {
    /// Also Return.
    First,
    Yes,
    /// Also Escape and the close box, where the system has them.
    Last,
}

/// `None` if `moot` came first or the app is quitting, when whatever closed the dialog was no
/// answer.
pub async fn ask(shell: &'static Shell, dialog: &Dialog, moot: impl Future) -> Option<Pressed> {
    let (mut moot, mut title) = (pin!(moot), dialog.title.clone());
    loop {
        let shown = show(shell, &title, dialog);
        let answered = unless_moot(shown, moot.as_mut(), HERE.message_box.can_be_closed);
        let answered = shell.quitting.run_until_cancelled(answered).await;
        let answered = answered
            .flatten()
            .filter(|_| !shell.quitting.is_cancelled());
        match answered {
            Some((Pressed::Yes, after)) if after < TIME_TO_READ => {
                title = format!("{}{ASKED_AGAIN}", dialog.title)
            }
            Some((pressed, _)) => return Some(pressed),
            None => {
                withdraw(shell);
                return None;
            }
        }
    }
}

/// A box that cannot be closed is waited for, and its answer dropped. Otherwise the next would open
/// behind it, and that one's time to read would pass unseen.
async fn unless_moot<T>(
    shown: impl Future<Output = Option<T>>,
    moot: impl Future,
    can_be_closed: bool,
) -> Option<T> {
    let (mut shown, mut is_open) = (pin!(shown), false);
    let answered = async {
        is_open = true;
        shown.as_mut().await
    };
    tokio::select! {
        biased;
        _ = moot => {}
        answer = answered => return answer,
    }
    if is_open && !can_be_closed {
        shown.await;
    }
    None
}

/// The window that a box belongs to, if any.
async fn parent(shell: &'static Shell) -> Option<WebviewWindow> {
    if !HERE.message_box.needs_window {
        // A parent in the background would take the dialog there with it.
        return window::get(&shell.app).filter(|window| window.is_focused().unwrap_or(false));
    }
    // An open window is not focused, so that keys meant for another app stay there.
    match window::get(&shell.app) {
        Some(window) => drop(window.unminimize()),
        None => shell.show_window(),
    }
    let opened = async {
        loop {
            match window::get(&shell.app) {
                Some(window) => return window,
                None => tokio::time::sleep(Duration::from_millis(20)).await,
            }
        }
    };
    tokio::time::timeout(WINDOW_LIMIT, opened).await.ok()
}

async fn show(shell: &'static Shell, title: &str, dialog: &Dialog) -> Option<(Pressed, Duration)> {
    let [first, yes, last] = dialog.buttons.clone();
    let buttons = MessageDialogButtons::YesNoCancelCustom(first, yes, last);
    let mut native = shell
        .app
        .dialog()
        .message(&dialog.text)
        .title(title)
        .buttons(buttons);
    let parent = parent(shell).await;
    match &parent {
        Some(window) => native = native.parent(window),
        None if HERE.message_box.needs_window => return Some((Pressed::First, Duration::ZERO)),
        None => {}
    }
    if HERE.message_box.can_hide && !parent.is_some_and(|it| it.is_focused().unwrap_or(false)) {
        shell.notify(title, "A dialog waits for your answer.");
    }
    let (answer, answered) = oneshot::channel();
    native.show_with_result(move |result| drop(answer.send((result, Instant::now()))));

    let (appear, appeared) = oneshot::channel();
    once_drawn(shell, move || {
        appear.send(Instant::now()).unwrap_or_default()
    });
    // A window manager may put a window that nobody asked for behind the one in use.
    #[cfg(target_os = "linux")]
    with_open_dialogs(shell, |dialog| dialog.set_keep_above(true));
    let (result, at) = answered.await.ok()?;
    let pressed = match result {
        MessageDialogResult::Custom(label) if label == dialog.buttons[0] => Pressed::First,
        MessageDialogResult::Custom(label) if label == dialog.buttons[2] => Pressed::Last,
        MessageDialogResult::Custom(label) if label == dialog.buttons[1] => Pressed::Yes,
        _ => Pressed::Last,
    };
    Some((pressed, at.saturating_duration_since(appeared.await.ok()?)))
}

/// Runs `then` after the dialogs asked for so far have been made. A busy machine can take a while
/// over that.
#[cfg(target_os = "linux")]
fn once_drawn(shell: &Shell, then: impl FnOnce() + Send + 'static) {
    let _ = shell.app.run_on_main_thread(|| {
        gtk::glib::idle_add_once(then);
    });
}

#[cfg(not(target_os = "linux"))]
fn once_drawn(shell: &Shell, then: impl FnOnce() + Send + 'static) {
    let _ = shell.app.run_on_main_thread(then);
}

#[cfg(target_os = "linux")]
fn with_open_dialogs(shell: &Shell, act: fn(gtk::MessageDialog)) {
    once_drawn(shell, move || {
        gtk::Window::list_toplevels()
            .into_iter()
            .flat_map(Cast::downcast)
            .for_each(act)
    });
}

/// Takes down a dialog that nobody waits for, by its harmless first button.
#[cfg(target_os = "linux")]
fn withdraw(shell: &Shell) {
    // GTK's name for the first of three buttons, whatever its label.
    const FIRST_BUTTON: gtk::ResponseType = gtk::ResponseType::Yes;
    with_open_dialogs(shell, |dialog| dialog.response(FIRST_BUTTON));
}

/// Elsewhere a dialog cannot be closed from code.
#[cfg(not(target_os = "linux"))]
fn withdraw(_: &Shell) {}

#[cfg(test)]
mod tests {
    use super::*;
    use std::future::ready;
    use tokio::task::yield_now;

    #[tokio::test]
    async fn a_stale_box_that_cannot_be_closed_holds_the_screen_and_its_yes_is_dropped() {
        for can_be_closed in [true, false] {
            let mut was_pressed = false;
            let shown = async {
                tokio::time::sleep(Duration::from_millis(20)).await;
                was_pressed = true;
                Some(Pressed::Yes)
            };
            assert_eq!(unless_moot(shown, yield_now(), can_be_closed).await, None);
            assert_eq!(was_pressed, !can_be_closed);
        }
    }

    #[tokio::test]
    async fn no_box_opens_for_what_is_moot_already() {
        let mut was_opened = false;
        let shown = async {
            was_opened = true;
            Some(Pressed::Yes)
        };
        assert_eq!(unless_moot(shown, ready(()), false).await, None);
        assert!(!was_opened);
    }
}
