//! Custody's fields of the sealed state. Only here does a token become bytes, and only for the
//! store to seal.

use crate::accounts::SignedIn;
use crate::token::{Credential, Token, stored};
use crate::{ConnectedAccount, ConnectedAccounts};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::HashMap;
use std::sync::Arc;
use vestibule_protocol::{Code, Provider, Result};
use vestibule_store::{Fields, Part};

#[derive(Clone, Default)]
pub struct Vault {
    /// Counts consents and disconnects, which puts them in order.
    pub generation: u64,
    pub connected: Arc<ConnectedAccounts>,
    /// By the account's key.
    credentials: HashMap<String, Credential>,
    pub clients: HashMap<Provider, Vec<ImportedClient>>,
    /// The secret of the app whose id is in the settings.
    pub app_secrets: HashMap<Provider, Token>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct ImportedClient {
    /// The provider's own description of the client. It has an `id`.
    pub public: Value,
    #[serde(with = "stored::optional")]
    pub secret: Option<Token>,
}

#[derive(Serialize, Deserialize)]
struct AccountRow {
    #[serde(flatten)]
    account: ConnectedAccount,
    credential: Credential,
}

#[derive(Serialize, Deserialize)]
#[serde(transparent)]
struct AppSecret(#[serde(with = "stored::optional")] Option<Token>);

impl Part for Vault {
    fn read(fields: &Fields) -> Result<Self> {
        let mut vault = Self {
            generation: fields.get::<Option<_>>("generation")?.unwrap_or(0),
            ..Self::default()
        };
        for AccountRow {
            account,
            credential,
        } in fields
            .get::<Option<Vec<_>>>("accounts")?
            .unwrap_or_default()
        {
            vault.put(account, credential);
        }
        for &provider in Provider::ALL {
            let clients: Option<Vec<_>> = fields.get(&format!("{provider}_clients"))?;
            let AppSecret(secret) = fields.get(&format!("{provider}_secret"))?;
            vault.clients.insert(provider, clients.unwrap_or_default());
            vault
                .app_secrets
                .extend(secret.map(|secret| (provider, secret)));
        }
        Ok(vault)
    }

    fn write(&self, fields: &mut Fields) -> Result<()> {
        let row = |account: &ConnectedAccount| {
            Ok(AccountRow {
                account: account.clone(),
                credential: self.credential(&account.key)?.clone(),
            })
        };
        fields.set("generation", &self.generation)?;
        fields.set(
            "accounts",
            &self
                .connected
                .accounts
                .iter()
                .map(row)
                .collect::<Result<Vec<_>>>()?,
        )?;
        for provider in Provider::ALL {
            fields.set(&format!("{provider}_clients"), &self.clients_of(*provider))?;
            fields.set(
                &format!("{provider}_secret"),
                &AppSecret(self.app_secrets.get(provider).cloned()),
            )?;
        }
        Ok(())
    }
}

impl Vault {
    pub fn account(&self, key: &str) -> Result<&ConnectedAccount> {
        self.connected.account(key)
    }

    pub fn accounts_mut(&mut self) -> &mut Vec<ConnectedAccount> {
        &mut Arc::make_mut(&mut self.connected).accounts
    }

    /// The account, if it still has this consent. Whatever comes back from the network late goes
    /// through here.
    pub fn consent_mut(&mut self, key: &str, generation: u64) -> Option<&mut ConnectedAccount> {
        self.accounts_mut()
            .iter_mut()
            .find(|account| account.key == key && account.generation == generation)
    }

    pub fn credential(&self, key: &str) -> Result<&Credential> {
        self.credentials
            .get(key)
            .ok_or_else(|| Code::NotConnected.into())
    }

    pub fn credential_mut(&mut self, key: &str) -> Option<&mut Credential> {
        self.credentials.get_mut(key)
    }

    /// Adds the account, or replaces the one with its key. Gives it as it is kept.
    pub fn put(
        &mut self,
        mut account: ConnectedAccount,
        credential: Credential,
    ) -> ConnectedAccount {
        account.signed_in = SignedIn {
            method: Some(credential.method()),
            issuer: credential.issuer().cloned(),
            can_be_renewed: credential.can_be_renewed(),
        };
        self.credentials.insert(account.key.clone(), credential);
        let accounts = self.accounts_mut();
        match accounts.iter_mut().find(|known| known.key == account.key) {
            Some(known) => *known = account.clone(),
            None => accounts.push(account.clone()),
        }
        account
    }

    pub fn remove(&mut self, key: &str) {
        self.accounts_mut().retain(|account| account.key != key);
        self.credentials.remove(key);
    }

    pub fn clients_of(&self, provider: Provider) -> &[ImportedClient] {
        self.clients.get(&provider).map_or(&[], Vec::as_slice)
    }
}
