//! Random names.

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use subtle::ConstantTimeEq;
use vestibule_envelope::random_bytes;
use vestibule_protocol::Result;

/// Short enough to type. Knowing one gives no access.
pub fn short() -> Result<String> {
    Ok(hex::encode(random_bytes::<6>()?))
}

/// 256 bits.
pub fn unguessable() -> Result<String> {
    Ok(URL_SAFE_NO_PAD.encode(random_bytes::<32>()?))
}

pub fn same_secret(a: &str, b: &str) -> bool {
    a.as_bytes().ct_eq(b.as_bytes()).into()
}
