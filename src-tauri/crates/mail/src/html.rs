//! HTML to text.

use crate::Visible;
use crate::notes::{Notes, Problem};
use crate::plain::tidy;

/// The text that a person sees of `html`.
pub fn html_to_text(html: &str) -> Visible {
    let mut notes = Notes::default();
    let text = to_text(notes.admit(html), &mut notes);
    Visible { text, hidden_dropped: notes.hidden_dropped }
}

pub(crate) fn to_text(html: &str, notes: &mut Notes) -> String {
    notes.report(Problem::StylesNotApplied);
    let config = html2text::config::plain().use_doc_css().raw_mode(true).allow_width_overflow();
    let text = config.string_from_read(html.as_bytes(), 1 << 24).ok();
    if text.is_none() || !notes.html_nodes.spend(1) || !notes.style_steps.spend(1) {
        notes.report(Problem::HtmlTooComplex);
    }
    tidy(&notes.visible(&text.unwrap_or_default()))
}
