//! The table of open sign-ins, and the steps that any kind can take.

use super::WebPorts;
use super::code::Waiting;
use super::device::Polling;
use crate::accounts::{self, Consent, Intent};
use crate::clock::Deadline;
use crate::core::Core;
use crate::ids;
use parking_lot::Mutex;
use std::collections::HashMap;
use std::sync::Arc;
use vestibule_protocol::{Account, Code, ConfirmSignIn, Done, HeldSignIn, Provider, Result, SignInProgress, Topic};

const MAX_FLOWS: usize = 32;

#[derive(Default)]
pub struct Flows {
    /// Oldest first.
    open: Mutex<Vec<Flow>>,
    /// When each account was last disconnected, so that a sign-in from before cannot bring it back.
    removals: Mutex<HashMap<(Provider, String), u64>>,
    pub web_ports: WebPorts,
}

pub struct Flow {
    pub id: String,
    pub intent: Intent,
    pub stage: Stage,
    deadline: Deadline,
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
    pub fn add(&self, intent: Intent, stage: Stage, seconds: u32) -> Result<String> {
        let id = ids::unguessable()?;
        let mut open = self.open.lock();
        if open.len() >= MAX_FLOWS {
            let spent = open.iter().position(|flow| flow.deadline.passed() || matches!(flow.stage, Stage::Ended(_)));
            open.remove(spent.unwrap_or(0));
        }
        open.push(Flow { id: id.clone(), intent, stage, deadline: Deadline::after(seconds) });
        Ok(id)
    }

    /// Works on the flow that `is_it` picks out, if it is still in time.
    pub fn with<T>(&self, is_it: impl Fn(&Flow) -> bool, work: impl FnOnce(&mut Flow) -> Result<T>) -> Result<T> {
        let mut open = self.open.lock();
        let flow = open.iter_mut().find(|flow| is_it(flow)).ok_or(Code::UnknownFlow)?;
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

    /// Whether an id or a `state` belongs to a sign-in that the operator started, and so has the owner's yes.
    pub fn is_operators(&self, id_or_state: &str) -> bool {
        let is_it = |flow: &&Flow| ids::same_secret(&flow.id, id_or_state) || flow.awaits(id_or_state);
        self.open.lock().iter().find(is_it).is_some_and(|flow| flow.intent.by_operator)
    }

    pub fn held(&self) -> Vec<HeldSignIn> {
        self.open.lock().iter().filter(|flow| !flow.deadline.passed()).filter_map(Flow::held).collect()
    }

    pub fn note_removal(&self, provider: Provider, subject: &str, generation: u64) {
        self.removals.lock().insert((provider, subject.to_owned()), generation);
    }

    pub fn removed_since(&self, provider: Provider, subject: &str, generation: u64) -> bool {
        self.removals.lock().get(&(provider, subject.to_owned())).is_some_and(|removed| *removed > generation)
    }

    /// Stores a flow's consent, unless the flow was cancelled while the provider was being asked.
    pub async fn finish(&self, core: &Arc<Core>, id: &str, consent: Result<Consent>) -> Result<Account> {
        let intent = self.with_id(id, |flow| Ok(flow.intent.clone()))?;
        let outcome = match consent {
            Ok(consent) => accounts::connect(core, &intent, consent).await,
            Err(problem) => Err(problem),
        };
        let _ = self.advance(id, Stage::Ended(Box::new(outcome.clone())));
        outcome
    }
}

impl Flow {
    pub(super) fn awaits(&self, state: &str) -> bool {
        matches!(&self.stage, Stage::Redirect(waiting) if ids::same_secret(&waiting.state, state))
    }

    fn held(&self) -> Option<HeldSignIn> {
        let Stage::Held(consent) = &self.stage else { return None };
        Some(HeldSignIn {
            flow: self.id.clone(),
            provider: self.intent.provider,
            account: consent.identified.name.clone(),
        })
    }
}

pub fn check(core: &Core, id: &str) -> Result<SignInProgress> {
    core.flows.with_id(id, |flow| match &flow.stage {
        Stage::Ended(outcome) => Ok(SignInProgress::Connected { account: Box::new(Result::clone(outcome)?) }),
        _ => Ok(flow.held().map_or(SignInProgress::Pending, SignInProgress::Held)),
    })
}

pub async fn confirm(core: &Arc<Core>, request: &ConfirmSignIn) -> Result<Account> {
    let consent = core.flows.with_id(&request.flow, |flow| {
        let consent = match &flow.stage {
            Stage::Held(consent) if consent.identified.name == request.account => Consent::clone(consent),
            Stage::Held(_) => return Err(Code::WrongAccount.into()),
            _ => return Err(Code::UnknownFlow.into()),
        };
        flow.stage = Stage::Exchanging;
        Ok(consent)
    })?;
    core.flows.finish(core, &request.flow, Ok(consent)).await
}

pub fn cancel(core: &Core, id: &str) -> Done {
    core.flows.open.lock().retain(|flow| !ids::same_secret(&flow.id, id));
    core.changed(Topic::Accounts);
    Done {}
}
