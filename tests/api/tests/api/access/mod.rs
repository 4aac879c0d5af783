//! Who may do what.

mod agents;
mod desktop;
mod devices;
mod each_account;
mod http;
mod routes;
