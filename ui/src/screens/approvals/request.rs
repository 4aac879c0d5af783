//! One waiting request, whole. None of its buttons approves.

use super::deny::Deny;
use super::editor::Editor;
use super::sheet;
use crate::app::*;
use crate::browser::moment;
use crate::hooks::*;
use crate::parts::*;
use crate::screens::accounts::Guide;
use vestibule_protocol::window::Command;
use vestibule_protocol::{ActivityEntry, Approval, SourceMessage, Warning, list_mailboxes};
use web_sys::Element;
use yew::prelude::*;

const READS_SHOWN: usize = 3;

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Reading,
    Editing,
    Denying,
}

#[derive(PartialEq, Properties)]
pub struct RequestProps {
    pub approval: Approval,
    pub mode: Mode,
    pub onmode: Callback<Mode>,
    /// The ids of the requests that the owner has selected in the list.
    pub ticked: Vec<String>,
    /// The ids of all of this agent's.
    pub of_agent: Vec<String>,
    pub focus: bool,
}

#[component]
pub fn Request(
    RequestProps {
        approval,
        mode,
        onmode,
        ticked,
        of_agent,
        focus,
    }: &RequestProps,
) -> Html {
    let (app, action, mode) = (use_app(), use_action(), *mode);
    let Approval {
        id, agent, account, ..
    } = approval;
    let shown = approval.sheet();
    // It takes the focus back from a form that has closed.
    let wants_focus = use_mut_ref(|| *focus);
    *wants_focus.borrow_mut() |= mode != Mode::Reading;
    let heading = use_focus(*wants_focus.borrow() && mode == Mode::Reading);
    // A text that has not been read must not appear already scrolled to its end.
    use_effect_with(
        (heading.clone(), approval.digest.clone()),
        |(heading, _)| {
            if let Some(page) = heading
                .cast::<Element>()
                .and_then(|it| it.closest(".page").ok()?)
            {
                page.set_scroll_top(0);
            }
        },
    );

    let decide = action.send(app.decide(approval));
    let stop = onmode.reform(|()| Mode::Reading);
    let begin = |mode: Mode| {
        callback!([app, id, onmode] move |()| {
            // No dialog may take the keyboard while the owner types.
            app.tell(Command::BeginReview { body: app.body_id(), id: id.clone() });
            onmode.emit(mode);
        })
    };
    let (edit, deny) = (
        (!shown.editable.is_empty()).then(|| begin(Mode::Editing)),
        begin(Mode::Denying),
    );
    let actions = (decide.clone(), edit.clone(), deny.clone(), stop.clone());
    use_keys(move |key| {
        let (decide, edit, deny, stop) = actions.clone();
        match (mode, key.name.as_str()) {
            (Mode::Reading, "enter") if !key.is_within("button") => Some(decide),
            (Mode::Reading, "e") => edit,
            (Mode::Reading, "d") => Some(deny),
            (Mode::Denying, "escape") => Some(stop),
            _ => None,
        }
    });

    let title = html! {
        <h2 ref={heading} tabindex="-1">{ line(agent) }{ " asks to " }{ line(&shown.intent) }</h2>
    };
    let detail = joined(
        [
            account,
            &moment(approval.created),
            &format!("expires {}", moment(approval.expires)),
        ],
        " · ",
    );
    let icon = tile(Tone::Info, Guide::of(approval.provider).icon);
    let answered = approval
        .source
        .as_ref()
        .map(|message| source(approval.source_title(), message));
    let (deny_label, keys) = (
        if ticked.is_empty() {
            "Deny".to_owned()
        } else {
            format!("Deny {} selected", ticked.len())
        },
        if edit.is_some() {
            "`Enter` opens the dialog, `E` edits, `D` denies"
        } else {
            "`Enter` opens the dialog, `D` denies"
        },
    );
    html! {
        <article class="card grow request" aria-label="Request">
            <div class="stack">
                { item(icon, title, detail, Html::default()) }
                { approval.edited_in_words().map(|edited| callout(Tone::Info, line(&edited))) }
                <>{ for shown.warnings.iter().map(warning) }</>
                if let Some(url) = &approval.replaces_link {
                    <div class="row">
                        <p class="grow">
                            { "This replaces a draft that is already saved. Delete the old one \
                                yourself." }
                        </p>
                        <Link label="Open the old draft" url={url.clone()} />
                    </div>
                }
            </div>
            if mode == Mode::Editing {
                <Editor approval={approval.clone()} onend={stop}>{ answered }</Editor>
            } else {
                { approval.background.comparison.as_ref().map(sheet::comparison) }
                { sheet::view(&shown, approval.background.comparison.is_some()) }
                { answered }
                { reads(agent, &approval.recent_reads) }
                <div class="tight foot">
                    if mode == Mode::Denying {
                        <Deny approval={approval.clone()} ticked={ticked.clone()}
                            of_agent={of_agent.clone()} onend={stop} />
                    } else {
                        { action.view() }
                        <div class="actions">
                            <Button label="Approve…" look={Look::Primary} busy={action.busy()}
                                onpress={decide} />
                            { edit.map(|onpress| html! { <Button label="Edit" {onpress} /> }) }
                            <Button label={deny_label} look={Look::Danger} onpress={deny} />
                            { hint(keys) }
                        </div>
                        <p class="muted small">
                            { "Approve opens the dialog with “" }{ line(&shown.verb) }{ "”." }
                        </p>
                    }
                </div>
            }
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
    title: &str,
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
                    <h3>{ title }</h3>
                    <p class="muted small">{ joined(about, " · ") }</p>
                </div>
                <Link label="Open in Gmail" look={Look::Quiet} url={link.clone()} />
            </div>
            <div class="quoted muted" tabindex="0" role="group"
                aria-label="The original message">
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
