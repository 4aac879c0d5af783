//! One waiting request, whole. Its buttons come after its text, and neither of them approves.

use super::{receipts::outcome, sheet};
use crate::app::*;
use crate::browser::moment;
use crate::hooks::*;
use crate::parts::*;
use crate::screens::accounts::Guide;
use vestibule_protocol::window::Command;
use vestibule_protocol::{
    ActivityEntry, Approval, Decide, Operation, SourceMessage, Warning, list_mailboxes,
};
use web_sys::Element;
use yew::prelude::*;

const READS_SHOWN: usize = 3;

#[derive(PartialEq, Properties)]
pub struct RequestProps {
    pub approval: Approval,
    pub focus: bool,
}

#[component]
pub fn Request(RequestProps { approval, focus }: &RequestProps) -> Html {
    let (app, action) = (use_app(), use_action());
    let focus_at_first = use_state(|| *focus);
    let heading = use_focus(*focus_at_first);
    let note = use_state(String::new);
    let Approval {
        id,
        digest,
        agent,
        account,
        ..
    } = approval;
    let shown = approval.sheet();
    // A text that has not been read must not appear already scrolled to its buttons.
    use_effect_with((heading.clone(), digest.clone()), |(heading, _)| {
        if let Some(page) = heading
            .cast::<Element>()
            .and_then(|it| it.closest(".page").ok()?)
        {
            page.set_scroll_top(0);
        }
    });

    let answered = callback!([app] move |operation: Option<Operation>| {
        operation.into_iter().for_each(|operation| app.show(outcome(operation)));
    });
    let denial = Decide {
        id: id.clone(),
        digest: digest.clone(),
        approve: false,
        note: Some(note.trim().to_owned()).filter(|note| !note.is_empty()),
    };
    let deny = action.call(denial, answered.reform(Some));
    let decide = action.ask(
        Command::Decide {
            body: app.body_id(),
            id: id.clone(),
            digest: digest.clone(),
        },
        answered,
    );

    let title = html! {
        <h2 ref={heading} tabindex="-1">{ line(agent) }{ " asks to " }{ line(&shown.intent) }</h2>
    };
    let detail = joined([account, &moment(approval.created)], " · ");
    html! {
        <article class="card grow" aria-label="Request">
            <div class="stack">
                {
                    item(
                        tile(Tone::Info, Guide::of(approval.provider).icon),
                        title,
                        detail,
                        Html::default()
                    )
                }
                <>{ for shown.warnings.iter().map(warning) }</>
            </div>
            { sheet::view(&shown) }
            { approval.source.as_ref().map(source) }
            { reads(agent, &approval.recent_reads) }
            <div class="stack foot">
                if let Some(url) = &approval.replaces_link {
                    <div class="row">
                        <p class="grow">
                            { "This replaces a draft that is already saved. Delete the old one \
                                yourself." }
                        </p>
                        <Link label="Open the old draft" url={url.clone()} />
                    </div>
                }
                <Field label="Note to the agent, if you deny" value={&note}
                    placeholder="Optional, such as: make it shorter" />
                { action.view() }
                <div class="row">
                    <Button label="Decide" look={Look::Primary} busy={action.busy()}
                        onpress={decide} />
                    <Button label="Deny" look={Look::Danger} busy={action.busy()} onpress={deny} />
                    <p class="grow muted small">
                        { format!("Decide opens the dialog with “{}”. ", shown.verb) }
                        { format!("Expires {}.", moment(approval.expires)) }
                    </p>
                </div>
            </div>
        </article>
    }
}

fn warning(Warning { severe, text }: &Warning) -> Html {
    match severe {
        true => callout(
            Tone::Bad,
            html! { <strong><span class="unseen">{ "Warning: " }</span>{ line(text) }</strong> },
        ),
        false => callout(Tone::Warn, line(text)),
    }
}

fn source(
    SourceMessage {
        from,
        date,
        subject,
        text,
        link,
    }: &SourceMessage,
) -> Html {
    let about = [list_mailboxes(from), subject.clone()]
        .into_iter()
        .chain(date.map(moment));
    html! {
        <div class="tight">
            <div class="row">
                <div class="grow">
                    <h3>{ "In reply to" }</h3>
                    <p class="muted small">{ joined(about, " · ") }</p>
                </div>
                <Link label="Open in Gmail" look={Look::Quiet} url={link.clone()} />
            </div>
            <div class="quoted muted" tabindex="0" role="group"
                aria-label="The message that it answers">
                { prose(text) }
            </div>
        </div>
    }
}

fn reads(agent: &str, entries: &[ActivityEntry]) -> Html {
    let list = |entries: &[ActivityEntry]| {
        let read = |entry: &ActivityEntry| {
            html! {
                <li>
                    { line(&entry.summary) }
                    <span class="muted small">{ " · " }{ moment(entry.at) }</span>
                </li>
            }
        };
        html! { <ul class="bullets">{ for entries.iter().map(read) }</ul> }
    };
    let (latest, earlier) = entries.split_at(entries.len().min(READS_SHOWN));
    html! {
        <div class="tight">
            <h3>{ "What " }{ line(agent) }{ " read" }</h3>
            if entries.is_empty() {
                { hint("Nothing through Vestibule in the day before.") }
            } else {
                { hint("Others wrote these, and any of them may have steered the agent.") }
                { list(latest) }
            }
            if !earlier.is_empty() {
                <Fold title={format!("{} more", earlier.len())}>{ list(earlier) }</Fold>
            }
        </div>
    }
}
