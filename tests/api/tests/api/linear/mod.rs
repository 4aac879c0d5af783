//! What is particular to Linear.

mod mcp;
mod sign_in;
mod tokens;
