//! Scopes in plain words: what each allows, and where that ends.

use crate::parts::*;
use vestibule_protocol::{Account, GOOGLE_SCOPE_PREFIX, Provider, Scope};
use yew::prelude::*;

/// Google's spellings of what `openid` already tells.
const IDENTITY: &[&str] = &["email", "profile", "userinfo.email", "userinfo.profile"];

pub fn list<'a>(scopes: impl IntoIterator<Item = &'a Scope>) -> Html {
    html! { <ul class="scopes">{ for scopes.into_iter().map(known) }</ul> }
}

/// All that a provider without a choice of jobs is asked for.
pub fn asked_of(provider: Provider) -> Html {
    list(provider.facts().scopes)
}

pub fn granted(account: &Account) -> Html {
    let Account {
        provider, scopes, ..
    } = account;
    let ours = provider
        .facts()
        .scopes
        .iter()
        .filter(|scope| scopes.iter().any(|id| id == scope.id));
    let others: Vec<_> = scopes
        .iter()
        .filter(|id| Scope::find(*provider, id).is_none() && !IDENTITY.contains(&short(id)))
        .map(|id| short(id))
        .collect();
    html! {
        <div class="stack">
            if scopes.is_empty() {
                <p class="muted">
                    { format!("{} lists no scopes for this sign-in. ", provider.title()) }
                    { "Vestibule only reads and writes issues, and each write needs your yes." }
                </p>
            } else {
                { list(ours) }
            }
            if !others.is_empty() {
                <p class="muted small">
                    { "Also granted, and not used by Vestibule: " }{ joined(others, ", ") }
                </p>
            }
        </div>
    }
}

fn short(id: &str) -> &str {
    id.strip_prefix(GOOGLE_SCOPE_PREFIX).unwrap_or(id)
}

fn known(scope: &Scope) -> Html {
    html! {
        <li class="scope">
            <div>
                <strong>{ scope.title }</strong><code class="muted">{ short(scope.id) }</code>
            </div>
            <div>
                <p class="row top good">{ Icon::Check }{ scope.allows }</p>
                <p class="row top plain muted">{ Icon::Lock }{ scope.limits }</p>
            </div>
        </li>
    }
}
