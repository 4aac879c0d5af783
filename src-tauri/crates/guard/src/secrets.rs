//! The secrets of one message, and putting markers in their places.

use crate::links::Address;
use crate::scanned::Scanned;
use crate::shapes::{is_code_char, is_digit};
use crate::{codes, keys, links, passwords};
use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};
use std::collections::HashSet;
use vestibule_protocol::WithheldKind;

/// It has no `Debug`, so that it cannot end up in a log.
pub struct Secret {
    pub kind: WithheldKind,
    pub value: String,
}

#[derive(Default)]
pub struct Secrets {
    found: Vec<Secret>,
    /// Finds each spelling of each secret, wherever it is repeated.
    spellings: Option<AhoCorasick>,
    /// For each spelling, its secret's index.
    owners: Vec<usize>,
}

impl Secrets {
    /// Judges the parts of one message together: its subject can name the code that its text gives.
    pub fn find<'a>(subject: &str, texts: impl IntoIterator<Item = &'a str>) -> Self {
        let message = Scanned::new(subject, texts);
        let places = [
            (WithheldKind::Link, links::find(&message)),
            (WithheldKind::Key, keys::find(&message)),
            (WithheldKind::Password, passwords::find(&message)),
            (WithheldKind::Code, codes::find(&message)),
        ];
        let (mut secrets, mut spellings, mut known) = (Self::default(), Vec::new(), HashSet::new());
        for (kind, places) in places {
            for value in places
                .into_iter()
                .map(|place| &message.text[place])
                .filter(|value| known.insert(*value))
            {
                let secret = Secret {
                    kind,
                    value: value.to_owned(),
                };
                spellings.extend(secret.spellings());
                secrets.owners.resize(spellings.len(), secrets.found.len());
                secrets.found.push(secret);
            }
        }
        if !spellings.is_empty() {
            let mut builder = AhoCorasick::builder();
            builder
                .kind(Some(AhoCorasickKind::NoncontiguousNFA))
                .match_kind(MatchKind::LeftmostLongest)
                .dense_depth(0)
                .prefilter(false);
            secrets.spellings = builder.build(spellings).ok();
        }
        secrets
    }

    pub fn all(&self) -> &[Secret] {
        &self.found
    }

    pub fn is_empty(&self) -> bool {
        self.found.is_empty()
    }

    /// `text`, with what `marker` gives for a secret's index in each of that secret's places. A
    /// link keeps its host.
    pub fn mask(&self, text: &str, mut marker: impl FnMut(usize) -> String) -> String {
        let Some(spellings) = &self.spellings else {
            // With secrets but no way to find them again, nothing may be shown.
            return if self.is_empty() {
                text.to_owned()
            } else {
                marker(0)
            };
        };
        let mut masked = String::with_capacity(text.len());
        spellings.replace_all_with(text, &mut masked, |found, spelling, masked| {
            let index = self.owners[found.pattern().as_usize()];
            let is_in_longer_number = spelling.len() < 8
                && (text[..found.start()].ends_with(is_digit)
                    || text[found.end()..].starts_with(is_digit));
            if is_in_longer_number {
                masked.push_str(spelling);
            } else {
                masked.extend([origin(spelling, self.found[index].kind), &marker(index)]);
            }
            true
        });
        masked
    }
}

impl Secret {
    fn spellings(&self) -> Vec<String> {
        let others = match self.kind {
            WithheldKind::Code => {
                let joined: String = self.value.chars().filter(|c| is_code_char(*c)).collect();
                let number = self
                    .value
                    .split_once('-')
                    .filter(|(initial, _)| initial.len() <= 2)
                    .map(|(_, it)| it.to_owned());
                [Some(joined), number.filter(|it| it.len() >= 4)]
                    .into_iter()
                    .flatten()
                    .collect()
            }
            WithheldKind::Link => Address::read(&self.value).tokens,
            WithheldKind::Key | WithheldKind::Password => Vec::new(),
        };
        // A part of a key's block can be shown without the rest, as in a folded quote.
        let lines = self
            .value
            .lines()
            .filter(|line| line.len() >= 40 && line.len() < self.value.len())
            .map(str::to_owned);
        std::iter::once(self.value.clone())
            .chain(others)
            .chain(lines)
            .collect()
    }
}

/// The scheme and host of a link, so that a reader can still tell where it leads.
fn origin(spelling: &str, kind: WithheldKind) -> &str {
    let Some((scheme, rest)) = spelling
        .split_once("://")
        .filter(|_| kind == WithheldKind::Link)
    else {
        return "";
    };
    let origin = match rest
        .find(['/', '?', '#'])
        // What comes before the path could be a password, also one with a `?` in it.
        .filter(|end| !rest.split('/').next().unwrap_or_default().contains('@') && *end > 0)
    {
        Some(end) => &spelling[..=scheme.len() + "://".len() + end],
        None => "",
    };
    // An app's own link can have its token where the host would be.
    let tokens = Address::read(spelling).tokens;
    match origin == spelling || tokens.iter().any(|token| origin.contains(token)) {
        true => "",
        false => origin,
    }
}
