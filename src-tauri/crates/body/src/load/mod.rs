//! Keeping callers out of each other's way: they take turns at what is scarce, and share work that is equal.

mod shared;
mod turns;

pub use shared::Shared;
pub use turns::{Party, Turn, Turns};
