//! A paired key, and the body that it opens.

use crate::{KeyPair, PublicKey};
use serde::{Deserialize, Serialize};
use url::Url;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Identity {
    /// `None` for the body of the same home, whose port changes at each start.
    pub url: Option<Url>,
    pub body_key: PublicKey,
    pub keys: KeyPair,
}
