//! One agent: whether it has connected, what it may use, and changing that.

use super::ClientSetups;
use super::allowance::{granted_in, has_consent, use_allowance};
use super::preview::Preview;
use crate::app::*;
use crate::browser::{day, moment};
use crate::hooks::*;
use crate::parts::*;
use std::rc::Rc;
use vestibule_protocol::{
    Account, Accounts, Agent, AgentToday, Allowance, Grant, Guards, ListApprovals, ListWithdrawals,
    PauseAgents, RemoveAgent, RestrictAgent, ResumeAgents, Topic, UpdateAgent, WhichAgents,
    reveal_line, withdrawal_warning,
};
use yew::prelude::*;

#[derive(PartialEq, Properties)]
pub struct AgentProps {
    pub agent: Agent,
    pub accounts: Rc<Accounts>,
    #[prop_or_default]
    pub today: Option<AgentToday>,
    #[prop_or_default]
    pub focus: bool,
    #[prop_or_default]
    pub onclose: Callback<()>,
}

#[component]
pub fn AgentCard(
    AgentProps {
        agent,
        accounts,
        today,
        focus,
        ..
    }: &AgentProps,
) -> Html {
    let (app, action, heading) = (use_app(), use_action(), use_focus(*focus));
    // `None` until the owner first opens the form, so that Edit takes the focus only when that
    // closes.
    let editing = use_state(|| None);
    let is_removing = use_state(|| false);
    // A client reaches the body only when it calls a tool, so being offline tells nothing.
    let state = match agent.first_connected {
        _ if agent.paused => badge(Tone::Warn, "Paused"),
        Some(_) => badge(Tone::Good, "Connected"),
        None => badge(Tone::Warn, "Not connected yet"),
    };
    let last_active = today.as_ref().and_then(|today| today.last_active);
    let last = last_active.map(|at| format!("Last active {}", moment(at)));
    let detail = joined(
        [format!("Added {}", day(agent.added))]
            .into_iter()
            .chain(last),
        " · ",
    );
    let remove = action.call(
        RemoveAgent {
            name: agent.name.clone(),
        },
        app.say(format!("Removed {}.", agent.name)),
    );
    let which = WhichAgents::named(agent.name.clone());
    let (pause_label, pause) = match agent.paused {
        true => (
            "Resume",
            action.call(
                ResumeAgents(which),
                app.say(format!("Resumed {}.", agent.name)),
            ),
        ),
        false => (
            "Pause",
            action.call(
                PauseAgents(which),
                app.say(format!("Paused {}.", agent.name)),
            ),
        ),
    };
    let title = html! { <><h2 ref={heading} tabindex="-1">{ line(&agent.name) }</h2>{ state }</> };
    let buttons = html! {
        <>
            <Button label={pause_label} busy={action.busy()} onpress={pause} />
            if *editing != Some(true) {
                <Button label="Edit" focus={editing.is_some()}
                    onpress={set(&editing, Some(true))} />
            }
            <AskTwice label="Remove" busy={action.busy()} onpress={remove}
                onask={store(&is_removing)} />
        </>
    };
    html! {
        <article class="card" aria-label={reveal_line(&agent.name)}>
            <div class="stack">
                { item(tile(Tone::Info, Icon::Agent), title, detail, buttons) }{ action.view() }
                { offer_withholding(agent, &action) }
                if *is_removing {
                    <RemovalWarning agent={agent.name.clone()} />
                }
                if agent.first_connected.is_some() && today.is_some() && last_active.is_none() {
                    <div class="tight">
                        { hint("It works. Give it this prompt to try:") }
                        <Copyable text={first_prompt(&agent.allowance)} label="Copy prompt" />
                    </div>
                }
            </div>
            if *editing == Some(true) {
                <Edit agent={agent.clone()} {accounts} onclose={set(&editing, Some(false))} />
            } else {
                { allowed(&agent.allowance, accounts) }
            }
            if agent.allowance.grants.contains(&Grant::MailRead) {
                <Fold title="See what it sees"><Preview agent={agent.name.clone()} /></Fold>
            }
            <Fold title="Clients" open={agent.first_connected.is_none()}>
                <ClientSetups agent={agent.clone()} />
            </Fold>
        </article>
    }
}

/// Made once, for an agent whose owner has never chosen.
fn offer_withholding(agent: &Agent, action: &Action) -> Html {
    let Some(guards) = agent
        .allowance
        .guards
        .as_ref()
        .filter(|it| it.withhold_secrets.is_none())
    else {
        return nothing();
    };
    let choose = |withhold| {
        let guards = Some(Guards {
            withhold_secrets: Some(withhold),
            ..guards.clone()
        });
        let allowance = Allowance {
            guards,
            ..agent.allowance.clone()
        };
        action.call(
            RestrictAgent(UpdateAgent {
                name: agent.name.clone(),
                allowance,
            }),
            Callback::noop(),
        )
    };
    let content = html! {
        <>
            { paragraph("This agent can read one-time codes and reset links, which open your \
                other accounts. Vestibule can withhold them.") }
            <div class="actions">
                <Button label="Withhold them" busy={action.busy()} onpress={choose(true)} />
                <Button label="No thanks" busy={action.busy()} onpress={choose(false)} />
            </div>
        </>
    };
    callout(Tone::Warn, content)
}

#[derive(PartialEq, Properties)]
struct RemovalProps {
    agent: String,
}

#[component]
fn RemovalWarning(RemovalProps { agent }: &RemovalProps) -> Html {
    let waiting = use_call(ListApprovals {}, &[Topic::Approvals]);
    let approvals = waiting.data.iter().flat_map(|list| &list.approvals);
    let own = approvals.filter(|it| it.agent == *agent);
    alert(withdrawal_warning(
        own.map(|it| it.sheet().summary.clone()).collect(),
    ))
}

fn alert(warning: Option<String>) -> Html {
    html! {
        if let Some(warning) = warning {
            { callout(Tone::Warn, html! { <p role="alert">{ warning }</p> }) }
        }
    }
}

fn first_prompt(allowance: &Allowance) -> &'static str {
    if allowance.grants.contains(&Grant::MailRead) {
        "Use Vestibule to tell me which of this week's mail needs an answer."
    } else if allowance.grants.contains(&Grant::WorkRead) {
        "Use Vestibule to list my open issues."
    } else {
        "Which accounts and tools does Vestibule offer you?"
    }
}

/// Only what the agent can really do. A grant that fits none of its accounts is left out.
fn allowed(allowance: &Allowance, all: &Accounts) -> Html {
    let in_account = |account: &Account| {
        let grants = granted_in(allowance, account, all);
        let titles = grants
            .iter()
            .map(|grant| match has_consent(account, *grant) {
                true => grant.title().to_owned(),
                false => format!(
                    "{} (once {} allows it)",
                    grant.title(),
                    account.provider.title()
                ),
            });
        let label = account.account.as_deref().unwrap_or_default();
        let may = match account.provider.is_open_under(&allowance.projects) {
            true => joined(titles, ", "),
            false => "Nothing, until you tick one of its projects".into(),
        };
        let row = html! { <><strong>{ line(label) }</strong>{ ": " }{ may }</> };
        (!grants.is_empty()).then_some((account.provider.title(), row))
    };
    let mut rows: Vec<_> = connected(all).filter_map(in_account).collect();
    if rows.is_empty() {
        rows.push((
            "May",
            "Nothing yet. Choose Edit to allow it an account.".into(),
        ));
    }
    if !allowance.projects.is_empty() {
        rows.push(("Only projects", joined(&allowance.projects, ", ")));
    }
    let guards = allowance.guards.iter().flat_map(Guards::in_words);
    facts(
        rows.into_iter()
            .chain(guards.map(|(label, words)| (label, line(&words)))),
    )
}

#[component]
fn Edit(
    AgentProps {
        agent,
        accounts,
        onclose,
        ..
    }: &AgentProps,
) -> Html {
    let (app, action, top) = (use_app(), use_action(), use_focus(true));
    let fields = use_allowance(&agent.allowance, accounts);
    let update = UpdateAgent {
        name: agent.name.clone(),
        allowance: fields.value(accounts),
    };
    let withdrawn = use_call(ListWithdrawals(update.clone()), &[Topic::Approvals]);
    let warning = withdrawn
        .data
        .as_ref()
        .and_then(|it| it.withdrawal_warning());
    let is_empty = update.allowance.grants.is_empty();
    let saved = callback!([app, onclose] move |agent: Agent| {
        app.show(
            Message::new(Tone::Good, format!("Saved. It applies from {}'s next call.", agent.name))
        );
        onclose.emit(());
    });
    // Allowing less needs no dialog.
    let save = match update.allowance.is_within(&agent.allowance) {
        true => action.call(RestrictAgent(update), saved),
        false => action.call(update, saved),
    };
    let content = html! {
        <>
            { fields.view(accounts) }
            { alert(warning.filter(|_| !is_empty)) }
            { action.view() }
            <div class="actions">
                <Button label="Save" look={Look::Primary} disabled={is_empty}
                    busy={action.busy()} />
                <Button label="Cancel" onpress={onclose} />
                <>{ is_empty.then(|| hint("Allow it at least one thing, or pause it.")) }</>
            </div>
        </>
    };
    html! {
        <div ref={top} tabindex="-1" role="group" aria-label="What the agent may use">
            { form(save, content) }
        </div>
    }
}
