//! Breaking lines before a dialog does. A dialog neither scrolls nor marks the lines that it
//! breaks.

/// No less than the character takes in the usual interface fonts.
fn width(c: char) -> usize {
    match c {
        ' ' | 'i' | 'j' | 'l' | 'I' | '.' | ',' | ':' | ';' | '\'' | '|' => 3,
        'f' | 'r' | 't' | '(' | ')' | '-' | '/' | '!' => 4,
        'm' | 'w' | 'M' | 'W' | '@' | '%' => 10,
        'a'..='z' => 6,
        '0'..='9' => 7,
        '\0'..='\u{7f}' => 8,
        // Single characters as wide as a whole word.
        '\u{2E3A}'
        | '\u{2E3B}'
        | '\u{A9C4}'
        | '\u{A9C5}'
        | '\u{FDF0}'..='\u{FDFD}'
        | '\u{12000}'..='\u{1254F}' => 120,
        '\u{E0}'..='\u{FF}'
        | '\u{3B1}'..='\u{3C9}'
        | '\u{430}'..='\u{45F}'
        | '\u{5D0}'..='\u{64A}' => 9,
        '\u{80}'..='\u{52F}'
        | '\u{2010}'..='\u{2026}'
        | '\u{3000}'..='\u{9FFF}'
        | '\u{AC00}'..='\u{D7A3}' => 11,
        _ => 18,
    }
}

fn measure(text: &str) -> usize {
    text.chars().map(width).sum()
}

/// Breaks one line, at spaces where it can. The first part starts with `first`, and each later one
/// with `rest`. The width is in tenths of an em.
pub fn wrap(line: &str, first: &str, rest: &str, line_width: usize) -> Vec<String> {
    let (mut lines, mut current, mut used, mut has_text) =
        (Vec::new(), first.to_owned(), measure(first), false);
    for word in line.replace('\t', "    ").split_inclusive(' ') {
        let length = measure(word);
        let mut moves_down =
            has_text && used + length > line_width && measure(rest) + length <= line_width;
        for c in word.chars() {
            if std::mem::take(&mut moves_down) || used + width(c) > line_width {
                lines.push(std::mem::replace(&mut current, rest.to_owned()));
                used = measure(rest);
            }
            current.push(c);
            (used, has_text) = (used + width(c), true);
        }
    }
    lines.push(current);
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    const LINE_WIDTH: usize = vestibule_system::macos::SYSTEM.message_box.line_width;

    #[test]
    fn no_line_is_too_wide_and_nothing_is_lost() {
        for text in [
            "lorem ipsum ".repeat(40),
            "W".repeat(500),
            "会".repeat(90),
            "\u{FDFD}".repeat(9),
            " ".repeat(300),
        ] {
            let lines = wrap(&text, "> ", "> ", LINE_WIDTH);
            assert!(
                lines.len() > 1 && lines.iter().all(|line| measure(line) <= LINE_WIDTH),
                "{lines:?}"
            );
            assert_eq!(
                lines
                    .iter()
                    .map(|line| line.strip_prefix("> ").unwrap())
                    .collect::<String>(),
                text
            );
        }
    }

    #[test]
    fn words_stay_whole() {
        let lines = wrap(&"invoice ".repeat(30), "", "", LINE_WIDTH);
        assert!(
            lines
                .iter()
                .all(|line| line.split_whitespace().all(|word| word == "invoice")),
            "{lines:?}"
        );
    }
}
