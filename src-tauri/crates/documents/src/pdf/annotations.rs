//! Comments, and the values of form fields that bring no picture of themselves. Viewers draw those.

use crate::text::{Text, one_line};
use hayro_interpret::hayro_syntax::object::{self, Array, Dict, Name};
use hayro_interpret::hayro_syntax::page::Page;

/// An annotation's flags for hidden and for not on screen.
const UNSEEN: u32 = 2 | 32;

pub fn write(page: &Page, text: &mut Text) {
    text.end_block();
    let Some(annotations) = page.raw().get::<Array>(b"Annots") else {
        return;
    };
    for annotation in annotations.filter_iter::<Dict>() {
        let string = |key: &[u8]| {
            let string = annotation
                .get::<object::String>(key)
                .or_else(|| annotation.get::<Dict>(b"Parent")?.get(key))?;
            Some(one_line(
                &encoding_rs::WINDOWS_1252.decode(string.as_bytes()).0,
            ))
            .filter(|it| !it.is_empty())
        };
        let is_drawn = annotation.get::<Dict>(b"AP").is_some();
        let line = match annotation.get::<Name>(b"Subtype").as_deref() {
            _ if annotation.get::<u32>(b"F").unwrap_or(0) & UNSEEN != 0 => None,
            Some(b"Widget") if !is_drawn => string(b"V")
                .map(|value| format!("[Field {}: {value}]", string(b"T").unwrap_or_default())),
            Some(b"FreeText") if is_drawn => None,
            Some(b"Text" | b"FreeText" | b"Highlight") => {
                string(b"Contents").map(|words| format!("[Comment: {words}]"))
            }
            _ => None,
        };
        text.line(&line.unwrap_or_default());
    }
}
