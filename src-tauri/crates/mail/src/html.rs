//! HTML to text: parse it, work out each element's style, keep what shows, and have `html2text` lay
//! that out.

mod boxes;
mod cascade;
mod color;
mod css;
mod display;
mod dom;
mod guess;
mod links;
mod lists;
mod marks;
mod media;
mod outline;
mod style;
mod table;
mod value;
mod walk;

pub use guess::text_or_html;

use crate::Visible;
use crate::notes::Notes;
use crate::plain::tidy;

/// The text that a person sees of `html`. Past a limit, a last line in brackets says what could not
/// be read.
pub fn html_to_text(html: &str) -> Visible {
    convert(html, Notes::default())
}

/// Like [`html_to_text`], with nothing in the place of images.
pub(crate) fn words_only(html: &str) -> String {
    convert(
        html,
        Notes {
            names_images: false,
            ..Notes::default()
        },
    )
    .text
}

fn convert(html: &str, mut notes: Notes) -> Visible {
    let mut text = to_text(notes.admit(html), &mut notes);
    text.extend(
        notes
            .problems
            .iter()
            .map(|problem| format!("\n[{}]", problem.sentence())),
    );
    Visible {
        text,
        hidden_dropped: notes.hidden_dropped,
    }
}

pub(crate) fn to_text(html: &str, notes: &mut Notes) -> String {
    let document = dom::parse(html, notes);
    tidy(&walk::outline(&document, notes).render(notes))
}
