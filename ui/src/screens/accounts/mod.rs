//! The owner's accounts, and the ways to connect more.

mod add;
mod calendars;
mod card;
mod github;
mod google;
mod linear;
mod notion;
mod options;
mod scopes;
mod share;
mod signing_in;
mod slack;
mod waiting;

pub use signing_in::{SigningIn, WiderConsent, renewal, sign_in};

use crate::app::*;
use crate::hooks::*;
use crate::parts::*;
use std::rc::Rc;
use vestibule_protocol::{Account, Accounts, Provider};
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
    use_overview()
        .accounts
        .view(|accounts| html! { <AccountList {accounts} /> })
}

#[derive(PartialEq, Properties)]
pub struct AccountsProps {
    pub accounts: Rc<Accounts>,
}

#[component]
fn AccountList(AccountsProps { accounts }: &AccountsProps) -> Html {
    let is_signing_in = use_app().sign_in().is_some();
    let ids: Vec<_> = connected(accounts).map(|it| it.id.clone()).collect();
    // The form stays open until the number of accounts changes.
    let adding_to = use_state(|| None);
    let is_adding = ids.is_empty() || *adding_to == Some(ids.len());
    let ids_at_first = use_state(|| ids.clone());
    let action = html! {
        if !is_adding {
            <Button label="Add account" look={Look::Primary} icon={Icon::Plus}
                onpress={set(&adding_to, Some(ids.len()))} />
        } else if !ids.is_empty() {
            <Button label="Cancel adding" onpress={set(&adding_to, None)} />
        }
    };
    // A new account comes into view once the sign-in's card has gone.
    let card = |account: &Account| {
        html! {
            <card::AccountCard key={account.id.clone().unwrap_or_default()}
                account={account.clone()} {accounts}
                focus={!is_signing_in && !ids_at_first.contains(&account.id)} />
        }
    };
    html! {
        <Page title="Accounts" {action}
            about="Vestibule keeps the tokens. Agents only get the tools that you allow.">
            <>{ accounts.body.key_file.then(key_file_warning) }</>
            <SigningIn />
            if is_adding {
                <add::AddAccount {accounts} />
            }
            <div class="tight">{ for connected(accounts).map(card) }</div>
        </Page>
    }
}

pub fn key_file_warning() -> Html {
    let text = "*A key file protects these accounts.* That is weaker than a keyring: any program \
        that can read the file can open the store.";
    callout(Tone::Warn, paragraph(text))
}

/// It is only hidden during a sign-in, so that the owner's choices outlast a failure.
pub fn connect_form(app: &App, provider: Provider, accounts: &Rc<Accounts>) -> Html {
    html! {
        <div class="stack" hidden={app.sign_in().is_some()}>
            { (Guide::of(provider).form)(accounts) }
        </div>
    }
}
