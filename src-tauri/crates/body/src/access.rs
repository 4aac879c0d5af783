//! The owner's changes to agents and devices. Each holds from the next call.

use crate::presence::Presence;
use crate::roster::{Peer, Peers, Roster};
use crate::{allowances, guards};
use std::sync::Arc;
use vestibule_custody::{Custody, choose};
use vestibule_envelope::PublicKey;
use vestibule_home::Home;
use vestibule_ledger::Ledger;
use vestibule_protocol::{
    AddAgent, Agent, AgentAdded, Agents, Allowance, Allowed, Code, Device, Devices, MailLabels,
    Operations, Result, ShareAccount, Topic, UpdateAgent, WhichAgents, check_agent_name,
};
use vestibule_support::{Announcer, blocking};
use vestibule_toolkit::Guarding;

pub struct Access {
    pub home: Home,
    pub roster: Arc<Roster>,
    pub presence: Arc<Presence>,
    pub custody: Arc<Custody>,
    pub ledger: Arc<Ledger>,
    pub guarding: Arc<Guarding>,
    pub announcer: Announcer,
}

impl Access {
    pub fn list_agents(&self) -> Agents {
        let peers = self.roster.get();
        Agents {
            agents: peers
                .agents()
                .map(|(peer, allowed)| self.agent_view(peer, allowed))
                .collect(),
        }
    }

    pub fn list_devices(&self) -> Devices {
        let device = |peer: &Peer| Device {
            id: peer.id.clone(),
            name: peer.name.clone(),
            agent: peer.allowed.is_some(),
            fingerprint: peer.key.fingerprint(),
            added: peer.added,
            online: self.presence.is_online(&peer.id),
        };
        Devices {
            devices: self.roster.get().peers.iter().map(device).collect(),
        }
    }

    /// Checks the guards that are to be given to the agent `name`, and ties their labels to ids.
    pub async fn resolve_guards(&self, name: &str, allowance: &mut Allowance) -> Result<()> {
        let present = self
            .roster
            .get()
            .agent_called(name)
            .map(|(_, it)| it.guards.clone())
            .unwrap_or_default();
        if let Some(wanted) = allowance.guards.take() {
            allowance.guards = Some(guards::resolve(&self.custody, wanted, &present).await?);
        }
        Ok(())
    }

    pub async fn add_agent(&self, mut request: AddAgent) -> Result<AgentAdded> {
        check_agent_name(&request.name)?;
        let key = PublicKey::from_hex(&request.public_key)?;
        self.resolve_guards(&request.name, &mut request.allowance)
            .await?;
        self.change(|peers| {
            let allowed = allowances::resolve_new(&self.custody.connected(), &request.allowance)?;
            let peer = peers.add_peer(&request.name, key, Some(allowed.clone()))?;
            Ok(AgentAdded {
                agent: self.agent_view(&peer, &allowed),
                body_key: peers.keys.public.to_hex(),
            })
        })
    }

    pub async fn update_agent(&self, mut request: UpdateAgent, may_widen: bool) -> Result<Agent> {
        self.resolve_guards(&request.name, &mut request.allowance)
            .await?;
        self.change(|peers| {
            let connected = self.custody.connected();
            let (_, now) = peers.agent_called(&request.name)?;
            let allowed = allowances::resolve_change(&connected, &request.allowance, now)?;
            let peer = peers.agent_called_mut(&request.name)?;
            let (before, peer) = (peer.allowed.replace(allowed.clone()), peer.clone());
            if !may_widen
                && !before.is_some_and(|before| {
                    allowances::view(&connected, &allowed)
                        .is_within(&allowances::view(&connected, &before))
                })
            {
                return Err(Code::Forbidden.saying(
                    "That would allow the agent something new, which needs the owner's yes. Update \
                     the agent instead.",
                ));
            }
            Ok(self.agent_view(&peer, &allowed))
        })
        .inspect(|agent| self.guarding.forget_secrets(&agent.id))
        .map_err(|problem| match problem.error {
            Code::StorageFailed => problem.reworded(format!(
                "{} Removing the agent works even so.",
                problem.message
            )),
            _ => problem,
        })
    }

    pub fn withdrawals(&self, request: &UpdateAgent) -> Result<Operations> {
        let peers = self.roster.get();
        let (peer, now) = peers.agent_called(&request.name)?;
        let mut allowed =
            allowances::resolve_change(&self.custody.connected(), &request.allowance, now)?;
        guards::tidy_channels(&mut allowed.guards)?;
        let mut operations = self.ledger.waiting_beyond(&peer.id, &allowed);
        operations.extend(self.guarding.waiting_for_secrets(&peer.id));
        Ok(Operations {
            operations,
            set_aside: 0,
        })
    }

    pub fn set_paused(&self, which: &WhichAgents, paused: bool) -> Result<()> {
        if which.name.is_some() == which.all {
            return Err(Code::BadRequest.saying("Give either one agent's `name`, or `all`."));
        }
        self.change(|peers| {
            match &which.name {
                Some(name) => peers.agent_called_mut(name)?.paused = paused,
                None => peers
                    .peers
                    .iter_mut()
                    .filter(|peer| peer.allowed.is_some())
                    .for_each(|agent| agent.paused = paused),
            }
            Ok(())
        })
    }

    pub async fn mail_labels(&self) -> Result<MailLabels> {
        Ok(MailLabels {
            labels: guards::mail_labels(&self.custody).await?,
        })
    }

    pub fn share_account(&self, request: &ShareAccount) -> Result<()> {
        let key = choose(&self.custody.connected().accounts, Some(&request.account))?
            .key
            .clone();
        self.change(|peers| {
            for name in &request.agents {
                peers
                    .agent_called_mut(name)?
                    .allowed
                    .as_mut()
                    .ok_or(Code::UnknownAgent)?
                    .accounts
                    .insert(key.clone());
            }
            Ok(())
        })?;
        // The agents have the account by now, so this must not look like a failure. The owner is
        // only asked again.
        let _ = self
            .custody
            .set_choices(&key, |_, ask_agents| *ask_agents = false);
        self.announcer.changed(Topic::Accounts);
        Ok(())
    }

    pub fn remove_agent(&self, name: &str) -> Result<()> {
        self.revoke(&self.roster.get().agent_called(name)?.0.id)
    }

    /// Takes the key away, and cuts its open connections.
    pub fn revoke(&self, id: &str) -> Result<()> {
        if self.roster.get().peers.iter().all(|peer| peer.id != id) {
            return Err(
                Code::NotFound.saying("No device has that id. See `vestibule devices list`.")
            );
        }
        let stored = self.roster.commit(|peers| {
            peers.peers.retain(|peer| peer.id != id);
            Ok(())
        });
        let revoked = stored.or_else(|_| self.roster.revoke_without_space(id));
        self.presence.cut_off(id);
        self.guarding.forget(id);
        self.announce_change();
        revoked
    }

    fn change<T>(&self, edit: impl FnOnce(&mut Peers) -> Result<T>) -> Result<T> {
        let value = self.roster.commit(edit)?;
        self.announce_change();
        Ok(value)
    }

    /// Keeps the copies beside the keys of this machine's agents up to date, so that their next
    /// start lists the right tools.
    pub fn copy_grants(&self) {
        for (peer, allowed) in self.roster.get().agents() {
            if self
                .home
                .load_agent(&peer.name)
                .is_ok_and(|held| held.keys.public == peer.key)
            {
                blocking(|| self.home.note_grants(&peer.name, &allowed.grants));
            }
        }
    }

    fn announce_change(&self) {
        self.copy_grants();
        self.ledger.withdraw_disallowed();
        self.announcer.changed(Topic::Agents);
    }

    fn agent_view(&self, peer: &Peer, allowed: &Allowed) -> Agent {
        Agent {
            id: peer.id.clone(),
            name: peer.name.clone(),
            allowance: allowances::view(&self.custody.connected(), allowed),
            added: peer.added,
            first_connected: peer.first_connected,
            paused: peer.paused,
            online: self.presence.is_online(&peer.id),
        }
    }
}
