//! Keeping a search from being a way to guess a secret. The provider searches the real text, so
//! whether it finds a message can tell whether a guess was right. Such a message is left out
//! whether the guess was right or not.

use crate::shapes::is_digit;
use crate::{Secret, Secrets};
use vestibule_protocol::WithheldKind;

/// Search operators whose value is never compared with a message's text.
const NOT_TEXT: &str = "in|is|has|label|category|after|before|older|newer|older_than|newer_than|\
    size|larger|smaller|to|cc|bcc|deliveredto|list";
/// No ordinary word is this long, and a token is.
const TOKEN_CHARS: usize = 14;

/// The terms of a search that are compared with text. Each is one word, or several that must stand
/// together.
pub struct Query {
    terms: Vec<Vec<String>>,
    /// `AROUND` asks where words stand, so even one that is visible can be a guess.
    asks_for_places: bool,
}

fn words(text: &str) -> impl Iterator<Item = String> {
    text.split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
}

impl Query {
    /// For a search that has no operators.
    fn plain(query: &str) -> Self {
        let terms = query
            .split_whitespace()
            .map(|term| words(term).collect())
            .collect();
        Self {
            terms,
            asks_for_places: false,
        }
    }

    /// In Gmail's syntax.
    pub fn read(query: &str) -> Self {
        let mut terms = Vec::new();
        for (index, part) in query.split(['"', '“', '”']).enumerate() {
            if index % 2 == 1 {
                terms.push(words(part).collect());
                continue;
            }
            for term in part
                .split(|c: char| c.is_whitespace() || "(){}|".contains(c))
                .filter(|term| !matches!(*term, "OR" | "AND"))
            {
                let (operator, value) = term
                    .trim_start_matches(['-', '+'])
                    .split_once(':')
                    .unwrap_or(("", term));
                let operator = operator.to_lowercase();
                match &*operator {
                    _ if NOT_TEXT.split('|').any(|name| name == operator) => {}
                    "subject" | "from" | "filename" => terms.push(words(value).collect()),
                    _ => terms.push(words(term).collect()),
                }
            }
        }
        terms.retain(|term: &Vec<String>| !term.is_empty());
        Self {
            terms,
            asks_for_places: query.contains("AROUND"),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.terms.is_empty()
    }

    /// Whether finding this message could depend on one of its secrets. The answer depends only on
    /// their shapes and on `visible`, which is what the agent may see of it.
    pub fn could_guess(&self, secrets: &Secrets, visible: impl FnOnce() -> String) -> bool {
        let is_guess = |term: &&Vec<String>| {
            term.iter()
                .any(|word| secrets.all().iter().any(|secret| could_match(word, secret)))
        };
        let guesses: Vec<_> = self.terms.iter().filter(is_guess).collect();
        if guesses.is_empty() {
            return false;
        }
        // A term that the visible text has is found whatever the secret is.
        let visible = format!(" {} ", words(&visible()).collect::<Vec<_>>().join(" "));
        self.asks_for_places
            || guesses
                .iter()
                .any(|term| !visible.contains(&format!(" {} ", term.join(" "))))
    }
}

/// Whether a plain search that finds this title and text could tell something of a secret in them.
pub fn could_guess(query: &str, title: &str, text: &str) -> bool {
    let secrets = Secrets::find(title, [text]);
    Query::plain(query).could_guess(&secrets, || {
        secrets.mask(&format!("{title} {text}"), |_| " ".to_owned())
    })
}

fn could_match(word: &str, secret: &Secret) -> bool {
    let has_digit = word.contains(is_digit);
    match secret.kind {
        WithheldKind::Link | WithheldKind::Key => has_digit || word.len() >= TOKEN_CHARS,
        _ if secret.value.contains(char::is_alphabetic) => true,
        _ => has_digit,
    }
}
