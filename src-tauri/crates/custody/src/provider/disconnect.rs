//! Ending a grant at its provider, and erasing the account here.

use crate::request::Field;
use crate::token::{Credential, Token, Tokens};
use crate::{ApiRequest, ConnectedAccount, Custody, Reader, Response};
use rusqlite::Connection;
use std::sync::Arc;
use vestibule_protocol::{Code, Result};

/// Lets a provider send one account's tokens back, without seeing them.
pub struct Revoker(Reader);

impl Revoker {
    pub fn reader(&self) -> &Reader {
        &self.0
    }

    /// The account's tokens do not rotate while the guard is held.
    pub async fn hold_refreshes(&self) -> impl Sized + use<> {
        self.0.custody.refreshes.hold(&self.0.account.key).await
    }

    /// RFC 7009: posts `fields` and `token`. That is the refresh token if there is one, which ends
    /// the whole grant.
    pub async fn post_token(
        &self,
        request: ApiRequest,
        fields: &[(&str, &str)],
    ) -> Result<Response> {
        let tokens = self.tokens()?;
        self.post(
            request,
            tokens.refresh.as_ref().unwrap_or(&tokens.access),
            fields,
        )
        .await
    }

    /// For a provider at which the access token outlives the refresh token.
    pub async fn post_access_token(&self, request: ApiRequest) -> Result<Response> {
        self.post(request, &self.tokens()?.access, &[]).await
    }

    async fn post(
        &self,
        request: ApiRequest,
        token: &Token,
        fields: &[(&str, &str)],
    ) -> Result<Response> {
        let fields = fields.iter().map(|(name, text)| (*name, Field::Text(text)));
        let form: Vec<_> = [("token", Field::Secret(token))]
            .into_iter()
            .chain(fields)
            .collect();
        self.send(request.form(&form)).await
    }

    pub fn has_app_secret(&self) -> bool {
        self.0
            .custody
            .clients(self.0.account.provider)
            .has_app_secret()
    }

    /// Signs in as the OAuth app, and names the grant by a live `access_token` in JSON.
    pub async fn send_as_app(&self, request: ApiRequest) -> Result<Response> {
        self.0.token().await?;
        let (account, vault) = (&self.0.account, self.0.custody.vault.get());
        let (issuer, secret) = account
            .issuer()
            .zip(vault.app_secrets.get(&account.provider))
            .ok_or(Code::Internal)?;
        let request = request.basic(&issuer.client_id, secret);
        self.send(request.json_fields(&[("access_token", Field::Secret(&self.tokens()?.access))]))
            .await
    }

    fn tokens(&self) -> Result<Tokens> {
        match self.0.custody.vault.get().credential(&self.0.account.key)? {
            Credential::Oauth { tokens, .. } => Ok(tokens.clone()),
            Credential::ApiKey(_) | Credential::Borrowed => Err(Code::Internal.into()),
        }
    }

    async fn send(&self, request: ApiRequest) -> Result<Response> {
        self.0
            .custody
            .transport
            .sign_in(self.0.service().rules(), request)
            .await
    }
}

impl Custody {
    /// `Ok(false)` if only the owner can end the grant, on the provider's page.
    pub async fn revoke(self: &Arc<Self>, account: &ConnectedAccount) -> Result<bool> {
        self.service(account.provider)
            .revoke(&Revoker(self.reader(account)))
            .await
    }

    /// Erases the account unless it has a newer consent, with `rows` changed in the same
    /// transaction.
    pub fn erase(
        &self,
        account: &ConnectedAccount,
        rows: impl FnOnce(&Connection) -> rusqlite::Result<()>,
    ) -> Result<()> {
        let key = &account.key;
        let remove = |vault: &mut crate::vault::Vault| {
            vault
                .consent_mut(key, account.generation)
                .ok_or(Code::Superseded)?;
            vault.remove(key);
            vault.generation += 1;
            self.removals.lock().insert(
                (account.provider, account.subject.clone()),
                vault.generation,
            );
            Ok(())
        };
        self.vault.commit_with(remove, rows)?;
        self.refreshes.forget(key);
        self.traffic.forget(key);
        self.memories.lock().remove(key);
        Ok(())
    }
}
