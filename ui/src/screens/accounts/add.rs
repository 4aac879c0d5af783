//! Choosing where a new account is, and then that provider's own steps.

use super::{AccountsProps, connect_form};
use crate::app::*;
use vestibule_protocol::Provider;
use yew::prelude::*;

#[component]
pub fn AddAccount(AccountsProps { accounts }: &AccountsProps) -> Html {
    let (app, chosen) = (use_app(), use_state(|| Provider::Google));
    let tab = |provider: &Provider| {
        html! {
            <button type="button" aria-pressed={(*provider == *chosen).to_string()}
                onclick={set(&chosen, *provider)}>
                { provider.title() }
            </button>
        }
    };
    html! {
        <section class="stack" aria-label="Add an account" hidden={app.sign_in().is_some()}>
            <div class="segments" role="group" aria-label="Where the account is">
                { for Provider::ALL.iter().map(tab) }
            </div>
            <p class="muted">{ chosen.facts().about }</p>
            <div key={chosen.title()}>{ connect_form(&app, *chosen, accounts) }</div>
        </section>
    }
}
