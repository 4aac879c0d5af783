//! The values of CSS declarations, and lengths in pixels.

use cssparser::{ParseError, Parser, Token};
use cssparser_color::Color;

use super::color::Rgba;
use crate::limits::MAX_CSS_TOKENS;

pub(super) const SCREEN_WIDTH: f32 = 1280.0;
pub(super) const SCREEN_HEIGHT: f32 = 800.0;
pub(super) const DEFAULT_FONT_SIZE: f32 = 16.0;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Value {
    /// In lower case, as are units and the names of functions.
    Word(String),
    Number(f32),
    /// 1 for 100%.
    Fraction(f32),
    Dimension(f32, String),
    Color(Rgba),
    /// Plain brackets have no name.
    Function(String, Vec<Value>),
    Sign(char),
    Other,
}

/// Fails past the limit on tokens or nesting.
pub(super) fn values(input: &mut Parser) -> Result<Vec<Value>, ParseError<()>> {
    values_within(input, &mut MAX_CSS_TOKENS.clone())
}

fn values_within(
    input: &mut Parser,
    tokens_left: &mut usize,
) -> Result<Vec<Value>, ParseError<()>> {
    let mut values = Vec::new();
    loop {
        if let Ok(color) = input.try_parse(Color::parse) {
            values.push(
                Rgba::from_css(&color).map_or(Value::Word("currentcolor".into()), Value::Color),
            );
        } else if let Ok(token) = input.next().cloned() {
            let mut call = |name: &str| {
                let arguments = input.parse_nested_block(|input| values_within(input, tokens_left));
                arguments.map(|arguments| Value::Function(name.to_ascii_lowercase(), arguments))
            };
            values.push(match token {
                Token::Ident(word) => Value::Word(word.to_ascii_lowercase()),
                Token::Number { value, .. } => Value::Number(value),
                Token::Percentage { unit_value, .. } => Value::Fraction(unit_value),
                Token::Dimension { value, unit, .. } => {
                    Value::Dimension(value, unit.to_ascii_lowercase())
                }
                Token::Function(name) => call(&name)?,
                Token::ParenthesisBlock => call("")?,
                Token::UnquotedUrl(url) if !url.is_empty() => {
                    Value::Function("url".into(), vec![Value::Other])
                }
                Token::Delim(sign) => Value::Sign(sign),
                Token::Comma => Value::Sign(','),
                Token::Colon => Value::Sign(':'),
                Token::CurlyBracketBlock => return Err(ParseError::unexpected_token()),
                _ => Value::Other,
            });
        } else {
            return Ok(values);
        }
        *tokens_left = tokens_left
            .checked_sub(1)
            .ok_or_else(ParseError::unexpected_token)?;
    }
}

impl Value {
    pub fn word(&self) -> Option<&str> {
        if let Self::Word(word) = self {
            Some(word)
        } else {
            None
        }
    }

    pub fn is(&self, word: &str) -> bool {
        self.word() == Some(word)
    }

    pub fn calls(&self, names: &[&str]) -> bool {
        matches!(
            self,
            Self::Function(name, inner) if names.contains(&&**name) || inner.iter().any(
                |v| v.calls(names)
            )
        )
    }

    /// A number or percentage.
    pub fn amount(&self) -> Option<f32> {
        if matches!(self, Self::Dimension(..)) {
            None
        } else {
            self.pixels(0.0, 1.0)
        }
    }

    /// `whole` is what 100% stands for. A bare number counts as pixels, as it does in quirks mode.
    pub fn pixels(&self, font_size: f32, whole: f32) -> Option<f32> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Fraction(fraction) => Some(fraction * whole),
            Self::Dimension(number, unit) => Some(number * unit_pixels(unit, font_size)?),
            Self::Function(name, arguments) => {
                let terms = arguments
                    .split(|value| *value == Self::Sign(','))
                    .map(|terms| sum(terms, font_size, whole));
                match (&**name, &terms.collect::<Option<Vec<_>>>()?[..]) {
                    ("calc" | "", [only]) => Some(*only),
                    ("min", all) => all.iter().copied().reduce(f32::min),
                    ("max", all) => all.iter().copied().reduce(f32::max),
                    ("clamp", [least, wanted, most]) => Some(wanted.min(*most).max(*least)),
                    _ => None,
                }
            }
            _ => None,
        }
    }
}

fn sum(terms: &[Value], font_size: f32, whole: f32) -> Option<f32> {
    let (first, rest) = terms.split_first()?;
    let (mut total, mut product) = (0.0, first.pixels(font_size, whole)?);
    for step in rest.chunks(2) {
        let [Value::Sign(sign), operand] = step else {
            return None;
        };
        let operand = operand.pixels(font_size, whole)?;
        (total, product) = match sign {
            '+' => (total + product, operand),
            '-' => (total + product, -operand),
            '*' => (total, product * operand),
            '/' => (total, product / operand),
            _ => return None,
        };
    }
    Some(total + product).map(|result| if result.is_nan() { 0.0 } else { result })
}

fn unit_pixels(unit: &str, font_size: f32) -> Option<f32> {
    Some(match unit {
        "px" => 1.0,
        "pt" => 4.0 / 3.0,
        "pc" | "rem" | "rlh" => DEFAULT_FONT_SIZE,
        "in" => 96.0,
        "cm" => 37.8,
        "mm" => 3.78,
        "q" => 0.945,
        "em" | "lh" | "ic" => font_size,
        "ex" | "ch" | "cap" => font_size / 2.0,
        _ => match unit.trim_start_matches(['d', 's', 'l']) {
            "vw" | "vi" | "vmax" | "cqw" => SCREEN_WIDTH / 100.0,
            "vh" | "vb" | "vmin" | "cqh" => SCREEN_HEIGHT / 100.0,
            _ => return None,
        },
    })
}
