//! Every requested write, from its approval to its receipt. A write happens at most once, and is reported as done
//! only after it has been read back.

mod approvals;
mod book;
mod execute;
mod record;
mod rows;
mod submit;
mod upkeep;

pub use approvals::{await_answer, decide, list_approvals};
pub use book::{Ledger, save_unsaved};
pub use execute::{Permit, check, dismiss};
pub use record::{Attempt, Finding, Proposal, Record};
pub use rows::{count_damaged, erase_account};
pub use submit::{Requested, repeated, submit, withdraw_disallowed};
pub use upkeep::start_upkeep;

#[cfg(test)]
mod tests;
