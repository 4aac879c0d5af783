//! The last step of every sign-in: storing the consent, unless something newer has happened to the account.

use super::{StoredAccount, choose, view};
use crate::access::Caller;
use crate::core::Core;
use crate::custody::{Credential, Session};
use crate::store::State;
use crate::{activity, clock, ids};
use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;
use vestibule_protocol::{Account, AccountOptions, ActivityKind, Code, Grant, Provider, Result, Timestamp, Topic};

const MAX_ACCOUNTS: usize = 50;
const PROBE_WAIT: Duration = Duration::from_secs(5);

/// What the owner set out to do, noted when a sign-in starts.
#[derive(Clone)]
pub struct Intent {
    pub provider: Provider,
    /// The subject of the account being reconnected.
    pub reconnects: Option<String>,
    /// The store's generation at the start.
    generation: u64,
    started_by: String,
    pub by_operator: bool,
}

impl Intent {
    /// To reconnect the named account, or else to add one.
    pub fn new(state: &State, caller: &Caller, provider: Provider, account: Option<&str>) -> Result<Self> {
        let reconnects = account.map(|name| choose(state.accounts_of(provider), Some(name))).transpose()?;
        Ok(Self {
            provider,
            reconnects: reconnects.map(|account| account.subject.clone()),
            generation: state.generation,
            started_by: caller.name().to_owned(),
            by_operator: matches!(caller, Caller::Operator),
        })
    }

    pub fn check_account(&self, identified: &Identified) -> Result<()> {
        match &self.reconnects {
            Some(subject) if *subject != identified.subject => Err(Code::WrongAccount.into()),
            _ => Ok(()),
        }
    }
}

/// Whose credential it is, as the provider vouches.
#[derive(Clone)]
pub struct Identified {
    pub subject: String,
    pub name: String,
    pub person_name: Option<String>,
    pub scopes: Vec<String>,
    pub capabilities: BTreeSet<Grant>,
    /// When the provider will end the consent by itself.
    pub ends: Option<Timestamp>,
}

#[derive(Clone)]
pub struct Consent {
    pub identified: Identified,
    pub credential: Credential,
}

pub async fn connect(core: &Arc<Core>, intent: &Intent, consent: Consent) -> Result<Account> {
    intent.check_account(&consent.identified)?;
    let account = core.store.commit(|state| {
        if core.flows.removed_since(intent.provider, &consent.identified.subject, intent.generation) {
            return Err(Code::Superseded.into());
        }
        store(state, intent, consent)
    })?;
    let entry = activity::entry(
        ActivityKind::Setup,
        &intent.started_by,
        "Connect",
        &format!("Connected {}.", account.provider.title()),
    );
    // The account is stored; a full disk must not report the sign-in as failed.
    let _ = activity::record(core, entry, Some(&account), None);
    let session = Session::new(core, &account);
    session.service().forget(&account.key);
    // What waits under the old consent now has a new digest, and is asked afresh.
    core.changed(Topic::Approvals);
    // Consent succeeds even with an API switched off, and now is the time to say so.
    let _ = tokio::time::timeout(PROBE_WAIT, session.service().probe(&session)).await;
    core.changed(Topic::Accounts);
    Ok(view(core, &account))
}

fn store(state: &mut State, intent: &Intent, Consent { identified, credential }: Consent) -> Result<StoredAccount> {
    let provider = intent.provider;
    let place =
        state.accounts.iter().position(|known| known.provider == provider && known.subject == identified.subject);
    let known = place.map(|place| state.accounts.remove(place));
    if known.as_ref().is_some_and(|known| known.generation > intent.generation) {
        return Err(Code::Superseded.into());
    }
    if matches!(credential, Credential::GhLogin) && known.as_ref().is_some_and(|it| it.credential.issuer().is_some()) {
        return Err(Code::BadRequest.saying(
            "That login is connected already, and a connection takes precedence. Disconnect it first to use gh.",
        ));
    }
    if state.accounts.len() >= MAX_ACCOUNTS {
        return Err(
            Code::TooLarge.saying(format!("A home holds at most {MAX_ACCOUNTS} accounts. Disconnect one first."))
        );
    }
    let (key, options, ask_agents) = match known {
        Some(known) => (known.key, known.options, known.ask_agents),
        None => {
            let mut grants =
                state.peers.iter().filter_map(|peer| peer.allowed.as_ref()).flat_map(|allowed| &allowed.grants);
            (ids::short()?, AccountOptions::default(), grants.any(|grant| grant.applies_to(provider)))
        }
    };
    let taken = state.accounts_of(provider).any(|other| other.is_named(&identified.name));
    state.generation += 1;
    let account = StoredAccount {
        name: if taken { format!("{} ({key})", identified.name) } else { identified.name },
        person_name: identified.person_name,
        key,
        provider,
        subject: identified.subject,
        scopes: identified.scopes,
        capabilities: identified.capabilities,
        since: clock::now(),
        ends: identified.ends,
        generation: state.generation,
        credential,
        problem: None,
        options,
        ask_agents,
    };
    state.accounts.insert(place.unwrap_or(state.accounts.len()), account.clone());
    Ok(account)
}
