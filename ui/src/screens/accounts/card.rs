//! One connected account.

use super::Guide;
use super::google::publishing;
use super::{renewal, scopes, share::Share, sign_in};
use crate::app::*;
use crate::browser::{day, moment};
use crate::hooks::*;
use crate::parts::*;
use std::rc::Rc;
use vestibule_protocol::{
    Account, AccountStatus, Accounts, Code, Disconnect, Disconnected, Problem, Provider,
    SignInMethod, reveal_line,
};
use yew::prelude::*;

#[derive(PartialEq, Properties)]
pub struct AccountCardProps {
    pub account: Account,
    pub accounts: Rc<Accounts>,
    pub focus: bool,
}

#[component]
pub fn AccountCard(
    AccountCardProps {
        account,
        accounts,
        focus,
    }: &AccountCardProps,
) -> Html {
    let (app, action, heading) = (use_app(), use_action(), use_focus(*focus));
    let (provider, handle) = (account.provider, account_handle(account, accounts));
    let label = account.account.clone().unwrap_or_default();
    let (tone, status) = match account.status {
        AccountStatus::Connected => (Tone::Good, "Connected"),
        AccountStatus::Reconnect => (Tone::Warn, "Needs reconnecting"),
        AccountStatus::Blocked => (Tone::Bad, "Blocked"),
        AccountStatus::NotConnected | AccountStatus::Unconfigured => (Tone::Plain, "Not connected"),
    };
    let method = match account.method {
        Some(SignInMethod::ApiKey) => Some("with a personal API key"),
        Some(SignInMethod::BorrowedLogin) => Some("through your gh login"),
        Some(SignInMethod::Oauth) | None => None,
    };
    let plan = renewal(account, &Default::default()).into();
    let disconnect = |forget| {
        let done =
            callback!([app, label] move |outcome| app.show(farewell(provider, &label, outcome)));
        action.call(
            Disconnect {
                provider,
                account: Some(handle.clone()),
                forget,
            },
            done,
        )
    };

    let title =
        html! { <><h3 ref={heading} tabindex="-1">{ line(&label) }</h3>{ badge(tone, status) }</> };
    let since = account.since.map(|since| format!("Since {}", day(since)));
    let route = (!account.route.is_default()).then_some("through its MCP servers");
    let detail = joined(
        [provider.title()]
            .into_iter()
            .chain(since.as_deref())
            .chain(method)
            .chain(route),
        " · ",
    );
    let is_open = use_state(|| false);
    let needs_reconnect = account.status == AccountStatus::Reconnect;
    let buttons = html! {
        <>
            if method.is_none() && (needs_reconnect || *is_open) {
                <Button label="Reconnect" busy={action.busy()}
                    onpress={sign_in(&app, &action, plan)}
                    look={if needs_reconnect { Look::Primary } else { Look::Plain }} />
            }
            <Button label={if *is_open { "Hide details" } else { "Details" }} look={Look::Quiet}
                onpress={set(&is_open, !*is_open)} />
        </>
    };
    let problem = account.problem.clone().map(|problem| Problem {
        message: provider.named_in(&problem.message),
        ..problem
    });
    let client = accounts
        .google_clients
        .iter()
        .find(|client| Some(&client.id) == account.client.as_ref());
    html! {
        <article class="card" aria-label={reveal_line(&label)}>
            <div class="stack">
                { item(tile(Tone::Info, Guide::of(provider).icon), title, detail, buttons) }
                if needs_reconnect && account.method == Some(SignInMethod::ApiKey) {
                    { new_key(provider) }
                } else {
                    <ProblemNote {problem} />
                }
                { action.view() }
                if action.problem().is_some_and(|problem| problem.error == Code::RevokeFailed) {
                    <div class="actions">
                        <Button label="Disconnect anyway" look={Look::Danger}
                            onpress={disconnect(true)} />
                    </div>
                }
                if account.ask_agents {
                    <Share account={handle.clone()} {provider} />
                }
            </div>
            if *is_open {
                <>{ ending(account).map(|ending| html! { <div>{ ending }</div> }) }</>
                if is_in_testing(account) {
                    { publishing::view(client.and_then(|client| client.project.as_deref())) }
                }
                { scopes::granted(account) }
                { (Guide::of(provider).more)(accounts, account) }
                <div class="actions foot">
                    <Button label="Disconnect" look={Look::Danger} busy={action.busy()}
                        onpress={disconnect(false)} />
                </div>
            }
        </article>
    }
}

/// A key never passes through the window, so no button can renew one.
fn new_key(provider: Provider) -> Html {
    let advice = format!(
        "{} no longer accepts this key. Make a new one there, and run this on the machine that \
         keeps your accounts:",
        provider.title()
    );
    let command = format!("vestibule accounts connect {provider} --api-key");
    let content = html! { <><p>{ advice }</p><Copyable text={command} label="Copy command" /></> };
    callout(Tone::Warn, content)
}

/// Google tells of it only by giving the sign-in an end.
fn is_in_testing(account: &Account) -> bool {
    let has_ended = account
        .problem
        .as_ref()
        .is_some_and(|problem| problem.error == Code::TestingExpired);
    account.provider == Provider::Google && (account.ends.is_some() || has_ended)
}

fn ending(account: &Account) -> Option<Html> {
    let ends = moment(
        account
            .ends
            .filter(|_| account.status == AccountStatus::Connected)?,
    );
    let content = html! {
        <>
            <p>
                <strong>
                    { format!("{} will end this sign-in on {ends}.", account.provider.title()) }
                </strong>
            </p>
            if account.provider == Provider::Google {
                { paragraph("It does so after 7 days while the Cloud project is in Testing. \
                    Reconnect gives you 7 more, and the steps below end that limit.") }
            }
        </>
    };
    // Other providers' refresh tokens run for months and renew themselves, so only Google's end is
    // alarming.
    Some(callout(
        if account.provider == Provider::Google {
            Tone::Warn
        } else {
            Tone::Plain
        },
        content,
    ))
}

fn farewell(
    provider: Provider,
    label: &str,
    Disconnected {
        revoked,
        manage_url,
        unsettled,
    }: Disconnected,
) -> Message {
    let provider = provider.title();
    let (tone, rest) = match (&manage_url, revoked) {
        (Some(_), _) => (
            Tone::Warn,
            format!(" To finish, remove its access by hand on {provider}'s page."),
        ),
        (None, true) => (Tone::Good, format!(" {provider} has removed its access.")),
        (None, false) => (Tone::Good, String::new()),
    };
    let text = format!("Disconnected {label}.{rest}");
    let Some(latest) = unsettled.first() else {
        return Message {
            tone,
            text,
            link: manage_url,
        };
    };
    let writes = unsettled
        .iter()
        .map(|write| write.summary.as_str())
        .collect::<Vec<_>>()
        .join("; ");
    Message {
        tone: Tone::Warn,
        text: format!("{text} Check at {provider} what may have been written: {writes}"),
        link: manage_url.or(latest.link.clone()),
    }
}
