//! The table of open sign-ins.

use super::web::Binding;
use crate::roster::Caller;
use parking_lot::Mutex;
use vestibule_custody::{AwaitedRedirect, Consent, Intent, Polling};
use vestibule_protocol::{Account, Code, HeldSignIn, Result};
use vestibule_support::clock::Deadline;
use vestibule_support::ids;

const MAX_FLOWS: usize = 32;

#[derive(Default)]
pub struct Flows {
    /// Oldest first.
    open: Mutex<Vec<Flow>>,
}

pub struct Flow {
    pub id: String,
    pub intent: Intent,
    pub started_by: Caller,
    pub stage: Stage,
    deadline: Deadline,
}

pub struct Waiting {
    pub redirect: AwaitedRedirect,
    /// Set if the redirect comes to the body's own page.
    pub web: Option<Binding>,
}

pub enum Stage {
    Redirect(Box<Waiting>),
    Device(Box<Polling>),
    /// The provider is being asked, and the flow cannot be entered again.
    Exchanging,
    Held(Box<Consent>),
    Ended(Box<Result<Account>>),
}

impl Flows {
    pub fn add(
        &self,
        intent: Intent,
        started_by: &Caller,
        stage: Stage,
        seconds: u32,
    ) -> Result<String> {
        let id = ids::unguessable()?;
        let mut open = self.open.lock();
        if open.len() >= MAX_FLOWS {
            let spent = open
                .iter()
                .position(|flow| flow.deadline.passed() || matches!(flow.stage, Stage::Ended(_)));
            open.remove(spent.unwrap_or(0));
        }
        open.push(Flow {
            id: id.clone(),
            intent,
            started_by: started_by.clone(),
            stage,
            deadline: Deadline::after(seconds),
        });
        Ok(id)
    }

    /// Works on the flow that `is_it` picks out, if it is still in time.
    pub fn with<T>(
        &self,
        is_it: impl Fn(&Flow) -> bool,
        work: impl FnOnce(&mut Flow) -> Result<T>,
    ) -> Result<T> {
        let mut open = self.open.lock();
        let flow = open
            .iter_mut()
            .find(|flow| is_it(flow))
            .ok_or(Code::UnknownFlow)?;
        if flow.deadline.passed() {
            flow.stage = Stage::Ended(Box::new(Err(Code::FlowExpired.into())));
            return Err(Code::FlowExpired.into());
        }
        work(flow)
    }

    pub fn with_id<T>(&self, id: &str, work: impl FnOnce(&mut Flow) -> Result<T>) -> Result<T> {
        self.with(|flow| ids::same_secret(&flow.id, id), work)
    }

    /// Fails if the flow was cancelled or ran out meanwhile.
    pub fn advance(&self, id: &str, stage: Stage) -> Result<()> {
        self.with_id(id, |flow| {
            flow.stage = stage;
            Ok(())
        })
    }

    /// Whether an id or a `state` belongs to a sign-in that the operator started, and so has the
    /// owner's yes.
    pub fn is_operators(&self, id_or_state: &str) -> bool {
        let is_it =
            |flow: &&Flow| ids::same_secret(&flow.id, id_or_state) || flow.awaits(id_or_state);
        self.open
            .lock()
            .iter()
            .find(is_it)
            .is_some_and(|flow| matches!(flow.started_by, Caller::Operator))
    }

    pub fn held(&self) -> Vec<HeldSignIn> {
        self.open
            .lock()
            .iter()
            .filter(|flow| !flow.deadline.passed())
            .filter_map(Flow::held)
            .collect()
    }

    pub fn remove(&self, id: &str) {
        self.open
            .lock()
            .retain(|flow| !ids::same_secret(&flow.id, id));
    }
}

impl Flow {
    pub(super) fn awaits(&self, state: &str) -> bool {
        matches!(
            &self.stage,
            Stage::Redirect(waiting) if ids::same_secret(&waiting.redirect.state, state)
        )
    }

    pub(super) fn held(&self) -> Option<HeldSignIn> {
        let Stage::Held(consent) = &self.stage else {
            return None;
        };
        Some(HeldSignIn {
            flow: self.id.clone(),
            provider: self.intent.provider,
            account: consent.identified.name.clone(),
        })
    }
}
