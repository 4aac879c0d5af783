//! The six work tools, written once over [`Tracker`].

mod choices;
mod comments;
mod erasure;
mod list;
mod live_check;
mod locate;
mod names;
mod projects;
mod propose;
mod receipt;
mod show;
mod text;
mod tracker;

pub use comments::RecentComments;
pub use list::work_list;
pub use live_check::{check_reads, check_test_issue, propose_test_issue};
pub use names::ProjectName;
pub use projects::work_projects;
pub use propose::{work_comment, work_create, work_update};
pub use receipt::{of, prepare, verify};
pub use show::work_show;
pub use text::line;
pub use tracker::*;
