//! Who is calling, and what they may do.

mod agents;
mod gate;
mod pairing;
mod peers;
mod presence;
mod questions;
mod revocations;

pub use agents::{add_agent, list_agents, list_devices, remove_agent, revoke, share_account, update_agent};
pub use gate::{Caller, admit};
pub use pairing::{Pairings, expects, pair, welcome};
pub use peers::{Allowed, Peer};
pub use presence::Presence;
pub use questions::Questions;
pub use revocations::{apply_unsaved_revocations, save_unsaved_revocations, unsaved_revocations};
