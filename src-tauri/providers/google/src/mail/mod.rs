//! Reading mail.

mod attachment;
mod cache;
mod content;
mod download;
mod message_loader;
mod read;
mod rules;
mod search;
mod shown;
mod view;

pub use attachment::mail_attachment;
pub use content::Content;
pub use message_loader::{Loaded, MessageLoader};
pub use read::{mail_read, mail_thread};
pub use search::mail_search;
pub use view::AgentView;
