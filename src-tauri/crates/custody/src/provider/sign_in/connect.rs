//! The last step of every sign-in: storing the consent, unless something newer has happened to the
//! account.

use crate::token::Credential;
use crate::vault::Vault;
use crate::{ConnectedAccount, Custody, Identified};
use vestibule_protocol::{AccountOptions, ApiRoute, Code, Provider, Result};
use vestibule_support::{clock, ids};

const MAX_ACCOUNTS: usize = 50;

/// What the owner set out to do, noted when a sign-in starts.
#[derive(Clone)]
pub struct Intent {
    pub provider: Provider,
    /// Without one, an account keeps the route that it has.
    pub route: Option<ApiRoute>,
    /// The subject of the account being reconnected.
    reconnects: Option<String>,
    /// The vault's generation at the start.
    generation: u64,
}

impl Intent {
    pub fn check_account(&self, identified: &Identified) -> Result<()> {
        match &self.reconnects {
            Some(subject) if *subject != identified.subject => Err(Code::WrongAccount.into()),
            _ => Ok(()),
        }
    }
}

#[derive(Clone)]
pub struct Consent {
    pub identified: Identified,
    pub(super) credential: Credential,
}

impl Custody {
    /// To reconnect an account, or else to add one.
    pub fn intent(&self, provider: Provider, reconnects: Option<&ConnectedAccount>) -> Intent {
        let reconnects = reconnects.map(|account| account.subject.clone());
        Intent {
            provider,
            route: None,
            reconnects,
            generation: self.vault.get().generation,
        }
    }

    /// With `ask_agents`, a new account is marked for the owner to say which agents may use it.
    pub fn connect(
        &self,
        intent: &Intent,
        consent: Consent,
        ask_agents: bool,
    ) -> Result<ConnectedAccount> {
        intent.check_account(&consent.identified)?;
        let account = self.vault.commit(|vault| {
            // A sign-in that began before a disconnect must not bring the account back.
            let removed = self
                .removals
                .lock()
                .get(&(intent.provider, consent.identified.subject.clone()))
                .copied();
            if removed.is_some_and(|removed| removed > intent.generation) {
                return Err(Code::Superseded.into());
            }
            store(vault, intent, consent, ask_agents)
        })?;
        self.memories.lock().remove(&account.key);
        Ok(account)
    }

    /// Changes what the owner has chosen for an account: its options, and whether agents are still
    /// to be asked about.
    pub fn set_choices(
        &self,
        key: &str,
        edit: impl FnOnce(&mut AccountOptions, &mut bool),
    ) -> Result<ConnectedAccount> {
        self.vault.commit(|vault| {
            let account = vault
                .accounts_mut()
                .iter_mut()
                .find(|it| it.key == key)
                .ok_or(Code::NotConnected)?;
            edit(&mut account.options, &mut account.ask_agents);
            Ok(account.clone())
        })
    }
}

fn store(
    vault: &mut Vault,
    intent: &Intent,
    consent: Consent,
    ask_agents: bool,
) -> Result<ConnectedAccount> {
    let (
        Consent {
            identified,
            credential,
        },
        provider,
        before,
    ) = (consent, intent.provider, vault.connected.clone());
    let known = before
        .accounts_of(provider)
        .find(|known| known.subject == identified.subject);
    if known.is_some_and(|known| known.generation > intent.generation) {
        return Err(Code::Superseded.into());
    }
    if matches!(credential, Credential::Borrowed)
        && known.is_some_and(|known| known.issuer().is_some())
    {
        return Err(Code::BadRequest.saying(
            "That login is connected already, and a connection takes precedence. Disconnect it \
             first to use the login.",
        ));
    }
    if known.is_none() && before.accounts.len() >= MAX_ACCOUNTS {
        return Err(Code::TooLarge.saying(format!(
            "A home holds at most {MAX_ACCOUNTS} accounts. Disconnect one first."
        )));
    }
    let (key, options, ask_agents) = match known {
        Some(known) => (known.key.clone(), known.options.clone(), known.ask_agents),
        None => (ids::short()?, AccountOptions::default(), ask_agents),
    };
    let taken = before
        .accounts_of(provider)
        .any(|other| other.key != key && other.is_named(&identified.name));
    let route = intent
        .route
        .or(known.map(|known| known.route))
        .unwrap_or_default();
    vault.generation += 1;
    let account = ConnectedAccount {
        name: if taken {
            format!("{} ({key})", identified.name)
        } else {
            identified.name
        },
        person_name: identified.person_name,
        key,
        provider,
        subject: identified.subject,
        scopes: identified.scopes,
        capabilities: identified.capabilities,
        since: clock::now(),
        ends: identified.ends,
        generation: vault.generation,
        signed_in: Default::default(),
        problem: None,
        options,
        ask_agents,
        route,
    };
    Ok(vault.put(account, credential))
}
