//! One message, prepared for the finders.

use crate::cues::Cues;
use crate::marker;
use std::ops::Range;

/// Only this much of a subject says what the whole message is about. It is looked at for each
/// candidate.
const SUBJECT_BYTES: usize = 300;
/// How the place of a marker begins in [`Scanned::text`].
pub const BLANKED_MARKER: &str = "```````";

pub struct Scanned {
    /// The subject, and then each text, with an empty line between them.
    pub text: String,
    /// The same in lower case, with every place where it is in `text`.
    pub lower: String,
    pub subject: Range<usize>,
    pub links: Vec<Range<usize>>,
    /// Outside the links.
    pub cues: Cues,
}

impl Scanned {
    pub fn new<'a>(subject: &str, texts: impl IntoIterator<Item = &'a str>) -> Self {
        let mut text = subject.to_owned();
        texts
            .into_iter()
            .for_each(|part| text.extend(["\n\n", part]));
        let text = without_markers(text);
        let lower = if text.is_ascii() {
            text.to_ascii_lowercase()
        } else {
            text.chars().map(lower_in_place).collect()
        };
        let links = find_links(&text);
        let cues = Cues::find(&lower, |at| covers(&links, at));
        Self {
            text,
            lower,
            subject: 0..subject.len().min(SUBJECT_BYTES),
            links,
            cues,
        }
    }

    pub fn is_in_link(&self, at: usize) -> bool {
        covers(&self.links, at)
    }

    /// Up to `bytes` of the text before `at`.
    pub fn before(&self, at: usize, bytes: usize) -> &str {
        &self.text[self.text.ceil_char_boundary(at.saturating_sub(bytes))..at]
    }

    pub fn after(&self, at: usize, bytes: usize) -> &str {
        &self.text[at..self.text.floor_char_boundary(at + bytes)]
    }

    /// Whether only bullets, quote marks and table rules share its line.
    pub fn is_alone(&self, place: &Range<usize>) -> bool {
        let is_trim = |c: char| c != '\n' && !c.is_alphanumeric();
        let before = self.before(place.start, 40).trim_end_matches(is_trim);
        let after = self.after(place.end, 40).trim_start_matches(is_trim);
        // A numbered list counts too.
        let before = before
            .trim_end_matches(|c: char| c.is_ascii_digit())
            .trim_end_matches(' ');
        let is_numbered = self.before(place.start, 2).starts_with(['.', ')']);
        let has_number = self
            .before(place.start, 40)
            .trim_end_matches(is_trim)
            .ends_with(|c: char| c.is_ascii_digit());
        (before.is_empty() || before.ends_with('\n'))
            && (is_numbered || !has_number)
            && (after.is_empty() || after.starts_with('\n'))
    }
}

pub fn around(place: &Range<usize>, bytes: usize) -> Range<usize> {
    place.start.saturating_sub(bytes)..place.end + bytes
}

fn covers(places: &[Range<usize>], at: usize) -> bool {
    places
        .get(places.partition_point(|place| place.end <= at))
        .is_some_and(|place| place.contains(&at))
}

fn lower_in_place(c: char) -> char {
    c.to_lowercase()
        .next()
        .filter(|lower| lower.len_utf8() == c.len_utf8())
        .unwrap_or(c)
}

/// A text can be screened twice, and a marker's reference looks like a code.
fn without_markers(text: String) -> String {
    if !text.contains(marker::OPENING) {
        return text;
    }
    let mut parts = text.split(marker::OPENING);
    let mut blanked = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let inside = part.bytes().take(18).position(|byte| byte == b']');
        match inside.filter(|end| {
            part[..*end]
                .bytes()
                .all(|byte| byte == b':' || byte.is_ascii_alphanumeric())
        }) {
            Some(end) => blanked.extend([
                &*"`".repeat(marker::OPENING.len() + end + 1),
                &part[end + 1..],
            ]),
            None => blanked.extend([marker::OPENING, part]),
        }
    }
    blanked
}

fn find_links(text: &str) -> Vec<Range<usize>> {
    let mut links: Vec<Range<usize>> = Vec::new();
    let mut passed = 0;
    for (colon, _) in text.match_indices("://") {
        if colon < passed {
            continue;
        }
        let scheme = text[passed..colon]
            .bytes()
            .rev()
            .take(30)
            .take_while(u8::is_ascii_alphanumeric)
            .count();
        let is_end = |c: char| c.is_whitespace() || "<>\"`|「」（）。，、".contains(c);
        let rest = &text[colon..];
        // In Markdown a link's label can be an address too.
        let end = rest
            .char_indices()
            .find(|(at, c)| is_end(*c) || rest[*at..].starts_with("]("));
        let whole = &rest[..end.map_or(rest.len(), |(at, _)| at)];
        passed = colon + whole.len();
        let link = whole.trim_end_matches(['.', ',', ';', ')', ']', '!', '?', '\'', '*']);
        if scheme > 0 && link.len() > "://".len() {
            links.push(colon - scheme..colon + link.len());
        }
    }
    links
}
