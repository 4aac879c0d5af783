//! Comparing a text that Gmail's MCP server stored with the approved one. Two changes are Google's
//! known habit: its redirect around a link, and its quote of the original below a reply.

use url::Url;

const REDIRECT: &str = "https://www.google.com/url?q=";
const REDIRECT_END: &str = "&sa=E";
const QUOTE_OPENINGS: [&str; 2] = ["<div class=\"gmail_extra\"", "<div class=\"gmail_quote"];
/// All the markup that Google puts around plain text. None of it can hide anything.
const PLAIN_TAGS: [&str; 9] = [
    "html",
    "/html",
    "body",
    "/body",
    "div",
    "div dir=\"auto\"",
    "div dir=\"ltr\"",
    "/div",
    "/a",
];

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Changes {
    pub wraps_links: bool,
    pub has_quote: bool,
}

/// `None` if `stored` differs in any other way.
pub fn compare_text(approved: &str, stored: &str, is_reply: bool) -> Option<Changes> {
    let stored = stored.replace("\r\n", "\n");
    let (wraps_links, rest) = after(approved, &stored)?;
    let has_quote = !rest.trim().is_empty();
    (!has_quote || is_reply && is_quote(rest)).then_some(Changes {
        wraps_links,
        has_quote,
    })
}

pub fn compare_html(approved: &str, stored: &str, is_reply: bool) -> Option<Changes> {
    let quote_at = QUOTE_OPENINGS
        .iter()
        .filter_map(|opening| stored.find(opening))
        .min();
    let (own, quote) = stored.split_at(quote_at.filter(|_| is_reply).unwrap_or(stored.len()));
    let has_quote = !quote.is_empty();
    if has_quote
        && !text_of(quote.rsplit_once("</blockquote>")?.1)?
            .0
            .trim()
            .is_empty()
    {
        return None;
    }
    let (text, wraps_targets) = text_of(own)?;
    // HTML has no runs of spaces to compare.
    let words = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    let changes = compare_text(&words(approved), &words(&text), false)?;
    Some(Changes {
        wraps_links: changes.wraps_links || wraps_targets,
        has_quote,
    })
}

/// What follows the approved text in `stored`, and whether one of its links is wrapped there.
fn after<'a>(approved: &str, mut stored: &'a str) -> Option<(bool, &'a str)> {
    let (mut approved, mut wraps_links) = (approved.trim_end(), false);
    while let Some(next) = approved.chars().next() {
        let unwrapped = wrapped_link(stored).and_then(|(target, rest)| {
            Some((
                spellings(&target).find_map(|link| approved.strip_prefix(link))?,
                rest,
            ))
        });
        wraps_links |= unwrapped.is_some();
        (approved, stored) = match unwrapped {
            Some(rests) => rests,
            None => (approved.strip_prefix(next)?, stored.strip_prefix(next)?),
        };
    }
    Some((wraps_links, stored))
}

/// Where the redirect at the start of `text` leads, and the text after it.
fn wrapped_link(text: &str) -> Option<(String, &str)> {
    let word = text
        .strip_prefix(REDIRECT)
        .and(text.split_whitespace().next())?;
    let (link, rest) = text.split_at(word.find(REDIRECT_END)? + REDIRECT_END.len());
    let url = Url::parse(link).ok()?;
    let pairs: Vec<_> = url.query_pairs().collect();
    let is_usual = pairs
        .iter()
        .map(|(name, _)| name)
        .eq(["q", "source", "ust", "sa"]);
    Some((pairs.first().filter(|_| is_usual)?.1.to_string(), rest))
}

/// Google gives a scheme to a bare domain or address.
fn spellings(target: &str) -> impl Iterator<Item = &str> {
    let schemes = ["", "http://", "https://", "mailto:"].into_iter();
    schemes
        .filter_map(|scheme| target.strip_prefix(scheme))
        .filter(|link| !link.is_empty())
}

/// A line that names the author, which may be wrapped once, and then only quoted lines.
fn is_quote(text: &str) -> bool {
    let lines = || text.lines().filter(|line| !line.trim().is_empty());
    let heading: Vec<_> = lines().take_while(|line| !line.starts_with('>')).collect();
    text.starts_with('\n')
        && heading.len() <= 2
        && heading.len() < lines().count()
        && heading.concat().contains('@')
        && heading.concat().trim_end().ends_with(':')
        && lines()
            .skip(heading.len())
            .all(|line| line.starts_with('>'))
}

/// The text of HTML that has only Google's own markup and links that lead where they say, and
/// whether one of those goes through the redirect.
fn text_of(html: &str) -> Option<(String, bool)> {
    let decoded = |text| html_escape::decode_html_entities(text).into_owned();
    let mut pieces = html.split('<');
    let (mut text, mut wraps_links) = (decoded(pieces.next()?), false);
    for piece in pieces {
        let (tag, content) = piece.split_once('>')?;
        let content = decoded(content);
        if let Some(attributes) = tag.strip_prefix("a href=\"") {
            let href = decoded(
                attributes
                    .strip_suffix('"')
                    .filter(|href| !href.contains('"'))?,
            );
            let unwrapped = wrapped_link(&href).filter(|(_, rest)| rest.is_empty());
            wraps_links |= unwrapped.is_some();
            let target = unwrapped.map_or_else(|| href.clone(), |(target, _)| target);
            (href == content || spellings(&target).any(|link| link == content)).then_some(())?;
        } else if tag.trim_end_matches(['/', ' ']) == "br" {
            text.push('\n');
        } else if !PLAIN_TAGS.contains(&tag) {
            return None;
        }
        text.push_str(&content);
    }
    Some((text, wraps_links))
}

#[cfg(test)]
mod tests {
    use super::*;

    const APPROVED: &str = "See example.org, or https://example.org/a?b=17.\n\nThanks & bye";
    const HEADING: &str = "On Mon, 4 Jan 2027, Billing <billing@example.org> wrote:";

    fn wrapped(target: &str) -> String {
        let target: String = url::form_urlencoded::byte_serialize(target.as_bytes()).collect();
        format!("{REDIRECT}{target}&source=gmail&ust=1790000000&sa=E")
    }

    fn changes(wraps_links: bool, has_quote: bool) -> Option<Changes> {
        Some(Changes {
            wraps_links,
            has_quote,
        })
    }

    #[test]
    fn only_the_two_known_changes_pass_in_plain_text() {
        let with = |second| {
            format!(
                "See {}, or {}.\r\n\r\nThanks & bye",
                wrapped("http://example.org"),
                wrapped(second)
            )
        };
        let quoted = format!("{APPROVED}\n\n{HEADING}\n> Is it paid?\n>\n");
        for (stored, is_reply, expected) in [
            (format!("{APPROVED}\n"), false, changes(false, false)),
            (
                with("https://example.org/a?b=17"),
                false,
                changes(true, false),
            ),
            (quoted.clone(), true, changes(false, true)),
            (quoted.clone(), false, None),
            (format!("{quoted}And pay twice."), true, None),
            (format!("{APPROVED}\n\nSent by an agent"), true, None),
            (with("https://example.org/a?b\u{17}"), false, None),
            (with("https://example.net/a?b=17"), false, None),
            (APPROVED.replace(" & bye", ""), false, None),
        ] {
            assert_eq!(
                compare_text(APPROVED, &stored, is_reply),
                expected,
                "{stored}"
            );
        }
    }

    #[test]
    fn html_may_hide_nothing_and_its_links_lead_where_they_say() {
        let page = |own: &str, rest: &str| {
            format!("<html><body><div dir=\"auto\">{own}</div>{rest}</body></html>")
        };
        let own = APPROVED.replace('&', "&amp;").replace('\n', "<br/>");
        let linked = |target| {
            own.replacen(
                "example.org",
                &format!(
                    "<a href=\"{}\">example.org</a>",
                    wrapped(target).replace('&', "&amp;")
                ),
                1,
            )
        };
        let quote = "<div class=\"gmail_extra\">On Monday:<blockquote>Paid?</blockquote></div>";
        for (stored, expected) in [
            (page(&own, ""), changes(false, false)),
            (
                page(&linked("http://example.org"), quote),
                changes(true, true),
            ),
            (page(&linked("http://example.net"), ""), None),
            (page(&own, &format!("{quote}More")), None),
            (page(&own, "<img src=\"https://example.com/pixel\">"), None),
            (page(&format!("<div hidden>{own}</div>"), ""), None),
        ] {
            assert_eq!(compare_html(APPROVED, &stored, true), expected, "{stored}");
        }
    }
}
