//! How a cell shows its value: the number's format, and the colours.

use crate::sight::{Backdrop, Color, Ink};
use crate::theme::Theme;
use crate::xml::Element;
use ssfmt::ast::{DatePart, FormatPart};
use ssfmt::{FormatOptions, NumberFormat};
use std::collections::HashMap;

/// The theme's colours in the order in which Excel numbers them.
const THEME_COLORS: [&str; 10] = [
    "lt1", "dk1", "lt2", "dk2", "accent1", "accent2", "accent3", "accent4", "accent5", "accent6",
];
const GENERAL: &str = "General";

#[derive(Default)]
pub struct Style {
    format: Option<NumberFormat>,
    is_general: bool,
    /// Its format shows numbers only.
    pub hides_text: bool,
    pub ink: Ink,
    /// `None` if the cell has none of its own.
    pub fill: Option<Backdrop>,
}

/// In the order in which cells number them.
pub fn read(styles: &Element, theme: &Theme) -> Vec<Style> {
    let own_formats: HashMap<u32, &str> = styles
        .under("numFmts")
        .filter_map(|it| Some((it.number("numFmtId")?, it.get("formatCode")?)))
        .collect();
    let (fonts, fills): (Vec<_>, Vec<_>) = (
        styles.under("fonts").collect(),
        styles.under("fills").collect(),
    );
    let style = |style: &Element| {
        let id = style.number("numFmtId").unwrap_or(0);
        let code = own_formats
            .get(&id)
            .copied()
            .or_else(|| built_in(id))
            .unwrap_or(GENERAL);
        let mut ink = style
            .number::<usize>("fontId")
            .and_then(|id| fonts.get(id))
            .map(|font| ink(font, theme))
            .unwrap_or_default();
        ink.is_off = code.len() >= 2
            && code.chars().all(|it| matches!(it, ';' | ' ' | '"'))
            && code.contains(';');
        Style {
            is_general: code.eq_ignore_ascii_case(GENERAL),
            hides_text: code
                .split(';')
                .nth(3)
                .is_some_and(|for_text| for_text.trim_matches([' ', '"']).is_empty()),
            format: NumberFormat::parse(&with_plain_date(code)).ok(),
            ink,
            fill: style
                .number::<usize>("fillId")
                .and_then(|id| fill(fills.get(id)?, theme)),
        }
    };
    styles.under("cellXfs").map(style).collect()
}

fn built_in(id: u32) -> Option<&'static str> {
    match id {
        // Those of East Asian and Thai Excel, whose codes depend on the language.
        27..=31 | 34..=36 | 50..=58 | 71..=74 | 81 => Some("yyyy-mm-dd"),
        32 | 33 | 75 | 76 => Some("hh:mm:ss"),
        _ => ssfmt::format_code_from_id(id),
    }
}

/// A date as 3/4/26 depends on the reader's country, so every date gets one plain form.
fn with_plain_date(code: &str) -> String {
    use DatePart::*;
    let Ok(format) = NumberFormat::parse(code) else {
        return GENERAL.to_owned();
    };
    let has = |wanted: &[DatePart]| {
        let mut parts = format
            .sections()
            .iter()
            .take(1)
            .flat_map(|section| &section.parts);
        parts.any(|part| matches!(part, FormatPart::DatePart(part) if wanted.contains(part)))
    };
    let has_day = has(&[
        Year2, Year3, Year4, Day, Day2, DayAbbr, DayFull, MonthAbbr, MonthFull,
    ]);
    match (has_day, has(&[Hour, Hour2]), has(&[Second, Second2])) {
        (true, false, _) => "yyyy-mm-dd",
        (true, true, false) => "yyyy-mm-dd hh:mm",
        (true, true, true) => "yyyy-mm-dd hh:mm:ss",
        (false, ..) => code,
    }
    .to_owned()
}

/// Of a font, or of a run within a cell's text.
pub fn ink(font: &Element, theme: &Theme) -> Ink {
    Ink {
        color: font.at("color").and_then(|it| color(it, theme)),
        points: font.at("sz").and_then(|it| it.number("val")),
        is_off: false,
    }
}

fn fill(fill: &Element, theme: &Theme) -> Option<Backdrop> {
    let Some(pattern) = fill.at("patternFill") else {
        return fill.at("gradientFill").map(|_| None);
    };
    match pattern.get("patternType").unwrap_or("none") {
        "none" => None,
        "solid" => Some(pattern.at("fgColor").and_then(|it| color(it, theme))),
        _ => Some(None),
    }
}

fn color(color: &Element, theme: &Theme) -> Option<Color> {
    let by_theme = || theme.named(THEME_COLORS.get(color.number::<usize>("theme")?)?);
    let by_index = || match color.number("indexed")? {
        0 | 8 => Some(Color::BLACK),
        1 | 9 => Some(Color::WHITE),
        _ => None,
    };
    let plain = color
        .get("rgb")
        .and_then(Color::from_hex)
        .or_else(by_theme)
        .or_else(by_index)?;
    let tint = color.number::<f64>("tint").unwrap_or(0.0);
    Some(plain.towards(
        if tint < 0.0 {
            Color::BLACK
        } else {
            Color::WHITE
        },
        tint.abs(),
    ))
}

impl Style {
    pub fn show(&self, number: f64, options: &FormatOptions) -> String {
        // Excel would round a long whole number, which is more often an id than an amount.
        let is_id = self.is_general && number.fract() == 0.0 && number.abs() < 1e16;
        self.format.as_ref().filter(|_| !is_id).map_or_else(
            || number.to_string(),
            |format| format.format(number, options),
        )
    }
}
