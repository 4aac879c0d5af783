//! One test program, so that it is linked once. Build `vestibule` before running it.

mod access;
mod backup;
mod cli;
mod drafts;
mod envelope;
mod gateway;
mod github;
mod google_accounts;
mod google_routes;
mod guards;
mod journey;
mod layers;
mod leaks;
mod limits;
mod linear;
mod live_check;
mod load;
mod mcp;
mod old_homes;
mod old_programs;
mod reading;
mod retention;
mod soak;
mod storage;
mod waits;
mod work;
