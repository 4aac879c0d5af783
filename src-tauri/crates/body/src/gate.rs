//! The check that every request passes before anything is done.

use crate::questions::Questions;
use crate::roster::{Caller, Roster};
use crate::sign_in::SignIns;
use crate::waiting::Waiting;
use std::sync::Arc;
use std::time::Duration;
use vestibule_ledger::Ledger;
use vestibule_protocol::{
    CancelSignIn, CheckSignIn, Code, Host, Operation, PollSignIn, Request, Result, Status,
};

const ANSWER_LIMIT: Duration = Duration::from_secs(120);

pub struct Gate {
    pub host: Host,
    pub roster: Arc<Roster>,
    pub questions: Arc<Questions>,
    pub sign_ins: Arc<SignIns>,
    pub ledger: Arc<Ledger>,
    pub waiting: Arc<Waiting>,
}

impl Gate {
    /// Agents can run the CLI, so beside the desktop app the bearer does not speak for the owner.
    pub fn needs_native_yes(&self, caller: &Caller) -> bool {
        matches!(caller, Caller::Operator) && self.host == Host::Desktop
    }

    /// Fails unless this caller may make this request. It may have to wait for the owner's yes.
    pub async fn check(
        &self,
        caller: &Caller,
        request: &Request,
        consequences: impl FnOnce() -> Option<String>,
    ) -> Result<()> {
        if self.roster.is_revoked(caller) {
            return Err(Code::Refused.into());
        }
        let may = match caller {
            Caller::Operator => request.operator_may(),
            Caller::Host | Caller::Device { .. } => request.device_may(),
            Caller::Agent { .. } => request.agent_may(),
        };
        if !may {
            return Err(Code::Forbidden.into());
        }
        if self.needs_native_yes(caller)
            && !self.is_free(request.aliased().as_ref().unwrap_or(request))
        {
            let mut question = request.question();
            question.add(consequences());
            self.questions.ask(question).await?;
        }
        Ok(())
    }

    /// An operator's `approve` on the desktop's body: it raises the write's own dialog, and
    /// approves nothing.
    pub async fn raise_dialog(&self, id: &str) -> Result<Operation> {
        if !self.waiting.waits(id)? {
            return Err(Code::StaleApproval.into());
        }
        let _turn = self.questions.raise(id)?;
        let receipt = self.waiting.outcome(id, ANSWER_LIMIT).await?;
        match receipt.status {
            // Without a yes, the operator learns nothing of the request.
            Status::Pending | Status::Denied | Status::Expired | Status::Withdrawn => {
                Err(Code::NotConfirmed.into())
            }
            _ => Ok(receipt),
        }
    }

    fn is_free(&self, request: &Request) -> bool {
        match request {
            Request::ListAccounts(_) => true,
            // It can only take away, and must not wait for anyone.
            Request::PauseAgents(_) => true,
            // It only raises the write's own dialog.
            Request::Decide(decide) => decide.approve,
            // The yes that started a sign-in or a live check covers its later steps.
            Request::CompleteSignIn(complete) => {
                self.sign_ins.is_operators(complete.redirect.state.expose())
            }
            Request::PollSignIn(PollSignIn { flow })
            | Request::CheckSignIn(CheckSignIn { flow })
            | Request::CancelSignIn(CancelSignIn { flow }) => self.sign_ins.is_operators(flow),
            Request::FinishLiveCheck(it) => self
                .ledger
                .find(&it.operation)
                .is_ok_and(|record| record.agent.is_none()),
            _ => false,
        }
    }
}
