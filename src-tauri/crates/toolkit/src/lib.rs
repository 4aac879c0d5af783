//! What a provider's tools are built from: one call by one agent, its accounts, cursors and result
//! size, and the one exit by which every result leaves.

#![cfg_attr(
    not(test),
    deny(clippy::unwrap_used, clippy::expect_used, clippy::panic)
)]

mod agent_memory;
mod asks;
mod assumptions;
mod call_log;
mod context;
mod exit;
pub mod files;
mod guarding;
mod history;
mod integration;
mod own_tools;
mod pace;
pub mod paging;
mod provider_questions;
mod screening;
mod secret_request;
pub mod text;
mod toolset;
mod withheld;
mod writes;

pub use asks::Asks;
pub use assumptions::Assumptions;
pub use context::{Agent, Context, OnWaiting, RESULT_CHARS, Toolkit, WAIT_LIMIT};
pub use guarding::Guarding;
pub use integration::{Integration, Setup};
pub use toolset::Toolset;
pub use withheld::{Origin, Withholder};
pub use writes::screen_edited;

/// Models often send an empty text for an argument that they mean to leave out.
pub fn given(argument: &Option<String>) -> Option<&str> {
    argument
        .as_deref()
        .map(str::trim)
        .filter(|text| !text.is_empty())
}
