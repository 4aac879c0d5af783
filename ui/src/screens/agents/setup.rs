//! The command or configuration that tells each MCP client about an agent.

use crate::app::*;
use crate::hooks::*;
use crate::parts::*;
use vestibule_protocol::window::Command;
use vestibule_protocol::{Agent, AgentSetup, ClientSetup, Topic};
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
    let chosen = use_state(|| 0);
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
                <div class="segments" role="group" aria-label="MCP client">
                    { for clients.iter().enumerate().map(tab) }
                </div>
                if let Some(ClientSetup { instruction, text, .. }) = clients.get(*chosen) {
                    <p>{ line(instruction) }</p>
                    <Copyable text={text.clone()} label="Copy" />
                }
            </>
        },
        None => html! {
            <>
                { paragraph("This agent's key is on another machine. There, give its MCP client \
                    this command:") }
                <Copyable text={format!("vestibule mcp --agent {}", agent.name)} label="Copy" />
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
                        { "Restart the client, then ask it which accounts Vestibule offers." }
                    </span>
                }
            </p>
        </>
    }
}
