//! Characters that Word stores as something other than text.

use crate::xml::Element;

/// What the letters A to Z and a to z draw in the font Symbol.
const GREEK: [&str; 2] = ["ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ", "αβχδεφγηιϕκλμνοπθρστυϖωξψζ"];

/// Of a `sym`, which names a place in a font. One that is not known shows as such.
pub fn symbol(element: &Element) -> char {
    let code = element
        .get("char")
        .and_then(|hex| u32::from_str_radix(hex, 16).ok());
    let known = |code: u32| match (element.get("font")?, code.to_le_bytes()[0]) {
        ("Symbol", letter @ b'A'..=b'Z') => GREEK[0].chars().nth(usize::from(letter - b'A')),
        ("Symbol", letter @ b'a'..=b'z') => GREEK[1].chars().nth(usize::from(letter - b'a')),
        ("Symbol", 0xA3) => Some('≤'),
        ("Symbol", 0xAE) | ("Wingdings", 0xE0) => Some('→'),
        ("Symbol", 0xB0) => Some('°'),
        ("Symbol", 0xB1) => Some('±'),
        ("Symbol", 0xB3) => Some('≥'),
        ("Symbol", 0xB4) => Some('×'),
        ("Symbol", 0xB7) => Some('•'),
        ("Wingdings", 0x6F | 0x71 | 0x72 | 0xA8) => Some('☐'),
        ("Wingdings", 0x78 | 0xFD | 0xFE) => Some('☒'),
        ("Wingdings", 0xFB) => Some('✗'),
        ("Wingdings", 0xFC) => Some('✓'),
        _ => None,
    };
    code.and_then(known).unwrap_or(char::REPLACEMENT_CHARACTER)
}

/// Of a field that is a form's checkbox.
pub fn checkbox(field: &Element) -> Option<char> {
    let settings = field.at("ffData/checkBox")?;
    let state = settings.at("checked").or(settings.at("default"));
    let is_ticked = state.is_some_and(|state| state.flag("val") != Some(false));
    Some(if is_ticked { '☒' } else { '☐' })
}
