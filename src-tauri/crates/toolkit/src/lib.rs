//! What a provider's tools are built from: one call by one agent, its accounts, cursors and result
//! size, and the one exit by which every result leaves.

#![cfg_attr(
    not(test),
    deny(clippy::unwrap_used, clippy::expect_used, clippy::panic)
)]

mod assumptions;
mod context;
mod exit;
mod integration;
mod own_tools;
pub mod paging;
mod toolset;
mod writes;

pub use assumptions::Assumptions;
pub use context::{Agent, Context, OnWaiting, RESULT_CHARS, Toolkit, WAIT_LIMIT};
pub use integration::{Integration, Setup};
pub use toolset::Toolset;

/// Models often send an empty text for an argument that they mean to leave out.
pub fn given(argument: &Option<String>) -> Option<&str> {
    argument
        .as_deref()
        .map(str::trim)
        .filter(|text| !text.is_empty())
}
