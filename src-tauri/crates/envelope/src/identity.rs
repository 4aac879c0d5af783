//! A paired key, and the body that it opens.

use crate::{Client, Events, Hello, Home, KeyPair, PairingLink, PublicKey, Welcome, Wire};
use serde::{Deserialize, Serialize};
use url::Url;
use vestibule_protocol::{Code, Result};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Identity {
    /// `None` for the body of the same home, whose port changes at each start.
    pub url: Option<Url>,
    pub body_key: PublicKey,
    pub keys: KeyPair,
}

impl Identity {
    /// Spends `link` on a new key. `name` is how the body should list a device; it names an agent itself.
    pub async fn pair(link: &PairingLink, name: &str) -> Result<(Self, Welcome)> {
        let identity = Self { url: Some(link.url.clone()), body_key: link.body_key, keys: KeyPair::generate()? };
        let hello = Hello { name: vestibule_protocol::shorten(name, 60) };
        let (client, _) = Client::open(Wire::dial(&link.url).await?, &identity, Some(&link.psk), &hello).await?;
        Ok((identity, client.welcome().clone()))
    }

    pub async fn connect(&self, home: &Home) -> Result<(Client, Events)> {
        let wire = match &self.url {
            Some(url) => Wire::dial(url).await?,
            None => Wire::dial(&home.read_envelope_file()?.url).await.map_err(|_| Code::NotRunning)?,
        };
        Client::connect(wire, self).await
    }
}
