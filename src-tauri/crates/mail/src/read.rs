//! Choosing the parts that a person sees.

use vestibule_protocol::Attachment;

use crate::fields::Fields;
use crate::fold::fold;
use crate::invitation::invitation;
use crate::limits::{MAX_PART_DEPTH, MAX_PARTS};
use crate::mime::{self, Part, is_message, is_text};
use crate::notes::{Notes, Problem};
use crate::plain::{tidy, unflow};
use crate::{Headers, html};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Readable {
    pub headers: Headers,
    /// The whole text.
    pub text: String,
    /// The text with its quoted history folded, when it has any.
    pub folded: Option<String>,
    pub attachments: Vec<Attachment>,
    pub hidden_dropped: bool,
    /// What could not be read, in plain sentences.
    pub problems: Vec<String>,
}

/// Reads an RFC 822 message.
pub fn read(raw: &[u8]) -> Readable {
    let mut reader = Reader::default();
    let (fields, root) = mime::parse(raw, &mut reader.notes);
    // The message's own headers are read even when its parts have spent the budget.
    let mut notes = Notes::default();
    let headers = Headers::from_fields(&fields, &mut notes);
    notes
        .problems
        .into_iter()
        .for_each(|problem| reader.notes.report(problem));
    reader.read(headers, &root)
}

/// Reads a message that the provider has already decoded.
pub fn read_parts(headers: Headers, root: &Part) -> Readable {
    Reader::default().read(headers, root)
}

#[derive(Default)]
struct Reader {
    notes: Notes,
    texts: Vec<String>,
    /// How many texts come before the first enclosed message. Only those are folded.
    own_texts: Option<usize>,
    /// Shown after the texts, wherever their parts stand.
    invitations: Vec<String>,
    attachments: Vec<Attachment>,
    visited: usize,
}

impl Reader {
    fn read(mut self, headers: Headers, root: &Part) -> Readable {
        self.visit(root, true, 0);
        self.own_texts.get_or_insert(self.texts.len());
        self.texts.append(&mut self.invitations);
        let text = self.texts.join("\n\n");
        if text.is_empty() && self.notes.problems.is_empty() {
            self.notes.report(Problem::NoText);
        }
        if !headers.cut_lists.is_empty() {
            self.notes.report(Problem::HeadersTooLarge);
        }
        if text.contains('\u{fffd}') {
            self.notes.report(Problem::BrokenCharacters);
        }
        let (own, enclosed) = self
            .texts
            .split_at(self.own_texts.unwrap_or(self.texts.len()));
        let folded: Vec<_> = own.iter().map(|text| fold(text, &headers)).collect();
        let folded = folded.iter().any(Option::is_some).then(|| {
            let own = folded
                .iter()
                .zip(own)
                .map(|(folded, whole)| folded.as_ref().unwrap_or(whole));
            own.chain(enclosed)
                .map(String::as_str)
                .collect::<Vec<_>>()
                .join("\n\n")
        });
        Readable {
            text,
            folded,
            attachments: self.attachments,
            hidden_dropped: self.notes.hidden_dropped || headers.hidden_dropped,
            problems: self
                .notes
                .problems
                .iter()
                .map(|problem| problem.sentence().into())
                .collect(),
            headers,
        }
    }

    /// A part that is not `shown` can still hold attachments.
    fn visit(&mut self, part: &Part, shown: bool, depth: usize) {
        self.visited += 1;
        // An enclosed message is one part on the wire and three in the tree.
        if self.visited > 3 * MAX_PARTS {
            return self.notes.report(Problem::TooManyParts);
        }
        if depth > MAX_PART_DEPTH {
            return self.notes.report(Problem::NestedTooDeeply);
        }
        let essence = part.essence();
        if matches!(
            &*essence,
            "multipart/encrypted" | "application/pkcs7-mime" | "application/x-pkcs7-mime"
        ) {
            self.notes.report(Problem::Encrypted);
        }
        if let Some(subtype) = essence.strip_prefix("multipart/") {
            let only = match subtype {
                "alternative" => best(&part.children, depth),
                "related" => {
                    best(&part.children, depth).map(|_| root_of_related(&part.children, depth))
                }
                _ => None,
            };
            let (texts_before, had_hidden) = (
                self.texts.len(),
                std::mem::take(&mut self.notes.hidden_dropped),
            );
            for (index, child) in part.children.iter().enumerate() {
                self.visit(
                    child,
                    shown && only.is_none_or(|only| only == index),
                    depth + 1,
                );
            }
            // Where the HTML hides all its text, the plain part would give that text after all.
            let hides_text = self.notes.hidden_dropped;
            self.notes.hidden_dropped |= had_hidden;
            if subtype == "alternative" && shown && self.texts.len() == texts_before && !hides_text
            {
                self.show_plain_instead(&part.children, only);
            }
        } else if is_message(&essence) {
            self.enclosed(part, shown, depth);
        } else if essence == "text/calendar" && (!part.is_attachment || part.text.is_some()) {
            self.calendar(part);
        } else {
            // A text with a file name is an attachment, unless the message has nothing else to
            // show.
            let is_file = part.is_attachment || part.name().is_some();
            let is_body = is_body_type(&essence)
                && !part.is_attachment
                && (!is_file || self.texts.is_empty());
            if is_file || !is_body_type(&essence) && (shown || !essence.contains("html")) {
                self.list(part, &essence);
            }
            if shown && is_body && (part.text.is_some() || !is_file) {
                self.show(part, &essence);
            }
        }
    }

    /// For alternatives of which the chosen one has no text.
    fn show_plain_instead(&mut self, alternatives: &[Part], chosen: Option<usize>) {
        let is_plain = |(index, part): &(usize, &Part)| {
            Some(*index) != chosen
                && part.essence() == "text/plain"
                && !part.is_attachment
                && part.name().is_none()
        };
        let was_read = !self.notes.problems.contains(&Problem::TextMissing);
        let Some((_, plain)) = alternatives
            .iter()
            .enumerate()
            .rfind(is_plain)
            .filter(|_| was_read)
        else {
            return;
        };
        let texts_before = self.texts.len();
        self.show(plain, "text/plain");
        if self.texts.len() > texts_before {
            self.notes.report(Problem::PlainPartUsed);
        }
    }

    /// Mail programs show an invitation beside the text, even when it is one of its alternatives.
    fn calendar(&mut self, part: &Part) {
        let source = self.notes.admit(part.text.as_deref().unwrap_or_default());
        let described = invitation(source, self.texts.is_empty());
        if described.is_none() || part.name().is_some() {
            self.list(part, "text/calendar");
        }
        match described.map(|text| tidy(&self.notes.visible(&text))) {
            Some(text) if self.invitations.contains(&text) => {}
            Some(text) => self.invitations.push(text),
            None => self.notes.report(Problem::InvitationUnreadable),
        }
    }

    fn enclosed(&mut self, part: &Part, shown: bool, depth: usize) {
        let parsed = part
            .text
            .as_deref()
            .filter(|_| part.children.is_empty())
            .map(|raw| {
                let raw = self.notes.admit(raw);
                mime::enclosed(raw.as_bytes(), depth, &mut self.notes)
            });
        let children = parsed.as_ref().unwrap_or(&part.children);
        if part.is_attachment || part.name().is_some() || children.is_empty() {
            self.list(part, &part.essence());
        }
        if shown && !children.is_empty() {
            self.own_texts.get_or_insert(self.texts.len());
            self.texts
                .push("---------- Enclosed message ----------".into());
            children
                .iter()
                .for_each(|child| self.visit(child, true, depth + 1));
        }
    }

    fn show(&mut self, part: &Part, essence: &str) {
        let Some(source) = &part.text else {
            if part.size > 0 {
                self.notes.report(Problem::TextMissing);
            }
            return;
        };
        let source = self.notes.admit(source);
        let text = if essence == "text/html" {
            html::to_text(source, &mut self.notes)
        } else {
            let text = self.notes.visible(source);
            let fields = Fields::from_pairs([("type", part.media_type.as_str())]);
            let media_type = fields.content_type("type", &mut self.notes);
            let says = |name, value: &str| {
                media_type
                    .as_ref()
                    .and_then(|t| t.attribute(name))
                    .is_some_and(|v| v.eq_ignore_ascii_case(value))
            };
            tidy(&if says("format", "flowed") {
                unflow(&text, says("delsp", "yes"))
            } else {
                text
            })
        };
        if !text.is_empty() {
            self.texts.push(text);
        }
    }

    fn list(&mut self, part: &Part, essence: &str) {
        let name = Some(self.notes.visible_line(part.name().unwrap_or_default()))
            .filter(|name| !name.is_empty());
        let media_type = self.notes.visible_line(essence);
        self.attachments.push(Attachment {
            name: name.unwrap_or_else(|| "noname".into()),
            media_type,
            size: part.size,
        });
    }
}

/// Text that is shown in place. Cards and the like are files.
fn is_body_type(essence: &str) -> bool {
    match essence.strip_prefix("text/") {
        Some(subtype) => matches!(
            subtype,
            "plain" | "html" | "enriched" | "markdown" | "rfc822-headers"
        ),
        None => is_text(essence),
    }
}

/// The last of the richest alternatives, if any has text.
fn best(alternatives: &[Part], depth: usize) -> Option<usize> {
    let ranked = alternatives
        .iter()
        .enumerate()
        .map(|(index, part)| (richness(part, depth + 1), index));
    ranked
        .max()
        .filter(|(richness, _)| *richness > 0)
        .map(|(_, index)| index)
}

/// The first part with text; the others are what it refers to.
fn root_of_related(parts: &[Part], depth: usize) -> usize {
    parts
        .iter()
        .position(|part| richness(part, depth + 1) > 0)
        .unwrap_or(0)
}

/// HTML counts even when it was not fetched: the plain part may say something that nobody sees.
fn richness(part: &Part, depth: usize) -> u8 {
    match &*part.essence() {
        _ if part.is_attachment || depth > MAX_PART_DEPTH => 0,
        "text/html" => 3,
        "text/plain" => 2,
        essence if is_body_type(essence) => 1,
        _ => part
            .children
            .iter()
            .map(|child| richness(child, depth + 1))
            .max()
            .unwrap_or(0),
    }
}
