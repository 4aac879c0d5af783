//! The activity log's words for a change of set-up. They name no account, so they can outlive one.

use crate::roster::Peers;
use vestibule_protocol::{Allowance, Request, RestrictAgent};

/// Call it before the change is made. `None` if the request changes nothing.
pub fn describe(request: &Request, peers: &Peers) -> Option<String> {
    let grants = |allowance: &Allowance| {
        allowance
            .grants
            .iter()
            .map(|grant| grant.title())
            .collect::<Vec<_>>()
            .join(", ")
    };
    Some(match request {
        Request::ImportGoogleClient(_) => "Imported a Google client.".to_owned(),
        Request::RemoveGoogleClient(_) => "Removed a Google client.".to_owned(),
        Request::Disconnect(it) => format!("Disconnected a {} account.", it.provider.title()),
        Request::SetAccountOptions(_) => "Changed an account's settings.".to_owned(),
        Request::ShareAccount(it) if !it.agents.is_empty() => {
            format!("Let {} use another account.", it.agents.join(", "))
        }
        Request::SetApps(_) => "Changed the OAuth app settings.".to_owned(),
        Request::AddAgent(it) => format!("Added the agent {}: {}.", it.name, grants(&it.allowance)),
        Request::UpdateAgent(it) | Request::RestrictAgent(RestrictAgent(it)) => {
            format!("Changed the agent {}: {}.", it.name, grants(&it.allowance))
        }
        Request::PauseAgents(it) => format!("Paused {}.", it.0.in_words()),
        Request::ResumeAgents(it) => format!("Resumed {}.", it.0.in_words()),
        Request::RemoveAgent(it) => format!("Removed the agent {}.", it.name),
        Request::Pair(_) => "Made a pairing link.".to_owned(),
        Request::RevokeDevice(it) => {
            let device = peers.peers.iter().find(|peer| peer.id == it.id)?;
            format!("Removed the device {}.", device.name)
        }
        _ => return None,
    })
}
