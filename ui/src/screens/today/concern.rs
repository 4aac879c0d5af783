//! Something that needs fixing, with the button that fixes it.

use crate::app::*;
use crate::browser::moment;
use crate::hooks::*;
use crate::parts::*;
use crate::screens::accounts::{renewal, sign_in};
use crate::screens::approvals::outcome;
use std::collections::BTreeSet;
use vestibule_protocol::{Account, CheckOperation, Concern, DismissOperation, SignInMethod};
use yew::prelude::*;

#[derive(PartialEq, Properties)]
pub struct ConcernProps {
    pub concern: Concern,
}

#[component]
pub fn ConcernRow(ConcernProps { concern }: &ConcernProps) -> Html {
    let (app, action) = (use_app(), use_action());
    let button = |label: &'static str, onpress: Callback<()>| {
        html! { <Button {label} busy={action.busy()} {onpress} /> }
    };
    let reconnect = |account: &Account| match account.method {
        Some(SignInMethod::Oauth) | None => button(
            "Reconnect",
            sign_in(&app, &action, renewal(account, &BTreeSet::new()).into()),
        ),
        // A key or a borrowed login is entered there.
        Some(_) => button("Open Accounts", app.go(Screen::Accounts)),
    };
    let when = |at: Option<_>| at.map(moment).unwrap_or_default();
    let (detail, fix) = match concern {
        Concern::SignedOut(it) => (
            "Agents cannot use it until you reconnect.".to_owned(),
            reconnect(it),
        ),
        Concern::EndsSoon(it) => (
            format!("The sign-in ends {}.", when(it.ends)),
            reconnect(it),
        ),
        Concern::Hindered(it) => {
            let (advice, link) = it
                .problem
                .clone()
                .map(|it| (it.message, it.link))
                .unwrap_or_default();
            let fix = match link {
                Some(url) => html! { <Link label="Fix in browser" {url} /> },
                None => reconnect(it),
            };
            (to_owner(&it.provider.named_in(&advice)), fix)
        }
        Concern::KeepsFailing(it) => (
            format!("No read has worked since {}.", when(it.failing_since)),
            button("Open checks", app.go(Screen::Settings)),
        ),
        Concern::Unconfirmed(it) => {
            let (id, provider) = (it.operation.clone(), it.provider.title());
            let report = callback!([app] move |checked| app.show(outcome(checked)));
            let check = action.call(CheckOperation { id: id.clone() }, report.clone());
            let dismiss = action.call(DismissOperation { id }, report);
            (
                format!("It may be in {provider}. Vestibule will not try it again."),
                html! { <>{ button("Check again", check) }{ button("Dismiss", dismiss) }</> },
            )
        }
    };
    let title = html! { <strong>{ line(&concern.headline()) }</strong> };
    html! {
        <li class="stack">
            { item(tile(Tone::Warn, Icon::Warning), title, line(&detail), fix) }{ action.view() }
        </li>
    }
}
