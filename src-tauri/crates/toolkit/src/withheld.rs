//! The secrets that were kept from each agent lately, so that the owner can release one. They are
//! in memory only.

use parking_lot::Mutex;
use std::collections::{HashMap, HashSet, VecDeque};
use std::hash::BuildHasher;
use std::sync::Arc;
use vestibule_guard::{Secrets, marker};
use vestibule_protocol::{Entered, Result, WithheldKind, shorten};
use vestibule_support::ids;

/// For each agent. Beyond it the oldest are forgotten, and reading their message again gives new
/// references.
const MAX_BYTES: usize = 1024 * 1024;
const MAX_KNOWN_CLEAN: usize = 2048;
const REFERENCE_CHARS: usize = 8;
/// What an item takes beside its value.
const ITEM_BYTES: usize = 512;

/// Where a secret was found.
#[derive(Clone, Default)]
pub struct Origin {
    /// The account's key.
    pub account: String,
    /// Of the message, event or comment.
    pub id: String,
    pub sender: String,
    pub subject: String,
}

pub struct Item {
    pub kind: WithheldKind,
    pub value: Entered,
    /// Its subject has markers too.
    pub origin: Arc<Origin>,
}

#[derive(Default)]
struct Kept {
    items: HashMap<String, Arc<Item>>,
    /// From an origin's id and a value to their reference. A reference is random and belongs to one
    /// origin, so an agent cannot test a guess by sending it to the mailbox and comparing markers.
    references: HashMap<(String, String), String>,
    oldest_first: VecDeque<String>,
    bytes: usize,
    /// Hashes of texts that held no secret. The hash's key is random, so nobody can aim at one.
    known_clean: HashSet<u64>,
}

/// Puts markers in place of secrets, for one agent.
#[derive(Clone, Default)]
pub struct Withholder(Arc<Mutex<Kept>>);

/// The same marker for every secret of a kind, which nothing can release.
pub fn blank(secrets: &Secrets, text: &str) -> String {
    secrets.mask(text, |index| marker(secrets.all()[index].kind, "-"))
}

impl Withholder {
    /// Like [`Secrets::find`]. An agent sees the same rows again and again, so clean ones are
    /// judged once.
    pub(crate) fn secrets_in(&self, subject: &str, texts: &[&str]) -> Secrets {
        let hash = {
            let clean = &self.0.lock().known_clean;
            let hash = clean.hasher().hash_one((subject, texts));
            if clean.contains(&hash) {
                return Secrets::default();
            }
            hash
        };
        let secrets = Secrets::find(subject, texts.iter().copied());
        if secrets.is_empty() {
            let clean = &mut self.0.lock().known_clean;
            if clean.len() >= MAX_KNOWN_CLEAN {
                clean.clear();
            }
            clean.insert(hash);
        }
        secrets
    }

    /// Gives what masks any part of the message in which these secrets were found.
    pub fn mask_for<'a>(
        &self,
        origin: Origin,
        secrets: &'a Secrets,
    ) -> Result<impl Fn(&str) -> String + use<'a>> {
        let brief = |text: &str| shorten(&blank(secrets, text), 200);
        let origin = Arc::new(Origin {
            sender: brief(&origin.sender),
            subject: brief(&origin.subject),
            ..origin
        });
        let mut kept = self.0.lock();
        let markers = secrets.all().iter().map(|secret| {
            Ok(marker(
                secret.kind,
                &kept.reference(&origin, secret.kind, &secret.value)?,
            ))
        });
        let markers: Vec<_> = markers.collect::<Result<_>>()?;
        Ok(move |text: &str| secrets.mask(text, |index| markers[index].clone()))
    }

    /// For a text that is about to be cut or paged, after which a secret could not be recognised.
    /// `origin.subject` is judged with it.
    pub fn screen<const N: usize>(&self, origin: Origin, texts: [&mut String; N]) -> Result<()> {
        let secrets = Secrets::find(&origin.subject, texts.iter().map(|text| text.as_str()));
        if !secrets.is_empty() {
            let mask = self.mask_for(origin, &secrets)?;
            texts.into_iter().for_each(|text| *text = mask(text));
        }
        Ok(())
    }

    pub(crate) fn forget(&self) {
        *self.0.lock() = Kept::default();
    }

    pub(crate) fn find(&self, reference: &str) -> Option<Arc<Item>> {
        self.0.lock().items.get(reference).cloned()
    }
}

impl Kept {
    fn reference(
        &mut self,
        origin: &Arc<Origin>,
        kind: WithheldKind,
        value: &str,
    ) -> Result<String> {
        let key = key_of(origin, value);
        if let Some(known) = self.references.get(&key) {
            return Ok(known.clone());
        }
        let reference = loop {
            let drawn: String = ids::short()?.chars().take(REFERENCE_CHARS).collect();
            if !self.items.contains_key(&drawn) {
                break drawn;
            }
        };
        let item = Item {
            kind,
            value: Entered::new(value.to_owned()),
            origin: origin.clone(),
        };
        self.bytes += ITEM_BYTES + value.len();
        self.items.insert(reference.clone(), Arc::new(item));
        self.references.insert(key, reference.clone());
        self.oldest_first.push_back(reference.clone());
        while self.bytes > MAX_BYTES
            && let Some(oldest) = self
                .oldest_first
                .pop_front()
                .and_then(|it| self.items.remove(&it))
        {
            self.bytes -= ITEM_BYTES + oldest.value.expose().len();
            self.references
                .remove(&key_of(&oldest.origin, oldest.value.expose()));
        }
        Ok(reference)
    }
}

fn key_of(origin: &Origin, value: &str) -> (String, String) {
    (
        format!("{} {}", origin.account, origin.id),
        value.to_owned(),
    )
}
