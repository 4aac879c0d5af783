//! A Linux desktop of its own for each test, and the means to use the real app on it. The README
//! shows how.

mod app;
mod desktop;
mod dialog;
mod page;
mod panel;
mod steps;

pub use app::App;
pub use desktop::{Desktop, Setup, target_folder};
pub use dialog::Dialog;
pub use page::Page;
pub use panel::Panel;
