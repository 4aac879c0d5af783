//! A write from the agent's call to the owner's answer.

use crate::{Agent, Machine, eventually};
use serde_json::{Value, json};
use tokio::task::JoinHandle;
use vestibule_protocol::{
    Approval, Decide, ListApprovals, ListOperations, Operation, Result, Status,
};

/// The arguments of an ordinary `mail_draft`.
pub fn draft(subject: &str) -> Value {
    json!({
        "to": ["billing@example.org"],
        "subject": subject,
        "body": "Thank you. The invoice is paid."
    })
}

/// Makes a write tool answer at once.
pub fn without_waiting(mut arguments: Value) -> Value {
    arguments["wait"] = false.into();
    arguments
}

/// A write that waits for the owner, and the tool call that waits with it.
pub struct Asked<'a> {
    pub approval: Approval,
    machine: &'a Machine,
    call: JoinHandle<Result<Value>>,
}

impl Machine {
    pub async fn approvals(&self) -> Vec<Approval> {
        self.call(ListApprovals {})
            .await
            .expect("the approvals")
            .approvals
    }

    /// Starts a write tool, and waits until this machine's body holds a new approval for it.
    pub async fn ask(&self, agent: &Agent, tool: &str, arguments: Value) -> Asked<'_> {
        let before = self.approvals().await;
        let call = agent.start(tool, arguments);
        let approval = eventually("an approval", || async {
            let ended = call.is_finished();
            let is_new = |new: &Approval| {
                before
                    .iter()
                    .all(|old| old.digest != new.digest || old.id != new.id)
            };
            let approval = self.approvals().await.into_iter().find(is_new);
            (ended || approval.is_some()).then_some(approval)
        });
        match approval.await {
            Some(approval) => Asked {
                approval,
                machine: self,
                call,
            },
            None => panic!("{tool} ended without a new approval: {:?}", call.await),
        }
    }

    /// Asks, approves, and gives the agent's result.
    pub async fn approved(&self, agent: &Agent, tool: &str, arguments: Value) -> Value {
        let asked = self.ask(agent, tool, arguments).await;
        asked.approve().await.expect("the approval to be taken");
        asked.result().await.expect("the tool's result")
    }

    /// Replies once the write has reached its outcome.
    pub async fn approve(&self, approval: &Approval) -> Result<Operation> {
        self.call(decision(approval, true, None)).await
    }

    /// Changes that version of a request as the owner.
    pub async fn edit(&self, approval: &Approval, changes: Value) -> Result<Approval> {
        let edit = json!({"id": approval.id, "digest": approval.digest, "changes": changes});
        Ok(
            serde_json::from_value(self.post("/v1/approvals/edit", edit).await?)
                .expect("an approval"),
        )
    }

    pub async fn deny(&self, approval: &Approval, note: Option<&str>) -> Result<Operation> {
        self.call(decision(approval, false, note)).await
    }

    /// One that no longer waits for approval.
    pub async fn operation(&self, id: &str) -> Option<Operation> {
        let operations = self
            .call(ListOperations {})
            .await
            .expect("the operations")
            .operations;
        operations
            .into_iter()
            .find(|operation| operation.operation == id)
    }

    pub async fn wait_for_status(&self, id: &str, status: Status) -> Operation {
        let probe = || async {
            self.operation(id)
                .await
                .filter(|operation| operation.status == status)
        };
        eventually(&format!("an operation to be {status}"), probe).await
    }
}

pub(crate) fn decision(approval: &Approval, approve: bool, note: Option<&str>) -> Decide {
    Decide {
        id: approval.id.clone(),
        digest: approval.digest.clone(),
        approve,
        note: note.map(str::to_owned),
    }
}

impl Asked<'_> {
    pub async fn approve(&self) -> Result<Operation> {
        self.machine.approve(&self.approval).await
    }

    pub async fn deny(&self, note: Option<&str>) -> Result<Operation> {
        self.machine.deny(&self.approval, note).await
    }

    /// What the agent's call ends with. Unanswered, that takes 45 seconds.
    pub async fn result(self) -> Result<Value> {
        self.call.await.expect("the tool call")
    }
}
