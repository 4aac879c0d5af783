//! One provider's OAuth clients. A secret can be put in, and never taken out.

use crate::Custody;
use crate::token::Token;
use crate::vault::{ImportedClient, Vault};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::sync::Arc;
use vestibule_protocol::{Code, Entered, Provider, Result, Topic};

pub struct Clients {
    custody: Arc<Custody>,
    provider: Provider,
}

impl Custody {
    pub fn clients(self: &Arc<Self>, provider: Provider) -> Clients {
        Clients {
            custody: self.clone(),
            provider,
        }
    }
}

impl Clients {
    /// The imported clients, as the provider described them.
    pub fn list<T: DeserializeOwned>(&self) -> Vec<T> {
        self.list_in(&self.custody.vault.get())
    }

    pub fn ids_with_secret(&self) -> Vec<String> {
        let vault = self.custody.vault.get();
        let with_secret = vault
            .clients_of(self.provider)
            .iter()
            .filter(|client| client.secret.is_some());
        with_secret
            .filter_map(|client| client.public["id"].as_str().map(str::to_owned))
            .collect()
    }

    /// Adds the client `id`, or replaces it. `describe` is given all that are known, and its result
    /// must have that `id`.
    pub fn import<T: Serialize + DeserializeOwned>(
        &self,
        id: &str,
        secret: Option<&Entered>,
        describe: impl FnOnce(Vec<T>) -> Result<T>,
    ) -> Result<T> {
        self.change(|vault| {
            let described = describe(self.list_in(vault))?;
            let public = serde_json::to_value(&described).map_err(|_| Code::Internal)?;
            let client = ImportedClient {
                public,
                secret: secret.map(|secret| Token::new(secret.expose())),
            };
            let clients = vault.clients.entry(self.provider).or_default();
            match clients.iter_mut().find(|known| known.public["id"] == id) {
                Some(known) => *known = client,
                None => clients.push(client),
            }
            // The next refresh judges the new secret.
            for account in vault
                .accounts_mut()
                .iter_mut()
                .filter(|it| it.issuer().is_some_and(|it| it.client_id == id))
            {
                account
                    .problem
                    .take_if(|problem| problem.error == Code::ClientRejected);
            }
            Ok(described)
        })
    }

    pub fn remove(&self, id: &str) -> Result<()> {
        self.change(|vault| {
            if vault
                .connected
                .accounts_of(self.provider)
                .filter_map(|it| it.issuer())
                .any(|it| it.client_id == id)
            {
                return Err(Code::ClientInUse.into());
            }
            let clients = vault.clients.entry(self.provider).or_default();
            clients.remove(
                clients
                    .iter()
                    .position(|client| client.public["id"] == id)
                    .ok_or(Code::NotFound)?,
            );
            Ok(())
        })
    }

    pub fn has_app_secret(&self) -> bool {
        self.custody
            .vault
            .get()
            .app_secrets
            .contains_key(&self.provider)
    }

    /// `None` removes it.
    pub fn set_app_secret(&self, secret: Option<String>) -> Result<()> {
        self.change(|vault| {
            vault.app_secrets.remove(&self.provider);
            vault
                .app_secrets
                .extend(secret.map(|secret| (self.provider, Token::new(secret))));
            Ok(())
        })
    }

    fn list_in<T: DeserializeOwned>(&self, vault: &Vault) -> Vec<T> {
        vault
            .clients_of(self.provider)
            .iter()
            .filter_map(|client| T::deserialize(&client.public).ok())
            .collect()
    }

    fn change<T>(&self, edit: impl FnOnce(&mut Vault) -> Result<T>) -> Result<T> {
        self.custody
            .vault
            .commit(edit)
            .inspect(|_| self.custody.announcer.changed(Topic::Accounts))
    }
}
