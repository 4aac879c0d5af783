//! The agents, and what each may use.

mod allowance;
mod card;
mod clients;
mod guards;
mod new;
mod places;
mod preview;
mod setup;

pub use new::NewAgent;
pub use setup::ClientSetups;

use crate::app::*;
use crate::browser::day_start;
use crate::hooks::*;
use crate::parts::*;
use vestibule_protocol::{PauseAgents, ResumeAgents, ShowToday, Topic, WhichAgents};
use yew::prelude::*;

#[component]
pub fn AgentsScreen() -> Html {
    let overview = use_overview();
    let today = use_call(
        ShowToday {
            days: vec![day_start(0)],
        },
        &[Topic::Activity, Topic::Agents],
    );
    let today_of = |name: &str| {
        let mut agents = today.data.iter().flat_map(|today| &today.agents);
        agents.find(|it| it.name == name).cloned()
    };
    let adding = use_state(|| false);
    let just_added = use_state(|| None);
    let none_yet = overview
        .agents
        .data
        .as_ref()
        .is_some_and(|list| list.agents.is_empty());
    let (app, pausing) = (use_app(), use_action());
    let is_all_paused = overview
        .agents
        .data
        .as_ref()
        .is_some_and(|list| list.agents.iter().all(|agent| agent.paused));
    let (label, onpress) = match is_all_paused {
        true => (
            "Resume all",
            pausing.call(
                ResumeAgents(WhichAgents::ALL),
                app.say("Resumed all agents."),
            ),
        ),
        false => (
            "Pause all",
            pausing.call(PauseAgents(WhichAgents::ALL), app.say("Paused all agents.")),
        ),
    };
    let action = html! {
        if overview.agents.data.is_some() && !none_yet && !*adding {
            <div class="actions">
                <Button {label} busy={pausing.busy()} {onpress} />
                <Button label="Add agent" look={Look::Primary} icon={Icon::Plus}
                    onpress={set(&adding, true)} />
            </div>
        }
    };
    let onclose = callback!([adding, just_added] move |name| {
        adding.set(false);
        just_added.set(name);
    });
    html! {
        <Page title="Agents" about="Each has a key of its own, and only what you allow it."
            {action}>
            { overview.accounts.view(|accounts| overview.agents.view(|list| html! {
                <>
                    { pausing.view() }
                    <super::accounts::SigningIn />
                    if none_yet || *adding {
                        { section(
                            if none_yet { "Add your first agent" } else { "New agent" },
                            "Claude Code, Claude Desktop, Cursor, Codex or any other MCP client.",
                            html! { <NewAgent {accounts} cancellable={!none_yet} {onclose} /> },
                        ) }
                    }
                    <div class="stack">
                        { for list.agents.iter().map(|agent| html! {
                            <card::AgentCard key={agent.id.clone()} agent={agent.clone()} {accounts}
                                today={today_of(&agent.name)}
                                focus={just_added.as_ref() == Some(&agent.name)} />
                        }) }
                    </div>
                </>
            })) }
        </Page>
    }
}
