//! What could be a code or a token, going by its characters alone.

use std::ops::Range;

const MAX_GROUPS: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// Perhaps in groups.
    Digits(usize),
    /// Letters with digits, or capitals in equal groups.
    Mixed,
    /// One word, which could as well be shouted.
    Capitals,
    /// Too long to be typed.
    Token,
}

pub fn is_digit(c: char) -> bool {
    c.is_ascii_digit()
        || matches!(c, '０'..='９' | '٠'..='٩' | '۰'..='۹' | '०'..='९' | '০'..='৯' | '๐'..='๙')
}

pub fn is_code_char(c: char) -> bool {
    c.is_ascii_alphabetic() || is_digit(c)
}

/// Whether it is more like a machine's output than like words, which change between letters and
/// digits, or from small letters to capitals, only now and then.
pub fn looks_random(text: &str) -> bool {
    let changes = text.as_bytes().windows(2).filter(|pair| {
        let (a, b) = (pair[0], pair[1]);
        a.is_ascii_alphanumeric()
            && b.is_ascii_alphanumeric()
            && (a.is_ascii_digit() != b.is_ascii_digit()
                || a.is_ascii_lowercase() && b.is_ascii_uppercase())
    });
    let changes = changes.count();
    // Up to 20 digits are an id.
    let is_unspeakable = |part: &str| {
        part.len() >= 16
            && (part.len() > 20 || part.contains(char::is_alphabetic))
            && part
                .bytes()
                .filter(|byte| b"aeiouAEIOU".contains(byte))
                .count()
                * 4
                < part.len()
    };
    (changes >= 2 && changes * 8 >= text.len())
        || changes >= 8
        || text.split(['-', '_']).any(is_unspeakable)
}

fn runs(text: &str) -> Vec<Range<usize>> {
    let (mut runs, mut start) = (Vec::new(), None);
    for (at, c) in text.char_indices().chain([(text.len(), ' ')]) {
        match (start, is_code_char(c)) {
            (None, true) => start = Some(at),
            (Some(from), false) => {
                runs.push(from..at);
                start = None;
            }
            _ => {}
        }
    }
    runs
}

/// Each candidate's place and shape.
pub fn candidates(text: &str) -> Vec<(Range<usize>, Shape)> {
    let (runs, mut found, mut next) = (runs(text), Vec::new(), 0);
    while let Some(first) = runs.get(next) {
        let count = group_count(text, &runs[next..]);
        let place = first.start..runs[next + count - 1].end;
        found.extend(shape(text, &runs[next..next + count]).map(|shape| (place, shape)));
        next += count;
    }
    found
}

/// How many of `runs` belong together, as in `123 456`, `ABCD-EFGH` or one digit in each cell of a
/// table.
fn group_count(text: &str, runs: &[Range<usize>]) -> usize {
    let joins = |pair: &[Range<usize>]| {
        let (a, gap, b) = (
            &text[pair[0].clone()],
            &text[pair[0].end..pair[1].start],
            &text[pair[1].clone()],
        );
        let is_single = |run: &str| {
            run.chars().nth(1).is_none() && !run.starts_with(|c: char| c.is_ascii_lowercase())
        };
        let is_short_number =
            |run: &str| run.chars().take(6).count() < 6 && run.chars().all(is_digit);
        match gap {
            "-" | "‑" | "–" | "_" => {
                !is_word(a) && !is_word(b) || a.len() == b.len() && !(is_word(a) && is_word(b))
            }
            _ if is_single(a) && is_single(b) => {
                gap.len() <= 8 && gap.chars().all(|c| c.is_whitespace() || "|│>".contains(c))
            }
            " " | "\u{a0}" | "\u{2009}" | "\u{202f}" | " - " => {
                is_short_number(a) && is_short_number(b) && a.len() > 1 && b.len() > 1
            }
            _ => false,
        }
    };
    1 + runs
        .windows(2)
        .take(MAX_GROUPS)
        .take_while(|pair| joins(pair))
        .count()
}

fn is_word(run: &str) -> bool {
    run.len() > 1
        && run.as_bytes()[0].is_ascii_alphabetic()
        && run.bytes().skip(1).all(|byte| byte.is_ascii_lowercase())
}

fn shape(text: &str, groups: &[Range<usize>]) -> Option<Shape> {
    let (first, last) = (groups.first()?, groups.last()?);
    let whole = &text[first.start..last.end];
    if whole.len() < 4 || (groups.len() == 1 && is_word(whole) && whole.len() < 16) {
        return None;
    }
    let lengths: Vec<_> = groups
        .iter()
        .map(|group| text[group.clone()].chars().count())
        .collect();
    let (length, digits) = (
        lengths.iter().sum::<usize>(),
        whole.chars().filter(|c| is_digit(*c)).count(),
    );
    let is_even = lengths.iter().all(|each| *each == lengths[0]);
    let is_capitals = !whole.contains(|c: char| c.is_ascii_lowercase());
    match (length, lengths.as_slice()) {
        (4..=12, _) if digits == length && is_even => Some(Shape::Digits(length)),
        (7 | 8, [3, 4] | [4, 3] | [3, 2, 3]) if digits == length => Some(Shape::Digits(length)),
        (13..=32, _) if digits == length && is_even && groups.len() > 1 => Some(Shape::Token),
        _ if digits == length => None,
        // A sender's initial, as in G-123456.
        (5..=10, [1 | 2, rest]) if digits == *rest => Some(Shape::Digits(digits)),
        (6..=40, [3..=6, _, ..]) if is_even && (is_capitals || digits > 0) => Some(Shape::Mixed),
        (4..=15, [_] | [1, ..]) if is_even && digits > 0 && (is_capitals || length > 5) => {
            Some(Shape::Mixed)
        }
        (5..=12, [_] | [1, ..]) if is_even && is_capitals => Some(Shape::Capitals),
        (6..=15, [_]) if looks_random(whole) => Some(Shape::Mixed),
        (16.., _) if looks_random(whole) => Some(Shape::Token),
        _ => None,
    }
}
