//! Finding columns of running text. They are read one after another, and all else row by row.

use super::pieces::{Piece, SAME_LINE};
use std::collections::BTreeMap;

const LEAST_LINES: usize = 3;
const MOST_COLUMNS: usize = 6;

/// Blocks, each to be read row by row, with its pieces from the top down.
pub fn in_reading_order(mut pieces: Vec<Piece>) -> Vec<Vec<Piece>> {
    pieces.sort_by(|one, other| one.baseline.total_cmp(&other.baseline));
    let mut blocks = Vec::new();
    split(pieces, MOST_COLUMNS, &mut blocks);
    blocks
}

fn split(pieces: Vec<Piece>, most_columns: usize, blocks: &mut Vec<Vec<Piece>>) {
    let Some(gutter) = gutter(&pieces).filter(|_| most_columns > 1) else {
        return blocks.push(pieces);
    };
    // What crosses the gutter, such as a title, ends the columns above it.
    let (mut rows, mut band, mut pieces) = (Vec::new(), Vec::new(), pieces.into_iter());
    loop {
        let next = pieces.next();
        match next {
            Some(piece) if piece.right <= gutter || piece.left >= gutter => band.push(piece),
            crossing => {
                if are_columns(&band, gutter) {
                    blocks.push(std::mem::take(&mut rows));
                    let (left, right) = band.drain(..).partition(|piece| piece.left < gutter);
                    [left, right]
                        .into_iter()
                        .for_each(|column| split(column, most_columns - 1, blocks));
                }
                rows.append(&mut band);
                match crossing {
                    Some(piece) => rows.push(piece),
                    None => return blocks.push(rows),
                }
            }
        }
    }
}

/// Just left of where most lines begin that have another line beside them, on their left.
fn gutter(pieces: &[Piece]) -> Option<f64> {
    let prose: Vec<_> = pieces.iter().filter(|piece| piece.is_prose()).collect();
    let mut votes = BTreeMap::<i64, usize>::new();
    for (index, piece) in prose.iter().enumerate() {
        let mut near = prose[index.saturating_sub(MOST_COLUMNS)..]
            .iter()
            .take(2 * MOST_COLUMNS + 1);
        if near.any(|other| {
            other.right < piece.left
                && (other.baseline - piece.baseline).abs() < 2.0 * SAME_LINE * piece.size
        }) {
            *votes.entry((piece.left / 2.0).floor() as i64).or_default() += 1;
        }
    }
    let (place, count) = votes.into_iter().max_by_key(|(_, count)| *count)?;
    (count >= LEAST_LINES).then_some(place as f64 * 2.0 - 3.0)
}

/// A table can have long cells too, but programs draw it row by row.
fn are_columns(band: &[Piece], gutter: f64) -> bool {
    let is_text = |is_left: bool| {
        let side = || {
            band.iter()
                .filter(move |piece| (piece.left < gutter) == is_left)
        };
        let length = |piece: &Piece| piece.text.len();
        let prose = || side().filter(|piece| piece.is_prose());
        prose().count() >= LEAST_LINES
            && prose().map(length).sum::<usize>() * 3 > side().map(length).sum::<usize>() * 2
    };
    let mut drawn: Vec<_> = band
        .iter()
        .map(|piece| (piece.order, piece.left < gutter))
        .collect();
    drawn.sort_unstable();
    let changes_of_side = drawn
        .windows(2)
        .filter(|pair| pair[0].1 != pair[1].1)
        .count();
    is_text(true) && is_text(false) && changes_of_side <= 3.max(band.len() / 12)
}
