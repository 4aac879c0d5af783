//! Putting one message box on the screen.

use super::text::Dialog;
use crate::{shell::Shell, window};
#[cfg(target_os = "linux")]
use gtk::prelude::{Cast, DialogExt as _, GtkWindowExt};
use std::pin::pin;
use std::time::{Duration, Instant};
use tauri_plugin_dialog::{DialogExt, MessageDialogButtons, MessageDialogResult};
use tokio::sync::oneshot;

/// A yes that comes sooner was meant for whatever was on the screen before.
pub const TIME_TO_READ: Duration = Duration::from_secs(1);
const ASKED_AGAIN: &str = " (asked again: that was too quick)";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pressed {
    /// Also Return.
    First,
    Yes,
    /// Also Escape and the close box.
    Last,
}

/// `None` if `moot` came first or the app is quitting, when whatever closed the dialog was no
/// answer.
pub async fn ask(shell: &Shell, dialog: &Dialog, moot: impl Future) -> Option<Pressed> {
    let (mut moot, mut title) = (pin!(moot), dialog.title.clone());
    loop {
        let answered = tokio::select! {
            biased;
            _ = shell.quitting.cancelled() => None,
            _ = &mut moot => None,
            answered = show(shell, &title, dialog) => answered,
        };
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

async fn show(shell: &Shell, title: &str, dialog: &Dialog) -> Option<(Pressed, Duration)> {
    let [first, yes, last] = dialog.buttons.clone();
    let buttons = MessageDialogButtons::YesNoCancelCustom(first, yes, last);
    let mut native = shell
        .app
        .dialog()
        .message(&dialog.text)
        .title(title)
        .buttons(buttons);
    // A parent in the background would take the dialog there with it.
    if let Some(window) =
        window::get(&shell.app).filter(|window| window.is_focused().unwrap_or(false))
    {
        native = native.parent(&window);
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
fn once_drawn(_: &Shell, then: impl FnOnce() + Send + 'static) {
    then();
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

/// Elsewhere a dialog cannot be closed from code. It stays until it is pressed, and that press does
/// nothing.
#[cfg(not(target_os = "linux"))]
fn withdraw(_: &Shell) {}
