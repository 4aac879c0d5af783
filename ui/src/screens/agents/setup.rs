//! Telling an MCP client about an agent, with a button or by hand.

use super::clients::{ClientRow, use_clients};
use crate::app::*;
use crate::hooks::*;
use crate::parts::*;
use vestibule_protocol::window::Command;
use vestibule_protocol::{Agent, AgentSetup, ClientSetup, FoundClient, Topic};
use yew::prelude::*;

#[derive(PartialEq, Properties)]
pub struct ClientSetupsProps {
    pub agent: Agent,
}

#[component]
pub fn ClientSetups(ClientSetupsProps { agent }: &ClientSetupsProps) -> Html {
    let app = use_app();
    let command = Command::AgentSetup {
        body: app.body_id(),
        name: agent.name.clone(),
    };
    // The agent can be listed a moment before its key is saved here.
    let setup = use_query::<Option<AgentSetup>>(command, &[Topic::Agents]);
    let (chosen, found) = (use_state(|| 0), use_clients());
    let has_none = found.data.as_ref().is_some_and(|found| found.is_empty());
    let row = |found: &FoundClient| {
        html! { <ClientRow agent={agent.name.clone()} found={found.clone()} /> }
    };
    let tab = |(index, client): (usize, &ClientSetup)| {
        html! {
            <button type="button" aria-pressed={(index == *chosen).to_string()}
                onclick={set(&chosen, index)}>
                { line(&client.client) }
            </button>
        }
    };
    let instructions = |setup: &Option<AgentSetup>| match setup {
        Some(AgentSetup { clients, .. }) => html! {
            <>
                { found.view(|found| html! {
                    <ul class="tight">{ for found.iter().map(row) }</ul>
                }) }
                <Fold key={has_none.to_string()} title="Set up a client by hand" open={has_none}>
                    <div class="segments" role="group" aria-label="MCP client">
                        { for clients.iter().enumerate().map(tab) }
                    </div>
                    if let Some(ClientSetup { instruction, text, .. }) = clients.get(*chosen) {
                        <p>{ line(instruction) }</p>
                        <Copyable text={text.clone()} label="Copy" />
                    }
                </Fold>
            </>
        },
        None => html! {
            <>
                { paragraph("This agent's key is on another machine. There, give its MCP client \
                    this command:") }
                <Copyable text={format!("vestibule mcp --agent \"{}\"", agent.name)} label="Copy" />
            </>
        },
    };
    let tone = if agent.first_connected.is_some() {
        Tone::Good
    } else {
        Tone::Warn
    };
    html! {
        <>
            { setup.view(|setup| instructions(setup)) }
            <p role="status" class={classes!("presence", tone.class())}>
                if agent.first_connected.is_some() {
                    <span>{ line(&agent.name) }{ " has connected." }</span>
                } else {
                    <span>
                        { "Waiting for " }{ line(&agent.name) }{ " to connect. " }
                        { "Restart its client once that is set up." }
                    </span>
                }
            </p>
        </>
    }
}
