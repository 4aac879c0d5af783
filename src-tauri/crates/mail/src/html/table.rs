//! Table rows. One of short cells becomes a line, `a | b | c`; in any other, the cells follow each
//! other as blocks.

use std::ops::Range;

use scraper::node::Element;

use super::outline::{KEPT_SPACE, NEW_LINE, Outline, Piece};
use crate::limits::MAX_SPAN;

/// Lines that a cell of a table with headings or borders may have, and still join its row's line.
const DATA_CELL_LINES: usize = 6;

#[derive(Default)]
pub(super) struct Table {
    /// It has headings or borders.
    is_data: bool,
    cells: Vec<Cell>,
    last_row_was_line: bool,
    /// For each column, how many more rows a cell from above covers.
    covered: [usize; MAX_SPAN],
}

struct Cell {
    pieces: Range<usize>,
    /// Empty, it is a gutter or a picture and no column of data.
    is_spacer: bool,
}

impl Table {
    pub fn new(element: &Element) -> Self {
        Self {
            is_data: element
                .attr("border")
                .is_some_and(|border| !border.starts_with('0')),
            ..Self::default()
        }
    }

    pub fn add_cell(&mut self, element: &Element, pieces: Range<usize>, is_spacer: bool) {
        self.is_data |= element.name() == "th";
        let span = |name| {
            element
                .attr(name)
                .and_then(|span| span.trim().parse::<usize>().ok())
                .unwrap_or(1)
                .max(1)
        };
        while self
            .covered
            .get(self.cells.len())
            .is_some_and(|rows| *rows > 0)
        {
            self.cells.push(Cell {
                pieces: pieces.start..pieces.start,
                is_spacer: !self.is_data,
            });
        }
        let spanned = (1..span("colspan").min(MAX_SPAN)).map(|_| pieces.end..pieces.end);
        for pieces in std::iter::once(pieces.clone()).chain(spanned) {
            if let Some(rows) = self.covered.get_mut(self.cells.len()) {
                *rows = span("rowspan");
            }
            self.cells.push(Cell { pieces, is_spacer });
        }
    }

    pub fn end_row(&mut self, outline: &mut Outline) {
        self.covered = self.covered.map(|rows| rows.saturating_sub(1));
        let cells = std::mem::take(&mut self.cells);
        let line = self.line(&cells, &outline.pieces);
        let follows_line = std::mem::replace(&mut self.last_row_was_line, line.is_some());
        if let Some(line) = line
            && let Some(first) = cells.first()
        {
            let replaced = outline.pieces.drain(first.pieces.start..).next();
            if let Some(Piece::Break(line_ends)) = replaced {
                outline.pieces.push(Piece::Break(if follows_line {
                    NEW_LINE
                } else {
                    line_ends
                }));
            }
            outline.pieces.push(Piece::Text(line));
        }
    }

    fn line(&self, cells: &[Cell], pieces: &[Piece]) -> Option<String> {
        // Text between the cells would be lost.
        let is_all_cells = cells
            .windows(2)
            .all(|pair| pair[0].pieces.end == pair[1].pieces.start);
        if cells.len() < 2 || !is_all_cells || cells.last()?.pieces.end != pieces.len() {
            return None;
        }
        let most_lines = if self.is_data { DATA_CELL_LINES } else { 1 };
        let mut columns = Vec::new();
        for cell in cells {
            let mut lines = Vec::new();
            for piece in pieces.get(cell.pieces.clone())? {
                match piece {
                    Piece::Text(text) if lines.len() < most_lines => {
                        lines.push(text.trim_matches(KEPT_SPACE))
                    }
                    Piece::Break(_) => {}
                    _ => return None,
                }
            }
            if !lines.is_empty() || self.is_data || !cell.is_spacer {
                columns.push(lines);
            }
        }
        let filled = columns.iter().filter(|lines| !lines.is_empty()).count();
        if filled < if self.is_data { 1 } else { 2 } {
            return None;
        }
        columns.truncate(columns.iter().rposition(|lines| !lines.is_empty())? + 1);
        Some(
            columns
                .iter()
                .map(|lines| lines.join(" "))
                .collect::<Vec<_>>()
                .join(" | "),
        )
    }
}
