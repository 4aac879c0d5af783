//! Accounts as the owner sees them. Only metadata leaves the store.

use super::{StoredAccount, choose};
use crate::core::Core;
use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;
use vestibule_protocol::{
    Account, AccountStatus, Accounts, BodyInfo, Code, Event, Host, Problem, Provider, Result, SetAccountOptions, Topic,
};

const MAX_CALENDARS: usize = 20;
/// A steady timer can stand still in sleep, so the wall clock is looked at this often.
const LAPSE_CHECK: Duration = Duration::from_secs(30);

pub fn needs_reconnect(problem: &Problem) -> bool {
    matches!(problem.error, Code::Reconnect | Code::TestingExpired)
}

fn blocks(problem: &Problem) -> bool {
    matches!(problem.error, Code::ClientDeleted | Code::ClientRejected | Code::AdminBlocked | Code::OrganisationOnly)
}

/// Keeps the provider's verdict on the consent. An outage is no verdict, and changes nothing.
pub fn report(core: &Core, account: &StoredAccount, problem: &Problem) {
    let is_known = core.store.state().account(&account.key).is_ok_and(|now| now.problem.as_ref() == Some(problem));
    if !(needs_reconnect(problem) || blocks(problem)) || is_known {
        return;
    }
    let kept = core.store.commit(|state| {
        state.consent_mut(&account.key, account.generation).ok_or(Code::Superseded)?.problem = Some(problem.clone());
        Ok(())
    });
    if kept.is_ok() {
        announce(core, account);
    }
}

/// A token that cannot be renewed has just worked, so its earlier rejection was the provider's mistake.
pub fn clear_rejection(core: &Core, account: &StoredAccount) {
    if account.credential.can_be_renewed()
        || core.store.state().account(&account.key).is_ok_and(|it| it.problem.is_none())
    {
        return;
    }
    let cleared = core.store.commit(|state| {
        state.consent_mut(&account.key, account.generation).ok_or(Code::Superseded)?.problem = None;
        Ok(())
    });
    if cleared.is_ok() {
        core.changed(Topic::Accounts);
        core.changed(Topic::Approvals);
    }
}

/// Tells the owner once when a consent's known end has come, before an agent runs into it. Nothing is stored, because
/// the clock may be wrong.
pub async fn announce_lapses(core: Arc<Core>) {
    let mut told = HashSet::new();
    loop {
        tokio::time::sleep(LAPSE_CHECK).await;
        for account in core.store.state().accounts.iter().filter(|it| it.ends.is_some() && it.problem.is_none()) {
            if view(&core, account).status == AccountStatus::Reconnect
                && told.insert((account.key.clone(), account.generation))
            {
                announce(&core, account);
            }
        }
    }
}

fn announce(core: &Core, account: &StoredAccount) {
    core.changed(Topic::Accounts);
    // What waits now says that it cannot be written.
    core.changed(Topic::Approvals);
    core.emit(Event::NeedsReconnect { provider: account.provider, account: account.name.clone() });
}

pub fn gh_offered(core: &Core) -> bool {
    core.options.host == Host::Desktop && core.options.sandbox.is_none()
}

pub fn list(core: &Core) -> Accounts {
    let state = core.store.state();
    let mut accounts = Vec::new();
    for &provider in Provider::ALL {
        let listed = accounts.len();
        accounts.extend(state.accounts_of(provider).map(|account| view(core, account)));
        if accounts.len() == listed {
            let configured = core.services.of(provider).is_configured(core);
            let status = if configured == Ok(true) { AccountStatus::NotConnected } else { AccountStatus::Unconfigured };
            accounts.push(Account { problem: configured.err(), ..without_account(provider, status) });
        }
    }
    Accounts {
        accounts,
        google_clients: state.google_clients.iter().map(|client| client.public.clone()).collect(),
        held: core.flows.held(),
        gh_offered: gh_offered(core),
        linear_redirect_uri: crate::settings::apps(core).ok().and_then(|apps| apps.fixed_linear_redirect()),
        body: BodyInfo {
            host: core.options.host,
            sandbox: core.options.sandbox.is_some(),
            sandbox_url: core.options.sandbox.as_ref().map(ToString::to_string),
            version: env!("CARGO_PKG_VERSION").to_owned(),
            fingerprint: state.keys.public.fingerprint(),
            key_file: matches!(core.store.key_source, crate::store::KeySource::File(_)),
        },
    }
}

pub fn view(core: &Core, account: &StoredAccount) -> Account {
    let problem = account.problem.clone().or_else(|| core.services.of(account.provider).notice(account));
    let status = match &problem {
        Some(problem) if needs_reconnect(problem) => AccountStatus::Reconnect,
        Some(_) if account.problem.is_some() => AccountStatus::Blocked,
        _ => AccountStatus::Connected,
    };
    Account {
        provider: account.provider,
        status,
        id: Some(account.id()),
        account: Some(account.name.clone()),
        scopes: account.scopes.clone(),
        capabilities: account.capabilities.clone(),
        since: Some(account.since),
        method: Some(account.credential.method()),
        client: account.credential.issuer().map(|issuer| issuer.client_id.clone()),
        ends: account.ends,
        problem,
        options: account.options.clone(),
        ask_agents: account.ask_agents,
        unsettled: core.ledger.unsettled(&account.key).len(),
    }
}

fn without_account(provider: Provider, status: AccountStatus) -> Account {
    Account {
        provider,
        status,
        id: None,
        account: None,
        scopes: Vec::new(),
        capabilities: Default::default(),
        since: None,
        method: None,
        client: None,
        ends: None,
        problem: None,
        options: Default::default(),
        ask_agents: false,
        unsettled: 0,
    }
}

pub fn set_options(core: &Core, SetAccountOptions { account, mut options }: SetAccountOptions) -> Result<Account> {
    options.calendars = options.calendars.iter().map(|id| vestibule_protocol::unwrap_pasted(id)).collect();
    options.calendars.sort();
    options.calendars.dedup();
    let is_id = |id: &String| id.contains('@') && !id.contains('/') && id.len() <= 255;
    if options.calendars.len() > MAX_CALENDARS || !options.calendars.iter().all(is_id) {
        return Err(Code::BadRequest.saying(format!(
            "Give at most {MAX_CALENDARS} calendar ids. An id looks like an email address, and stands in the calendar's settings under \"Integrate calendar\"."
        )));
    }
    let account = core.store.commit(|state| {
        let key = choose(state.accounts_of(Provider::Google), Some(&account))?.key.clone();
        let account = state.account_mut(&key)?;
        account.options = options;
        Ok(account.clone())
    })?;
    core.changed(Topic::Accounts);
    Ok(view(core, &account))
}
