//! Joining letters that were drawn one after another into pieces of lines. A PDF need not have
//! spaces, so they are told from the gaps. Lengths are compared with the font's size.

use super::canvas::Letter;
use hayro_interpret::hayro_cmap::BfString;
use hayro_interpret::kurbo::Affine;
use std::collections::BTreeMap;

pub const SPACE: f64 = 0.14;
/// A wider gap parts a table's cells, or columns.
const GUTTER: f64 = 1.2;
/// Between two numbers, less is enough. It is still more than any font's space.
const GUTTER_OF_NUMBERS: f64 = 0.8;
/// A raised or lowered letter stays in its line.
pub const SAME_LINE: f64 = 0.55;
/// Accents that TeX draws by themselves, and their combining forms.
const ACCENTS: [(char, char); 8] = [
    ('`', '\u{300}'),
    ('´', '\u{301}'),
    ('ˆ', '\u{302}'),
    ('˜', '\u{303}'),
    ('¨', '\u{308}'),
    ('˚', '\u{30a}'),
    ('ˇ', '\u{30c}'),
    ('¸', '\u{327}'),
];
/// Parts one glyph's characters from the next one's, so that right-to-left text can be turned
/// round.
pub const JOINT: char = '\0';

/// In a view that is turned so that its text runs from left to right.
pub struct Piece {
    pub text: String,
    pub left: f64,
    pub right: f64,
    pub baseline: f64,
    pub size: f64,
    /// Its place in the order of drawing.
    pub order: usize,
    last_left: f64,
}

/// The pieces of each direction in which the page has text, with the fullest first.
pub fn by_direction(letters: Vec<Letter>) -> Vec<Vec<Piece>> {
    let mut directions: BTreeMap<i32, Vec<Piece>> = BTreeMap::new();
    let mut follows_space = false;
    for (order, letter) in letters.into_iter().enumerate() {
        if letter.is_space() {
            follows_space = true;
            continue;
        }
        // A scan is a little askew.
        let degrees = (letter.direction.angle().to_degrees() / 15.0).round() * 15.0;
        let place = Affine::rotate(-degrees.to_radians()) * letter.origin;
        let mut text = match letter.text {
            BfString::Char(letter) => letter.to_string(),
            BfString::String(letters) => letters,
        };
        text.retain(|letter| !letter.is_control());
        let piece = Piece {
            text,
            left: place.x,
            right: place.x + letter.width,
            baseline: place.y,
            size: letter.direction.length(),
            order,
            last_left: place.x,
        };
        let pieces = directions
            .entry((degrees as i32).rem_euclid(360))
            .or_default();
        if !pieces
            .last_mut()
            .is_some_and(|last| last.take(&piece, follows_space))
        {
            pieces.push(piece);
        }
        follows_space = false;
    }
    let mut directions: Vec<_> = directions.into_values().collect();
    directions.sort_by_key(|pieces| {
        std::cmp::Reverse(pieces.iter().map(|piece| piece.text.len()).sum::<usize>())
    });
    directions
}

impl Piece {
    /// False if the letter does not go on from this piece.
    fn take(&mut self, letter: &Self, follows_space: bool) -> bool {
        let size = self.size.max(letter.size);
        let (gap, step) = (
            (letter.left - self.right) / size,
            (letter.left - self.last_left) / size,
        );
        if (letter.baseline - self.baseline).abs() > SAME_LINE * size
            || gap > self.gutter_before(letter)
            || step < -0.3
        {
            return false;
        }
        // Some programs draw a letter twice, for bold.
        if step.abs() < 0.08 && self.text.rsplit(JOINT).next() == Some(&letter.text) {
            return true;
        }
        let accent = ACCENTS
            .iter()
            .find(|(alone, _)| gap < -0.15 && self.text.ends_with(*alone));
        if accent.is_some() {
            self.text.pop();
        } else {
            let is_spaced = gap > SPACE || (follows_space && gap > 0.03);
            self.text.extend(
                [JOINT, ' ', JOINT]
                    .iter()
                    .take(if is_spaced { 3 } else { 1 }),
            );
        }
        self.text += &letter.text;
        self.text.extend(accent.map(|(_, combining)| combining));
        if letter.size > self.size * 1.1 {
            (self.baseline, self.size) = (letter.baseline, letter.size);
        }
        (self.right, self.last_left) = (self.right.max(letter.right), letter.left);
        true
    }

    pub fn gutter_before(&self, next: &Self) -> f64 {
        match self.text.ends_with(char::is_numeric) && next.text.starts_with(char::is_numeric) {
            true => GUTTER_OF_NUMBERS,
            false => GUTTER,
        }
    }

    /// Long enough to be a line of running text, and not a table's cell.
    pub fn is_prose(&self) -> bool {
        self.right - self.left > 9.0 * self.size
    }
}
