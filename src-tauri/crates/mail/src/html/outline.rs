//! The visible text with its line breaks, lists and quotes, which is all that `html2text` is given.
//! So it meets no style, no table and no deep nesting.

use super::marks::Marks;
use crate::limits::{MAX_INDENT, MAX_TEXT_BYTES};
use crate::notes::{Budget, Notes, Problem};

/// A space that layout leaves alone.
pub(super) const KEPT_SPACE: char = '\u{a0}';
pub(super) const NEW_LINE: usize = 1;
pub(super) const BLANK_LINE: usize = 2;

pub(super) enum Piece {
    Text(String),
    /// So many line ends.
    Break(usize),
    Markup(String),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Container {
    Quote,
    List,
    /// With its mark's place in [`Outline::marks`].
    Item(usize),
}

#[derive(Default)]
pub(super) struct Outline {
    pub pieces: Vec<Piece>,
    pub marks: Vec<String>,
    /// Open containers, and whether each has been written: one without text never is.
    containers: Vec<(Container, bool)>,
    line_ends: usize,
    wants_space: bool,
    is_line_filled: bool,
    lines_left: Budget,
    is_cut: bool,
}

impl Outline {
    /// It holds the message's budget of lines until it is rendered.
    pub fn new(notes: &mut Notes) -> Self {
        Self {
            lines_left: std::mem::take(&mut notes.html_lines),
            ..Self::default()
        }
    }

    pub fn word(&mut self, word: &str) {
        let unwritten = self
            .containers
            .iter()
            .filter(|(_, is_written)| !is_written)
            .count();
        if self.line_ends > 0 && !self.lines_left.spend(1 + unwritten) {
            self.is_cut = true;
        }
        if self.is_cut {
            return;
        }
        self.write_containers();
        self.is_line_filled = false;
        let line_ends = std::mem::take(&mut self.line_ends);
        let wants_space = std::mem::take(&mut self.wants_space);
        let follows_text = matches!(self.pieces.last(), Some(Piece::Text(_)));
        if line_ends > 0 && follows_text {
            self.pieces.push(Piece::Break(line_ends));
        }
        match self.pieces.last_mut() {
            Some(Piece::Text(line)) => line.extend([if wants_space { " " } else { "" }, word]),
            _ => self.pieces.push(Piece::Text(word.into())),
        }
    }

    pub fn space(&mut self) {
        self.wants_space = true;
    }

    /// White space alone. If it `fills` a line that is otherwise empty, that is a blank line.
    pub fn blank(&mut self, fills: bool) {
        self.wants_space = true;
        self.is_line_filled |= fills && self.line_ends > 0;
    }

    /// At least so many line ends before the next word.
    pub fn gap(&mut self, line_ends: usize) {
        let line_ends = if std::mem::take(&mut self.is_line_filled) {
            BLANK_LINE
        } else {
            line_ends
        };
        self.line_ends = self.line_ends.max(line_ends);
    }

    pub fn line_break(&mut self) {
        self.line_ends = BLANK_LINE.min(self.line_ends + 1);
    }

    /// Adds to the last text, ahead of any break or markup that followed it.
    pub fn append(&mut self, suffix: &str) {
        if self.is_cut {
            return;
        }
        let mut texts = self
            .pieces
            .iter_mut()
            .rev()
            .filter_map(|piece| match piece {
                Piece::Text(text) => Some(text),
                _ => None,
            });
        texts
            .next()
            .into_iter()
            .for_each(|text| text.push_str(suffix));
    }

    /// Whether it was opened, and so must be closed.
    pub fn open(&mut self, container: Container) -> bool {
        let fits = match container {
            Container::Item(_) => matches!(self.containers.last(), Some((Container::List, _))),
            _ => {
                self.containers
                    .iter()
                    .filter(|open| !matches!(open.0, Container::Item(_)))
                    .count()
                    < MAX_INDENT
            }
        };
        if fits {
            self.containers.push((container, false));
        }
        fits
    }

    pub fn close(&mut self) {
        // An item is left open, so that stray text after it joins it: `html2text` drops text
        // outside the items.
        let end = match self.containers.pop() {
            Some((Container::Quote, true)) => "</blockquote>",
            Some((Container::List, true)) => "</ol>",
            _ => return,
        };
        self.pieces.push(Piece::Markup(end.into()));
    }

    fn write_containers(&mut self) {
        for at in 0..self.containers.len() {
            let start = match self.containers[at] {
                (Container::Quote, false) => "<blockquote>".into(),
                (Container::Item(mark), false) => {
                    // An item always follows its list.
                    let has_earlier_item = std::mem::replace(&mut self.containers[at - 1].1, true);
                    format!(
                        "{}<ol start={mark}><li>",
                        if has_earlier_item { "</ol>" } else { "" }
                    )
                }
                _ => continue,
            };
            self.containers[at].1 = true;
            self.pieces.push(Piece::Markup(start));
        }
    }

    pub fn render(self, notes: &mut Notes) -> String {
        notes.html_lines = self.lines_left;
        if self.is_cut {
            notes.report(Problem::TextTooLarge);
        }
        let mut html = String::new();
        for piece in &self.pieces {
            match piece {
                Piece::Text(text) => drop(html_escape::encode_text_to_string(text, &mut html)),
                Piece::Break(line_ends) => html.extend(std::iter::repeat_n("<br>", *line_ends)),
                Piece::Markup(markup) => html.push_str(markup),
            }
        }
        // Wider than any line, so that nothing is wrapped.
        let width = 64 * MAX_TEXT_BYTES;
        let layout = html2text::config::with_decorator(Marks(&self.marks)).allow_width_overflow();
        let text = layout.string_from_read(html.as_bytes(), width);
        text.inspect_err(|_| notes.report(Problem::HtmlTooComplex))
            .unwrap_or_default()
            .replace(KEPT_SPACE, " ")
    }
}
