//! Every secret is made here, so that leak tests know them all.

use std::sync::Arc;

use parking_lot::Mutex;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SecretKind {
    /// An access, refresh or ID token.
    Token,
    /// An authorization code.
    Code,
    DeviceCode,
    ClientSecret,
    ApiKey,
}

#[derive(Clone, Default)]
pub(crate) struct Secrets(Arc<Mutex<Vec<(SecretKind, String)>>>);

impl Secrets {
    pub fn mint(&self, kind: SecretKind, prefix: &str, length: usize) -> String {
        self.keep(kind, format!("{prefix}{}", random(length)))
    }

    pub fn keep(&self, kind: SecretKind, secret: String) -> String {
        self.0.lock().push((kind, secret.clone()));
        secret
    }

    pub fn except(&self, kinds: &[SecretKind]) -> Vec<String> {
        self.0
            .lock()
            .iter()
            .filter(|(kind, _)| !kinds.contains(kind))
            .map(|(_, secret)| secret.clone())
            .collect()
    }
}

pub(crate) fn random(length: usize) -> String {
    std::iter::repeat_with(fastrand::alphanumeric)
        .take(length)
        .collect()
}
