//! Pairing links, and deciding who a handshake belongs to.

use super::{Allowed, Caller};
use crate::activity;
use crate::clock::{self, Deadline};
use crate::core::Core;
use parking_lot::Mutex;
use std::collections::HashMap;
use vestibule_envelope::{Broken, Claim, Hello, LinkId, PairingLink, SecretKey};
use vestibule_protocol::{ActivityKind, Code, Pair, Pairing, Result, check_agent_name, reveal_line, shorten};

const LINK_SECONDS: u32 = 300;
const MAX_OPEN_LINKS: usize = 32;

#[derive(Default)]
pub struct Pairings(Mutex<HashMap<LinkId, Offer>>);

struct Offer {
    psk: SecretKey,
    agent: Option<(String, Allowed)>,
    deadline: Deadline,
    maker: Caller,
}

impl Offer {
    /// A revoked device must not come back by a link that it made beforehand.
    fn stands(&self, core: &Core) -> bool {
        !self.deadline.passed() && !self.maker.is_revoked(core)
    }
}

pub fn pair(core: &Core, caller: &Caller, request: &Pair) -> Result<Pairing> {
    let url = PairingLink::address(&request.url)?;
    let state = core.store.state();
    let agent = request.agent.as_ref().map(|agent| {
        check_agent_name(&agent.name)?;
        if state.agents().any(|(peer, _)| peer.name.eq_ignore_ascii_case(&agent.name)) {
            return Err(Code::NameTaken.into());
        }
        Result::<_>::Ok((agent.name.clone(), Allowed::resolve_new(&state, &agent.allowance)?))
    });
    let offer = Offer {
        psk: SecretKey::generate()?,
        agent: agent.transpose()?,
        deadline: Deadline::after(LINK_SECONDS),
        maker: caller.clone(),
    };
    let link =
        PairingLink { url, body_key: state.keys.public, psk: offer.psk.clone(), for_agent: offer.agent.is_some() };
    let pairing = Pairing {
        link: link.expose(),
        fingerprint: state.keys.public.fingerprint(),
        expires: clock::from_now(LINK_SECONDS.into()),
    };

    let mut offers = core.pairings.0.lock();
    offers.retain(|_, offer| offer.stands(core));
    if offers.len() >= MAX_OPEN_LINKS {
        return Err(Code::Busy.into());
    }
    offers.insert(LinkId::of(&offer.psk), offer);
    Ok(pairing)
}

/// Whether to answer a handshake at all, and with which PSK. It spends no link.
pub fn expects(core: &Core, claim: Claim) -> Result<Option<SecretKey>, Broken> {
    match claim.link {
        Some(link) => {
            let mut offers = core.pairings.0.lock();
            // Dropped, so that a clock that goes back cannot revive them.
            offers.retain(|_, offer| offer.stands(core));
            offers.get(&link).map(|offer| Some(offer.psk.clone()))
        }
        None => (claim.key == core.host_key || core.store.state().peers.iter().any(|peer| peer.key == claim.key))
            .then_some(None),
    }
    .ok_or(Broken)
}

/// Who has proved `claim`. A pairing link is spent here, and only here.
pub fn welcome(core: &Core, claim: Claim, hello: &Hello) -> Result<Caller> {
    if let Some(link) = claim.link {
        let offer = core.pairings.0.lock().remove(&link).filter(|offer| offer.stands(core)).ok_or(Code::Refused)?;
        let (name, allowed) = match offer.agent {
            Some((name, allowed)) => (name, Some(allowed)),
            None if hello.name.trim().is_empty() => ("Unnamed device".to_owned(), None),
            None => (shorten(&reveal_line(hello.name.trim()), 60), None),
        };
        let peer = core.store.commit(|state| state.add_peer(&name, claim.key, allowed))?;
        let summary = format!("Paired with the key {}.", claim.key.fingerprint());
        let _ = activity::record(core, activity::entry(ActivityKind::Setup, &name, "Pair", &summary), None, None);
        return Ok(Caller::of(&peer));
    }
    if claim.key == core.host_key {
        return Ok(Caller::Host);
    }
    let state = core.store.state();
    let peer = state.peers.iter().find(|peer| peer.key == claim.key).ok_or(Code::Refused)?;
    if peer.first_connected.is_none() {
        // Only for show, so a full disk does not keep the peer out.
        let _ = core.store.commit(|state| {
            state
                .peers
                .iter_mut()
                .filter(|known| known.id == peer.id)
                .for_each(|known| known.first_connected = Some(clock::now()));
            Ok(())
        });
    }
    Ok(Caller::of(peer))
}
