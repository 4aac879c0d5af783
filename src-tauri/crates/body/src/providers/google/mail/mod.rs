//! Reading mail.

mod cache;
mod content;
mod download;
mod mailbox;
mod read;
mod search;
mod shown;

pub use cache::Cache;
pub use content::Content;
pub use download::Downloads;
pub use mailbox::{Loaded, Mailbox};
pub use read::{mail_read, mail_thread};
pub use search::mail_search;
