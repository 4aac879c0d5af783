//! Colours, as far as telling whether text stands out needs them.

use cssparser::Parser;
use cssparser_color::{Color, hsl_to_rgb, hwb_to_rgb};

/// Each from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Rgba {
    pub rgb: [f32; 3],
    pub alpha: f32,
}

impl Rgba {
    pub const WHITE: Self = Self {
        rgb: [1.0; 3],
        alpha: 1.0,
    };
    pub const BLACK: Self = Self {
        rgb: [0.0; 3],
        alpha: 1.0,
    };
    pub const TRANSPARENT: Self = Self {
        rgb: [0.0; 3],
        alpha: 0.0,
    };
    pub const LINK: Self = Self {
        rgb: [0.07, 0.33, 0.8],
        alpha: 1.0,
    };

    /// `None` for `currentcolor`. A Lab colour is placed only roughly, but greys are right.
    pub fn from_css(color: &Color) -> Option<Self> {
        let or_zero = |value: Option<f32>| value.filter(|value| value.is_finite()).unwrap_or(0.0);
        let turn = |hue| or_zero(hue).rem_euclid(360.0) / 360.0;
        let tinted = |lightness: f32, a: f32, b: f32| (lightness + a, lightness - a, lightness - b);
        let polar = |lightness: f32, chroma: f32, hue| {
            let (sin, cos) = or_zero(hue).to_radians().sin_cos();
            tinted(lightness, chroma * cos, chroma * sin)
        };
        let ((red, green, blue), alpha) = match color {
            Color::CurrentColor => return None,
            Color::Rgba(c) => (
                [c.red, c.green, c.blue]
                    .map(|byte| f32::from(byte) / 255.0)
                    .into(),
                Some(c.alpha),
            ),
            Color::Hsl(c) => (
                hsl_to_rgb(turn(c.hue), or_zero(c.saturation), or_zero(c.lightness)),
                c.alpha,
            ),
            Color::Hwb(c) => (
                hwb_to_rgb(turn(c.hue), or_zero(c.whiteness), or_zero(c.blackness)),
                c.alpha,
            ),
            Color::Lab(c) => (
                tinted(
                    or_zero(c.lightness) / 100.0,
                    or_zero(c.a) / 200.0,
                    or_zero(c.b) / 200.0,
                ),
                c.alpha,
            ),
            Color::Lch(c) => (
                polar(
                    or_zero(c.lightness) / 100.0,
                    or_zero(c.chroma) / 200.0,
                    c.hue,
                ),
                c.alpha,
            ),
            Color::Oklab(c) => (
                tinted(or_zero(c.lightness), or_zero(c.a), or_zero(c.b)),
                c.alpha,
            ),
            Color::Oklch(c) => (
                polar(or_zero(c.lightness), or_zero(c.chroma), c.hue),
                c.alpha,
            ),
            Color::ColorFunction(c) => ((or_zero(c.c1), or_zero(c.c2), or_zero(c.c3)), c.alpha),
        };
        Some(Self {
            rgb: [red, green, blue].map(|channel| channel.clamp(0.0, 1.0)),
            alpha: or_zero(alpha),
        })
    }

    /// `bgcolor` and `color` attributes take a name, or else make a colour of any text, as the HTML
    /// standard says.
    pub fn from_attribute(text: &str) -> Option<Self> {
        let text = text.trim();
        if text.is_empty() || text.eq_ignore_ascii_case("transparent") {
            return None;
        }
        if text.chars().all(|c| c.is_ascii_alphabetic()) || text.starts_with('#') && text.len() == 4
        {
            let color = Color::parse(&mut Parser::new(text)).ok();
            if let Some(color) = color.as_ref().and_then(Self::from_css) {
                return Some(color);
            }
        }
        let digits = text
            .strip_prefix('#')
            .unwrap_or(text)
            .chars()
            .take(128)
            .map(|c| c.to_digit(16).unwrap_or(0));
        let digits: Vec<u32> = digits.collect();
        let width = digits.len().div_ceil(3).max(1);
        let digit =
            |channel: usize, at: usize| digits.get(channel * width + at).copied().unwrap_or(0);
        let last_pair = width.saturating_sub(2);
        let start = (width.saturating_sub(8)..last_pair)
            .find(|at| (0..3).any(|channel| digit(channel, *at) > 0));
        let places = (start.unwrap_or(last_pair)..width).take(2);
        let rgb = [0, 1, 2].map(|channel| {
            places
                .clone()
                .fold(0, |sum, at| sum * 16 + digit(channel, at)) as f32
                / 255.0
        });
        Some(Self { rgb, alpha: 1.0 })
    }

    pub fn over(self, behind: Self) -> Self {
        Self {
            rgb: [0, 1, 2].map(|i| self.rgb[i] * self.alpha + behind.rgb[i] * (1.0 - self.alpha)),
            alpha: 1.0,
        }
    }

    /// The largest difference in one channel.
    pub fn distance(self, other: Self) -> f32 {
        self.rgb
            .iter()
            .zip(other.rgb)
            .map(|(own, other)| (own - other).abs())
            .fold(0.0, f32::max)
    }
}
