//! Comments, ticked boxes, and the values of form fields that viewers draw themselves.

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
    let draws_anew = wants_fields_drawn_anew(page) == Some(true);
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
            Some(b"Widget") => {
                let state = annotation
                    .get::<Name>(b"AS")
                    .filter(|state| **state != *b"Off");
                let ticked = state.map(|state| {
                    format!("ticked ({})", one_line(&String::from_utf8_lossy(&state)))
                });
                let value = ticked.or_else(|| string(b"V").filter(|_| draws_anew || !is_drawn));
                value.map(|value| format!("[Field {}: {value}]", string(b"T").unwrap_or_default()))
            }
            Some(b"FreeText") if is_drawn => None,
            Some(b"Text" | b"FreeText" | b"Highlight") => {
                string(b"Contents").map(|words| format!("[Comment: {words}]"))
            }
            _ => None,
        };
        text.line(&line.unwrap_or_default());
    }
}

/// The pictures that such a form has of its fields may be empty or out of date.
fn wants_fields_drawn_anew(page: &Page) -> Option<bool> {
    let catalog = page.xref().get::<Dict>(page.xref().root_id())?;
    catalog.get::<Dict>(b"AcroForm")?.get(b"NeedAppearances")
}
