//! What reading one message has found so far, and what it may still spend.

use crate::limits::{
    MAX_DECODED_BYTES, MAX_HEADER_BYTES, MAX_HTML_LINES, MAX_HTML_NODES, MAX_PARTS,
    MAX_STYLE_STEPS, MAX_TEXT_BYTES,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Problem {
    MessageTooLarge,
    TooManyParts,
    NestedTooDeeply,
    HeadersTooLarge,
    NoHeaders,
    BrokenStructure,
    BrokenEncoding,
    BrokenCharacters,
    TextTooLarge,
    TextMissing,
    Encrypted,
    HtmlTooComplex,
    StylesNotApplied,
    PlainPartUsed,
    NoText,
    InvitationUnreadable,
}

impl Problem {
    pub(crate) fn sentence(self) -> &'static str {
        match self {
            Self::MessageTooLarge => "The message is too large; only its beginning was read.",
            Self::TooManyParts => "The message has too many parts; the later ones were not read.",
            Self::NestedTooDeeply => "Some parts are nested too deeply and were not read.",
            Self::HeadersTooLarge => "Some headers are too long and were cut short.",
            Self::NoHeaders => "The message has no headers.",
            Self::BrokenStructure => {
                "The message is cut off or its structure is damaged; parts may be missing."
            }
            Self::BrokenEncoding => {
                "The encoding of a part is damaged; some of its text may be wrong or missing."
            }
            Self::BrokenCharacters => {
                "Some characters could not be decoded and are shown as \u{fffd}."
            }
            Self::TextTooLarge => "The text is too long; only its beginning was read.",
            Self::TextMissing => "A text part was not available and is left out.",
            Self::Encrypted => {
                "The content is encrypted or wrapped in S/MIME, and cannot be read here."
            }
            Self::HtmlTooComplex => "The HTML is too complex; only its beginning was read.",
            Self::StylesNotApplied => {
                "Not every style rule could be applied, so hidden text may remain."
            }
            Self::PlainPartUsed => {
                "The HTML part shows no text, so this is the plain part, which people may not see."
            }
            Self::NoText => {
                "The message shows no text. It is empty, or has only pictures, attachments or \
                 hidden text."
            }
            Self::InvitationUnreadable => {
                "A calendar invitation could not be read, and is listed as an attachment."
            }
        }
    }
}

#[derive(Default)]
pub(crate) struct Budget(usize);

impl Budget {
    /// Whether `cost` was still there. A refusal spends the rest.
    pub(crate) fn spend(&mut self, cost: usize) -> bool {
        self.take(cost) == cost
    }

    /// As much of `wanted` as is left.
    pub(crate) fn take(&mut self, wanted: usize) -> usize {
        let granted = wanted.min(self.0);
        self.0 -= granted;
        granted
    }
}

pub(crate) struct Notes {
    /// Whether `[image: …]` stands for an image.
    pub names_images: bool,
    pub hidden_dropped: bool,
    pub problems: Vec<Problem>,
    /// How many header fields were cut short.
    pub header_cuts: usize,
    pub parts: Budget,
    pub decoded_bytes: Budget,
    pub header_bytes: Budget,
    pub text_bytes: Budget,
    pub html_lines: Budget,
    pub html_nodes: Budget,
    pub style_steps: Budget,
}

impl Default for Notes {
    fn default() -> Self {
        Self {
            names_images: true,
            hidden_dropped: false,
            problems: Vec::new(),
            header_cuts: 0,
            parts: Budget(MAX_PARTS),
            decoded_bytes: Budget(MAX_DECODED_BYTES),
            header_bytes: Budget(MAX_HEADER_BYTES),
            text_bytes: Budget(MAX_TEXT_BYTES),
            html_lines: Budget(MAX_HTML_LINES),
            html_nodes: Budget(MAX_HTML_NODES),
            style_steps: Budget(MAX_STYLE_STEPS),
        }
    }
}

impl Notes {
    pub(crate) fn report(&mut self, problem: Problem) {
        if !self.problems.contains(&problem) {
            self.problems.push(problem);
        }
    }

    pub(crate) fn cut_header(&mut self) {
        self.header_cuts += 1;
        self.report(Problem::HeadersTooLarge);
    }

    /// As much of `text` as may still be read.
    pub(crate) fn admit<'a>(&mut self, text: &'a str) -> &'a str {
        let granted = self.text_bytes.take(text.len());
        if granted < text.len() {
            self.report(Problem::TextTooLarge);
        }
        &text[..text.floor_char_boundary(granted)]
    }

    pub(crate) fn visible(&mut self, text: &str) -> String {
        let seen = crate::visible(text);
        self.hidden_dropped |= seen.hidden_dropped;
        seen.text
    }

    pub(crate) fn visible_line(&mut self, text: &str) -> String {
        crate::plain::one_line(&self.visible(text))
    }
}
