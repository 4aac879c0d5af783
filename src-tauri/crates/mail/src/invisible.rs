//! Characters that a model reads and a person does not see.

use icu_properties::CodePointSetData;
use icu_properties::props::{
    BinaryProperty, DefaultIgnorableCodePoint, Emoji, EmojiModifier, ExtendedPictographic,
    Ideographic,
};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Visible {
    pub text: String,
    pub hidden_dropped: bool,
}

const ZWNJ: char = '\u{200c}';
const ZWJ: char = '\u{200d}';
const EMOJI_STYLE: char = '\u{fe0f}';
const BLACK_FLAG: char = '\u{1f3f4}';
/// England, Scotland and Wales: the only tag sequences that are drawn.
const FLAG_TAGS: [&str; 3] = [
    "\u{e0067}\u{e0062}\u{e0065}\u{e006e}\u{e0067}\u{e007f}",
    "\u{e0067}\u{e0062}\u{e0073}\u{e0063}\u{e0074}\u{e007f}",
    "\u{e0067}\u{e0062}\u{e0077}\u{e006c}\u{e0073}\u{e007f}",
];

/// `text` without its invisible characters, and with `\n` for each kind of line end.
pub fn visible(text: &str) -> Visible {
    let mut seen = Visible {
        text: String::with_capacity(text.len()),
        hidden_dropped: false,
    };
    let mut rest = text.strip_prefix('\u{feff}').unwrap_or(text).chars();
    while let Some(c) = rest.next() {
        let after = rest.as_str();
        match c {
            '\r' if after.starts_with('\n') => {}
            '\r' | '\u{b}' | '\u{c}' | '\u{85}' | '\u{2028}' | '\u{2029}' => seen.text.push('\n'),
            // A soft hyphen is only a hint for line breaking.
            '\u{ad}' => {}
            BLACK_FLAG => {
                seen.text.push(c);
                if let Some((tags, beyond)) = FLAG_TAGS
                    .iter()
                    .find_map(|tags| Some((tags, after.strip_prefix(tags)?)))
                {
                    seen.text.push_str(tags);
                    rest = beyond.chars();
                }
            }
            _ if !is_invisible(c)
                || shapes(seen.text.chars().next_back(), c, after.chars().next()) =>
            {
                seen.text.push(c);
            }
            _ => seen.hidden_dropped = true,
        }
    }
    seen
}

pub(crate) fn is_invisible(c: char) -> bool {
    if c.is_ascii() {
        return c.is_control() && !matches!(c, '\n' | '\t');
    }
    c.is_control() || has::<DefaultIgnorableCodePoint>(c) || matches!(c, '\u{fff9}'..='\u{fffb}')
}

/// Whether `c` changes how its neighbours are drawn. The second of a run never does, so a run
/// cannot carry data.
fn shapes(before: Option<char>, c: char, after: Option<char>) -> bool {
    let Some(before) = before else { return false };
    match c {
        ZWJ | ZWNJ if uses_joiners(before) => true,
        ZWJ => {
            (has::<ExtendedPictographic>(before)
                || has::<EmojiModifier>(before)
                || before == EMOJI_STYLE)
                && after.is_some_and(has::<ExtendedPictographic>)
        }
        '\u{fe0e}' | EMOJI_STYLE => {
            has::<Emoji>(before) && (!before.is_ascii() || after == Some('\u{20e3}'))
        }
        '\u{fe00}'..='\u{fe02}' | '\u{e0100}'..='\u{e0107}' => has::<Ideographic>(before),
        '\u{180b}'..='\u{180f}' => matches!(before, '\u{1820}'..='\u{18aa}'),
        _ => false,
    }
}

/// Arabic to N'Ko, the Indic scripts, Myanmar, Khmer and Arabic's presentation forms.
fn uses_joiners(c: char) -> bool {
    matches!(
        c,
        '\u{600}'..='\u{dff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}'
        | '\u{fb50}'..='\u{fdff}'
    )
}

fn has<P: BinaryProperty>(c: char) -> bool {
    CodePointSetData::new::<P>().contains(c)
}
