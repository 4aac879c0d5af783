//! What the window needs of WebKitGTK beyond its defaults.

use std::cell::Cell;
use webkit2gtk::{HardwareAccelerationPolicy, SettingsExt, WebView, WebViewExt};

/// A page that crashes at every load must not keep a processor busy.
const MOST_RELOADS: u8 = 3;

/// The screens are text and boxes. For those, shaders cost more time and memory than they save.
pub fn draw_without_gpu(view: &WebView) {
    if let Some(settings) = view.settings() {
        settings.set_hardware_acceleration_policy(HardwareAccelerationPolicy::Never);
    }
}

/// The window would otherwise keep its last picture, and answer no click.
pub fn reload_after_crash(view: &WebView) {
    let reloads_left = Cell::new(MOST_RELOADS);
    view.connect_web_process_terminated(move |view, _| {
        if let Some(left) = reloads_left.get().checked_sub(1) {
            reloads_left.set(left);
            view.reload();
        }
    });
}
