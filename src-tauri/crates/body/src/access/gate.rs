//! The check that every request passes before anything is done.

use super::{Peer, questions};
use crate::core::Core;
use vestibule_protocol::{Code, Host, Request, Result};

#[derive(Clone, Debug)]
pub enum Caller {
    /// Holds the bearer in `body.json`.
    Operator,
    /// The app that this body is built into.
    Host,
    Device {
        id: String,
        name: String,
    },
    Agent {
        id: String,
        name: String,
    },
}

impl Caller {
    pub(super) fn of(peer: &Peer) -> Self {
        let (id, name) = (peer.id.clone(), peer.name.clone());
        if peer.allowed.is_some() { Self::Agent { id, name } } else { Self::Device { id, name } }
    }

    /// As receipts and the activity log name it.
    pub fn name(&self) -> &str {
        match self {
            Self::Operator => "command line",
            Self::Host => "desktop app",
            Self::Device { name, .. } | Self::Agent { name, .. } => name,
        }
    }

    pub fn peer_id(&self) -> Option<&str> {
        match self {
            Self::Operator | Self::Host => None,
            Self::Device { id, .. } | Self::Agent { id, .. } => Some(id),
        }
    }

    /// Agents can run the CLI, so beside the desktop app the bearer does not speak for the owner.
    pub fn needs_native_yes(&self, core: &Core) -> bool {
        matches!(self, Self::Operator) && core.options.host == Host::Desktop
    }

    pub fn is_revoked(&self, core: &Core) -> bool {
        self.peer_id().is_some_and(|id| core.store.state().peers.iter().all(|peer| peer.id != id))
    }
}

pub async fn admit(core: &Core, caller: &Caller, request: &Request) -> Result<()> {
    if caller.is_revoked(core) {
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
    if caller.needs_native_yes(core) && !is_free(core, request) {
        let mut question = request.question();
        if let Request::Disconnect(disconnect) = request {
            question.add(crate::accounts::list(core).unsettled_warning(disconnect));
        }
        questions::ask(core, question).await?;
    }
    Ok(())
}

fn is_free(core: &Core, request: &Request) -> bool {
    use vestibule_protocol::{CancelSignIn, CheckSignIn, CompleteGoogle, CompleteLinear, PollGithub};
    match request {
        Request::ListAccounts(_) => true,
        // It only raises the write's own dialog.
        Request::Decide(decide) => decide.approve,
        // The yes that started a sign-in or a live check covers its later steps.
        Request::CompleteGoogle(CompleteGoogle(redirect)) | Request::CompleteLinear(CompleteLinear(redirect)) => {
            core.flows.is_operators(redirect.state.expose())
        }
        Request::PollGithub(PollGithub { flow })
        | Request::CheckSignIn(CheckSignIn { flow })
        | Request::CancelSignIn(CancelSignIn { flow }) => core.flows.is_operators(flow),
        Request::FinishLiveCheck(it) => {
            core.ledger.find(&core.store, &it.operation).is_ok_and(|record| record.agent.is_none())
        }
        _ => false,
    }
}
