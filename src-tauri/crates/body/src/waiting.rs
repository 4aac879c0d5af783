//! All that waits for the owner, as one list: the ledger's writes, and agents' requests to see
//! more.

use std::sync::Arc;
use std::time::{Duration, Instant};
use vestibule_custody::Custody;
use vestibule_ledger::Ledger;
use vestibule_protocol::{
    Approval, Approvals, Code, Decide, DenyMany, EditApproval, Operation, Operations, Result,
    SentApprovals, Status,
};
use vestibule_toolkit::{Guarding, screen_edited};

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

    pub async fn edit(&self, editor: &str, request: EditApproval) -> Result<Approval> {
        if self.guarding.asks.find(&request.id).is_some() {
            return Err(Code::BadRequest
                .saying("That request writes nothing, so it cannot be edited. Allow or deny it."));
        }
        self.ledger.edit(editor, request, screen_edited).await
    }

    pub async fn ask_again(&self, id: &str) -> Result<Operation> {
        self.ledger.ask_again(id, screen_edited).await
    }

    /// Gives those that it denied. It fails if that is none.
    pub async fn deny_many(
        &self,
        decider: &str,
        DenyMany {
            mut ids,
            agent,
            note,
        }: DenyMany,
    ) -> Result<Operations> {
        if let Some(agent) = &agent {
            let asks = self
                .guarding
                .asks
                .waiting(&self.custody.connected())
                .into_iter()
                .map(|ask| (ask.id, ask.agent));
            let writes = self
                .ledger
                .waiting()
                .into_iter()
                .map(|write| (write.operation, write.agent));
            ids.extend(
                writes
                    .chain(asks)
                    .filter(|(_, own)| own.eq_ignore_ascii_case(agent))
                    .map(|(id, _)| id),
            );
        }
        let mut operations = Vec::new();
        for id in ids {
            let denial = Decide {
                id,
                digest: String::new(),
                approve: false,
                note: note.clone(),
            };
            match self.decide(decider, denial).await {
                Err(problem) if matches!(problem.error, Code::StaleApproval | Code::NotFound) => {}
                denied => operations.push(denied?),
            }
        }
        if operations.is_empty() {
            return Err(Code::StaleApproval.saying(
                "No such request waits, so nothing was denied. Look at the approvals again.",
            ));
        }
        Ok(Operations {
            operations,
            set_aside: 0,
        })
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
