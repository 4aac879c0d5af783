//! Exactly what would be written: a draft as mail, an issue with its values before and after. Nothing is cut or folded.

use crate::parts::*;
use vestibule_protocol::{Approval, DraftWrite, Mailbox, WorkAction, WorkWrite, Write};
use yew::prelude::*;

/// Ends the sentence "The agent asks to".
pub const fn intent(write: &Write) -> &'static str {
    match write {
        Write::Draft(DraftWrite { reply: Some(_), .. }) => "save a reply as a draft",
        Write::Draft(_) => "save a draft",
        Write::Work(work) => match work.action {
            WorkAction::Create => "create an issue",
            WorkAction::Update => "update an issue",
            WorkAction::Comment => "post a comment",
        },
    }
}

/// The parts of a card.
pub fn view(approval: &Approval) -> Html {
    let write = &approval.write;
    let head = match write {
        Write::Draft(draft) => mail_head(draft, &approval.new_recipients),
        Write::Work(work) => issue_head(work),
    };
    let text = |heading: Option<&str>, text: &str| {
        html! {
            <div class="letter tight">
                { heading.map(|heading| html! { <h3 class="muted small">{ heading }</h3> }) }
                if text.is_empty() { { hint("No text") } } else { { prose(text) } }
            </div>
        }
    };
    let before = write.replaced_text();
    html! {
        <>
            <div>{ head }</div>
            { before.map(|before| text(Some("Description before"), before)) }
            { write.text().map(|after| text(before.map(|_| "Description after"), after)) }
        </>
    }
}

fn mail_head(draft: &DraftWrite, new_recipients: &[String]) -> Html {
    let recipient = |mailbox: &Mailbox| {
        let new = new_recipients.iter().any(|address| mailbox.is(address));
        html! {
            <div class="recipient">{ line(&mailbox.to_string()) }{ new.then(|| badge(Tone::Warn, "First time")) }</div>
        }
    };
    let recipients =
        |label, list: &[Mailbox]| (!list.is_empty()).then(|| (label, list.iter().map(recipient).collect()));
    let rows = [
        Some(("From", line(&draft.from.to_string()))),
        recipients("To", &draft.to),
        recipients("Cc", &draft.cc),
        Some(("Subject", html! { <strong>{ line(&draft.subject) }</strong> })),
    ];
    facts(rows.into_iter().flatten())
}

fn issue_head(work: &WorkWrite) -> Html {
    let project = html! {
        <div class="recipient">{ line(&work.project) }{ work.public.then(|| badge(Tone::Warn, "Public")) }</div>
    };
    let issue = work.item.as_ref().map(|item| {
        let link = html! { <Link label="Open" look={Look::Quiet} url={item.link.clone()} /> };
        ("Issue", html! { <div class="recipient"><span>{ joined([&item.id, &item.title], " ") }</span>{ link }</div> })
    });
    let before = work.before.rows();
    let fields = work.after.rows().into_iter().map(|(label, after)| {
        let value = match before.iter().find(|(field, _)| *field == label) {
            Some((_, before)) if *before == after => {
                html! { <span class="muted">{ line(before) }{ " (as it is)" }</span> }
            }
            Some((_, before)) => html! {
                <>
                    <span class="muted">{ line(before) }</span>
                    <span aria-hidden="true">{ " → " }</span><span class="unseen">{ " becomes " }</span>
                    <strong>{ line(&after) }</strong>
                </>
            },
            None => html! { <strong>{ line(&after) }</strong> },
        };
        (label, value)
    });
    facts([("Project", project)].into_iter().chain(issue).chain(fields))
}
