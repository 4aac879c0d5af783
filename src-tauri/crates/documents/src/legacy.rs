//! Office files from before 2007. They are saved in today's format, in memory, and read as that.

use crate::Unreadable;
use crate::text::Text;
use office_oxide::DocumentFormat::{self, Doc, Docx, Pptx, Xls, Xlsx};
use std::io::Cursor;

pub fn modernize(
    bytes: Vec<u8>,
    kind: DocumentFormat,
    text: &mut Text,
) -> Result<Vec<u8>, Unreadable> {
    // Each format has an error type of its own for this, and all use the word.
    let old = office_oxide::Document::from_reader(Cursor::new(bytes), kind).map_err(|error| {
        if error.to_string().contains("encrypted") {
            Unreadable::Locked
        } else {
            Unreadable::Damaged
        }
    })?;
    let modern = match kind {
        Doc => Docx,
        Xls => Xlsx,
        _ => Pptx,
    };
    let mut saved = Cursor::new(Vec::new());
    office_oxide::create::create_from_ir_to_writer(&old.to_ir(), modern, &mut saved)
        .map_err(|_| Unreadable::Damaged)?;
    text.report(
        "The file has an old Office format, in which not all hidden text can be told, so \
        some may remain.",
    );
    Ok(saved.into_inner())
}
