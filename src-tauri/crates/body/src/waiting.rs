//! All that waits for the owner, as one list: the ledger's writes, and agents' requests to see
//! more.

use std::sync::Arc;
use std::time::{Duration, Instant};
use vestibule_custody::Custody;
use vestibule_ledger::Ledger;
use vestibule_protocol::{Approvals, Code, Decide, Operation, Result, SentApprovals, Status};
use vestibule_toolkit::Guarding;

pub struct Waiting {
    pub custody: Arc<Custody>,
    pub ledger: Arc<Ledger>,
    pub guarding: Arc<Guarding>,
}

impl Waiting {
    pub fn list(&self) -> Result<Approvals> {
        let other_kinds = self.guarding.asks.waiting(&self.custody.connected());
        Ok(SentApprovals {
            approvals: self.ledger.list_approvals()?.approvals,
            other_kinds,
        }
        .into())
    }

    pub async fn decide(&self, decider: &str, answer: Decide) -> Result<Operation> {
        match self.guarding.asks.find(&answer.id) {
            Some(_) => self.guarding.asks.decide(decider, answer),
            None => self.ledger.decide(decider, answer).await,
        }
    }

    pub fn waits(&self, id: &str) -> Result<bool> {
        match self.guarding.asks.find(id) {
            Some(receipt) => Ok(receipt.status == Status::Pending),
            None => Ok(self.ledger.find(id)?.is_waiting()),
        }
    }

    /// How it stands once it has ended, or after `limit`.
    pub async fn outcome(&self, id: &str, limit: Duration) -> Result<Operation> {
        if self.guarding.asks.find(id).is_some() {
            return self
                .guarding
                .asks
                .outcome(id, Instant::now() + limit)
                .await
                .ok_or_else(|| Code::StaleApproval.into());
        }
        let has_ended = |status| !matches!(status, Status::Pending | Status::Running);
        Ok(self
            .ledger
            .wait(id, limit, has_ended)
            .await?
            .receipt
            .clone())
    }
}
