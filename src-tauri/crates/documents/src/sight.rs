//! Whether a person can see text of some colour and size. The bounds for colour are those for mail.

/// Smaller than the finest print.
const LEAST_POINTS: f64 = 2.5;
const LEAST_CONTRAST: f64 = 0.075;
pub const LEAST_OPACITY: f64 = 0.1;

/// Each from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Color(pub [f64; 3]);

/// What is behind a text. `None` for a picture, or whatever else has no one known colour.
pub type Backdrop = Option<Color>;

impl Color {
    pub const WHITE: Self = Self([1.0; 3]);
    pub const BLACK: Self = Self([0.0; 3]);

    /// From the last six digits, since Excel puts an opacity that it ignores before them.
    pub fn from_hex(hex: &str) -> Option<Self> {
        let [_, channels @ ..] = u32::from_str_radix(hex.get(hex.len().checked_sub(6)?..)?, 16)
            .ok()?
            .to_be_bytes();
        Some(Self(channels.map(|channel| f64::from(channel) / 255.0)))
    }

    /// A `share` of the way to `other`.
    pub fn towards(self, other: Self, share: f64) -> Self {
        Self(std::array::from_fn(|channel| {
            self.0[channel] + (other.0[channel] - self.0[channel]) * share
        }))
    }

    pub fn is_like(self, other: Self) -> bool {
        self.0
            .iter()
            .zip(other.0)
            .all(|(own, other)| (own - other).abs() <= LEAST_CONTRAST)
    }
}

/// How text is drawn, as far as its file says.
#[derive(Clone, Copy, Debug, Default)]
pub struct Ink {
    pub color: Option<Color>,
    pub points: Option<f64>,
    pub is_off: bool,
}

impl Ink {
    pub fn is_hidden_on(self, backdrop: Backdrop) -> bool {
        self.is_off
            || self.points.is_some_and(|points| points < LEAST_POINTS)
            || self
                .color
                .zip(backdrop)
                .is_some_and(|(color, backdrop)| color.is_like(backdrop))
    }
}
