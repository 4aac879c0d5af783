//! What every layer of the body needs, and none of it about accounts: time, random names,
//! background work, events, and keeping callers out of each other's way.

#![cfg_attr(
    not(test),
    deny(clippy::unwrap_used, clippy::expect_used, clippy::panic)
)]

mod announcer;
pub mod clock;
pub mod ids;
mod shared;
mod tasks;
mod turns;

pub use announcer::Announcer;
pub use shared::Shared;
pub use tasks::{Tasks, blocking, lock_aside};
pub use turns::{Party, Turn, Turns};
