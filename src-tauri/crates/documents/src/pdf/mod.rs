//! PDF: the letters that show on each page, in the order in which a person reads them.

mod annotations;
mod canvas;
mod columns;
mod pieces;
mod rows;

use crate::Unreadable;
use crate::text::Text;
use canvas::{Canvas, Letter};
use hayro_interpret::hayro_syntax::page::Page;
use hayro_interpret::hayro_syntax::{LoadPdfError, Pdf};
use hayro_interpret::kurbo::Rect;
use hayro_interpret::{
    Context, InterpreterCache, InterpreterSettings, TransformExt, interpret_page,
};
use std::panic::{AssertUnwindSafe, catch_unwind};

pub fn read(bytes: Vec<u8>, text: &mut Text) -> Result<(), Unreadable> {
    let pdf = Pdf::new(bytes).map_err(|error| match error {
        LoadPdfError::Decryption(_) => Unreadable::Locked,
        LoadPdfError::Invalid => Unreadable::Damaged,
    })?;
    let (cache, mut known, mut unknown) = (InterpreterCache::new(), 0, 0);
    for (index, page) in pdf.pages().iter().enumerate() {
        if text.is_full() {
            break;
        }
        text.signpost(&format!("## Page {}", index + 1));
        // One page that the library cannot draw costs that page.
        let Ok(letters) = catch_unwind(AssertUnwindSafe(|| letters(page, &cache, text))) else {
            text.report(crate::text::CUT);
            continue;
        };
        let unnamed = letters.iter().filter(|letter| letter.is_unknown()).count();
        (known, unknown) = (known + letters.len() - unnamed, unknown + unnamed);
        for pieces in pieces::by_direction(letters) {
            columns::in_reading_order(pieces)
                .into_iter()
                .for_each(|block| rows::write(block, text));
        }
        annotations::write(page, text);
    }
    text.report_unless(
        unknown == 0,
        "The file's fonts do not name some characters, which are shown as \u{fffd}.",
    );
    if unknown > known * 4 {
        Err(Unreadable::UnknownLetters)
    } else {
        Ok(())
    }
}

fn letters<'a>(page: &Page<'a>, cache: &InterpreterCache<'a>, text: &mut Text) -> Vec<Letter> {
    let (width, height) = page.render_dimensions();
    let area = Rect::new(0.0, 0.0, width.into(), height.into());
    let mut context = Context::new(
        page.initial_transform(true).to_kurbo(),
        area,
        cache,
        page.xref(),
        InterpreterSettings::default(),
    );
    let mut canvas = Canvas::new(area);
    interpret_page(page, &mut context, &mut canvas);
    canvas.into_visible(text)
}
