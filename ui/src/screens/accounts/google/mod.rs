//! Connecting Google: the jobs, the client, and what Google will be asked for.

mod clients;
pub mod console;
mod guide;
pub mod publishing;
mod route;

use super::Guide;
use super::{calendars::reads_calendars, options::Options, scopes, sign_in};
use crate::app::*;
use crate::hooks::*;
use crate::parts::*;
use std::collections::BTreeSet;
use std::rc::Rc;
use vestibule_protocol::window::{DraftStyle, SignInPlan};
use vestibule_protocol::{
    Account, Accounts, ApiRoute, GMAIL_DRAFTS_CREATE, Grant, Provider, StartSignIn, google_scopes,
};
use yew::prelude::*;

pub const GUIDE: Guide = Guide {
    icon: Icon::Mail,
    form: |accounts| html! { <div class="card"><ConnectGoogle {accounts} /></div> },
    more,
    has_another_way: false,
    in_browser: "Choose your account there, and tick each permission.",
    causes: &[
        "*Google hasn't verified this app.* The app is your own: choose *Continue*, under \
         *Advanced* if need be.",
        "*Access blocked, or 403* `access_denied`. The project is in Testing and this account is \
         not a test user. Add it under *Test users* on the Audience page, then open the link above \
         again.",
        "`org_internal`. The client is Internal, and takes only its organisation's accounts.",
        "`admin_policy_enforced`. Your Workspace administrator must allow the app.",
        "`redirect_uri_mismatch`. A Web client lacks Vestibule's redirect URI. A Desktop client \
         needs none.",
        "`invalid_client` or `deleted_client`. Restore the client in Google's console, or import a \
         new one.",
    ],
};

const JOBS: [(Grant, &str); 6] = [
    (Grant::MailRead, "Search and read Gmail"),
    (Grant::MailDraft, "Each needs your yes; never sent"),
    (Grant::CalendarRead, "See what is on, and when"),
    (Grant::CalendarFree, "When you and others are free"),
    (Grant::DriveRead, "Names and dates, not contents"),
    (Grant::DriveContent, "The text of any file you can open"),
];

fn more(accounts: &Rc<Accounts>, account: &Account) -> Html {
    let styles_drafts =
        account.capabilities.contains(&Grant::MailDraft) && account.route.is_default();
    html! {
        <>
            if styles_drafts || reads_calendars(account) {
                <Fold title="Options"><Options account={account.clone()} /></Fold>
            }
            <Fold title="Add access, or change the route or client">
                <div class="card"><ConnectGoogle {accounts} account={account.clone()} /></div>
            </Fold>
        </>
    }
}

fn mail_jobs() -> BTreeSet<Grant> {
    [Grant::MailRead, Grant::MailDraft].into()
}

/// Asks again for what the account has. One that was refused everything is asked for mail.
pub fn reconnect_plan(account: &Account) -> StartSignIn {
    StartSignIn {
        capabilities: Some(account.capabilities.clone())
            .filter(|jobs| !jobs.is_empty())
            .unwrap_or_else(mail_jobs),
        account: account.id.clone(),
        route: Some(account.route).filter(|route| !route.is_default()),
        draft_only: account
            .scopes
            .iter()
            .any(|scope| scope == GMAIL_DRAFTS_CREATE),
        ..StartSignIn::new(account.provider, None)
    }
}

pub fn widened_plan(account: &Account, more: &BTreeSet<Grant>) -> StartSignIn {
    let mut plan = reconnect_plan(account);
    plan.capabilities
        .extend(more.iter().copied().chain(needed_by(more)));
    plan.list_calendars = more.contains(&Grant::CalendarRead);
    plan
}

/// A draft is read back, and a file is found before it is read.
fn needed_by(jobs: &BTreeSet<Grant>) -> impl Iterator<Item = Grant> {
    [
        (Grant::MailDraft, Grant::MailRead),
        (Grant::DriveContent, Grant::DriveRead),
    ]
    .into_iter()
    .filter_map(|(job, needed)| jobs.contains(&job).then_some(needed))
}

#[derive(PartialEq, Properties)]
pub struct ConnectGoogleProps {
    pub accounts: Rc<Accounts>,
    /// The account to reconnect.
    #[prop_or_default]
    pub account: Option<Account>,
}

/// The parts of a card.
#[component]
pub fn ConnectGoogle(ConnectGoogleProps { accounts, account }: &ConnectGoogleProps) -> Html {
    let (app, action) = (use_app(), use_action());
    let start = account.as_ref().map(reconnect_plan);
    let ticked = use_state(|| {
        start
            .as_ref()
            .map_or_else(mail_jobs, |start| start.capabilities.clone())
    });
    let draft_only = use_state(|| start.as_ref().is_some_and(|start| start.draft_only));
    let (signature, quote) = (use_state(|| true), use_state(|| true));
    let picked = use_state(|| account.as_ref().and_then(|account| account.client.clone()));

    let had_route = account
        .as_ref()
        .map(|account| account.route)
        .unwrap_or_default();
    let route = use_state(|| had_route);
    let drafts = ticked.contains(&Grant::MailDraft);
    // On the other route the wide Drive scope can be had by need, so it can be given up.
    let had = account
        .iter()
        .flat_map(|account| account.capabilities.iter().copied())
        .filter(|job| *route == had_route || *job != Grant::DriveContent);
    let required: BTreeSet<_> = had.chain(needed_by(&ticked)).collect();
    let mut jobs = &*ticked | &required;
    jobs.retain(|job| route.serves(*job));
    let clients = &accounts.google_clients;
    let client = clients
        .iter()
        .find(|client| Some(&client.id) == picked.as_ref())
        .or(clients.last());
    let plan = StartSignIn {
        capabilities: jobs.clone(),
        client: client.map(|client| client.id.clone()),
        draft_only: drafts && *draft_only,
        list_calendars: jobs.contains(&Grant::CalendarRead),
        // An older body refuses a request that names a route.
        route: Some(*route).filter(|route| !(route.is_default() && had_route.is_default())),
        ..start.unwrap_or(StartSignIn::new(Provider::Google, None))
    };
    // An account that is reconnected keeps the options that it has.
    let styles_drafts = drafts && account.is_none() && *route == ApiRoute::Rest;
    let draft_style = styles_drafts.then(|| DraftStyle {
        signature: *signature,
        quote: *quote,
    });
    let lacking = match client {
        None => Some("Import a client first."),
        Some(_) => jobs.is_empty().then_some("Choose what Google is for."),
    };

    let guide_title = if clients.is_empty() {
        "No client yet? Make one in about 10 minutes"
    } else {
        "Google's console, step by step"
    };
    let steps = guide::view(
        &jobs,
        *route,
        client.and_then(|client| client.project.as_deref()),
    );
    let job = |(job, about): (Grant, &'static str)| {
        let hint = if job == Grant::MailRead && drafts {
            "Drafts need this, to be read back"
        } else if !route.serves(job) {
            "Not with the MCP servers"
        } else {
            about
        };
        html! {
            <Choice label={job.title()} {hint} checked={jobs.contains(&job)}
                disabled={required.contains(&job) || !route.serves(job)}
                onchange={toggle(&ticked, job)} />
        }
    };
    let uses = html! {
        <>
            { choices("What is Google for?", JOBS.map(job)) }
            if styles_drafts {
                { choices("Drafts as you would write them", [
                    html! { <Choice label="Add my Gmail signature" checked={*signature}
                        onchange={store(&signature)} /> },
                    html! { <Choice label="Quote the original in replies" checked={*quote}
                        onchange={store(&quote)} /> },
                ]) }
            }
            <route::RouteChoice route={&route} />
        </>
    };
    let asked = html! {
        <>
            { scopes::list(google_scopes(&plan)) }
            if drafts {
                <Choice label="Use the draft-only scope" checked={*draft_only}
                    onchange={store(&draft_only)}
                    hint="It cannot send, but it is new. If Google refuses it, connect again \
                        without." />
            }
        </>
    };
    let client_choice = html! {
        <clients::Clients clients={clients.clone()} chosen={plan.client.clone()}
            onchoose={store(&picked).reform(Some)} />
    };
    let label = if account.is_some() {
        "Reconnect with these"
    } else {
        "Connect Google"
    };
    let onpress = sign_in(
        &app,
        &action,
        SignInPlan {
            draft_style,
            ..plan.into()
        },
    );
    let connect = html! {
        <>
            <div class="row">
                <Button {label} look={Look::Primary} disabled={lacking.is_some()}
                    busy={action.busy()} {onpress} />
                { hint(lacking.unwrap_or("Opens Google's sign-in in your browser.")) }
            </div>
            { action.view() }
        </>
    };
    let guide = html! { <Fold title={guide_title}>{ steps }</Fold> };
    html! {
        if account.is_some() {
            { uses }
            <div class="stack">{ client_choice }{ guide }</div>
            <div class="stack"><strong>{ "What Google will be asked for" }</strong>{ asked }</div>
            <div class="stack foot">{ connect }</div>
        } else {
            <div class="stack">{ client_choice }{ connect }</div>
            { guide }
            <Fold title="Choose access and route">{ uses }</Fold>
            <Fold title="What Google will be asked for">{ asked }</Fold>
        }
    }
}
