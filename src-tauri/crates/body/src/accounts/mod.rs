//! Connected accounts: what is stored of one, and how it comes, is shown and goes.

mod connect;
mod disconnect;
mod record;
mod status;

pub use connect::{Consent, Identified, Intent, connect};
pub use disconnect::disconnect;
pub use record::{StoredAccount, choose};
pub use status::{announce_lapses, clear_rejection, gh_offered, list, needs_reconnect, report, set_options, view};
