//! Who may do what.

mod agents;
mod desktop;
mod devices;
mod http;
mod routes;
