//! What the tools read from Google, whichever route an account takes. The shapes are those of the
//! REST APIs.

mod answers;
mod calendar;
mod drive;
mod mail;
mod product;
mod troubles;

pub(crate) use answers::answers;
pub use calendar::*;
pub use drive::*;
pub use mail::*;
pub use product::Api;
pub use troubles::Troubles;

use async_trait::async_trait;
use vestibule_protocol::Result;
use vestibule_toolkit::paging::Page;

#[async_trait]
pub trait Reads: Send + Sync {
    /// Newest first.
    async fn search(&self, wanted: Search<'_>, page: Option<String>) -> Result<Hits>;

    /// For [`Format::Full`] a route may give the raw message.
    async fn message(&self, id: &str, format: Format) -> Result<Message>;

    /// Oldest first. A route may give only ids and labels, whatever the format.
    async fn thread(&self, id: &str, format: Format) -> Result<Vec<Message>>;

    /// Those whose names the route can tell.
    async fn labels(&self) -> Result<Vec<Label>>;

    /// Empty where the route cannot tell them.
    async fn aliases(&self) -> Result<Vec<SendAs>>;

    /// `None` where the route keeps no history, so that labels are read anew in each call.
    async fn history_id(&self) -> Result<Option<u64>>;

    /// Their ids.
    async fn drafts(&self, page: Option<String>) -> Result<Page<String>>;

    /// Its name, zone and access, without events.
    async fn describe_calendar(&self, id: &str) -> Result<Events>;

    async fn events(&self, id: &str, bounds: Bounds, page: Option<String>) -> Result<Page<Event>>;

    async fn calendars(&self, page: Option<String>) -> Result<Page<Listed>>;

    async fn files(&self, wanted: Wanted<'_>, size: u32, page: Option<String>) -> Result<Files>;

    async fn file(&self, id: &FileId) -> Result<File>;
}
