//! The owner's changes to agents and devices. Each holds from the next call.

use super::revocations::revoke_without_space;
use super::{Allowed, Peer};
use crate::accounts::choose;
use crate::core::Core;
use crate::ledger;
use crate::store::State;
use vestibule_envelope::PublicKey;
use vestibule_protocol::{
    AddAgent, Agent, AgentAdded, Agents, Code, Device, Devices, Result, ShareAccount, Topic, UpdateAgent,
    check_agent_name,
};

pub fn list_agents(core: &Core) -> Agents {
    let state = core.store.state();
    Agents { agents: state.agents().map(|(peer, allowed)| view(core, &state, peer, allowed)).collect() }
}

pub fn list_devices(core: &Core) -> Devices {
    let device = |peer: &Peer| Device {
        id: peer.id.clone(),
        name: peer.name.clone(),
        agent: peer.allowed.is_some(),
        fingerprint: peer.key.fingerprint(),
        added: peer.added,
        online: core.presence.is_online(&peer.id),
    };
    Devices { devices: core.store.state().peers.iter().map(device).collect() }
}

pub fn add_agent(core: &Core, request: &AddAgent) -> Result<AgentAdded> {
    check_agent_name(&request.name)?;
    let key = PublicKey::from_hex(&request.public_key)?;
    change(core, |state| {
        let allowed = Allowed::resolve_new(state, &request.allowance)?;
        let peer = state.add_peer(&request.name, key, Some(allowed.clone()))?;
        Ok(AgentAdded { agent: view(core, state, &peer, &allowed), body_key: state.keys.public.to_hex() })
    })
}

pub fn update_agent(core: &Core, request: &UpdateAgent, may_widen: bool) -> Result<Agent> {
    change(core, |state| {
        let allowed = Allowed::resolve(state, &request.allowance)?;
        let peer = state.agent_named(&request.name)?;
        let (before, peer) = (peer.allowed.replace(allowed.clone()), peer.clone());
        if !may_widen && !before.is_some_and(|before| allowed.view(state).is_within(&before.view(state))) {
            return Err(Code::Forbidden.saying(
                "That would allow the agent something new, which needs the owner's yes. Update the agent instead.",
            ));
        }
        Ok(view(core, state, &peer, &allowed))
    })
    .map_err(|problem| match problem.error {
        Code::StorageFailed => problem.reworded(format!("{} Removing the agent works even so.", problem.message)),
        _ => problem,
    })
}

pub fn share_account(core: &Core, request: &ShareAccount) -> Result<()> {
    change(core, |state| {
        let key = choose(&state.accounts, Some(&request.account))?.key.clone();
        for name in &request.agents {
            state.agent_named(name)?.allowed.as_mut().ok_or(Code::UnknownAgent)?.accounts.insert(key.clone());
        }
        state.account_mut(&key)?.ask_agents = false;
        Ok(())
    })?;
    core.changed(Topic::Accounts);
    Ok(())
}

pub fn remove_agent(core: &Core, name: &str) -> Result<()> {
    let state = core.store.state();
    let (peer, _) = state.agents().find(|(peer, _)| peer.name.eq_ignore_ascii_case(name)).ok_or(Code::UnknownAgent)?;
    revoke(core, &peer.id)
}

/// Takes the key away, and cuts its open connections.
pub fn revoke(core: &Core, id: &str) -> Result<()> {
    if core.store.state().peers.iter().all(|peer| peer.id != id) {
        return Err(Code::NotFound.saying("No device has that id. See `vestibule devices list`."));
    }
    let stored = core.store.commit(|state| {
        state.peers.retain(|peer| peer.id != id);
        Ok(())
    });
    let revoked = stored.or_else(|_| revoke_without_space(core, id));
    core.presence.cut_off(id);
    announce_change(core);
    revoked
}

fn change<T>(core: &Core, edit: impl FnOnce(&mut State) -> Result<T>) -> Result<T> {
    let value = core.store.commit(edit)?;
    announce_change(core);
    Ok(value)
}

fn announce_change(core: &Core) {
    ledger::withdraw_disallowed(core);
    core.changed(Topic::Agents);
}

fn view(core: &Core, state: &State, peer: &Peer, allowed: &Allowed) -> Agent {
    Agent {
        id: peer.id.clone(),
        name: peer.name.clone(),
        allowance: allowed.view(state),
        added: peer.added,
        first_connected: peer.first_connected,
        online: core.presence.is_online(&peer.id),
    }
}
