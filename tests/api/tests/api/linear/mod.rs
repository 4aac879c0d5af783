//! What is particular to Linear.

mod habits;
mod mcp;
mod sign_in;
mod tokens;
