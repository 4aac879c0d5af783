//! Starting a sign-in and following it, from any screen.

use super::{google, scopes, waiting};
use crate::app::*;
use crate::hooks::*;
use crate::parts::*;
use std::collections::BTreeSet;
use vestibule_protocol::window::{Command, SignInPlan};
use vestibule_protocol::{
    Account, CancelSignIn, ConfirmSignIn, Grant, HeldSignIn, Provider, StartSignIn,
};
use yew::prelude::*;

/// Asks again for what the account has, and for what these grants need.
pub fn renewal(account: &Account, more: &BTreeSet<Grant>) -> StartSignIn {
    let more = more.iter().map(|grant| grant.capability()).collect();
    let plain = StartSignIn::new(account.provider, account.id.clone());
    match account.provider {
        Provider::Google => google::widened_plan(account, &more),
        other if other.facts().chosen_scopes.is_some() => StartSignIn {
            capabilities: &account.capabilities | &more,
            ..plain
        },
        _ => plain,
    }
}

/// The sign-in in progress, and those that wait for the owner's word.
#[component]
pub fn SigningIn() -> Html {
    let (app, overview) = (use_app(), use_overview());
    let own = app.sign_in();
    let held = overview
        .accounts
        .data
        .iter()
        .flat_map(|accounts| &accounts.held)
        .filter(|held| own.is_none_or(|own| own.held_account.as_ref() != Some(&held.account)))
        .map(|held| html! { <HeldElsewhere key={held.flow.clone()} held={held.clone()} /> });
    html! {
        <>
            { nothing() }
            if let Some(sign_in) = own {
                <waiting::Waiting sign_in={sign_in.clone()} />
            }
            <>{ for held }</>
        </>
    }
}

#[derive(PartialEq, Properties)]
pub struct WiderConsentProps {
    pub account: Account,
    /// Those that the account was not connected for.
    pub grants: BTreeSet<Grant>,
}

#[component]
pub fn WiderConsent(WiderConsentProps { account, grants }: &WiderConsentProps) -> Html {
    let (app, action) = (use_app(), use_action());
    let (start, provider) = (renewal(account, grants), account.provider);
    let asked = provider.facts().asked_scopes(&start);
    let new = asked
        .into_iter()
        .filter(|scope| !account.scopes.iter().any(|id| id == scope.id));
    let content = html! {
        <>
            <p>{ format!("{} must allow this too.", provider.title()) }</p>
            { scopes::list(new) }
            { action.view() }
            <div class="actions">
                <Button label={format!("Ask {}", provider.title())} busy={action.busy()}
                    onpress={sign_in(&app, &action, start.clone().into())} />
            </div>
        </>
    };
    callout(Tone::Warn, content)
}

#[derive(PartialEq, Properties)]
struct HeldProps {
    held: HeldSignIn,
}

/// A sign-in that the CLI or another device started.
#[component]
fn HeldElsewhere(HeldProps { held }: &HeldProps) -> Html {
    let action = use_action();
    let HeldSignIn { flow, account, .. } = held.clone();
    let confirm = action.call(
        ConfirmSignIn {
            flow: flow.clone(),
            account,
        },
        Callback::noop(),
    );
    let refuse = action.call(CancelSignIn { flow }, Callback::noop());
    waiting::confirm_held(&held.account, &action, confirm, refuse)
}

/// A callback that starts a sign-in at the shown body.
pub fn sign_in(app: &App, action: &Action, plan: SignInPlan) -> Callback<()> {
    action.send(Command::SignIn {
        body: app.body_id(),
        plan,
    })
}
