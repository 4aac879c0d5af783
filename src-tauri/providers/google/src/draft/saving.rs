//! What differs between the routes in saving a draft and knowing it again.

use async_trait::async_trait;
use vestibule_custody::{ApiRequest, Reader, Response, WriteError};
use vestibule_protocol::{DraftWrite, Result};

#[async_trait]
pub trait Saving: Sync {
    async fn request(
        &self,
        reader: &Reader,
        draft: &DraftWrite,
        marker: &str,
    ) -> Result<ApiRequest>;

    async fn saved_id(&self, reader: &Reader, response: &Response) -> Result<String, WriteError>;

    /// Reads the draft with this id, and compares it with the approved one.
    async fn compare(&self, reader: &Reader, draft: &DraftWrite, id: &str) -> Result<Comparison>;

    /// Whether a draft that is new since the attempt is the one whose answer was lost.
    async fn judge(
        &self,
        reader: &Reader,
        draft: &DraftWrite,
        marker: &str,
        id: &str,
    ) -> Result<Verdict>;
}

pub struct Comparison {
    pub thread: String,
    pub differences: Vec<&'static str>,
    pub allowed_for: Vec<&'static str>,
}

impl Comparison {
    /// Adds the difference of a reply that is not in the thread that it answers.
    pub fn in_thread(mut self, draft: &DraftWrite) -> Self {
        let has_left = draft
            .reply
            .as_ref()
            .is_some_and(|reply| reply.thread != self.thread);
        self.differences.extend(has_left.then_some("thread"));
        self
    }
}

pub enum Verdict {
    /// It is ours, if no other draft is. It has the thread's id.
    Ours(String),
    /// Equal content without the marker that ours has.
    Alike(String),
    Other,
}
