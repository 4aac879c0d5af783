//! Single keys that act on a screen.

use wasm_bindgen::prelude::*;
use web_sys::Element;
use yew::prelude::*;

/// A key that was pressed alone, and not to type something.
pub struct Key {
    pub name: String,
    target: Element,
}

impl Key {
    pub fn is_within(&self, selector: &str) -> bool {
        matches!(self.target.closest(selector), Ok(Some(_)))
    }

    fn of(event: &KeyboardEvent) -> Option<Self> {
        let key = Self {
            name: event.key().to_lowercase(),
            target: event.target_dyn_into()?,
        };
        let is_typed =
            key.name != "escape" && key.is_within("textarea, input:not([type=checkbox])");
        (!(is_typed || event.ctrl_key() || event.alt_key() || event.meta_key())).then_some(key)
    }
}

/// `act` gives what a key does, or `None` to leave the key alone.
#[hook]
pub fn use_keys<F>(act: F)
where
    F: Fn(&Key) -> Option<Callback<()>> + 'static,
{
    use_effect(move || {
        let listener = Closure::<dyn Fn(KeyboardEvent)>::new(move |event: KeyboardEvent| {
            if let Some(action) = Key::of(&event).as_ref().and_then(&act) {
                event.prevent_default();
                action.emit(());
            }
        });
        let window = web_sys::window();
        if let Some(window) = &window {
            let _ = window
                .add_event_listener_with_callback("keydown", listener.as_ref().unchecked_ref());
        }
        move || {
            if let Some(window) = window {
                let _ = window.remove_event_listener_with_callback(
                    "keydown",
                    listener.as_ref().unchecked_ref(),
                );
            }
        }
    });
}
