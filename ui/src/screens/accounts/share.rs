//! Asks which agents may use an account that was connected after them.

use crate::app::*;
use crate::hooks::*;
use crate::parts::*;
use std::collections::BTreeSet;
use vestibule_protocol::{Agent, Provider, ShareAccount};
use yew::prelude::*;

#[derive(PartialEq, Properties)]
pub struct ShareProps {
    pub account: String,
    pub provider: Provider,
}

#[component]
pub fn Share(ShareProps { account, provider }: &ShareProps) -> Html {
    let (app, overview, action) = (use_app(), use_overview(), use_action());
    let chosen = use_state(BTreeSet::<String>::new);
    let share = |agents, outcome| {
        action.call(
            ShareAccount {
                account: account.clone(),
                agents,
            },
            app.say(outcome),
        )
    };
    let choice = |Agent {
                      name, allowance, ..
                  }: &Agent| {
        let fits = allowance
            .grants
            .iter()
            .any(|grant| grant.applies_to(*provider));
        let hint = (!fits).then(|| {
            format!(
                "Choose what it may do in {} under Agents.",
                provider.title()
            )
        });
        html! {
            <Choice label={name.clone()} {hint} checked={chosen.contains(name)}
                onchange={toggle(&chosen, name.clone())} />
        }
    };
    let content = html! {
        <>
            <fieldset>
                <legend>{ "No agent can use this account yet. Which may?" }</legend>
                <div class="tight">
                    { overview.agents.view(|list| list.agents.iter().map(choice).collect()) }
                </div>
            </fieldset>
            { action.view() }
            <div class="actions">
                <Button label="Allow" look={Look::Primary} disabled={chosen.is_empty()}
                    busy={action.busy()}
                    onpress={
                        share(
                            chosen.iter().cloned().collect(),
                            "Those agents may now use the account."
                        )
                    } />
                <Button label="None of them" busy={action.busy()}
                    onpress={
                        share(
                            Vec::new(),
                            "No agent may use the account. You can change that under Agents."
                        )
                    } />
            </div>
        </>
    };
    callout(Tone::Info, content)
}
