//! The six work tools, written once over [`Tracker`].

mod list;
mod locate;
mod projects;
mod propose;
mod receipt;
mod show;
mod text;
mod tracker;

pub use list::work_list;
pub use projects::work_projects;
pub use propose::{work_comment, work_create, work_update};
pub use receipt::{of, prepare, verify};
pub use show::work_show;
pub use text::line;
pub use tracker::*;
