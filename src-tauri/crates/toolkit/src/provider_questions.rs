//! A provider's own question about a read, put to the owner while the agent's call waits.

use crate::asks::{Asking, Asks};
use async_trait::async_trait;
use std::sync::Arc;
use std::time::{Duration, Instant};
use vestibule_custody::{ConnectedAccount, OwnerAsker};
use vestibule_protocol::{Result, Sheet, Status};

/// The wait ends this much before the call does, so that the agent hears why.
const TIME_TO_ANSWER: Duration = Duration::from_secs(5);

pub(crate) struct AskerForAgent {
    pub asks: Arc<Asks>,
    pub agent_id: String,
    pub agent_name: String,
    pub deadline: Instant,
}

#[async_trait]
impl OwnerAsker for AskerForAgent {
    async fn ask(
        &self,
        account: &ConnectedAccount,
        topic: &str,
        sheet: Sheet,
    ) -> Result<Option<bool>> {
        let asking = Asking {
            agent_id: &self.agent_id,
            agent_name: &self.agent_name,
            topic: &format!("{} {topic}", account.key),
            account,
        };
        let id = self.asks.submit(&asking, sheet)?;
        let receipt = self.asks.outcome(&id, self.deadline - TIME_TO_ANSWER).await;
        Ok(match receipt.map(|receipt| receipt.status) {
            // One yes answers one question.
            Some(Status::Confirmed) => self.asks.take(&id).then_some(true),
            Some(Status::Denied) => Some(false),
            _ => None,
        })
    }
}
