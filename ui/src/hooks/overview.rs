//! The lists that the sidebar and several screens need, asked for once.

use super::Query;
use vestibule_protocol::{Account, Accounts, Agents, Operations};
use yew::prelude::*;

#[derive(Clone, PartialEq)]
pub struct Overview {
    pub accounts: Query<Accounts>,
    pub agents: Query<Agents>,
    pub operations: Query<Operations>,
}

#[hook]
pub fn use_overview() -> Overview {
    use_context().expect("the frame provides the overview")
}

/// The real accounts, without the rows that stand for a provider with none.
pub fn connected(accounts: &Accounts) -> impl Iterator<Item = &Account> {
    accounts
        .accounts
        .iter()
        .filter(|account| account.id.is_some())
}

/// What requests call an account: its label, which reads well in a dialog, unless another account
/// shares that.
pub fn account_handle(account: &Account, all: &Accounts) -> String {
    let label = |it: &Account| it.account.clone().unwrap_or_default();
    let shared = connected(all)
        .filter(|other| label(other).eq_ignore_ascii_case(&label(account)))
        .count()
        > 1;
    account
        .account
        .clone()
        .filter(|_| !shared)
        .or_else(|| account.id.clone())
        .unwrap_or_default()
}
