//! Markdown does not round-trip: references and images come back as tags, and bare addresses as
//! links.

use serde_json::json;

use super::Workspace;
use crate::secrets::random;

impl Workspace {
    pub(super) fn marked_up(&self, text: &str) -> String {
        let pieces = text.split_inclusive(char::is_whitespace).map(|piece| {
            let word =
                piece.trim_end_matches(|last: char| last.is_whitespace() || ".,;!?".contains(last));
            let whole = image(word)
                .or_else(|| self.pull_request(word))
                .or_else(|| link(word));
            whole.map_or_else(
                || self.with_issue_tags(piece),
                |tag| piece.replacen(word, &tag, 1),
            )
        });
        pieces.collect()
    }

    fn with_issue_tags(&self, text: &str) -> String {
        let is_boundary = |letter: char| !letter.is_alphanumeric() && !"-/".contains(letter);
        let pieces = text.split_inclusive(is_boundary).map(|piece| {
            let word = piece.trim_end_matches(is_boundary);
            let plausible =
                word.contains('-') && word.ends_with(|last: char| last.is_ascii_digit());
            if !plausible || !self.issues.iter().any(|issue| issue.id == word) {
                return piece.to_owned();
            }
            let tag = format!(
                "<issue id=\"{}\" href=\"{}\">{word}</issue>",
                self.uuid(word),
                self.issue_url(word)
            );
            piece.replacen(word, &tag, 1)
        });
        pieces.collect()
    }

    /// As in a workspace that is linked to GitHub.
    fn pull_request(&self, word: &str) -> Option<String> {
        let (repository, number) = word
            .strip_prefix("https://github.com/")?
            .split_once("/pull/")?;
        let (number, id) = (number.parse::<u64>().ok()?, self.uuid(word));
        let page = format!("https://linear.app/{}/review/{}", self.key, &id[..8]);
        Some(format!(
            "<pull-request id=\"{id}\" href=\"{page}\">{repository}#{number}</pull-request>"
        ))
    }
}

/// The address of an upload is signed anew for each read.
fn image(word: &str) -> Option<String> {
    let (alt, address) = word
        .strip_prefix("![")?
        .strip_suffix(')')?
        .split_once("](")?;
    let source = match address.trim_matches(['<', '>']) {
        upload if upload.starts_with("https://uploads.linear.app/") => {
            format!("{upload}?signature={}", random(24))
        }
        elsewhere => elsewhere.into(),
    };
    Some(format!(
        "<linear-image>{}</linear-image>",
        json!({"type": "image", "attrs": {"src": source, "alt": alt}})
    ))
}

fn link(word: &str) -> Option<String> {
    word.starts_with("https://")
        .then(|| format!("[{word}](<{word}>)"))
}
