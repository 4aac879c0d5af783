//! Connecting Linear, which needs no set-up unless a workspace insists on it.

use super::{scopes, sign_in};
use crate::app::*;
use crate::parts::*;
use crate::screens::settings::OauthApp;
use vestibule_protocol::window::SignInPlan;
use vestibule_protocol::{LINEAR_APP_REDIRECT, Provider};
use yew::prelude::*;

#[component]
pub fn ConnectLinear() -> Html {
    let (app, action) = (use_app(), use_action());
    let connect = |loopback| sign_in(&app, &action, SignInPlan::Linear { account: None, loopback });
    html! {
        <div class="card">
            <div class="stack">
                { scopes::asked_of(Provider::Linear) }
                { action.view() }
                <div class="actions">
                    <Button label="Connect Linear" look={Look::Primary} busy={action.busy()} onpress={connect(false)} />
                    if action.problem().is_some() {
                        <Button label="Try another way" onpress={connect(true)} />
                    }
                </div>
            </div>
            <Fold title="Use an OAuth app of your own">
                { paragraph("Create an app in Linear with this callback URL, enter its client id, then connect.") }
                <Copyable text={LINEAR_APP_REDIRECT} label="Copy URL" />
                <div class="actions">
                    <Link label="Open Linear's form" url="https://linear.app/settings/api/applications/new" />
                </div>
                <OauthApp provider={Provider::Linear} />
            </Fold>
            <Fold title="Use a personal API key">
                { paragraph("A key never passes through this window. Run this on the machine that keeps your \
                    accounts:") }
                <Copyable text="vestibule accounts connect linear --api-key" label="Copy command" />
            </Fold>
        </div>
    }
}
