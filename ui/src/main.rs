//! The window's screens. They hold no secret and can approve nothing: all they do is send the shell
//! a `Command`.

/// A `Callback` that keeps its own clone of each named value.
macro_rules! callback {
    ([$($kept:ident),*] $closure:expr) => {{
        $(let $kept = $kept.clone();)*
        yew::Callback::from($closure)
    }};
}

mod app;
mod browser;
mod frame;
mod hooks;
mod parts;
mod root;
mod screens;
mod shell;
mod sidebar;

fn main() {
    yew::Renderer::<root::Root>::new().render();
}
