//! Exactly what would be written, with each field's value before and after. Nothing is cut or
//! folded.

use crate::app::Tone;
use crate::parts::*;
use vestibule_protocol::{Sheet, SheetField, SheetValue};
use yew::prelude::*;

/// The parts of a card.
pub fn view(sheet: &Sheet) -> Html {
    let text = |heading: Option<&str>, text: &str| {
        html! {
            <div class="letter tight">
                { heading.map(|heading| html! { <h3 class="muted small">{ heading }</h3> }) }
                if text.is_empty() { { hint("No text") } } else { { prose(text) } }
            </div>
        }
    };
    let before = sheet.replaced_text.as_deref();
    html! {
        <>
            <div>
                { facts(sheet.fields.iter().map(|field| (field.label.as_str(), value(field)))) }
            </div>
            { before.map(|before| text(Some("Text before"), before)) }
            { sheet.text.as_deref().map(|after| text(before.map(|_| "Text after"), after)) }
        </>
    }
}

fn value(field: &SheetField) -> Html {
    let after = field.after();
    match &field.before {
        Some(before) if *before == after => {
            html! { <span class="muted">{ line(before) }{ " (as it is)" }</span> }
        }
        Some(before) => html! {
            <>
                <span class="muted">{ line(before) }</span>
                <span aria-hidden="true">{ " → " }</span><span class="unseen">{ " becomes " }</span>
                <strong>{ line(&after) }</strong>
            </>
        },
        None if field.is_content => html! { <strong>{ line(&after) }</strong> },
        None => field
            .values
            .iter()
            .map(|value| marked(value, field.link.as_ref()))
            .collect(),
    }
}

fn marked(SheetValue { text, mark }: &SheetValue, link: Option<&String>) -> Html {
    html! {
        <div class="recipient">
            <span>{ line(text) }</span>
            { mark.as_deref().map(|mark| badge(Tone::Warn, mark)) }
            { link.map(|url| html! { <Link label="Open" look={Look::Quiet} url={url.clone()} /> }) }
        </div>
    }
}
