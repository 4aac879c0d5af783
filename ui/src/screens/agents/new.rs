//! Adds an agent on this machine, or makes the link for one on another.

use super::allowance::{suggested, use_allowance};
use super::clients::use_clients;
use crate::app::*;
use crate::hooks::*;
use crate::parts::*;
use crate::screens::pairing::PairingLink;
use std::rc::Rc;
use vestibule_protocol::window::Command;
use vestibule_protocol::{
    Accounts, AgentSetup, FoundClient, McpClient, UpdateAgent, check_agent_name,
};
use yew::prelude::*;

#[derive(PartialEq, Properties)]
pub struct NewAgentProps {
    pub accounts: Rc<Accounts>,
    #[prop_or_default]
    pub cancellable: bool,
    /// Given the agent's name, or `None` on Cancel.
    #[prop_or_default]
    pub onclose: Callback<Option<String>>,
}

#[component]
pub fn NewAgent(
    NewAgentProps {
        accounts,
        cancellable,
        onclose,
    }: &NewAgentProps,
) -> Html {
    let (app, action) = (use_app(), use_action());
    let typed_name = use_state(String::new);
    let fields = use_allowance(&suggested(accounts), accounts);
    let (found, client) = (use_clients(), use_state(|| None::<McpClient>));
    if connected(accounts).next().is_none() {
        return html! {
            <div class="card">
                <div class="row">
                    <p class="grow">{ "An agent works in your accounts, so connect one first." }</p>
                    <Button label="Open Accounts" onpress={app.go(Screen::Accounts)} />
                </div>
            </div>
        };
    }
    let choose = callback!([client, typed_name] move |new: Option<McpClient>| {
        // The name follows the client until the owner types another.
        let name_for = |it: Option<McpClient>| it.map_or("", McpClient::title);
        if *typed_name == name_for(*client) {
            typed_name.set(name_for(new).to_owned());
        }
        client.set(new);
    });
    let usable = found
        .data
        .iter()
        .flat_map(|found| found.iter())
        .filter(|it| it.problem.is_none());
    let mut clients: Vec<_> = usable.map(|it: &FoundClient| Some(it.client)).collect();
    clients.extend((!clients.is_empty()).then_some(None));
    let client_choice = |it: &Option<McpClient>| {
        html! {
            <Choice label={it.map_or("Another, or later", McpClient::title)} group="client"
                checked={*it == *client} onchange={choose.reform({ let it = *it; move |_| it })} />
        }
    };
    let (name, allowance) = (typed_name.trim().to_owned(), fields.value(accounts));

    let bad_name = check_agent_name(&name).err().filter(|_| !name.is_empty());
    let lacking = allowance
        .grants
        .is_empty()
        .then_some("Allow it at least one thing.");
    let incomplete = bad_name.is_some() || lacking.is_some();
    let added = callback!([app, onclose, client] move |setup: AgentSetup| {
        // With a client, the shell says how that went.
        if client.is_none() {
            let text = format!("Added {}. Now connect its client.", setup.name);
            app.show(Message::new(Tone::Good, text));
        }
        onclose.emit(Some(setup.name));
    });
    let add = Command::AddAgent {
        body: app.body_id(),
        name: name.clone(),
        allowance: allowance.clone(),
        client: *client,
    };
    let content = html! {
        <>
            if !clients.is_empty() {
                { choices("Which app will work as this agent?", clients.iter().map(client_choice)) }
            }
            <Field label="Name" value={&typed_name} placeholder="Claude Code" required=true
                focus={*cancellable}
                hint="Shown in every approval, so that you know who is asking." />
            <ProblemNote problem={bad_name} />
            { fields.view(accounts) }
            { action.view() }
            <div class="actions">
                <Button label="Add agent" look={Look::Primary} disabled={incomplete}
                    busy={action.busy()} />
                if *cancellable {
                    <Button label="Cancel" onpress={onclose.reform(|()| None)} />
                }
                <>{ lacking.map(hint) }</>
            </div>
        </>
    };
    html! {
        <div class="card">
            { form(action.ask(add, added), content) }
            <Fold title="Does this agent run on another machine?">
                { paragraph("Then fill in the form above, and make a pairing link in place of \
                    adding it here.") }
                <PairingLink disabled={incomplete || name.is_empty()}
                    agent={UpdateAgent { name, allowance }} />
            </Fold>
        </div>
    }
}
