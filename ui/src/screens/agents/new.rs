//! Adds an agent on this machine, or makes the link for one on another.

use super::allowance::{suggested, use_allowance};
use crate::app::*;
use crate::hooks::*;
use crate::parts::*;
use crate::screens::pairing::PairingLink;
use std::rc::Rc;
use vestibule_protocol::window::Command;
use vestibule_protocol::{Accounts, AgentSetup, UpdateAgent, check_agent_name};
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
    let fields = use_allowance(&suggested(accounts));
    let (name, allowance) = (typed_name.trim().to_owned(), fields.value(accounts));

    let bad_name = check_agent_name(&name).err().filter(|_| !name.is_empty());
    let lacking = if allowance.grants.is_empty() {
        Some("Choose at least one job.")
    } else {
        // The body would take no account to mean each provider's only one, which is not what the
        // form shows.
        (allowance.accounts.is_empty() && !fields.fitting(accounts).is_empty())
            .then_some("Choose at least one account.")
    };
    let incomplete = bad_name.is_some() || lacking.is_some();
    let added = callback!([app, onclose] move |setup: AgentSetup| {
        let text = format!("Added {}. Now give its configuration to your MCP client.", setup.name);
        app.show(Message::new(Tone::Good, text));
        onclose.emit(Some(setup.name));
    });
    let add = Command::AddAgent {
        body: app.body_id(),
        name: name.clone(),
        allowance: allowance.clone(),
    };
    let content = html! {
        <>
            <Field label="Name" value={&typed_name} placeholder="claude-code" required=true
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
