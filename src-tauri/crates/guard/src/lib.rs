//! Finds what would let a reader into the owner's other accounts: one-time codes, passwords, links
//! that sign in, and keys.
//!
//! One pass finds the cue words, and each candidate is then judged by a bounded stretch around it,
//! so the time grows with the text's length.

#![cfg_attr(
    not(test),
    deny(clippy::unwrap_used, clippy::expect_used, clippy::panic)
)]

mod codes;
mod cues;
mod guessing;
mod keys;
mod links;
mod marker;
mod passwords;
mod scanned;
mod secrets;
mod shapes;
#[cfg(test)]
mod tests;
mod words;

pub use guessing::{Query, could_guess};
pub use keys::holds_key;
pub use marker::{marker, markers};
pub use secrets::{Secret, Secrets};
