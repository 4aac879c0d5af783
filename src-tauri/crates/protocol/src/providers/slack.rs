//! The facts about Slack.

use super::{Catching, Facts, RedirectWay, Scope};
use crate::{Accounts, Grant, Result, StartSignIn};
use serde_json::json;

pub const SLACK_DEEP_LINK: &str = "vestibule://oauth/slack";
/// Slack takes only a registered port.
pub const SLACK_LOOPBACK: &str = "http://localhost:47822/oauth/slack";

pub(super) const FACTS: Facts = Facts {
    title: "Slack",
    about: "Messages in your workspaces",
    account_noun: "workspace",
    scopes: SCOPES,
    chosen_scopes: Some(chosen_scopes),
    page_hosts: &["slack.com", ".slack.com"],
    deep_links: &[SLACK_DEEP_LINK],
    redirect_ways,
    is_project_name: None,
    disconnect_warning: "Vestibule ends its access, then erases the workspace's requests and \
        activity. Your app stays installed in Slack, and sent messages stay there.",
    done: "Sent",
    write_links: ["Open message", "Open channel"],
};

const SCOPES: &[Scope] = &[
    Scope {
        id: "channels:read",
        title: "List public channels",
        allows: "See the names and sizes of public channels.",
        limits: "Gives no messages.",
        grants: &[Grant::SlackRead],
    },
    Scope {
        id: "channels:history",
        title: "Read public channels",
        allows: "Read the messages in public channels.",
        limits: "Cannot change or delete one.",
        grants: &[Grant::SlackRead],
    },
    Scope {
        id: "search:read.public",
        title: "Search public channels",
        allows: "Search the messages in public channels.",
        limits: "Vestibule stores no result.",
        grants: &[Grant::SlackRead],
    },
    Scope {
        id: "users:read",
        title: "Name people",
        allows: "See the names of people in the workspace.",
        limits: "Gives no email addresses.",
        grants: &[Grant::SlackRead],
    },
    Scope {
        id: "groups:read",
        title: "List private channels",
        allows: "See the names of your private channels.",
        limits: "Gives no messages.",
        grants: &[Grant::SlackPrivate],
    },
    Scope {
        id: "groups:history",
        title: "Read private channels",
        allows: "Read the messages in your private channels.",
        limits: "Only agents that you allow it get them.",
        grants: &[Grant::SlackPrivate],
    },
    Scope {
        id: "search:read.private",
        title: "Search private channels",
        allows: "Search the messages in your private channels.",
        limits: "Vestibule stores no result.",
        grants: &[Grant::SlackPrivate],
    },
    Scope {
        id: "im:read",
        title: "List direct messages",
        allows: "See with whom you have direct messages.",
        limits: "Gives no messages.",
        grants: &[Grant::SlackDirect],
    },
    Scope {
        id: "im:history",
        title: "Read direct messages",
        allows: "Read your direct messages.",
        limits: "Only agents that you allow it get them.",
        grants: &[Grant::SlackDirect],
    },
    Scope {
        id: "search:read.im",
        title: "Search direct messages",
        allows: "Search your direct messages.",
        limits: "Vestibule stores no result.",
        grants: &[Grant::SlackDirect],
    },
    Scope {
        id: "mpim:read",
        title: "List group messages",
        allows: "See with whom you have group messages.",
        limits: "Gives no messages.",
        grants: &[Grant::SlackDirect],
    },
    Scope {
        id: "mpim:history",
        title: "Read group messages",
        allows: "Read your group messages.",
        limits: "Only agents that you allow it get them.",
        grants: &[Grant::SlackDirect],
    },
    Scope {
        id: "search:read.mpim",
        title: "Search group messages",
        allows: "Search your group messages.",
        limits: "Vestibule stores no result.",
        grants: &[Grant::SlackDirect],
    },
    Scope {
        id: "chat:write",
        title: "Send messages",
        allows: "Send, edit and delete messages as you. Slack has no drafts.",
        limits: "Vestibule only sends, each after your yes.",
        grants: &[Grant::SlackPost],
    },
];

/// Public channels are always among them, because every other job finds its channel that way.
fn chosen_scopes(start: &StartSignIn) -> Vec<&'static Scope> {
    let is_wanted =
        |grant: &Grant| *grant == Grant::SlackRead || start.capabilities.contains(grant);
    SCOPES
        .iter()
        .filter(|scope| scope.grants.iter().all(is_wanted))
        .collect()
}

fn redirect_ways(
    _: &Accounts,
    start: &StartSignIn,
    catching: Catching,
) -> Result<Vec<RedirectWay>> {
    let loopback = RedirectWay::Fixed(SLACK_LOOPBACK.to_owned());
    Ok(match (&start.redirect_uri, catching) {
        (Some(asked), _) => vec![RedirectWay::Fixed(asked.clone())],
        (None, Catching::DeepLinks) => vec![RedirectWay::ChosenByBody, loopback],
        (None, Catching::Loopback | Catching::LoopbackOrPaste) => vec![loopback],
    })
}

/// Slack's page for making the owner's own app, with everything filled in. It lists every scope,
/// so that a job can be added later without a change to the app.
pub fn slack_manifest_link() -> String {
    let scopes: Vec<_> = SCOPES.iter().map(|scope| scope.id).collect();
    let manifest = json!({
        "display_information": {"name": "Vestibule"},
        "oauth_config": {
            "redirect_urls": [SLACK_DEEP_LINK, SLACK_LOOPBACK],
            "scopes": {"user": scopes},
            "pkce_enabled": true,
        },
        "settings": {"token_rotation_enabled": true},
    })
    .to_string();
    let encoded: String = url::form_urlencoded::byte_serialize(manifest.as_bytes()).collect();
    format!("https://api.slack.com/apps?new_app=1&manifest_json={encoded}")
}
