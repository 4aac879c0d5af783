//! The facts about Notion.

use super::{Catching, Facts, RedirectWay, Scope};
use crate::{Accounts, Grant, Result, StartSignIn};

pub const NOTION_DEEP_LINK: &str = "vestibule://oauth/notion";

pub(super) const FACTS: Facts = Facts {
    title: "Notion",
    about: "Pages in your workspaces",
    account_noun: "workspace",
    scopes: SCOPES,
    chosen_scopes: None,
    page_hosts: &["app.notion.com", "mcp.notion.com", "www.notion.so"],
    deep_links: &[NOTION_DEEP_LINK],
    redirect_ways,
    is_project_name: None,
    disconnect_warning: "Vestibule ends its access, then erases the workspace's requests and \
        activity. Pages that were created stay in Notion.",
    done: "Created",
    write_links: ["Open page", "Open parent"],
};

const SCOPES: &[Scope] = &[Scope {
    id: "default",
    title: "Act as you in the workspace",
    allows: "Read, change and move everything that you can, and search the apps that are connected \
        to it. Notion has no narrower scope.",
    limits: "Vestibule only searches and reads pages, and creates one after your yes.",
    grants: &[Grant::NotionRead, Grant::NotionWrite],
}];

/// Loopback is known to work, and a custom scheme is not.
fn redirect_ways(
    _: &Accounts,
    start: &StartSignIn,
    catching: Catching,
) -> Result<Vec<RedirectWay>> {
    let free_port = RedirectWay::FreePort {
        path: "/oauth/notion",
        hand_on: (catching == Catching::DeepLinks).then_some(NOTION_DEEP_LINK),
    };
    Ok(vec![
        start
            .redirect_uri
            .clone()
            .map_or(free_port, RedirectWay::Fixed),
    ])
}
