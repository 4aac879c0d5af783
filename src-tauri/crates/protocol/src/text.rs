//! Showing outside text to the owner so that it cannot hide or rearrange anything.

/// Replaces control, direction and invisible characters with their code, such as `⟦U+202E⟧`. Line
/// breaks stay.
pub fn reveal(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    let mut previous = ' ';
    for c in text.chars() {
        if is_concealed(c, previous) {
            shown.push_str(&format!("⟦U+{:04X}⟧", u32::from(c)));
        } else {
            shown.push(c);
        }
        previous = c;
    }
    shown
}

/// Like [`reveal`], for a value that must stay on its line.
pub fn reveal_line(text: &str) -> String {
    reveal(text).replace('\n', "⟦U+000A⟧")
}

fn is_concealed(c: char, previous: char) -> bool {
    let joins = |c| matches!(c, '\u{200C}' | '\u{200D}');
    let selects = |c| matches!(c, '\u{FE00}'..='\u{FE0F}');
    match c {
        '\n' | '\t' => false,
        // Emoji and several scripts need one of these after a character; a run of them, or one in
        // ASCII, hides data.
        _ if joins(c) => previous.is_ascii() || joins(previous),
        '\u{FE0E}' | '\u{FE0F}' if previous.is_ascii() => {
            !matches!(previous, '0'..='9' | '#' | '*')
        }
        '\u{FE0E}' | '\u{FE0F}' => previous.is_whitespace() || selects(previous) || joins(previous),
        _ if selects(c) => true,
        '\u{AD}' | '\u{34F}' | '\u{61C}' | '\u{115F}' | '\u{1160}' | '\u{17B4}' | '\u{17B5}'
        | '\u{3164}' => true,
        '\u{180B}'..='\u{180F}'
        | '\u{200B}'..='\u{200F}'
        | '\u{2028}'..='\u{202E}'
        | '\u{2060}'..='\u{206F}' => true,
        '\u{FEFF}'
        | '\u{FFA0}'
        | '\u{FFF0}'..='\u{FFFB}'
        | '\u{1BCA0}'..='\u{1BCA3}'
        | '\u{1D173}'..='\u{1D17A}' => true,
        '\u{E0000}'..='\u{E0FFF}' => true,
        _ => c.is_control(),
    }
}

/// At most `limit` characters, the last an ellipsis if any were cut.
pub fn shorten(text: &str, limit: usize) -> String {
    if text.len() <= limit || text.chars().nth(limit).is_none() {
        return text.to_owned();
    }
    text.chars()
        .take(limit.saturating_sub(1))
        .chain(['…'])
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hidden_characters_are_shown() {
        assert_eq!(
            reveal("a\u{202E}b\0\u{1b}[2K\u{E0041}\n"),
            "a⟦U+202E⟧b⟦U+0000⟧⟦U+001B⟧[2K⟦U+E0041⟧\n"
        );
        assert_eq!(reveal("a\u{200D}b"), "a⟦U+200D⟧b");
        assert_eq!(reveal(".\u{FE0F}é\u{FE03}"), ".⟦U+FE0F⟧é⟦U+FE03⟧");
        assert_eq!(reveal_line("a\nTo: b"), "a⟦U+000A⟧To: b");
    }

    #[test]
    fn emoji_and_persian_stay_as_written() {
        let text = "❤\u{FE0F}\u{200D}🔥 1\u{FE0F}\u{20E3} می\u{200C}خواهم";
        assert_eq!(reveal(text), text);
    }
}
