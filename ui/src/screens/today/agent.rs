//! One agent's day, and its pause switch.

use crate::app::*;
use crate::browser::{day_start, moment, time_of_day};
use crate::hooks::*;
use crate::parts::*;
use vestibule_protocol::{Agent, AgentToday, PauseAgents, ResumeAgents, WhichAgents};
use yew::prelude::*;

#[derive(PartialEq, Properties)]
pub struct AgentRowProps {
    pub agent: Agent,
    pub today: Option<AgentToday>,
}

#[component]
pub fn AgentRow(AgentRowProps { agent, today }: &AgentRowProps) -> Html {
    let action = use_action();
    let which = WhichAgents::named(agent.name.clone());
    let toggle = match agent.paused {
        true => action.call(ResumeAgents(which), Callback::noop()),
        false => action.call(PauseAgents(which), Callback::noop()),
    };
    let last = match today.as_ref().and_then(|it| it.last_active) {
        Some(at) if at >= day_start(0) => format!("Last active {}", time_of_day(at)),
        Some(at) => format!("Last active {}", moment(at)),
        None if agent.first_connected.is_none() => "Not connected yet".to_owned(),
        None => "No activity yet".to_owned(),
    };
    let counts = today.as_ref().map(|it| it.counts).unwrap_or_default();
    let count = |number: u32, name: &'static str| {
        html! { <p class="figure"><strong>{ number }</strong>{ " " }<span>{ name }</span></p> }
    };
    let title = html! {
        <>
            <h3>{ line(&agent.name) }</h3>
            if agent.paused { { badge(Tone::Warn, "Paused") } }
        </>
    };
    let end = html! {
        <>
            { count(counts.reads, "read") }
            { count(counts.withheld, "withheld") }
            { count(counts.writes, "written") }
            { switch(format!("Let {} work", agent.name), !agent.paused, toggle) }
        </>
    };
    let tone = if agent.paused {
        Tone::Plain
    } else {
        Tone::Info
    };
    html! {
        <li class="stack">
            { item(tile(tone, Icon::Agent), title, last.into(), end) }{ action.view() }
        </li>
    }
}
