//! The MCP clients on this computer, each with its button.

use crate::app::*;
use crate::hooks::*;
use crate::parts::*;
use vestibule_protocol::window::Command;
use vestibule_protocol::{FoundClient, Topic};
use yew::prelude::*;

#[hook]
pub fn use_clients() -> Query<Vec<FoundClient>> {
    use_query(Command::FindClients, &[Topic::Agents])
}

#[derive(PartialEq, Properties)]
pub struct ClientRowProps {
    pub agent: String,
    pub found: FoundClient,
}

#[component]
pub fn ClientRow(ClientRowProps { agent, found }: &ClientRowProps) -> Html {
    let (app, action) = (use_app(), use_action());
    let (client, name, title) = (found.client, agent.clone(), found.client.title());
    let has_it = found.agents.iter().any(|it| it.eq_ignore_ascii_case(agent));
    let (label, onpress) = match has_it {
        true => (
            format!("Remove from {title}"),
            action.ask::<()>(
                Command::UninstallClient { name, client },
                app.say(format!("Removed from {title}.")),
            ),
        ),
        false => {
            let body = app.body_id();
            let tell = callback!([app] move |next_step: String| {
                app.show(Message::new(Tone::Good, next_step))
            });
            (
                format!("Connect {title}"),
                action.ask(Command::InstallClient { body, name, client }, tell),
            )
        }
    };
    html! {
        <li class="tight">
            <div class="row">
                <strong>{ title }</strong>
                <span class="grow">if has_it { { badge(Tone::Good, "Set up") } }</span>
                <Button {label} busy={action.busy()} disabled={found.problem.is_some()}
                    {onpress} />
            </div>
            <ProblemNote problem={action.problem().or(found.problem.as_ref()).cloned()} />
        </li>
    }
}
