//! Linear does not give Markdown back as it was written. It has tags of its own for references and
//! files, and it respells bullets, escapes and links.

use crate::WEB;
use pulldown_cmark::{CowStr, Event, Options, Parser, Tag, TagEnd, TextMergeStream};
use serde_json::Value;
use url::Url;

const UPLOADS: &str = "https://uploads.linear.app/";

/// From a tag's attributes and content to the Markdown that it stands for.
type Untag = fn(&str, &str) -> Option<String>;

/// The text with Linear's tags as the Markdown that makes them. A tag that is not what it claims
/// stays.
pub fn as_written(text: &str) -> String {
    let tags: [(&str, Untag); 4] = [
        ("issue", issue),
        ("pull-request", pull_request),
        ("linear-image", image),
        ("linear-embed", embed),
    ];
    unsigned(
        &tags
            .into_iter()
            .fold(text.to_owned(), |text, (name, untag)| {
                replace_tags(&text, name, untag)
            }),
    )
}

pub fn has_embeds(text: &str) -> bool {
    text.contains("</linear-embed>")
}

fn replace_tags(text: &str, name: &str, untag: Untag) -> String {
    let (opening, closing) = (format!("<{name}"), format!("</{name}>"));
    let mut pieces = text.split(&opening);
    let mut written = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let replaced = piece
            .split_once(&closing)
            .filter(|_| piece.starts_with([' ', '>']))
            .and_then(|(tag, rest)| {
                let (attributes, content) = tag.split_once('>')?;
                Some(untag(attributes, content)? + rest)
            });
        written += &replaced.unwrap_or_else(|| format!("{opening}{piece}"));
    }
    written
}

fn href(attributes: &str) -> Option<&str> {
    attributes.split_once("href=\"")?.1.split('"').next()
}

fn issue(attributes: &str, id: &str) -> Option<String> {
    reference(href(attributes)?).filter(|linked| linked == id)
}

/// The tag links to Linear's own page for the pull request.
fn pull_request(attributes: &str, name: &str) -> Option<String> {
    let (repository, number) = name.split_once('#')?;
    let address = format!("https://github.com/{repository}/pull/{number}");
    let is_own_link = href(attributes)
        .is_some_and(|link| link.starts_with(&format!("{WEB}/")) || link == address);
    (is_own_link && reference(&address)? == name).then_some(address)
}

fn image(_: &str, json: &str) -> Option<String> {
    let attributes = &serde_json::from_str::<Value>(json).ok()?["attrs"];
    let alt = attributes["alt"]
        .as_str()
        .or(attributes["title"].as_str())
        .unwrap_or_default();
    Some(format!("!{}", link(alt, attributes["src"].as_str()?)?))
}

fn embed(_: &str, json: &str) -> Option<String> {
    let embed: Value = serde_json::from_str(json).ok()?;
    let address = ["href", "src", "url"]
        .iter()
        .find_map(|key| embed[key].as_str())?;
    link(
        embed["name"].as_str().unwrap_or(&unsigned(address)),
        address,
    )
}

fn link(words: &str, address: &str) -> Option<String> {
    let words = words
        .replace('\\', "\\\\")
        .replace('[', "\\[")
        .replace(']', "\\]");
    Some(format!("[{words}](<{}>)", Url::parse(address).ok()?))
}

/// Each read signs the address of an upload anew, and whoever has that signature can fetch the
/// file.
fn unsigned(text: &str) -> String {
    let mut pieces = text.split(UPLOADS);
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let end = piece
            .find(|c: char| c.is_whitespace() || ")]>\"".contains(c))
            .unwrap_or(piece.len());
        plain.extend([
            UPLOADS,
            piece[..end].split('?').next().unwrap_or_default(),
            &piece[end..],
        ]);
    }
    plain
}

/// What Linear shows in place of a link to an issue or a pull request: `ENG-12` or `owner/repo#12`.
fn reference(address: &str) -> Option<String> {
    let url = Url::parse(address)
        .ok()
        .filter(|url| url.scheme() == "https" && url.fragment().is_none())?;
    match (
        url.domain()?,
        &url.path_segments()?
            .filter(|step| !step.is_empty())
            .collect::<Vec<_>>()[..],
    ) {
        ("linear.app", [_, "issue", id] | [_, "issue", id, _]) => Some((*id).to_owned()),
        ("github.com", [owner, name, "pull", number]) if number.parse::<u64>().is_ok() => {
            Some(format!("{owner}/{name}#{number}"))
        }
        _ => None,
    }
}

/// Whether the two say the same and link to the same places.
pub fn reads_the_same(approved: &str, stored: &str) -> bool {
    reading(&as_written(approved)) == reading(&as_written(stored))
}

#[derive(PartialEq)]
enum Piece<'a> {
    /// With the target of the link that it is in.
    Words(String, Option<CowStr<'a>>),
    Image(CowStr<'a>),
    Other(Event<'a>),
}

fn reading(text: &str) -> Vec<Piece<'_>> {
    let options =
        Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    let (mut pieces, mut target) = (Vec::new(), None);
    for event in TextMergeStream::new(Parser::new_ext(text, options)) {
        match event {
            Event::Start(Tag::Link { dest_url, .. }) => target = Some(dest_url),
            Event::End(TagEnd::Link) => target = None,
            Event::Start(Tag::Image { dest_url, .. }) => pieces.push(Piece::Image(dest_url)),
            Event::Text(words) => add_words(&mut pieces, &words, target.clone()),
            other => pieces.extend(
                [Piece::Other(other)].into_iter().chain(
                    target
                        .clone()
                        .map(|it| Piece::Words(String::new(), Some(it))),
                ),
            ),
        }
    }
    pieces
}

fn add_words<'a>(pieces: &mut Vec<Piece<'a>>, words: &str, target: Option<CowStr<'a>>) {
    let spells_out = |target: &str| {
        ["", "http://", "https://", "mailto:"]
            .iter()
            .any(|it| target.strip_prefix(it) == Some(words))
    };
    let (words, target) = match target {
        Some(target) if let Some(reference) = reference(&target) => (reference, None),
        // Linear makes a link of each bare address.
        Some(target) if !spells_out(&target) => (words.to_owned(), Some(target)),
        _ => (
            words
                .split_inclusive(|c: char| c.is_whitespace() || c == '(')
                .map(with_reference)
                .collect(),
            None,
        ),
    };
    // Linear merges neighbouring links to one place, with the space between them.
    if let [
        ..,
        Piece::Words(before, Some(first)),
        Piece::Words(space, None),
    ] = &mut pieces[..]
        && space.trim().is_empty()
        && target.as_ref() == Some(first)
    {
        before.push_str(space);
        pieces.pop();
    }
    match pieces.last_mut() {
        Some(Piece::Words(before, same)) if *same == target => before.push_str(&words),
        _ => pieces.push(Piece::Words(words, target)),
    }
}

fn with_reference(word: &str) -> String {
    let address = word.trim_end_matches(|c: char| c.is_whitespace() || ".,;:!?)".contains(c));
    reference(address).map_or_else(
        || word.to_owned(),
        |reference| reference + &word[address.len()..],
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    const PULL: &str = "https://github.com/example/site/pull/162";
    const PULL_TAG: &str = "<pull-request id=\"1\" \
        href=\"https://linear.app/s/review/x\">example/site#162</pull-request>";

    #[test]
    fn only_a_tag_that_links_to_its_own_text_is_a_written_reference() {
        let tag = |address: &str| format!("See <issue id=\"1\" href=\"{address}\">ENG-1</issue>.");
        assert_eq!(
            as_written(&tag("https://linear.app/studio/issue/ENG-1/a-title")),
            "See ENG-1."
        );
        for other in [
            "https://linear.app/studio/issue/ENG-12",
            "https://linear.app.example.com/s/issue/ENG-1",
        ] {
            assert_eq!(as_written(&tag(other)), tag(other));
        }
        assert_eq!(as_written("<issue <issue a>"), "<issue <issue a>");
    }

    #[test]
    fn pull_requests_and_files_read_as_markdown_without_signatures() {
        assert_eq!(
            as_written(&format!("Fixed in {PULL_TAG}.")),
            format!("Fixed in {PULL}.")
        );
        let image = r#"<linear-image>{"type":"image","attrs":{"src":"https://uploads.linear.app/a/b?signature=x","alt":"Form"}}</linear-image>"#;
        let file = r#"<linear-embed node-type="file">{"href":"https://uploads.linear.app/c?signature=y","name":"log.txt"}</linear-embed>"#;
        assert_eq!(
            as_written(image),
            "![Form](<https://uploads.linear.app/a/b>)"
        );
        assert_eq!(
            as_written(file),
            "[log.txt](<https://uploads.linear.app/c>)"
        );
    }

    #[test]
    fn markdown_is_the_same_if_it_reads_the_same() {
        let same = |stored| reads_the_same("- one_two\n- __b__ [c](https://example.com)", stored);
        assert!(same("* one\\_two\n* **b** [c](<https://example.com>)"));
        assert!(!same("* one_two\n* **b** [c](https://example.net)"));
        assert!(!same("* one_two\n* b [c](https://example.com)"));
        assert!(!same("* one_two\n* **b** c"));

        for written in [
            PULL.to_owned(),
            format!("<{PULL}>"),
            format!("[the fix]({PULL})"),
            "example/site#162".to_owned(),
        ] {
            assert!(
                reads_the_same(
                    &format!("Fixed ({written})."),
                    &format!("Fixed ({PULL_TAG}).")
                ),
                "{written}"
            );
        }
        assert!(!reads_the_same(&format!("{PULL}0"), PULL_TAG));
        assert!(reads_the_same(
            "At https://example.com/a.",
            "At [https://example.com/a](<https://example.com/a>)."
        ));
        assert!(reads_the_same(
            "[a](https://example.com) [b](https://example.com)",
            "[a b](https://example.com)"
        ));
        assert!(!reads_the_same(
            "[a](https://example.com) [b](https://example.net)",
            "[a b](https://example.com)"
        ));
    }

    #[test]
    fn fuzzed_text_reads_the_same_as_itself_and_never_grows() {
        vestibule_fuzz::each_text(
            &[
                "<issue ",
                "id=\"1\" ",
                "href=\"https://linear.app/a/issue/ENG-1/b\"",
                ">",
                "ENG-1",
                "</issue>",
                "<",
                PULL_TAG,
                UPLOADS,
                "?",
            ],
            |text| {
                assert!(
                    reads_the_same(text, text) && as_written(text).len() <= text.len(),
                    "{text:?}"
                )
            },
        );
    }
}
