//! Handing a tool call to the toolkit, with what its agent may do at that moment.

use crate::providers;
use crate::roster::{Caller, Peer, Roster};
use serde_json::Value;
use std::sync::Arc;
use vestibule_protocol::tools::{MailSearch, Tool};
use vestibule_protocol::{Allowed, Code, PreviewAgent, Result};
use vestibule_toolkit::{Agent, OnWaiting, Toolkit};

pub struct ToolCalls {
    pub roster: Arc<Roster>,
    pub toolkit: Toolkit,
}

impl ToolCalls {
    pub async fn call(
        &self,
        caller: &Caller,
        tool: &Tool,
        on_waiting: &OnWaiting,
    ) -> Result<Value> {
        let Caller::Agent { id, .. } = caller else {
            return Err(Code::Forbidden.into());
        };
        let agent = self
            .roster
            .get()
            .agent(id)
            .map(|(peer, allowed)| self.agent(peer, allowed))?;
        self.toolkit
            .call(&agent, tool, on_waiting, providers::TOOLSETS)
            .await
    }

    pub async fn preview(&self, PreviewAgent { name, query }: PreviewAgent) -> Result<Value> {
        let peers = self.roster.get();
        let (peer, allowed) = peers.agent_called(&name)?;
        let agent = Agent {
            is_stopped: Box::new(|| false),
            is_paused: false,
            is_preview: true,
            ..self.agent(peer, allowed)
        };
        let (search, never_waits): (_, OnWaiting) = (
            MailSearch {
                query,
                ..MailSearch::default()
            },
            Box::new(|_| ()),
        );
        self.toolkit
            .call(
                &agent,
                &Tool::MailSearch(search),
                &never_waits,
                providers::TOOLSETS,
            )
            .await
    }

    fn agent(&self, peer: &Peer, allowed: &Allowed) -> Agent {
        let (roster, id, guards) = (self.roster.clone(), peer.id.clone(), allowed.guards.clone());
        let is_stopped = move || {
            !roster
                .get()
                .agent(&id)
                .is_ok_and(|(now, allowed)| !now.paused && allowed.guards == guards)
        };
        Agent {
            id: peer.id.clone(),
            name: peer.name.clone(),
            allowed: allowed.clone(),
            is_stopped: Box::new(is_stopped),
            is_paused: peer.paused,
            is_preview: false,
        }
    }
}
