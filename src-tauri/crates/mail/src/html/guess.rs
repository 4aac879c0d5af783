//! Text that may be HTML or plain, with nothing to say which, as in a calendar event's description.

use std::collections::HashSet;

use crate::{Visible, html_to_text, visible};

/// Tags that people and programs leave open. Any other word in angle brackets is markup only if it
/// is closed.
const LEFT_OPEN: [&str; 9] = ["br", "hr", "wbr", "p", "div", "ul", "ol", "li", "tr"];

/// The text that a person sees. `<TBD>`, `a<b` and Outlook's `<https://…>` are text, not tags.
pub fn text_or_html(source: &str) -> Visible {
    let closed: HashSet<_> = source
        .split("</")
        .skip(1)
        .map(|rest| tag_name(rest).to_ascii_lowercase())
        .collect();
    let mut pieces = source.split('<');
    let mut html = format!(
        "<div style=\"white-space:pre-line\">{}",
        pieces.next().unwrap_or_default()
    );
    let (mut has_markup, mut closers_left) = (
        false,
        source
            .split_once('<')
            .map_or(0, |(_, rest)| rest.matches('>').count()),
    );
    for piece in pieces {
        // What is never closed is no tag, and a parser would drop all the text after it.
        let is_markup = closers_left > 0 && begins_with_markup(piece, &closed);
        closers_left -= piece.matches('>').count();
        has_markup |= is_markup;
        html += if is_markup { "<" } else { "&lt;" };
        html += piece;
    }
    if has_markup || has_entity(source) {
        html_to_text(&html)
    } else {
        visible(source)
    }
}

/// `piece` is what follows a `<`.
fn begins_with_markup(piece: &str, closed: &HashSet<String>) -> bool {
    if piece.starts_with("!--")
        || piece
            .get(..8)
            .is_some_and(|start| start.eq_ignore_ascii_case("!doctype"))
    {
        return true;
    }
    let tag = piece.strip_prefix('/').unwrap_or(piece);
    let name = tag_name(tag).to_ascii_lowercase();
    let inside = tag[name.len()..]
        .split('>')
        .next()
        .unwrap_or_default()
        .to_ascii_lowercase();
    let ends_after_name =
        inside.is_empty() || inside.starts_with(|c: char| c.is_whitespace() || c == '/');
    // A tag that could hide text counts as markup even without its end tag.
    let has_attribute = inside.split_whitespace().any(|word| word == "hidden")
        || inside
            .split('=')
            .skip(1)
            .any(|value| value.trim_start().starts_with(['"', '\'']))
        || ["style=", "src=", "href=", "color="]
            .iter()
            .any(|attribute| inside.contains(attribute));
    let is_bare = inside
        .trim_matches(|c: char| c.is_whitespace() || c == '/')
        .is_empty();
    name.starts_with(|c: char| c.is_ascii_alphabetic())
        && ends_after_name
        && (has_attribute
            || piece.contains('>')
                && (closed.contains(&name) || is_bare && LEFT_OPEN.contains(&&*name)))
}

/// With the colon of Word's `<o:p>`, but not that of an address.
fn tag_name(tag: &str) -> &str {
    let end = tag
        .find(|c: char| !(c.is_ascii_alphanumeric() || matches!(c, '-' | ':')))
        .unwrap_or(tag.len());
    tag[..end].trim_end_matches(':')
}

fn has_entity(source: &str) -> bool {
    let is_name = |name: &str| {
        (2..=8).contains(&name.len()) && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '#')
    };
    source
        .split('&')
        .skip(1)
        .any(|rest| rest.split_once(';').is_some_and(|(name, _)| is_name(name)))
}
