//! What is particular to GitHub.

mod issues;
mod sign_in;
mod tokens;
