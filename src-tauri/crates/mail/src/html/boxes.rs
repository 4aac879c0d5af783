//! Ways to hide an element's whole box: too small, off the screen, clipped or scaled away.

use super::display::Display;
use super::style::MIN_SIZE;
use super::value::{SCREEN_HEIGHT, SCREEN_WIDTH, Value};

/// Pixels up or to the left at which something has left the message.
const FAR_BEFORE: f32 = -500.0;
/// Pixels down or to the right that nobody scrolls.
const FAR_AFTER: f32 = 3000.0;
/// In the order of CSS.
const SIDES: [&str; 4] = ["top", "right", "bottom", "left"];

pub(super) fn is_far(offset: f32) -> bool {
    offset <= FAR_BEFORE || offset >= FAR_AFTER
}

/// Lengths are in pixels. Pairs are width, then height.
#[derive(Default)]
pub(super) struct Geometry {
    pub size: [Option<f32>; 2],
    max_size: [Option<f32>; 2],
    min_size: [Option<f32>; 2],
    clips: [bool; 2],
    margin: [Option<f32>; 4],
    padding: [Option<f32>; 4],
    inset: [Option<f32>; 4],
    is_positioned: bool,
    is_absolute: bool,
    floats: bool,
    empty_clip: bool,
    empty_clip_path: bool,
    /// By `transform`, `scale`, `translate`, `zoom` and `content-visibility`.
    vanishes: [bool; 5],
}

impl Geometry {
    pub const PROPERTIES: &str = "width height max-width max-height min-width min-height overflow \
        overflow-x overflow-y margin margin-top margin-right margin-bottom margin-left padding \
        padding-top padding-right padding-bottom padding-left inset top right bottom left position \
        float clip clip-path transform scale translate zoom content-visibility";

    /// `None` when the value is not valid, and so changes nothing.
    pub fn apply(&mut self, name: &str, values: &[Value], font_size: f32) -> Option<()> {
        let first = values.first()?;
        let length = |value: &Value, whole| {
            let is_keyword = value.word().is_some_and(|word| {
                ["auto", "none", "initial", "unset", "inherit"].contains(&word)
                    || word.ends_with("-content")
            });
            if is_keyword {
                Some(None)
            } else {
                value.pixels(font_size, whole).map(Some)
            }
        };
        let axis = usize::from(name.ends_with("height") || name.ends_with("-y"));
        let whole = [SCREEN_WIDTH, SCREEN_HEIGHT][axis];
        let size = || length(first, whole).filter(|size| size.is_none_or(|size| size >= 0.0));
        match name {
            "width" | "height" => self.size[axis] = size()?,
            "max-width" | "max-height" => self.max_size[axis] = size()?,
            "min-width" | "min-height" => self.min_size[axis] = size()?,
            "overflow" => self.clips = [clips(first)?, clips(values.last()?)?],
            "overflow-x" | "overflow-y" => self.clips[axis] = clips(first)?,
            "position" => {
                (self.is_positioned, self.is_absolute) = match first.word()? {
                    "absolute" | "fixed" => (true, true),
                    "relative" => (true, false),
                    "static" | "sticky" => (false, false),
                    _ => return None,
                };
            }
            "float" => self.floats = first.is("left") || first.is("right"),
            "clip" => self.empty_clip = is_empty_shape(first, font_size),
            "clip-path" => self.empty_clip_path = is_empty_shape(first, font_size),
            "transform" => {
                let hides = |step: &Value| {
                    matches!(
                        step, Value::Function(name, by) if vanishes(name, by, font_size)
                    )
                };
                self.vanishes[0] = values.iter().any(hides);
            }
            "scale" => self.vanishes[1] = vanishes(name, values, font_size),
            "translate" => self.vanishes[2] = vanishes(name, values, font_size),
            "zoom" => {
                self.vanishes[3] = first.amount().is_some_and(|zoom| zoom > 0.0 && zoom < 0.2)
            }
            "content-visibility" => self.vanishes[4] = first.is("hidden"),
            _ => {
                let (sides, side) = match name.split_once('-').unwrap_or((name, "")) {
                    ("margin", side) => (&mut self.margin, side),
                    ("padding", side) => (&mut self.padding, side),
                    (side, _) => (&mut self.inset, side),
                };
                let given = values
                    .iter()
                    .map(|value| length(value, SCREEN_WIDTH))
                    .collect::<Option<Vec<_>>>()?;
                match SIDES.iter().position(|known| *known == side) {
                    Some(side) => sides[side] = *given.first()?,
                    None => *sides = four_sides(&given)?,
                }
            }
        }
        Some(())
    }

    pub fn leaves_the_line(&self) -> bool {
        self.is_absolute || self.floats
    }

    pub fn has_no_gap_below(&self) -> bool {
        self.margin[2].is_some_and(|margin| margin < 1.0)
    }

    pub fn is_tiny(&self, axis: usize) -> bool {
        let size = self.size[axis]
            .into_iter()
            .chain(self.max_size[axis])
            .reduce(f32::min);
        size.is_some_and(|size| size.max(self.min_size[axis].unwrap_or(0.0)) < MIN_SIZE)
    }

    pub fn hides(&self, display: Display) -> bool {
        let ([top, right, bottom, left], [margin_top, _, _, margin_left]) =
            (self.inset, self.margin);
        let offsets = [top.or(bottom.map(|by| -by)), left.or(right.map(|by| -by))];
        let moved = self.is_positioned && offsets.into_iter().flatten().any(is_far)
            || margin_left.is_some_and(is_far);
        // Content overflows into the padding before it is cut. Clipping one way makes the other way
        // scroll.
        let cut = |axis: usize| {
            self.is_tiny(axis) && self.padding[axis + 1].unwrap_or(0.0) < 2.0 * MIN_SIZE
        };
        // Sizes do not bind inline boxes, and a table grows to fit its text.
        let is_sized = matches!(
            display,
            Display::Block | Display::InlineBlock | Display::ListItem
        );
        moved
            || self.empty_clip_path
            || self.is_absolute && self.empty_clip
            || is_sized && self.clips.contains(&true) && (cut(0) || cut(1))
            || is_sized && margin_top.is_some_and(is_far)
            || display != Display::Inline && self.vanishes.contains(&true)
            || self.vanishes[3]
    }
}

fn clips(overflow: &Value) -> Option<bool> {
    match overflow.word()? {
        "hidden" | "clip" | "auto" | "scroll" => Some(true),
        "visible" | "initial" | "unset" => Some(false),
        _ => None,
    }
}

fn four_sides<T: Copy>(given: &[T]) -> Option<[T; 4]> {
    match *given {
        [all] => Some([all; 4]),
        [vertical, horizontal] => Some([vertical, horizontal, vertical, horizontal]),
        [top, horizontal, bottom] => Some([top, horizontal, bottom, horizontal]),
        [top, right, bottom, left] => Some([top, right, bottom, left]),
        _ => None,
    }
}

/// The lengths that a function's arguments begin with, on a box 100 pixels wide.
fn lengths(arguments: &[Value], font_size: f32) -> Vec<f32> {
    arguments
        .iter()
        .filter(|value| **value != Value::Sign(','))
        .map_while(|v| v.pixels(font_size, 100.0))
        .collect()
}

fn is_empty_shape(shape: &Value, font_size: f32) -> bool {
    let Value::Function(name, arguments) = shape else {
        return false;
    };
    match (&**name, &lengths(arguments, font_size)[..]) {
        ("rect", [top, right, bottom, left]) => right - left < MIN_SIZE || bottom - top < MIN_SIZE,
        ("inset", given)
            if arguments
                .iter()
                .any(|value| matches!(value, Value::Fraction(_))) =>
        {
            four_sides(given)
                .is_some_and(|[top, right, bottom, left]| (top + bottom).max(left + right) >= 99.0)
        }
        ("circle" | "ellipse", radii) => radii.iter().any(|radius| *radius <= 1.0),
        ("polygon", points @ [x, y, ..]) => {
            points.iter().step_by(2).all(|other| other == x)
                || points.iter().skip(1).step_by(2).all(|other| other == y)
        }
        _ => false,
    }
}

fn vanishes(transform: &str, arguments: &[Value], font_size: f32) -> bool {
    let is_flat = |factor: f32| factor.abs() < 0.2;
    match (transform, &lengths(arguments, font_size)[..]) {
        ("scale" | "scalex" | "scaley" | "scale3d", _) => arguments
            .iter()
            .filter_map(Value::amount)
            .take(2)
            .any(is_flat),
        ("translate" | "translatex" | "translatey" | "translate3d", by) => {
            by.iter().take(2).copied().any(is_far)
        }
        ("matrix", [a, b, c, d, x, y]) => {
            is_flat((a * d - b * c).abs().sqrt()) || is_far(*x) || is_far(*y)
        }
        ("rotatex" | "rotatey", _) => {
            matches!(
                arguments,
                [
                    Value::Dimension(angle, unit)
                ] if unit == "deg" && is_flat(angle.to_radians().cos())
            )
        }
        _ => false,
    }
}
