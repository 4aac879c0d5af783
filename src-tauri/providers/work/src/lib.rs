//! The six work tools, written once over [`Tracker`].

#![cfg_attr(
    not(test),
    deny(clippy::unwrap_used, clippy::expect_used, clippy::panic)
)]

mod call;
mod choices;
mod comments;
mod erasure;
mod kind;
mod list;
mod live_check;
mod locate;
mod names;
mod projects;
mod propose;
mod receipt;
mod show;
mod text;
mod tools;
mod tracker;

pub use call::Trackers;
pub use kind::issue_write;
pub use live_check::{check_reads, check_test_issue, propose_test_issue};
pub use names::ProjectName;
pub use projects::project_names;
pub use tools::WorkTools;
pub use tracker::*;
