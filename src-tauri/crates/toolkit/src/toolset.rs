//! What a family of tools implements.

use crate::Context;
use async_trait::async_trait;
use serde_json::Value;
use vestibule_protocol::Result;

#[async_trait]
pub trait Toolset: Send + Sync {
    /// `None` if `context.tool` is not one of this set's.
    async fn answer(&self, context: &Context<'_>) -> Option<Result<Value>>;
}
