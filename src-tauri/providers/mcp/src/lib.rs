//! A client for providers' MCP servers, whose requests custody carries.

#![cfg_attr(
    not(test),
    deny(clippy::unwrap_used, clippy::expect_used, clippy::panic)
)]

mod calls;
mod carrier;
mod connection;
pub mod messages;
mod server;
pub mod sign_in;

pub use connection::{Connection, Reply};
pub use server::{Failed, Server, ToolResult, refusal};
