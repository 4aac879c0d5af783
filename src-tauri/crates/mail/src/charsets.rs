//! Character sets by their labels. `mail-parser` lacks the names that Windows and Java programs
//! use, such as `cp949`.

use std::ops::Range;

use charset::Charset;
use mail_parser::decoders::charsets::map::charset_decoder;

/// Text with no known label is read as UTF-8.
pub(crate) fn decode(label: &str, bytes: &[u8]) -> String {
    let label = standard_name(label.as_bytes()).unwrap_or(label);
    charset_decoder(label.as_bytes()).map_or_else(
        || String::from_utf8_lossy(bytes).into(),
        |decode| decode(bytes),
    )
}

/// A header line whose encoded words (RFC 2047, `=?LABEL?Q?`) are labelled as `mail-parser` knows
/// them.
pub(crate) fn relabel_words(line: &[u8]) -> Vec<u8> {
    relabel(line, b"=", |piece| {
        let [b"", label, b"B" | b"b" | b"Q" | b"q", _] =
            piece.splitn(4, |byte| *byte == b'?').collect::<Vec<_>>()[..]
        else {
            return None;
        };
        Some(1..1 + label.iter().take_while(|byte| **byte != b'*').count())
    })
}

/// Likewise for a line's parameters (RFC 2231, `*=LABEL'`).
pub(crate) fn relabel_parameters(line: &[u8]) -> Vec<u8> {
    relabel(line, b"*=", |piece| {
        Some(0..piece.iter().position(|byte| *byte == b'\'')?)
    })
}

/// `find_label` gets what follows each `opening`, up to the next equals sign.
fn relabel(line: &[u8], opening: &[u8], find_label: fn(&[u8]) -> Option<Range<usize>>) -> Vec<u8> {
    let mut relabelled = Vec::with_capacity(line.len());
    for piece in line.split_inclusive(|byte| *byte == b'=') {
        let place = relabelled
            .ends_with(opening)
            .then(|| find_label(piece))
            .flatten();
        let renamed = place.and_then(|place| {
            Some(
                [
                    &piece[..place.start],
                    standard_name(&piece[place.clone()])?.as_bytes(),
                    &piece[place.end..],
                ]
                .concat(),
            )
        });
        relabelled.extend_from_slice(renamed.as_deref().unwrap_or(piece));
    }
    relabelled
}

/// Only for a label that `mail-parser` does not know, of a character set that it does.
fn standard_name(label: &[u8]) -> Option<&'static str> {
    if label.len() < 3 || charset_decoder(label).is_some() {
        return None;
    }
    let code_page = || {
        let label = str::from_utf8(label).ok()?.to_ascii_lowercase();
        let number = ["cp", "windows", "ms"]
            .iter()
            .find_map(|prefix| label.trim_start_matches("x-").strip_prefix(prefix))?;
        codepage::to_encoding_no_replacement(number.trim_start_matches(['-', '_']).parse().ok()?)
    };
    let charset = Charset::for_label_no_replacement(label)
        .or_else(|| code_page().map(Charset::for_encoding))?;
    charset_decoder(charset.name().as_bytes()).map(|_| charset.name())
}
