//! Secrets that an owner hands in. Tokens have their own type inside the body, and no reply can
//! hold one.

use serde::{Deserialize, Serialize};
use zeroize::Zeroizing;

/// A value on its way to the body that is wiped when dropped and never printed.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Entered<T: zeroize::Zeroize = String>(Zeroizing<T>);

impl<T: zeroize::Zeroize> Entered<T> {
    pub fn new(value: T) -> Self {
        Self(Zeroizing::new(value))
    }

    pub fn expose(&self) -> &T {
        &self.0
    }
}

impl<T: zeroize::Zeroize> std::fmt::Debug for Entered<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("[secret]")
    }
}
