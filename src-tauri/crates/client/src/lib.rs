//! What the desktop shell and the command line share: finding the home, connecting to a body,
//! taking the owner through a sign-in, setting up MCP clients, and exporting activity.

mod activity_csv;
mod browser;
mod connect;
mod loopback;
mod mcp_clients;
mod older_body;
mod sign_in;
mod sign_in_aliases;

pub use activity_csv::activity_as_csv;
pub use browser::browser_address;
pub use connect::{BodyConnection, connect, locate_home};
pub use mcp_clients::{AgentServer, agent_setup, find_clients};
pub use older_body::check_understood;
pub use sign_in::{SignIn, Step, Watcher};
pub use sign_in_aliases::complete_sign_in;
