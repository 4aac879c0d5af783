//! Writing a block's pieces as lines, and as a table where several rows have cells.

use super::pieces::{JOINT, Piece, SAME_LINE, SPACE};
use crate::text::Text;
use unicode_bidi::BidiInfo;
use unicode_normalization::UnicodeNormalization;

/// Lines that are further apart, in font sizes, are in different paragraphs.
const PARAGRAPH: f64 = 1.7;

/// Its cells, from left to right. There is at least one.
type Row = Vec<Piece>;

/// `pieces` come from the top down.
pub fn write(pieces: Vec<Piece>, text: &mut Text) {
    let (rows, mut lines, mut above) = (rows(pieces), String::new(), None::<&Piece>);
    for run in runs(&rows) {
        if let Some(table) = table(run) {
            text.block(&std::mem::take(&mut lines));
            text.table(&table);
            continue;
        }
        for row in run {
            let (first, line) = (
                &row[0],
                row.iter()
                    .map(|cell| readable(&cell.text))
                    .collect::<Vec<_>>()
                    .join(" | "),
            );
            let is_apart = above.replace(first).is_none_or(|above| {
                first.baseline - above.baseline > PARAGRAPH * above.size.min(first.size)
            });
            let broken_word = lines.strip_suffix('-').filter(|start| {
                start.ends_with(char::is_alphabetic) && line.starts_with(char::is_lowercase)
            });
            match broken_word.map(str::len) {
                _ if is_apart => text.block(&std::mem::take(&mut lines)),
                Some(_) if is_in_address(&lines, &line) => {}
                Some(end) => lines.truncate(end),
                None if !lines.is_empty() => lines.push('\n'),
                None => {}
            }
            lines += &line;
        }
    }
    text.block(&lines);
}

/// A hyphen at which a mail address or a link is broken belongs to it.
fn is_in_address(above: &str, below: &str) -> bool {
    let halves = [
        above.split_whitespace().next_back(),
        below.split_whitespace().next(),
    ];
    halves
        .into_iter()
        .flatten()
        .any(|half| half.contains(['@', '/']) || half.starts_with("www."))
}

/// Splits the rows where a table may begin or end.
fn runs(mut rows: &[Row]) -> Vec<&[Row]> {
    let mut runs = Vec::new();
    while let Some(first) = rows.first() {
        let (mut length, mut last_full) = (1, first);
        for pair in rows.windows(2).take_while(|_| first.len() > 1) {
            match &pair[1] {
                row if row.len() > 1 => last_full = row,
                row if is_wrapped_cell(&row[0], &pair[0][0], last_full) => {}
                _ => break,
            }
            length += 1;
        }
        let (run, rest) = rows.split_at(length);
        match table(run) {
            Some(_) => runs.push(run),
            None => runs.extend(run.chunk_by(|one, other| one.len() > 1 && other.len() > 1)),
        }
        rows = rest;
    }
    runs
}

/// Whether a line of one piece goes on with a cell of the `row` above, as a payment's details do.
fn is_wrapped_cell(piece: &Piece, above: &Piece, row: &Row) -> bool {
    let under = row
        .iter()
        .filter(|cell| cell.left < piece.right && piece.left < cell.right);
    row.len() > 2 && under.count() == 1 && piece.baseline - above.baseline <= PARAGRAPH * piece.size
}

fn rows(pieces: Vec<Piece>) -> Vec<Row> {
    let mut lines: Vec<Vec<Piece>> = Vec::new();
    for piece in pieces {
        match lines.last_mut() {
            Some(line)
                if piece.baseline - line[0].baseline
                    <= SAME_LINE * piece.size.min(line[0].size) =>
            {
                line.push(piece)
            }
            _ => lines.push(vec![piece]),
        }
    }
    lines.into_iter().map(cells).collect()
}

fn cells(mut line: Vec<Piece>) -> Row {
    line.sort_by(|one, other| one.left.total_cmp(&other.left));
    // Some programs draw a line twice, for bold or for a shadow.
    line.dedup_by(|one, other| one.text == other.text && one.left - other.left < 0.15 * one.size);
    let mut cells: Row = Vec::new();
    for piece in line {
        let gap = |last: &Piece| (piece.left - last.right) / last.size.max(piece.size);
        // A bullet or a number belongs to its item, however far away.
        let is_label =
            |last: &Piece| matches!(last.text.as_str(), "•" | "◦" | "▪" | "–" | "\u{f0b7}");
        match cells.last_mut() {
            Some(last) if gap(last) <= last.gutter_before(&piece) || is_label(last) => {
                let is_spaced = gap(last) > SPACE || gap(last) < -1.0;
                last.text.extend(
                    [JOINT, ' ', JOINT]
                        .iter()
                        .take(if is_spaced { 3 } else { 1 }),
                );
                last.text += &piece.text;
                last.right = last.right.max(piece.right);
            }
            _ => cells.push(piece),
        }
    }
    cells
}

/// Each cell in its column, so that an empty one, as in a bank statement, does not shift the rest.
fn table(rows: &[Row]) -> Option<Vec<Vec<String>>> {
    let mut spans: Vec<_> = rows
        .iter()
        .flatten()
        .map(|cell| (cell.left, cell.right))
        .collect();
    spans.sort_by(|one, other| one.0.total_cmp(&other.0));
    spans.dedup_by(|next, column| {
        let overlaps = next.0 < column.1;
        if overlaps {
            column.1 = column.1.max(next.1);
        }
        overlaps
    });
    let in_columns = |row: &Row| {
        let mut cells = vec![String::new(); spans.len()];
        for cell in row {
            let place = cells.get_mut(
                spans
                    .partition_point(|(left, _)| *left <= cell.left)
                    .checked_sub(1)?,
            )?;
            // Two cells in one column: the rows do not line up.
            place.is_empty().then(|| *place = readable(&cell.text))?;
        }
        Some(cells)
    };
    rows.iter()
        .map(in_columns)
        .collect::<Option<_>>()
        .filter(|_| rows.len() > 1)
}

/// The glyphs in the order in which they are read, with ligatures as their letters.
fn readable(drawn: &str) -> String {
    if drawn.is_ascii() {
        return drawn.replace(JOINT, "");
    }
    let mut glyphs: Vec<_> = drawn
        .split(JOINT)
        .filter(|glyph| !glyph.is_empty())
        .collect();
    let firsts: String = glyphs
        .iter()
        .filter_map(|glyph| glyph.chars().next())
        .collect();
    let bidi = BidiInfo::new(&firsts, None);
    if let Some(paragraph) = bidi.paragraphs.first().filter(|_| bidi.has_rtl()) {
        let order = BidiInfo::reorder_visual(
            &bidi.reordered_levels_per_char(paragraph, paragraph.range.clone()),
        );
        glyphs = order
            .into_iter()
            .filter_map(|index| glyphs.get(index).copied())
            .collect();
    }
    let mut plain = String::new();
    for letter in glyphs.into_iter().flat_map(str::chars) {
        match letter {
            '\u{fb00}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}' | '\u{2f00}'..='\u{2fdf}' => {
                plain.extend(letter.nfkc())
            }
            '\u{f0b7}' => plain.push('•'),
            _ => plain.push(letter),
        }
    }
    plain.nfc().collect()
}
