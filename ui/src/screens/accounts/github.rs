//! Connecting GitHub, which first needs an OAuth app of the owner's own.

use super::Guide;
use super::{scopes, sign_in};
use crate::app::*;
use crate::hooks::*;
use crate::parts::*;
use crate::screens::settings::OauthApp;
use vestibule_protocol::StartSignIn;
use vestibule_protocol::{GetApps, Provider, Topic, UseGhLogin};
use yew::prelude::*;

pub const GUIDE: Guide = Guide {
    icon: Icon::Branch,
    form: |accounts| html! { <ConnectGithub gh_offered={accounts.gh_offered} /> },
    more: |_, _| nothing(),
    has_another_way: false,
    in_browser: "Enter this code there, then authorise the app.",
    causes: &[
        "*The code is refused.* It lasts 15 minutes. Cancel, and connect again for a new one.",
        "*The wrong account is signed in.* Switch accounts on GitHub before you enter the code.",
        "*An organisation is missing.* Choose *Grant* or *Request* beside it before you authorise \
         the app.",
    ],
};

#[derive(PartialEq, Properties)]
pub struct ConnectGithubProps {
    pub gh_offered: bool,
}

#[component]
pub fn ConnectGithub(ConnectGithubProps { gh_offered }: &ConnectGithubProps) -> Html {
    let (app, action) = (use_app(), use_action());
    // Not the provider's status, which says nothing of an app once the gh login is in use.
    let apps = use_call(GetApps {}, &[Topic::Settings]);
    let unconfigured = apps
        .data
        .is_some_and(|apps| apps.github_client_id.is_none());
    let register = html! {
        <>
            { paragraph("Give it any name. The homepage and the callback are never used, so \
                `http://localhost` will do for both. Tick *Enable Device Flow*.") }
            <div class="actions">
                <Link label="Open GitHub's form"
                    url="https://github.com/settings/applications/new" />
            </div>
        </>
    };
    html! {
        <div class="card">
            if unconfigured {
                <ol class="steps">
                    { step("Register an OAuth app of your own", register) }
                    {
                        step(
                            "Enter its client id",
                            html! { <OauthApp provider={Provider::Github} /> }
                        )
                    }
                </ol>
            }
            <div class="stack">
                { scopes::asked_of(Provider::Github) }
                { action.view() }
                <div class="actions">
                    <Button label="Connect GitHub" look={Look::Primary} disabled={unconfigured}
                        busy={action.busy()}
                        onpress={
                            sign_in(&app, &action, StartSignIn::new(Provider::Github, None).into())
                        } />
                    if *gh_offered {
                        <Button label="Use my gh login" busy={action.busy()}
                            onpress={
                                action.call(
                                    UseGhLogin {}, app.say("Vestibule now uses your gh login.")
                                )
                            } />
                    }
                </div>
                if *gh_offered {
                    { hint("Your `gh` login needs no app. Vestibule asks `gh` for its token each \
                        time, and never stores or revokes it.") }
                }
            </div>
        </div>
    }
}
