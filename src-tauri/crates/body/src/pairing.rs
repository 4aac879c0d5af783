//! Pairing links, and deciding who a handshake belongs to.

use crate::allowances;
use crate::roster::{Caller, Roster};
use parking_lot::Mutex;
use std::collections::HashMap;
use std::sync::Arc;
use vestibule_activity::ActivityLog;
use vestibule_custody::Custody;
use vestibule_envelope::{Broken, Claim, Hello, LinkId, PairingLink, PublicKey, SecretKey};
use vestibule_protocol::{
    Allowed, Code, Pair, Pairing, Result, check_agent_name, reveal_line, shorten,
};
use vestibule_support::clock::{self, Deadline};

const LINK_SECONDS: u32 = 300;
const MAX_OPEN_LINKS: usize = 32;

pub struct Pairings {
    offers: Mutex<HashMap<LinkId, Offer>>,
    /// The key of the program that hosts this body.
    host_key: PublicKey,
    roster: Arc<Roster>,
    custody: Arc<Custody>,
    activity: Arc<ActivityLog>,
}

struct Offer {
    psk: SecretKey,
    agent: Option<(String, Allowed)>,
    deadline: Deadline,
    maker: Caller,
}

impl Offer {
    /// A revoked device must not come back by a link that it made beforehand.
    fn stands(&self, roster: &Roster) -> bool {
        !self.deadline.passed() && !roster.is_revoked(&self.maker)
    }
}

impl Pairings {
    pub fn new(
        host_key: PublicKey,
        roster: Arc<Roster>,
        custody: Arc<Custody>,
        activity: Arc<ActivityLog>,
    ) -> Self {
        Self {
            offers: Mutex::default(),
            host_key,
            roster,
            custody,
            activity,
        }
    }

    pub fn pair(&self, caller: &Caller, request: &Pair) -> Result<Pairing> {
        let url = PairingLink::address(&request.url)?;
        let peers = self.roster.get();
        let agent = request.agent.as_ref().map(|agent| {
            check_agent_name(&agent.name)?;
            if peers.agent_called(&agent.name).is_ok() {
                return Err(Code::NameTaken.into());
            }
            Result::<_>::Ok((
                agent.name.clone(),
                allowances::resolve_new(&self.custody.connected(), &agent.allowance)?,
            ))
        });
        let offer = Offer {
            psk: SecretKey::generate()?,
            agent: agent.transpose()?,
            deadline: Deadline::after(LINK_SECONDS),
            maker: caller.clone(),
        };
        let link = PairingLink {
            url,
            body_key: peers.keys.public,
            psk: offer.psk.clone(),
            for_agent: offer.agent.is_some(),
        };
        let pairing = Pairing {
            link: link.expose(),
            fingerprint: peers.keys.public.fingerprint(),
            expires: clock::from_now(LINK_SECONDS.into()),
        };

        let mut offers = self.offers.lock();
        offers.retain(|_, offer| offer.stands(&self.roster));
        if offers.len() >= MAX_OPEN_LINKS {
            return Err(Code::Busy.into());
        }
        offers.insert(LinkId::of(&offer.psk), offer);
        Ok(pairing)
    }

    /// Whether to answer a handshake at all, and with which PSK. It spends no link.
    pub fn expects(&self, claim: Claim) -> Result<Option<SecretKey>, Broken> {
        match claim.link {
            Some(link) => {
                let mut offers = self.offers.lock();
                // Dropped, so that a clock that goes back cannot revive them.
                offers.retain(|_, offer| offer.stands(&self.roster));
                offers.get(&link).map(|offer| Some(offer.psk.clone()))
            }
            None => (claim.key == self.host_key
                || self
                    .roster
                    .get()
                    .peers
                    .iter()
                    .any(|peer| peer.key == claim.key))
            .then_some(None),
        }
        .ok_or(Broken)
    }

    /// Who has proved `claim`. A pairing link is spent here, and only here.
    pub fn welcome(&self, claim: Claim, hello: &Hello) -> Result<Caller> {
        if let Some(link) = claim.link {
            let offer = self
                .offers
                .lock()
                .remove(&link)
                .filter(|offer| offer.stands(&self.roster))
                .ok_or(Code::Refused)?;
            let (name, allowed) = match offer.agent {
                Some((name, allowed)) => (name, Some(allowed)),
                None if hello.name.trim().is_empty() => ("Unnamed device".to_owned(), None),
                None => (shorten(&reveal_line(hello.name.trim()), 60), None),
            };
            let peer = self
                .roster
                .commit(|peers| peers.add_peer(&name, claim.key, allowed))?;
            let summary = format!("Paired with the key {}.", claim.key.fingerprint());
            self.activity.note_setup(&name, "Pair", &summary, None);
            return Ok(Caller::of(&peer));
        }
        if claim.key == self.host_key {
            return Ok(Caller::Host);
        }
        let peers = self.roster.get();
        let peer = peers
            .peers
            .iter()
            .find(|peer| peer.key == claim.key)
            .ok_or(Code::Refused)?;
        if peer.first_connected.is_none() {
            // Only for show, so a full disk does not keep the peer out.
            let _ = self.roster.commit(|peers| {
                peers
                    .peers
                    .iter_mut()
                    .filter(|known| known.id == peer.id)
                    .for_each(|known| known.first_connected = Some(clock::now()));
                Ok(())
            });
        }
        Ok(Caller::of(peer))
    }
}
