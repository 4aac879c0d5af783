//! The hooks by which screens ask the shell and act through it.

mod action;
mod keys;
mod overview;
mod progress;
mod query;

pub use action::{Action, use_action};
pub use keys::use_keys;
pub use overview::{Overview, account_handle, connected, use_overview};
pub use progress::Progress;
pub use query::{Query, use_call, use_query};
