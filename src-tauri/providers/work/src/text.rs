//! Issue text as people see it, and the bounds on an agent's arguments.

use pulldown_cmark::{Event, Options, Parser, Tag};
use serde_json::Value;
use vestibule_mail::{Visible, visible};
use vestibule_protocol::Result;
use vestibule_toolkit::text::{line, one_line};
use vestibule_toolkit::{given, paging};

pub const MAX_NAME_CHARS: usize = 200;
pub const HIDDEN_DROPPED: &str =
    "HTML comments or invisible characters, which people do not see, were left out.";

/// As many names as fit in `room` characters.
pub fn lines(names: &[String], room: usize) -> Vec<Value> {
    paging::within(names.iter().map(|name| line(name).into()), room)
}

pub fn markdown(text: &str) -> Visible {
    // Comments go first: an invisible character inside `-->` keeps one open.
    let uncommented = without_comments(text);
    let seen = visible(&uncommented);
    Visible {
        hidden_dropped: seen.hidden_dropped || uncommented.len() < text.len(),
        ..seen
    }
}

/// A comment opens only in HTML, not in code, and can run on past the end of its block.
fn without_comments(text: &str) -> String {
    let html = Parser::new_ext(text, Options::ENABLE_TABLES)
        .into_offset_iter()
        .filter(|(event, _)| matches!(event, Event::Start(Tag::HtmlBlock) | Event::InlineHtml(_)));
    let (mut kept, mut done) = (String::new(), 0);
    for (_, range) in html {
        let mut from = range.start.max(done);
        while let Some(opening) = text.get(from..range.end).and_then(|html| html.find("<!--")) {
            let start = from + opening;
            kept += text.get(done..start).unwrap_or_default();
            // The dashes that open a comment can also close it, as in `<!-->`.
            let closing = text.get(start..).and_then(|rest| rest.find("-->"));
            done = closing.map_or(text.len(), |closing| start + closing + "-->".len());
            from = done;
        }
    }
    kept + text.get(done..).unwrap_or_default()
}

/// A short argument that may be left out.
pub fn argument<'a>(name: &str, text: &'a Option<String>) -> Result<Option<&'a str>> {
    given(text)
        .map(|text| one_line(name, text, MAX_NAME_CHARS))
        .transpose()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_are_dropped_wherever_a_page_hides_them() {
        for (text, seen) in [
            ("a <!-- x --> b <!-- y --> c", "a  b  c"),
            ("<!--\nx\n\n`y`\n-->\nz", "\nz"),
            ("a\n\n<!-- never closed\n\nx", "a\n\n"),
            ("<div><!--\n\nx\n\n--></div>", "<div></div>"),
            ("<!-- --\u{200b}> x -->b", "b"),
            ("<!-->a", "a"),
            ("a\u{E0041}b", "ab"),
        ] {
            assert_eq!(
                markdown(text),
                Visible {
                    text: seen.to_owned(),
                    hidden_dropped: true
                },
                "{text}"
            );
        }
    }

    #[test]
    fn comments_that_a_page_shows_stay() {
        for text in [
            "Use `<!-- x -->` here.",
            "```html\n<!-- x -->\n```",
            "a \\<!-- x -->",
            "a <!-- b",
        ] {
            assert_eq!(
                markdown(text),
                Visible {
                    text: text.to_owned(),
                    hidden_dropped: false
                }
            );
        }
    }

    #[test]
    fn fuzzed_markdown_only_ever_loses_text() {
        vestibule_fuzz::each_text(
            &[
                "<!--", "-->", "<!-->", "<div>", "</div>", "`", "```", "\n\n", "> ", "- ", "|",
                "a", "\\",
            ],
            |text| {
                let mut original = text.chars();
                assert!(
                    without_comments(text)
                        .chars()
                        .all(|kept| original.any(|c| c == kept)),
                    "{text:?}"
                );
            },
        );
    }
}
