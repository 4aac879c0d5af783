//! One agent: whether it has connected, what it may use, and changing that.

use super::ClientSetups;
use super::allowance::use_allowance;
use super::preview::Preview;
use crate::app::*;
use crate::browser::{day, moment};
use crate::hooks::*;
use crate::parts::*;
use std::rc::Rc;
use vestibule_protocol::{
    Accounts, Agent, Allowance, Grant, Guards, PauseAgents, RemoveAgent, RestrictAgent,
    ResumeAgents, UpdateAgent, WhichAgents, reveal_line,
};
use yew::prelude::*;

#[derive(PartialEq, Properties)]
pub struct AgentProps {
    pub agent: Agent,
    pub accounts: Rc<Accounts>,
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
        focus,
        ..
    }: &AgentProps,
) -> Html {
    let (app, action, heading) = (use_app(), use_action(), use_focus(*focus));
    // `None` until the owner first opens the form, so that Edit takes the focus only when that
    // closes.
    let editing = use_state(|| None);
    let state = match (agent.online, agent.first_connected) {
        _ if agent.paused => badge(Tone::Warn, "Paused"),
        (true, _) => badge(Tone::Good, "Online"),
        (false, Some(_)) => badge(Tone::Plain, "Offline"),
        (false, None) => badge(Tone::Warn, "Not connected yet"),
    };
    let first = agent
        .first_connected
        .map(|at| format!("First connected {}", moment(at)));
    let detail = joined(
        [format!("Added {}", day(agent.added))]
            .into_iter()
            .chain(first),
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
            <AskTwice label="Remove" busy={action.busy()} onpress={remove} />
        </>
    };
    html! {
        <article class="card" aria-label={reveal_line(&agent.name)}>
            <div class="stack">
                { item(tile(Tone::Info, Icon::Agent), title, detail, buttons) }{ action.view() }
                { offer_withholding(agent, &action) }
            </div>
            if *editing == Some(true) {
                <Edit agent={agent.clone()} {accounts} onclose={set(&editing, Some(false))} />
            } else {
                { allowed(&agent.allowance) }
            }
            if agent.allowance.grants.contains(&Grant::MailRead) {
                <Fold title="See what it sees"><Preview agent={agent.name.clone()} /></Fold>
            }
            <Fold title="Set up an MCP client" open={agent.first_connected.is_none()}>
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

fn allowed(
    Allowance {
        grants,
        accounts,
        projects,
        guards,
    }: &Allowance,
) -> Html {
    let or = |values: Vec<&str>, none: &str| {
        if values.is_empty() {
            none.into()
        } else {
            joined(values, ", ")
        }
    };
    let tracks = grants.iter().any(|grant| grant.has_projects());
    let rows = [
        Some((
            "May",
            or(
                grants.iter().map(|grant| grant.title()).collect(),
                "Nothing",
            ),
        )),
        Some((
            "Accounts",
            or(accounts.iter().map(String::as_str).collect(), "None"),
        )),
        tracks.then(|| {
            (
                "Projects",
                or(
                    projects.iter().map(String::as_str).collect(),
                    "All of those accounts",
                ),
            )
        }),
    ];
    let guards = guards
        .iter()
        .flat_map(Guards::in_words)
        .map(|(label, words)| (label, line(&words)));
    facts(rows.into_iter().flatten().chain(guards))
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
    let fields = use_allowance(&agent.allowance);
    let update = UpdateAgent {
        name: agent.name.clone(),
        allowance: fields.value(accounts),
    };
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
            { action.view() }
            <div class="actions">
                <Button label="Save" look={Look::Primary} busy={action.busy()} />
                <Button label="Cancel" onpress={onclose} />
            </div>
        </>
    };
    html! {
        <div ref={top} tabindex="-1" role="group" aria-label="What the agent may use">
            { form(save, content) }
        </div>
    }
}
