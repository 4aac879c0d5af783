//! Media queries, answered for a desktop screen with a mouse and a light theme.

use super::value::{DEFAULT_FONT_SIZE, SCREEN_HEIGHT, SCREEN_WIDTH, Value};

pub(super) fn matches(queries: &[Value]) -> bool {
    queries.is_empty()
        || queries
            .split(|value| *value == Value::Sign(','))
            .any(|query| holds(query) == Some(true))
}

/// `None` for what a browser would not understand, which stays false under `not`.
fn holds(query: &[Value]) -> Option<bool> {
    match query {
        [first, rest @ ..]
            if first.is("only") && !rest.first().is_some_and(|next| next.is("only")) =>
        {
            holds(rest)
        }
        [first, rest @ ..]
            if first.is("not") && !rest.first().is_some_and(|next| next.is("not")) =>
        {
            Some(!holds(rest)?)
        }
        [Value::Word(medium)] => Some(medium == "screen" || medium == "all"),
        [Value::Function(name, inner)] if name.is_empty() => {
            feature(inner).or_else(|| match inner[..] {
                [Value::Word(_)] => None,
                _ => holds(inner),
            })
        }
        _ if query.iter().any(|value| value.is("or")) => Some(
            query
                .split(|value| value.is("or"))
                .any(|side| holds(side) == Some(true)),
        ),
        _ if query.iter().any(|value| value.is("and")) => query
            .split(|value| value.is("and"))
            .try_fold(true, |all, side| Some(holds(side)? && all)),
        _ => None,
    }
}

fn feature(test: &[Value]) -> Option<bool> {
    match test {
        [Value::Word(name)] => measure(name)
            .map(|own| own > 0.0)
            .or_else(|| Some(setting(name)? != "no-preference")),
        [Value::Word(name), Value::Sign(':'), Value::Word(wanted)] => {
            Some(setting(name)? == wanted)
        }
        [Value::Word(name), Value::Sign(':'), wanted] => {
            let (name, wanted) = (name.trim_start_matches("-webkit-"), quantity(wanted)?);
            match name.split_once('-') {
                Some(("min", name)) => Some(measure(name)? >= wanted),
                Some(("max", name)) => Some(measure(name)? <= wanted),
                _ => Some(measure(name)? == wanted),
            }
        }
        _ => range(test),
    }
}

/// `width >= 600px`, or `400px < width < 900px`.
fn range(test: &[Value]) -> Option<bool> {
    let (left, rest) = test.split_first()?;
    let (signs, rest) = rest.split_at(
        rest.iter()
            .position(|value| !matches!(value, Value::Sign(_)))?,
    );
    let sign = match quantity(left)?.partial_cmp(&quantity(rest.first()?)?)? {
        std::cmp::Ordering::Less => '<',
        std::cmp::Ordering::Equal => '=',
        std::cmp::Ordering::Greater => '>',
    };
    Some(signs.contains(&Value::Sign(sign)) && (rest.len() == 1 || range(rest)?))
}

fn quantity(value: &Value) -> Option<f32> {
    match value {
        Value::Word(name) => measure(name),
        Value::Dimension(dots, unit) if unit == "dpi" => Some(dots / 96.0),
        Value::Dimension(dots, unit) if unit == "dppx" || unit == "x" => Some(*dots),
        _ => value.pixels(DEFAULT_FONT_SIZE, 0.0),
    }
}

fn measure(name: &str) -> Option<f32> {
    match name {
        "width" | "device-width" => Some(SCREEN_WIDTH),
        "height" | "device-height" => Some(SCREEN_HEIGHT),
        "resolution" | "device-pixel-ratio" => Some(1.0),
        "color" => Some(8.0),
        "monochrome" | "grid" => Some(0.0),
        _ => None,
    }
}

fn setting(name: &str) -> Option<&'static str> {
    match name {
        "orientation" => Some("landscape"),
        "prefers-color-scheme" => Some("light"),
        "prefers-reduced-motion" | "prefers-contrast" => Some("no-preference"),
        "hover" | "any-hover" => Some("hover"),
        "pointer" | "any-pointer" => Some("fine"),
        _ => None,
    }
}
