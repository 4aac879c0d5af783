//! Writes whose fate is unknown, and the receipts of the rest.

use super::sheet;
use crate::app::*;
use crate::browser::moment;
use crate::hooks::*;
use crate::parts::*;
use crate::screens::accounts::Guide;
use vestibule_protocol::{
    AskAgain, CheckOperation, DismissOperation, Operation, Operations, Problem, ShowOperation,
    Status, set_aside_warning,
};
use yew::prelude::*;

const UNCONFIRMED: &str = "These may or may not have arrived. Vestibule will not try them again.";

pub fn view(
    Operations {
        operations,
        set_aside,
    }: &Operations,
) -> Html {
    let answered = operations
        .iter()
        .filter(|operation| operation.status != Status::Pending);
    let (unknown, ended): (Vec<_>, Vec<_>) =
        answered.partition(|operation| operation.status == Status::Unknown);
    let list = |title, about, operations: Vec<&Operation>| {
        let rows = operations
            .iter()
            .map(|it| html! { <Receipt key={it.operation.clone()} operation={(*it).clone()} /> });
        html! {
            if !operations.is_empty() {
                { section(title, about, html! { <ul class="card">{ for rows }</ul> }) }
            }
        }
    };
    html! {
        <>
            {
                set_aside_warning(*set_aside).map(
                    |warning| callout(Tone::Warn, html! { <p>{ warning }</p> })
                )
            }
            { list("To check", UNCONFIRMED, unknown) }
            { list("Receipts", "", ended) }
        </>
    }
}

pub fn outcome(operation: Operation) -> Message {
    Message {
        tone: Tone::of(operation.status),
        text: operation.outcome_for_owner(),
        link: operation.link,
    }
}

#[derive(PartialEq, Properties)]
struct ReceiptProps {
    operation: Operation,
}

#[component]
fn Receipt(ReceiptProps { operation }: &ReceiptProps) -> Html {
    let (app, action) = (use_app(), use_action());
    let Operation {
        operation: id,
        status,
        agent,
        account,
        provider,
        differences,
        candidates,
        ..
    } = operation;
    let report = callback!([app] move |checked| app.show(outcome(checked)));
    let unknown = *status == Status::Unknown;
    let [open_write, open_place] = provider.facts().write_links;
    let open = if unknown || *status == Status::Dismissed {
        open_place
    } else {
        open_write
    };
    let decided_by = operation
        .decided_by
        .as_ref()
        .map(|name| format!("answered by {name}"));
    let detail = joined(
        [&moment(operation.updated), agent, account]
            .into_iter()
            .chain(&decided_by),
        " · ",
    );
    let status_badge = badge(Tone::of(*status), &operation.status_title());
    let title = html! { <>{ line(&operation.summary) }{ status_badge }</> };
    let problem = action
        .problem()
        .or(operation.problem.as_ref())
        .map(|it| Problem {
            message: provider.named_in(&it.message),
            ..it.clone()
        });
    let ask_again = action.call(
        AskAgain { id: id.clone() },
        app.say("It waits for your yes again."),
    );
    let end = html! {
        <>
            if let Some(url) = &operation.link {
                <Link label={open} look={Look::Quiet} url={url.clone()} />
            }
            if status.can_be_asked_again() {
                <Button label="Ask again" look={Look::Quiet} busy={action.busy()}
                    onpress={ask_again} />
            }
        </>
    };
    let candidate = |(index, url): (usize, &String)| {
        html! { <Link label={format!("Candidate {}", index + 1)} url={url.clone()} /> }
    };
    html! {
        <li class="entry tight">
            {
                item(
                    tile(Tone::of(*status), Guide::of(*provider).icon),
                    title,
                    detail,
                    end
                )
            }
            if let Some(note) = &operation.note {
                <p class="small">{ "Your note: " }{ line(note) }</p>
            }
            if *status == Status::Differs {
                <p class="small">
                    { provider.title() }{ " changed: " }{ joined(differences, ", ") }
                </p>
            }
            if !operation.allowed_for.is_empty() {
                <p class="small">
                    { "Allowed for: " }{ joined(&operation.allowed_for, ", ") }
                </p>
            }
            if let Some(url) = &operation.replaces_link {
                <div class="actions">
                    { hint("It replaces a draft for you to delete.") }
                    <Link label="Open the old draft" look={Look::Quiet} url={url.clone()} />
                </div>
            }
            if !operation.attachments_left_behind.is_empty() {
                <p class="small">
                    { "Attachments left behind: " }
                    { joined(&operation.attachments_left_behind, ", ") }
                </p>
            }
            <Fold title={if operation.edited.is_empty() { "Text" } else { "Text, as you edited \
                it" }}>
                <Written id={id.clone()} />
            </Fold>
            <ProblemNote {problem} />
            if unknown {
                if !candidates.is_empty() {
                    { hint("Something with the same content exists, which does not prove that \
                        Vestibule wrote it.") }
                }
                <div class="actions">
                    { for candidates.iter().enumerate().map(candidate) }
                    <Button label="Check again" busy={action.busy()}
                        onpress={action.call(CheckOperation { id: id.clone() }, report.clone())} />
                    <Button label="Dismiss" busy={action.busy()}
                        onpress={action.call(DismissOperation { id: id.clone() }, report)} />
                </div>
            }
        </li>
    }
}

#[derive(PartialEq, Properties)]
struct WrittenProps {
    id: String,
}

#[component]
fn Written(WrittenProps { id }: &WrittenProps) -> Html {
    let written = use_call(ShowOperation { id: id.clone() }, &[]);
    written.view(|written| html! { <div class="card">{ sheet::view(written, false) }</div> })
}
