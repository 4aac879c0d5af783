//! Exactly what would be written, with each field's value before and after. Nothing that is
//! written is cut or folded.

use crate::app::Tone;
use crate::parts::*;
use vestibule_protocol::{Comparison, Mark, Passage, Sheet, SheetField, SheetValue, reveal};
use yew::prelude::*;

/// The parts of a card. With a comparison beside it, the text that is overwritten folds away.
pub fn view(sheet: &Sheet, is_compared: bool) -> Html {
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
            if let Some(before) = before {
                if is_compared {
                    <Fold title="Text before">{ prose(before) }</Fold>
                } else {
                    { text(Some("Text before"), before) }
                }
            }
            { sheet.text.as_deref().map(|after| text(before.map(|_| "Text after"), after)) }
        </>
    }
}

/// What differs from an earlier version, word by word.
pub fn comparison(
    Comparison {
        title,
        fields,
        text,
    }: &Comparison,
) -> Html {
    let passage = |passage: &Passage| match passage {
        Passage::Kept(text) => html! { <span>{ reveal(text) }</span> },
        Passage::Removed(text) => html! { <del>{ reveal(text) }</del> },
        Passage::Added(text) => html! { <ins>{ reveal(text) }</ins> },
    };
    html! {
        <div class="tight">
            <h3>{ line(title) }</h3>
            if !fields.is_empty() {
                { facts(fields.iter().map(|field| (field.label.as_str(), value(field)))) }
            }
            if text.is_empty() {
                { hint("The text is the same.") }
            } else {
                <div class="prose changes" dir="auto">{ for text.iter().map(passage) }</div>
            }
        </div>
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

fn marked(SheetValue { text, marks }: &SheetValue, link: Option<&String>) -> Html {
    let tone = |mark: &Mark| {
        if mark.is_loud {
            Tone::Warn
        } else {
            Tone::Plain
        }
    };
    html! {
        <div class="recipient">
            <span>{ line(text) }</span>
            <>{ for marks.iter().map(|mark| badge(tone(mark), &mark.text)) }</>
            { link.map(|url| html! { <Link label="Open" look={Look::Quiet} url={url.clone()} /> }) }
        </div>
    }
}
