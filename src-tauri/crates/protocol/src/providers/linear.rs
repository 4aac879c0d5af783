//! The facts about Linear.

use super::{Catching, Facts, RedirectWay, Scope};
use crate::{Accounts, Grant, Result, StartSignIn, loopback_socket};

pub const LINEAR_DEEP_LINK: &str = "vestibule://oauth/linear";
/// The redirect to register for an owner's own Linear app, which needs a fixed port.
pub const LINEAR_APP_REDIRECT: &str = "http://localhost:47821/oauth/linear";

pub(super) const FACTS: Facts = Facts {
    title: "Linear",
    about: "Issues in your workspaces",
    account_noun: "workspace",
    scopes: SCOPES,
    chosen_scopes: None,
    page_hosts: &["linear.app", "mcp.linear.app"],
    deep_links: &[LINEAR_DEEP_LINK],
    redirect_ways,
    is_project_name: Some(|team| !team.is_empty()),
    disconnect_warning: "Vestibule ends its access, then erases the workspace's requests and \
        activity.",
    done: "Saved",
    write_links: ["Open", "Open"],
};

const SCOPES: &[Scope] = &[
    Scope {
        id: "read",
        title: "Read the workspace",
        allows: "Read everything that you can see in the workspace.",
        limits: "Vestibule only reads teams, issues and comments.",
        grants: &[Grant::WorkRead],
    },
    Scope {
        id: "write",
        title: "Write issues",
        allows: "Change or delete anything that you can in the workspace.",
        limits: "Vestibule only creates, updates and comments on issues, each after your yes.",
        grants: &[Grant::WorkWrite],
    },
];

fn redirect_ways(
    accounts: &Accounts,
    start: &StartSignIn,
    catching: Catching,
) -> Result<Vec<RedirectWay>> {
    // An owner's own app has a fixed address. Otherwise Linear registers whichever port is free.
    let free_port = || RedirectWay::FreePort {
        path: "/oauth/linear",
        hand_on: None,
    };
    let set = accounts.linear_redirect_uri.clone();
    let on_loopback = set.clone().filter(|uri| loopback_socket(uri).is_some());
    let on_loopback = on_loopback.or_else(|| {
        accounts
            .has_linear_app
            .then(|| LINEAR_APP_REDIRECT.to_owned())
    });
    let on_loopback = on_loopback.map_or_else(free_port, RedirectWay::Fixed);
    Ok(match (&start.redirect_uri, catching) {
        (Some(asked), _) => vec![RedirectWay::Fixed(asked.clone())],
        (None, Catching::DeepLinks) => vec![RedirectWay::ChosenByBody, on_loopback],
        (None, Catching::Loopback) => vec![on_loopback],
        (None, Catching::LoopbackOrPaste) => vec![set.map_or_else(free_port, RedirectWay::Fixed)],
    })
}
