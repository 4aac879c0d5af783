//! The owner's accounts, and the ways to connect more.

mod calendars;
mod card;
mod github;
mod google;
mod linear;
mod notion;
mod options;
mod scopes;
mod share;
mod slack;
mod waiting;

use crate::app::*;
use crate::hooks::*;
use crate::parts::*;
use std::rc::Rc;
use vestibule_protocol::window::{Command, SignInPlan};
use vestibule_protocol::{Account, Accounts, CancelSignIn, ConfirmSignIn, HeldSignIn, Provider};
use yew::prelude::*;

/// What the window has of its own for each provider.
pub struct Guide {
    pub icon: Icon,
    /// The steps and the button that connect an account.
    form: fn(&Rc<Accounts>) -> Html,
    /// The folds on a connected account's card.
    more: fn(&Rc<Accounts>, &Account) -> Html,
    /// Whether a sign-in that ends at a deep link can be tried on loopback instead.
    has_another_way: bool,
    add_another: &'static str,
    /// What to do on the provider's consent page.
    in_browser: &'static str,
    /// What can go wrong on that page, and what to do about it.
    causes: &'static [&'static str],
}

impl Guide {
    pub const fn of(provider: Provider) -> &'static Self {
        match provider {
            Provider::Google => &google::GUIDE,
            Provider::Github => &github::GUIDE,
            Provider::Linear => &linear::GUIDE,
            Provider::Slack => &slack::GUIDE,
            Provider::Notion => &notion::GUIDE,
        }
    }
}

#[component]
pub fn AccountsScreen() -> Html {
    let overview = use_overview();
    let provider = |provider: Provider, accounts: &Rc<Accounts>| {
        section(
            provider.title(),
            provider.facts().about,
            html! { <ProviderAccounts {provider} {accounts} /> },
        )
    };
    html! {
        <Page title="Accounts"
            about="Vestibule keeps the tokens. Agents only get the tools that you allow.">
            { overview.accounts.view(|accounts| html! {
                <>
                    { accounts.body.key_file.then(key_file_warning) }
                    { for Provider::ALL.iter().map(|it| provider(*it, accounts)) }
                </>
            }) }
        </Page>
    }
}

pub fn key_file_warning() -> Html {
    let text = "*A key file seals these accounts.* That is weaker than a keyring: any program that \
        can read the file can open the store.";
    callout(Tone::Warn, paragraph(text))
}

#[derive(PartialEq, Properties)]
pub struct ProviderProps {
    pub provider: Provider,
    pub accounts: Rc<Accounts>,
}

/// One provider's sign-in in progress, its accounts, and the form that connects one.
#[component]
pub fn ProviderAccounts(ProviderProps { provider, accounts }: &ProviderProps) -> Html {
    let app = use_app();
    let own: Vec<_> = connected(accounts)
        .filter(|account| account.provider == *provider)
        .collect();
    // The form is open for as long as the number of accounts stays what it was when the owner asked
    // for it.
    let adding_to = use_state(|| None);
    let adding = *adding_to == Some(own.len());
    // A new account comes into view, with its question about agents, once the sign-in's card has
    // gone.
    let ids_at_first = use_state(|| {
        own.iter()
            .map(|account| account.id.clone())
            .collect::<Vec<_>>()
    });
    let sign_in = app
        .sign_in()
        .filter(|sign_in| sign_in.plan.start.provider == *provider);
    let held = accounts.held.iter().filter(|held| {
        held.provider == *provider
            && sign_in.is_none_or(|own| own.held_account.as_ref() != Some(&held.account))
    });
    let guide = Guide::of(*provider);
    let (connect, another) = ((guide.form)(accounts), guide.add_another);
    html! {
        <>
            { sign_in.map(|sign_in| html! { <waiting::Waiting sign_in={sign_in.clone()} /> }) }
            <>
                {
                    for held.map(
                        |held| html! {
                            <HeldElsewhere key={held.flow.clone()} held={held.clone()} />
                        }
                    )
                }
            </>
            <>
                { for own.iter().map(|account| html! {
                    <card::AccountCard key={account.id.clone().unwrap_or_default()}
                        account={(*account).clone()}
                        {accounts}
                        focus={sign_in.is_none() && !ids_at_first.contains(&account.id)} />
                }) }
            </>
            // Only hidden during a sign-in, so that the owner's choices are still there after a
            // failure.
            <div class="stack" hidden={sign_in.is_some()}>
                if !own.is_empty() {
                    <div class="actions">
                        <Button label={if adding { "Cancel adding" } else { another }}
                            look={Look::Quiet}
                            icon={if adding { Icon::Cross } else { Icon::Plus }}
                            onpress={set(&adding_to, (!adding).then_some(own.len()))} />
                    </div>
                }
                if own.is_empty() || adding {
                    { connect }
                }
            </div>
        </>
    }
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
fn sign_in(app: &App, action: &Action, plan: SignInPlan) -> Callback<()> {
    action.send(Command::SignIn {
        body: app.body_id(),
        plan,
    })
}
