//! Keeping an access token fresh: one refresh at a time for an account, stored before it is used.

use crate::oauth::Refusal;
use crate::token::{Credential, Token, Tokens};
use crate::vault::Vault;
use crate::{ConnectedAccount, Custody};
use parking_lot::Mutex;
use std::collections::HashMap;
use std::sync::Arc;
use std::time::Instant;
use tokio::sync::OwnedMutexGuard;
use vestibule_protocol::{Code, Problem, Result, Timestamp, Topic};

#[derive(Default)]
pub struct Refreshes(Mutex<HashMap<String, Arc<tokio::sync::Mutex<Slot>>>>);

/// What one refresh leaves for the next.
#[derive(Default)]
pub struct Slot {
    /// Tokens that the disk would not take, and their consent. The old ones may be dead, so these
    /// must not be lost.
    unsaved: Option<(u64, Renewed)>,
    /// Those who waited behind a failure share it, instead of each failing in turn.
    failed: Option<(Instant, u64, Problem)>,
}

#[derive(Clone)]
struct Renewed {
    tokens: Tokens,
    person_name: Option<String>,
}

impl Refreshes {
    /// No refresh of this account runs while the guard is held.
    pub async fn hold(&self, account: &str) -> OwnedMutexGuard<Slot> {
        let slot = self.0.lock().entry(account.to_owned()).or_default().clone();
        slot.lock_owned().await
    }

    pub fn forget(&self, account: &str) {
        self.0.lock().remove(account);
    }
}

impl Custody {
    /// Stores the tokens that the disk would not take before. Says whether none are left.
    pub fn save_unsaved(&self) -> bool {
        let slots = self.refreshes.0.lock().clone();
        let saved = slots.iter().map(|(key, slot)| {
            slot.try_lock()
                .is_ok_and(|mut slot| self.save(key, &mut slot).is_ok())
        });
        saved.filter(|saved| !saved).count() == 0
    }

    /// A token for the account, other than `rejected`.
    pub(crate) async fn token(
        self: &Arc<Self>,
        key: &str,
        rejected: Option<Token>,
    ) -> Result<Token> {
        if let Some(token) = usable(&self.vault.get(), key, rejected.as_ref())? {
            return Ok(token);
        }
        // In a task of its own: a caller that gives up must not drop a rotated token on its way to
        // the disk.
        let (custody, key) = (self.clone(), key.to_owned());
        tokio::spawn(async move { custody.refresh(&key, rejected).await })
            .await
            .map_err(|_| Code::Internal)?
    }

    async fn refresh(&self, key: &str, rejected: Option<Token>) -> Result<Token> {
        let asked = Instant::now();
        let mut slot = self.refreshes.hold(key).await;
        let _unfinished = self.tasks.unfinished.token();
        loop {
            self.save(key, &mut slot)?;
            let vault = self.vault.get();
            let account = vault.account(key)?;
            if let Some(token) = usable(&vault, key, rejected.as_ref())? {
                return Ok(token);
            }
            if let Some((_, _, problem)) = slot
                .failed
                .as_ref()
                .filter(|(at, generation, _)| *at > asked && *generation == account.generation)
            {
                return Err(problem.clone());
            }
            // A refresh can end the old tokens, so none begins unless the disk takes a write now.
            self.store.check_writable()?;
            match self.renew(account, vault.credential(key)?).await {
                Ok(renewed) => {
                    let access = renewed.tokens.access.clone();
                    slot.unsaved = Some((account.generation, renewed));
                    if self.save(key, &mut slot)? {
                        return Ok(access);
                    }
                }
                Err(problem) if self.connected().account(key)?.generation == account.generation => {
                    self.report(account, &problem);
                    slot.failed = Some((Instant::now(), account.generation, problem.clone()));
                    return Err(problem);
                }
                // The owner reconnected meanwhile. Neither outcome concerns the new grant, so look
                // again.
                Err(_) => {}
            }
        }
    }

    async fn renew(&self, account: &ConnectedAccount, credential: &Credential) -> Result<Renewed> {
        let Credential::Oauth {
            issuer,
            tokens:
                Tokens {
                    refresh: Some(refresh),
                    ..
                },
        } = credential
        else {
            return Err(Code::Reconnect.into());
        };
        if self.tasks.stopping.is_cancelled() {
            return Err(Code::NotRunning.into());
        }
        match self
            .oauth_client(account.provider, issuer)
            .refresh(refresh)
            .await
        {
            Ok(issued) => Ok(Renewed {
                person_name: issued.id_token.and_then(|it| {
                    self.service(account.provider)
                        .person_name(account, it.expose())
                }),
                tokens: Tokens {
                    refresh: issued.tokens.refresh.or_else(|| Some(refresh.clone())),
                    ..issued.tokens
                },
            }),
            Err(Refusal::Said(error)) => Err(self
                .service(account.provider)
                .refresh_refused(account, &error)),
            Err(Refusal::Fault(problem)) => Err(problem),
        }
    }

    /// Stores refreshed tokens, unless the consent that they belong to has been replaced. Says
    /// whether it did.
    fn save(&self, key: &str, slot: &mut Slot) -> Result<bool> {
        let Some((generation, fresh)) = slot.unsaved.clone() else {
            return Ok(false);
        };
        let saved = self.vault.commit(|vault| {
            let Some(account) = vault.consent_mut(key, generation) else {
                return Ok(None);
            };
            account.person_name = fresh.person_name.or(account.person_name.take());
            let cleared = account.problem.take();
            if let Some(Credential::Oauth { tokens, .. }) = vault.credential_mut(key) {
                *tokens = fresh.tokens;
            }
            Ok(Some(cleared))
        });
        let saved = saved.inspect_err(|_| self.tasks.unsaved.notify_one())?;
        slot.unsaved = None;
        if let Some(Some(_cleared)) = &saved {
            self.announcer.changed(Topic::Accounts);
        }
        Ok(saved.is_some())
    }
}

fn usable(vault: &Vault, key: &str, rejected: Option<&Token>) -> Result<Option<Token>> {
    let token = match (vault.credential(key)?, &vault.account(key)?.problem) {
        // What cannot be renewed is tried again each time, since only using it can show that it
        // works after all.
        (Credential::ApiKey(key), _) => Some(key),
        (
            Credential::Oauth {
                tokens: tokens @ Tokens { refresh: None, .. },
                ..
            },
            _,
        ) => Some(&tokens.access),
        (_, Some(problem)) if problem.needs_reconnect() => return Err(problem.clone()),
        (Credential::Oauth { tokens, .. }, None)
            if tokens.renew_at.is_none_or(|at| Timestamp::now() < at) =>
        {
            Some(&tokens.access)
        }
        // A blocked account is tried again each time, as the owner may have put it right at the
        // provider.
        _ => None,
    };
    Ok(token.filter(|token| Some(*token) != rejected).cloned())
}
