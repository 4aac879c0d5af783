//! Small files of each format, and the text that they give.

mod office;
mod open_document;
mod pdf;

use vestibule_documents::{Declared, Document, Unreadable, convert};

fn read(bytes: impl Into<Vec<u8>>) -> Result<Document, Unreadable> {
    convert(bytes.into(), &Declared::default())
}

/// Every word that begins with `Shown` in `source` is in the text, and none with `Hidden`.
#[track_caller]
fn assert_only_shown(source: &str, document: &Document) {
    let mut words = source
        .split(|letter: char| !letter.is_alphanumeric())
        .filter(|word| word.starts_with("Shown"));
    assert_eq!(
        words.find(|word| !document.text.contains(word)),
        None,
        "{}",
        document.text
    );
    assert!(
        !document.text.contains("Hidden") && !document.hidden.is_empty(),
        "{document:?}"
    );
}

#[test]
fn text_is_decoded_as_its_mark_or_its_label_says() {
    let utf16: Vec<_> = "\u{feff}naïve,1"
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    assert_eq!(read(utf16).unwrap().text, "naïve,1");
    let labelled = Declared {
        media_type: "text/csv; charset=windows-1252".into(),
        ..Declared::default()
    };
    assert_eq!(
        convert(b"na\xEFve".into(), &labelled).unwrap().text,
        "naïve"
    );
    assert!(read(b"na\xEFve").unwrap().problems[0].contains("could not be decoded"));
}

#[test]
fn what_has_no_text_is_an_error_of_its_own_kind() {
    assert_eq!(read(" \n"), Err(Unreadable::Empty));
    assert_eq!(read(b"\x89PNG\r\n"), Err(Unreadable::OnlyPictures));
    assert_eq!(read(b"\x7FELF\0\0"), Err(Unreadable::UnknownFormat));
    assert_eq!(read("%PDF-1.4 and no more"), Err(Unreadable::Damaged));
    assert_eq!(
        read("<html><p hidden>Psst</p>"),
        Err(Unreadable::OnlyHidden)
    );
}

#[test]
fn text_that_only_holds_markup_stays_as_it_is_and_a_message_is_known_by_its_headers() {
    let xml = "<?xml version='1.0'?><invoice><note><![CDATA[<p>Thanks</p>]]></note></invoice>";
    assert_eq!(read(xml).unwrap().text, xml);
    let received = "Received: by mail.example.com\r\n".repeat(200);
    let message = format!("{received}From: a@example.com\r\nMIME-Version: 1.0\r\n\r\nHello");
    assert_eq!(read(message).unwrap().text, "From: a@example.com\n\nHello");
}
