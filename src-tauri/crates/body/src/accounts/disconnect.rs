//! Let running writes end, revoke, and then erase.

use super::choose;
use crate::core::Core;
use crate::custody::Session;
use crate::{activity, ledger};
use std::sync::Arc;
use vestibule_protocol::{Code, Disconnect, Disconnected, Problem, Result, Topic};

pub async fn disconnect(core: &Arc<Core>, request: &Disconnect) -> Result<Disconnected> {
    let state = core.store.state();
    let account = choose(state.accounts_of(request.provider), request.account.as_deref())?;
    let _no_new_writes = ledger::wind_up(core, &account.key).await;
    // A write may have renewed the tokens meanwhile.
    let account = &core.store.state().account(&account.key)?.clone();
    let session = Session::new(core, account);
    let manage_url = session.service().manage_url(account);
    let revoked = match session.service().revoke(&session).await {
        Ok(revoked) => revoked,
        Err(_) if request.forget => false,
        Err(_) => return Err(Problem { link: manage_url, ..Code::RevokeFailed.into() }),
    };

    let key = &account.key;
    let unsettled = core.ledger.unsettled(key).iter().map(|record| record.receipt.clone()).collect();
    core.store.commit_with(
        |state| {
            state.consent_mut(key, account.generation).ok_or(Code::Superseded)?;
            state.accounts.retain(|other| other.key != *key);
            for allowed in state.peers.iter_mut().filter_map(|peer| peer.allowed.as_mut()) {
                allowed.accounts.remove(key);
            }
            state.generation += 1;
            core.flows.note_removal(account.provider, &account.subject, state.generation);
            Ok(())
        },
        |database| ledger::erase_account(database, key).and_then(|()| activity::erase_account(database, key)),
    )?;
    core.ledger.forget_account(key);
    core.refreshes.forget(key);
    core.traffic.forget(key);
    core.comments.forget(key);
    session.service().forget(key);
    [Topic::Accounts, Topic::Approvals, Topic::Agents, Topic::Activity]
        .into_iter()
        .for_each(|topic| core.changed(topic));
    // The account is gone either way, and the next checkpoint finishes this.
    let _ = core.store.flush_deleted();
    Ok(Disconnected { revoked, manage_url: manage_url.filter(|_| !revoked), unsettled })
}
