//! Connecting Linear, which needs no set-up unless a workspace insists on it.

use super::Guide;
use super::{scopes, sign_in};
use crate::app::*;
use crate::hooks::*;
use crate::parts::*;
use crate::screens::settings::OauthApp;
use vestibule_protocol::window::SignInPlan;
use vestibule_protocol::{LINEAR_APP_REDIRECT, Provider, StartSignIn};
use yew::prelude::*;

pub const GUIDE: Guide = Guide {
    icon: Icon::Issue,
    form: |_| html! { <ConnectLinear /> },
    more: |_, _| nothing(),
    has_another_way: true,
    in_browser: "Choose your workspace there, and approve.",
    causes: &[
        "*Linear refuses the redirect, or nothing happens after you approve.* Choose *Try another \
         way*.",
        "*The browser asks whether to open Vestibule.* Allow it: that is how the answer comes \
         back.",
        "*The wrong workspace is shown.* Switch workspaces on Linear's page before you approve.",
    ],
};

#[component]
pub fn ConnectLinear() -> Html {
    let (app, action) = (use_app(), use_action());
    let start = StartSignIn::new(Provider::Linear, None);
    let connect = |loopback| {
        sign_in(
            &app,
            &action,
            SignInPlan {
                loopback,
                ..start.clone().into()
            },
        )
    };
    html! {
        <div class="card">
            <div class="stack">
                { scopes::asked_of(Provider::Linear) }
                { action.view() }
                <div class="actions">
                    <Button label="Connect Linear" look={Look::Primary} busy={action.busy()}
                        onpress={connect(false)} />
                    if action.problem().is_some() {
                        <Button label="Try another way" onpress={connect(true)} />
                    }
                </div>
            </div>
            <Fold title="Use an OAuth app of your own">
                { paragraph("Create an app in Linear with this callback URL, enter its client id, \
                    then connect.") }
                <Copyable text={LINEAR_APP_REDIRECT} label="Copy URL" />
                <div class="actions">
                    <Link label="Open Linear's form"
                        url="https://linear.app/settings/api/applications/new" />
                </div>
                <OauthApp provider={Provider::Linear} />
            </Fold>
            <Fold title="Use a personal API key">
                { paragraph("A key never passes through this window. Run this on the machine that \
                    keeps your accounts:") }
                <Copyable text="vestibule accounts connect linear --api-key" label="Copy command" />
            </Fold>
        </div>
    }
}
