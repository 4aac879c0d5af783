//! Comparing what a provider stored with what was approved.

use vestibule_protocol::Mailbox;

use crate::compose::{Outgoing, header_text};
use crate::mime::{self, Part};
use crate::notes::Notes;
use crate::plain::{one_line, unix_lines};

/// Which of "from", "to", "cc", "bcc", "subject", "body", "html", "reply headers" and "attachments"
/// differ. Empty means exactly as approved, whatever the encoding.
pub fn differences(draft: &Outgoing, stored_raw: &[u8]) -> Vec<&'static str> {
    let notes = &mut Notes::default();
    let (fields, root) = mime::parse(stored_raw, notes);
    let is_whole = notes.problems.is_empty();
    let once = |name| !fields.is_repeated(name);
    let [from, to, cc, bcc, reply_to] =
        ["from", "to", "cc", "bcc", "reply-to"].map(|name| fields.mailboxes(name, notes));

    let mut leaves = Vec::new();
    collect_leaves(&root, &mut leaves);
    let is_text = |part: &Part, essence: &str| {
        part.essence() == essence && !part.is_attachment && part.name().is_none()
    };
    let holds_only = |essence: &str, approved: &str| {
        let stored = leaves.iter().filter(|part| is_text(part, essence));
        stored
            .map(|part| part.text.as_deref().map(normalised))
            .eq([Some(normalised(approved))])
    };
    // In any other container, a reader would be shown both parts.
    let is_one_message = leaves.len() < 2 || has_alternative(&root);

    let same = [
        (
            "from",
            once("from")
                && matches!(
                    &from[..], [one] if one.address.eq_ignore_ascii_case(&draft.from.address)
                ),
        ),
        ("to", once("to") && comparable(&to) == comparable(&draft.to)),
        ("cc", once("cc") && comparable(&cc) == comparable(&draft.cc)),
        ("bcc", bcc.is_empty()),
        (
            "subject",
            once("subject")
                && fields.text("subject", notes) == one_line(&header_text(&draft.subject)),
        ),
        (
            "body",
            is_whole
                && is_one_message
                && once("content-type")
                && holds_only("text/plain", &draft.text),
        ),
        ("html", holds_only("text/html", &draft.html_twin())),
        (
            "reply headers",
            once("in-reply-to")
                && once("references")
                && comparable(&reply_to) == comparable(draft.reply_to.as_slice())
                && fields.ids("in-reply-to", notes) == draft.written_in_reply_to()
                && fields.ids("references", notes) == draft.written_references(),
        ),
        (
            "attachments",
            leaves
                .iter()
                .all(|part| is_text(part, "text/plain") || is_text(part, "text/html")),
        ),
    ];
    same.into_iter()
        .filter(|(_, same)| !same)
        .map(|(name, _)| name)
        .collect()
}

fn collect_leaves<'a>(part: &'a Part, leaves: &mut Vec<&'a Part>) {
    if part.essence().starts_with("multipart/") {
        part.children
            .iter()
            .for_each(|child| collect_leaves(child, leaves));
    } else {
        leaves.push(part);
    }
}

fn has_alternative(part: &Part) -> bool {
    (part.essence() == "multipart/alternative" && part.children.len() > 1)
        || part.children.iter().any(has_alternative)
}

fn normalised(text: &str) -> String {
    unix_lines(text).trim_end_matches('\n').into()
}

fn comparable(mailboxes: &[Mailbox]) -> Vec<(String, String)> {
    let name =
        |mailbox: &Mailbox| one_line(&header_text(mailbox.name.as_deref().unwrap_or_default()));
    let mut entries: Vec<_> = mailboxes
        .iter()
        .map(|one| (one.address.to_ascii_lowercase(), name(one)))
        .collect();
    entries.sort();
    entries
}
