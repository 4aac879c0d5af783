//! Every requested write, from its approval to its receipt. A write happens at most once, and is reported as done
//! only after it has been read back.

mod approvals;
mod book;
mod execute;
mod fingerprints;
mod record;
mod repeats;
mod rows;
mod submit;
mod upkeep;
mod warnings;
mod wind_up;

pub use approvals::{await_answer, decide, list_approvals};
pub use book::{Ledger, save_unsaved};
pub use execute::{Permit, check, dismiss};
pub use record::{Attempt, Finding, Proposal, Record};
pub use repeats::{Requested, repeated};
pub use rows::{count_damaged, erase_account, erase_ended_before};
pub use submit::{submit, withdraw_disallowed};
pub use upkeep::{recover_at_start, start_upkeep};
pub use wind_up::wind_up;

#[cfg(test)]
mod tests;
