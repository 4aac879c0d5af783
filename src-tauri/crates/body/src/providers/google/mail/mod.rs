//! Reading mail.

mod cache;
mod content;
mod mailbox;
mod read;
mod search;
mod shown;

pub use cache::Cache;
pub use content::Content;
pub use mailbox::{Loaded, Mailbox};
pub use read::{mail_read, mail_thread};
pub use search::mail_search;
