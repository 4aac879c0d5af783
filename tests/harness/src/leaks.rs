//! Looking for secrets, as they are and as programs encode them.

use base64::Engine;
use base64::engine::general_purpose::{STANDARD_NO_PAD, URL_SAFE_NO_PAD};
use std::collections::BTreeMap;
use std::path::Path;

/// Bytes to search, by where they came from.
#[derive(Clone, Default)]
#[must_use]
pub struct Evidence(BTreeMap<String, String>);

#[derive(Debug, PartialEq)]
pub struct Leak {
    pub source: String,
    pub encoding: &'static str,
    pub secret: String,
}

impl Evidence {
    /// Adds to what is held under `source`.
    pub fn with(mut self, source: &str, bytes: impl AsRef<[u8]>) -> Self {
        self.0
            .entry(source.to_owned())
            .or_default()
            .push_str(&String::from_utf8_lossy(bytes.as_ref()));
        self
    }

    /// Adds the name and content of every file at or under `path`.
    pub fn with_files(self, path: &Path) -> Self {
        let name = path.display().to_string();
        if path.is_dir() {
            let entries = std::fs::read_dir(path).expect("a readable folder");
            return entries.fold(self, |all, entry| {
                all.with_files(&entry.expect("a folder entry").path())
            });
        }
        // A socket or a file that has just been replaced has no content.
        let content = path.is_file().then(|| std::fs::read(path).ok()).flatten();
        self.with(&name, &name)
            .with(&name, content.unwrap_or_default())
    }

    pub fn sources(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    pub fn find(&self, secrets: &[impl AsRef<str>]) -> Vec<Leak> {
        let mut leaks = Vec::new();
        for secret in secrets.iter().map(AsRef::as_ref) {
            for (encoding, needle) in encodings(secret) {
                let sources = self.0.iter().filter(|(_, text)| text.contains(&needle));
                leaks.extend(sources.map(|(source, _)| Leak {
                    source: source.clone(),
                    encoding,
                    secret: secret.into(),
                }));
            }
        }
        leaks
    }

    #[track_caller]
    pub fn assert_free_of(&self, secrets: &[impl AsRef<str>]) {
        assert!(
            !secrets.is_empty() && !self.0.is_empty(),
            "a search of nothing, or for nothing, proves nothing"
        );
        let leaks = self.find(secrets);
        assert!(leaks.is_empty(), "{leaks:#?}");
    }
}

fn encodings(secret: &str) -> Vec<(&'static str, String)> {
    let decimal: Vec<_> = secret.bytes().map(|byte| byte.to_string()).collect();
    let mut all = vec![
        ("plain", secret.to_owned()),
        (
            "URL",
            url::form_urlencoded::byte_serialize(secret.as_bytes()).collect(),
        ),
        ("hex", hex::encode(secret)),
        ("hex", hex::encode_upper(secret)),
        ("byte list", decimal.join(",")),
        ("byte list", decimal.join(", ")),
    ];
    // Inside a longer text, only the secret's whole groups of three bytes always encode alike. Few
    // would match by chance.
    for skipped in 0..3 {
        let groups = secret
            .as_bytes()
            .get(skipped..)
            .unwrap_or_default()
            .as_chunks::<3>()
            .0;
        if groups.len() >= 2 {
            all.extend(
                [STANDARD_NO_PAD, URL_SAFE_NO_PAD]
                    .map(|engine| ("base64", engine.encode(groups.as_flattened()))),
            );
        }
    }
    let mut seen = std::collections::HashSet::new();
    all.retain(|(_, needle)| seen.insert(needle.clone()));
    all
}
