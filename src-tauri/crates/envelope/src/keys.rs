//! Key material. A secret key can be neither printed nor serialized, except through `stored_key`.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use vestibule_protocol::{Code, Result};
use zeroize::Zeroizing;

/// The handshake of a paired key, which also fixes the kind of key.
pub(crate) const PAIRED_PATTERN: &str = "Noise_IK_25519_ChaChaPoly_BLAKE2s";

/// HMAC-SHA256.
pub fn keyed_hash(key: &[u8], message: &[u8]) -> [u8; 32] {
    use hmac::{KeyInit, Mac};
    let mac =
        hmac::Hmac::<sha2::Sha256>::new_from_slice(key).expect("HMAC takes a key of any length");
    mac.chain_update(message).finalize().into_bytes().into()
}

pub fn random_bytes<const N: usize>() -> Result<[u8; N]> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).map_err(|_| Code::Internal)?;
    Ok(bytes)
}

#[derive(Clone)]
pub struct SecretKey(Zeroizing<[u8; 32]>);

impl SecretKey {
    pub fn generate() -> Result<Self> {
        Ok(Self(Zeroizing::new(random_bytes()?)))
    }

    pub fn from_slice(bytes: &[u8]) -> Option<Self> {
        Some(Self(Zeroizing::new(bytes.try_into().ok()?)))
    }

    pub fn from_hex(text: &[u8]) -> Option<Self> {
        Self::from_slice(&Zeroizing::new(hex::decode(text.trim_ascii()).ok()?))
    }

    pub fn expose(&self) -> &[u8; 32] {
        &self.0
    }

    pub fn expose_hex(&self) -> Zeroizing<String> {
        Zeroizing::new(hex::encode(self.expose()))
    }
}

impl std::fmt::Debug for SecretKey {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("[secret]")
    }
}

/// For `#[serde(with)]` on a field that goes into a private file or the sealed store.
mod stored_key {
    use super::{SecretKey, Zeroizing};
    use serde::{Deserialize, Deserializer, Serializer, de::Error};

    pub fn serialize<S: Serializer>(key: &SecretKey, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&key.expose_hex())
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<SecretKey, D::Error> {
        let text = Zeroizing::<String>::deserialize(deserializer)?;
        SecretKey::from_hex(text.as_bytes()).ok_or_else(|| D::Error::custom("not a key"))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct PublicKey(#[serde(with = "hex")] pub(crate) [u8; 32]);

impl PublicKey {
    pub fn from_hex(text: &str) -> Result<Self> {
        let bytes = hex::FromHex::from_hex(text);
        bytes
            .map(Self)
            .map_err(|_| Code::BadRequest.saying("A public key is 64 hex digits."))
    }

    pub fn to_hex(self) -> String {
        hex::encode(self.0)
    }

    /// For people to compare, such as `3f9a-0c11-…`.
    pub fn fingerprint(self) -> String {
        let digest = Sha256::new()
            .chain_update("vestibule fingerprint v1")
            .chain_update(self.0)
            .finalize();
        digest
            .chunks(2)
            .take(6)
            .map(hex::encode)
            .collect::<Vec<_>>()
            .join("-")
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct KeyPair {
    #[serde(with = "stored_key")]
    pub(crate) private: SecretKey,
    pub public: PublicKey,
}

impl KeyPair {
    pub fn generate() -> Result<Self> {
        let pattern = PAIRED_PATTERN.parse().map_err(|_| Code::Internal)?;
        let pair = snow::Builder::new(pattern)
            .generate_keypair()
            .map_err(|_| Code::Internal)?;
        let private = SecretKey::from_slice(&Zeroizing::new(pair.private)).ok_or(Code::Internal)?;
        Ok(Self {
            private,
            public: PublicKey(pair.public.try_into().map_err(|_| Code::Internal)?),
        })
    }
}
