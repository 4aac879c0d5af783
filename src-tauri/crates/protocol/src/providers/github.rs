//! The facts about GitHub.

use super::{Facts, RedirectWay, Scope};
use crate::Grant;

pub(super) const FACTS: Facts = Facts {
    title: "GitHub",
    about: "Issues in your repositories",
    account_noun: "account",
    scopes: SCOPES,
    chosen_scopes: None,
    page_hosts: &["github.com"],
    deep_links: &[],
    redirect_ways: |_, _, _| Ok(vec![RedirectWay::ChosenByBody]),
    is_project_name: Some(is_repository),
    disconnect_warning: "If Vestibule holds the app's secret, GitHub signs this account out on \
        every machine that uses the app. Vestibule then erases the account's requests and \
        activity.",
    done: "Saved",
    write_links: ["Open", "Open"],
};

const SCOPES: &[Scope] = &[Scope {
    id: "repo",
    title: "Work with repositories",
    allows: "Read and change all your repositories, private ones and their code too. GitHub has no \
        narrower scope for issues.",
    limits: "Vestibule only reads and writes issues, and each write needs your yes.",
    grants: &[Grant::WorkRead, Grant::WorkWrite],
}];

/// A pattern would match no repository, and so close them all.
fn is_repository(name: &str) -> bool {
    name.split('/').map(str::is_empty).eq([false, false]) && !name.contains('*')
}
