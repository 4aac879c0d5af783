//! Turning a pairing link into a paired key.

use crate::{Client, Hello, Identity, KeyPair, PairingLink, Welcome, Wire};
use vestibule_protocol::Result;

impl Identity {
    /// Spends `link` on a new key. `name` is how the body should list a device; it names an agent
    /// itself.
    pub async fn pair(link: &PairingLink, name: &str) -> Result<(Self, Welcome)> {
        let identity = Self {
            url: Some(link.url.clone()),
            body_key: link.body_key,
            keys: KeyPair::generate()?,
        };
        let hello = Hello::new(vestibule_protocol::shorten(name, 60));
        let (client, _) = Client::open(
            Wire::dial(&link.url).await?,
            &identity,
            Some(&link.psk),
            &hello,
        )
        .await?;
        Ok((identity, client.welcome().clone()))
    }
}
