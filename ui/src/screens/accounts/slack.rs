//! Connecting Slack, which first needs an app of the owner's own in that workspace.

use super::{Guide, scopes, sign_in};
use crate::app::*;
use crate::hooks::*;
use crate::parts::*;
use crate::screens::settings::OauthApp;
use std::collections::BTreeSet;
use vestibule_protocol::{
    Account, GetApps, Grant, Provider, StartSignIn, Topic, slack_manifest_link,
};
use yew::prelude::*;

pub const GUIDE: Guide = Guide {
    icon: Icon::Hash,
    form: |_| html! { <div class="card"><ConnectSlack /></div> },
    more: |_, account| {
        html! {
            <Fold title="Add access">
                <div class="card"><ConnectSlack account={account.clone()} /></div>
            </Fold>
        }
    },
    has_another_way: true,
    in_browser: "Check the workspace there, and allow.",
    causes: &[
        "*Slack refuses the redirect, or nothing happens after you allow.* Choose *Try another \
         way*.",
        "*An administrator must approve the app.* Send the request there, and connect again once \
         they have.",
        "*The app is not known in this workspace.* An app belongs to one workspace. Make another \
         for this one, and enter its client id.",
    ],
};

const JOBS: [(Grant, &str); 4] = [
    (Grant::SlackRead, "Search and read them"),
    (Grant::SlackPrivate, "Those that you are in"),
    (Grant::SlackDirect, "Yours, also in groups"),
    (Grant::SlackPost, "Really sent, each after your yes"),
];

#[derive(PartialEq, Properties)]
struct ConnectSlackProps {
    /// The account to reconnect.
    #[prop_or_default]
    account: Option<Account>,
}

/// The parts of a card.
#[component]
fn ConnectSlack(ConnectSlackProps { account }: &ConnectSlackProps) -> Html {
    let (app, action) = (use_app(), use_action());
    let ticked = use_state(BTreeSet::new);
    let apps = use_call(GetApps {}, &[Topic::Settings]);
    let has_no_app =
        account.is_none() && apps.data.is_none_or(|apps| apps.slack_client_id.is_none());
    let had = account
        .iter()
        .flat_map(|account| account.capabilities.iter().copied());
    let required: BTreeSet<_> = had.chain([Grant::SlackRead]).collect();
    let start = StartSignIn {
        capabilities: &*ticked | &required,
        ..StartSignIn::new(
            Provider::Slack,
            account.as_ref().and_then(|it| it.id.clone()),
        )
    };
    let job = |(job, about): (Grant, &'static str)| {
        html! {
            <Choice label={job.title()} hint={about} checked={start.capabilities.contains(&job)}
                disabled={required.contains(&job)} onchange={toggle(&ticked, job)} />
        }
    };
    let make_app = html! {
        <>
            { paragraph("The form is filled in. Choose the workspace, then *Next* and *Create*. \
                Each workspace needs an app of its own.") }
            <div class="actions">
                <Link label="Open Slack's form" url={slack_manifest_link()} />
            </div>
        </>
    };
    let enter_id = html! { <OauthApp provider={Provider::Slack} /> };
    let label = if account.is_some() {
        "Reconnect with these"
    } else {
        "Connect Slack"
    };
    html! {
        <>
            if account.is_none() {
                <ol class="steps">
                    { step("Make an app of your own, in about two minutes", make_app) }
                    { step("Enter its client id", enter_id) }
                </ol>
            }
            { choices("What is Slack for?", JOBS.map(job)) }
            <Fold title="What Slack will be asked for">
                { scopes::list(Provider::Slack.facts().asked_scopes(&start)) }
            </Fold>
            <div class="stack">
                { action.view() }
                <div class="actions">
                    <Button {label} look={Look::Primary} disabled={has_no_app} busy={action.busy()}
                        onpress={sign_in(&app, &action, start.clone().into())} />
                </div>
            </div>
        </>
    }
}
