//! Sealed values: a version byte, a random nonce, then XChaCha20-Poly1305 over JSON. The label is
//! authenticated, so a value sealed for one place does not open in another.

use chacha20poly1305::XChaCha20Poly1305;
use chacha20poly1305::aead::{Aead, KeyInit, Payload};
use serde::{Serialize, de::DeserializeOwned};
use vestibule_envelope::{SecretKey, keyed_hash, random_bytes};
use vestibule_protocol::{Code, Result};
use zeroize::Zeroizing;

const VERSION: u8 = 1;
const NONCE_BYTES: usize = 24;

pub struct Sealer {
    cipher: XChaCha20Poly1305,
    fingerprint_key: Zeroizing<[u8; 32]>,
}

impl Sealer {
    pub fn new(key: &SecretKey) -> Self {
        let fingerprint_key = Zeroizing::new(keyed_hash(key.expose(), &context("fingerprint key")));
        Self {
            cipher: XChaCha20Poly1305::new(key.expose().into()),
            fingerprint_key,
        }
    }

    /// Equal for equal values. Without the device key it tells nothing of the value, not even by
    /// guessing.
    pub fn fingerprint(&self, value: &impl Serialize) -> Result<[u8; 32]> {
        Ok(keyed_hash(
            self.fingerprint_key.as_slice(),
            &serde_json::to_vec(value).map_err(|_| Code::Internal)?,
        ))
    }

    pub fn seal(&self, label: &str, value: &impl Serialize) -> Result<Vec<u8>> {
        let plain = Zeroizing::new(serde_json::to_vec(value).map_err(|_| Code::Internal)?);
        let nonce = random_bytes::<NONCE_BYTES>()?;
        let sealed = self.cipher.encrypt(
            &nonce.into(),
            Payload {
                msg: &plain,
                aad: &context(label),
            },
        );
        Ok([
            &[VERSION][..],
            &nonce[..],
            &sealed.map_err(|_| Code::Internal)?,
        ]
        .concat())
    }

    pub fn open<T: DeserializeOwned>(&self, label: &str, sealed: &[u8]) -> Result<T> {
        let [VERSION, rest @ ..] = sealed else {
            return Err(Code::StoreDamaged.into());
        };
        let (nonce, msg) = rest
            .split_first_chunk::<NONCE_BYTES>()
            .ok_or(Code::StoreDamaged)?;
        let plain = self.cipher.decrypt(
            nonce.into(),
            Payload {
                msg,
                aad: &context(label),
            },
        );
        let plain = Zeroizing::new(plain.map_err(|_| Code::StoreDamaged)?);
        serde_json::from_slice(&plain).map_err(|_| Code::StoreDamaged.into())
    }
}

fn context(label: &str) -> Vec<u8> {
    format!("vestibule v{VERSION} {label}").into_bytes()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_opens_only_whole_with_its_key_and_label() {
        let sealer = Sealer::new(&SecretKey::generate().unwrap());
        let sealed = sealer.seal("state", &"hello").unwrap();
        assert_eq!(sealer.open::<String>("state", &sealed).unwrap(), "hello");
        assert_eq!(
            sealer.open::<String>("activity", &sealed),
            Err(Code::StoreDamaged.into())
        );
        assert_eq!(
            Sealer::new(&SecretKey::generate().unwrap()).open::<String>("state", &sealed),
            Err(Code::StoreDamaged.into())
        );
        for at in 0..sealed.len() {
            let mut altered = sealed.clone();
            altered[at] ^= 1;
            assert_eq!(
                sealer.open::<String>("state", &altered),
                Err(Code::StoreDamaged.into())
            );
            assert_eq!(
                sealer.open::<String>("state", &sealed[..at]),
                Err(Code::StoreDamaged.into())
            );
        }
    }
}
