//! Passwords that are given outright, as in "Temporary password: x7#kPq2z".

use crate::cues::Cue;
use crate::scanned::{Scanned, around};
use std::ops::Range;

/// Between the name and its colon, as in "The password for your new account is:".
const NAME_BYTES: usize = 60;

pub fn find(message: &Scanned) -> Vec<Range<usize>> {
    let names = message.cues.within(Cue::Password, 0..usize::MAX).iter();
    names
        .filter(|name| !message.cues.any(&[Cue::Meeting], around(name, 300)))
        .filter_map(|name| {
            given_after(message, name.end).or_else(|| quoted_after(message, name.end))
        })
        .collect()
}

fn given_after(message: &Scanned, name_end: usize) -> Option<Range<usize>> {
    let line = message
        .after(name_end, NAME_BYTES)
        .split(['\n', '.', '!', '?', '<'])
        .next()?;
    let introducers = [
        ":", "：", "=", " | ", " is ", " ist ", " lautet ", " est ", " es ", " é ", " è ", " to ",
    ];
    let mut starts: Vec<_> = introducers
        .iter()
        .filter_map(|word| Some(line.find(word)? + word.len()))
        .collect();
    // It may stand on the next line, as in a table.
    starts.extend((line.trim().is_empty()).then_some(0));
    starts.into_iter().find_map(|start| {
        let rest = message.after(name_end + start, 100);
        let word = rest
            .strip_prefix("** ")
            .or(rest.strip_prefix("* "))
            .unwrap_or(rest);
        let word = word.trim_start_matches(|c: char| c.is_whitespace() || c == '>');
        let begins = name_end + start + rest.len() - word.len();
        let word = word.split_whitespace().next()?;
        let bare = word.trim_start_matches(['"', '“', '«', '`']);
        let begins = begins + word.len() - bare.len();
        let bare = bare.trim_end_matches(['"', '”', '»', '`', '.', ',', '。']);
        let ends_line = message
            .after(begins + bare.len(), 2)
            .trim_start_matches(' ')
            .chars()
            .next()
            .is_none_or(|c| c == '\n');
        let is_labelled = ends_line
            && line.trim_start().starts_with([':', '：'])
            && start <= 4
            && !rest.starts_with('\n');
        (looks_like_password(bare, is_labelled) && !message.is_in_link(begins + 1))
            .then_some(begins..begins + bare.len())
    })
}

/// The last quoted word of the sentence, as in: The password of "ada" is now "k3v9xq".
fn quoted_after(message: &Scanned, name_end: usize) -> Option<Range<usize>> {
    let is_quote = |c: char| "\"„“”«»「」".contains(c);
    let sentence = message
        .after(name_end, 2 * NAME_BYTES)
        .lines()
        .next()?
        .split(". ")
        .next()?;
    let quoted = sentence
        .trim_end_matches(['.', '。'])
        .strip_suffix(is_quote)?;
    let word = quoted
        .rsplit(is_quote)
        .next()
        .filter(|word| word.len() < quoted.len() && !word.contains(' '))?;
    let end = name_end + quoted.len();
    looks_like_password(word, false).then_some(end - word.len()..end)
}

/// After "Password:", and with nothing else on its line, even a plain word is one.
fn looks_like_password(word: &str, is_labelled: bool) -> bool {
    let inside = word.get(1..).unwrap_or_default();
    let is_unlike_a_word = inside.contains(|c: char| c.is_ascii_digit() || "#$%&*!+^~".contains(c))
        || inside.contains(|c: char| c.is_ascii_uppercase())
            && inside.contains(|c: char| c.is_ascii_lowercase());
    let is_address = word.contains("://")
        || word
            .split_once('@')
            .is_some_and(|(_, host)| host.contains('.'));
    let is_date = word.contains(['-', '/', ':', '.']) && !word.contains(char::is_alphabetic);
    (6..=80).contains(&word.len())
        && word.is_ascii()
        && word.contains(|c: char| c.is_ascii_alphanumeric())
        && !(is_address || is_date || word.starts_with(['<', '(', '[', '{']) || word.contains("``"))
        && (is_unlike_a_word || is_labelled)
}
