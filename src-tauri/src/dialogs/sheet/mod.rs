//! A request in a GTK dialog that is drawn from its sheet. Requests that follow each other use the
//! same window, so that the buttons stay under the pointer.

mod form;
mod parts;
mod reading;
mod window;

use super::verdict::{Asking, Verdict};
use crate::shell::Shell;
use tokio::sync::oneshot;

/// `None` if the request stopped waiting, the owner chose another, or the app is quitting. The
/// window stays until the next request or [`close`].
pub async fn ask(shell: &Shell, asking: Asking) -> Option<Verdict> {
    let Asking {
        item,
        approval,
        remote,
        mut queue,
        ..
    } = asking;
    let (answer, mut answered) = oneshot::channel();
    let mut place = queue.borrow().place(&item);
    on_main_thread(shell, move || {
        window::show(&approval, remote.as_deref(), place, answer)
    });
    loop {
        {
            let queue = queue.borrow_and_update();
            if !queue.holds(&item) || queue.has_chosen() {
                return None;
            }
            if place != queue.place(&item) {
                place = queue.place(&item);
                on_main_thread(shell, move || window::set_place(place));
            }
        }
        tokio::select! {
            biased;
            _ = shell.quitting.cancelled() => return None,
            verdict = &mut answered => return verdict.ok(),
            changed = queue.changed() => changed.ok()?,
        }
    }
}

pub fn close(shell: &Shell) {
    on_main_thread(shell, window::close);
}

fn on_main_thread(shell: &Shell, act: impl FnOnce() + Send + 'static) {
    // This fails only while the app is ending.
    let _ = shell.app.run_on_main_thread(act);
}
