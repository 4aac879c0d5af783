//! Notion does not give Markdown back as it was written, and tags in it can act: one mentions a
//! person, and another moves a page.

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag};
use vestibule_protocol::{Code, Result};

/// They are refused even in code, in case Notion sees code in other places than we do.
const ACTING_TAGS: [&str; 10] = [
    "<page",
    "<database",
    "<mention-",
    "<synced_block",
    "<meeting-notes",
    "<file",
    "<pdf",
    "<image",
    "<video",
    "<audio",
];
/// Those in which Notion spells what Markdown has signs for.
const LAYOUT_TAGS: [&str; 17] = [
    "b",
    "i",
    "s",
    "u",
    "strong",
    "em",
    "del",
    "code",
    "span",
    "br",
    "empty-block",
    "table",
    "colgroup",
    "col",
    "tr",
    "td",
    "th",
];

fn parser(text: &str) -> Parser<'_> {
    Parser::new_ext(
        text,
        Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS,
    )
}

pub fn refuse_what_acts(text: &str) -> Result<()> {
    let lower = text.to_lowercase();
    let is_tag = |(at, tag): (usize, &str)| {
        tag.ends_with('-') || !lower[at + tag.len()..].starts_with(char::is_alphanumeric)
    };
    if let Some(tag) = ACTING_TAGS
        .iter()
        .find(|tag| lower.match_indices(**tag).any(is_tag))
    {
        return Err(Code::BadRequest.saying(format!(
            "Notion would act on `{tag}` in `body`, and could move a page or notify someone. \
             Write a plain link instead."
        )));
    }
    // Notion may find an image where CommonMark sees code or HTML.
    let has_image = |line: &str| line.split_once("![").is_some_and(|it| it.1.contains("]("));
    if text.lines().any(has_image)
        || parser(text).any(|event| matches!(event, Event::Start(Tag::Image { .. })))
    {
        return Err(Code::BadRequest.saying(
            "Notion would load the image in `body` from its address. Write a plain link instead.",
        ));
    }
    Ok(())
}

/// With every `<` outside code escaped, so that it stays text.
pub fn without_tags(text: &str) -> String {
    let code = parser(text).into_offset_iter().filter(|(event, _)| {
        matches!(
            event,
            Event::Code(_) | Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_)))
        )
    });
    let mut code = code.map(|(_, range)| range).peekable();
    let (mut escaped, mut follows_backslash) = (String::new(), false);
    for (at, c) in text.char_indices() {
        while code.next_if(|range| range.end <= at).is_some() {}
        if c == '<' && !follows_backslash && !code.peek().is_some_and(|range| range.contains(&at)) {
            escaped.push('\\');
        }
        escaped.push(c);
        follows_backslash = c == '\\' && !follows_backslash;
    }
    escaped
}

/// The words that a person sees. Each line is a block in Notion, so each is read by itself.
pub fn visible_words(text: &str) -> Vec<String> {
    let (mut seen, mut in_code) = (String::new(), false);
    for line in text.lines().map(str::trim) {
        match line {
            _ if line.starts_with("```") => in_code = !in_code,
            _ if in_code => seen += line,
            _ if line.starts_with('|') && line.chars().all(|c| "|-: ".contains(c)) => {}
            _ if line.starts_with('|') => {
                seen.extend(line.split('|').map(|cell| visible_line(cell) + " "))
            }
            _ => seen += &visible_line(line),
        }
        seen.push(' ');
    }
    seen.split_whitespace().map(str::to_owned).collect()
}

fn visible_line(line: &str) -> String {
    let mut pieces = line.split('<');
    let mut untagged = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let name = piece
            .trim_start_matches('/')
            .split(['>', '/', ' '])
            .next()
            .unwrap_or_default();
        match piece
            .split_once('>')
            .filter(|_| LAYOUT_TAGS.contains(&name) && !untagged.ends_with('\\'))
        {
            Some((_, rest)) if matches!(name, "br" | "td" | "th") => {
                untagged += &format!(" {rest}")
            }
            Some((_, rest)) => untagged += rest,
            None => untagged += &format!("<{piece}"),
        }
    }
    let shown = parser(untagged.trim()).filter_map(|event| match event {
        Event::Text(text) | Event::Code(text) | Event::Html(text) | Event::InlineHtml(text) => {
            Some(text.into_string())
        }
        Event::TaskListMarker(is_done) => Some(format!("[{is_done}] ")),
        _ => None,
    });
    shown.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn other_markup_for_the_same_words_is_no_difference() {
        let written = "##### Plan\n\n* **Bold** a_b [x]\n  * see example.com\n\n| A | B \
            |\n|---|---|\n| 1 | 2 |";
        let stored = "#### Plan\n- <b>Bold</b> a_b \\[x\\]\n\t- see \
            [example.com](http://example.com)\n<table \
            header-row=\"true\">\n<tr><td>A</td><td>B</td></tr>\n<tr><td>1</td><td>2</td></tr>\n</table>";
        assert_eq!(visible_words(written), visible_words(stored));
        for (one, other) in [
            ("Pay -5", "Pay 5"),
            ("- [x] Done", "- [ ] Done"),
            ("\\<b>a", "a"),
        ] {
            assert_ne!(visible_words(one), visible_words(other));
        }
    }

    #[test]
    fn a_tag_stays_text_and_one_that_acts_is_refused() {
        assert_eq!(
            without_tags("a <b> \\<c `<d>` \\\\<e"),
            "a \\<b> \\<c `<d>` \\\\\\<e"
        );
        for text in [
            "<PAGE url=\"x\">",
            "`<mention-user>`",
            "![a](https://example.com/a.png)",
        ] {
            assert_eq!(
                refuse_what_acts(text).unwrap_err().error,
                Code::BadRequest,
                "{text}"
            );
        }
        refuse_what_acts("Name it <filename>.").unwrap();
    }
}
