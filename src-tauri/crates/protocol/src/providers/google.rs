//! The facts about Google.

use super::{Catching, Facts, RedirectWay, Scope};
use crate::{
    Accounts, ApiRoute, ClientKind, Code, GoogleClient, Grant, Provider, Result, StartSignIn,
};
use std::collections::BTreeSet;

/// Where the loopback page hands on a Desktop client's redirect.
pub const GOOGLE_DEEP_LINK: &str = "vestibule://oauth/google";
pub const GOOGLE_IOS_BUNDLE_ID: &str = "app.vestibule.desktop";
pub const GOOGLE_IOS_REDIRECT: &str = "app.vestibule.desktop:/oauth/google";
/// The redirect to register for a Web client used with the desktop's own body.
pub const GOOGLE_WEB_REDIRECT: &str = "http://127.0.0.1:47820/oauth/google/callback";
pub const GOOGLE_SCOPE_PREFIX: &str = "https://www.googleapis.com/auth/";
pub const GMAIL_DRAFTS_CREATE: &str = "https://www.googleapis.com/auth/gmail.drafts.create";
pub const CALENDAR_LIST: &str = "https://www.googleapis.com/auth/calendar.calendarlist.readonly";
const CALENDAR_BUSY: &str = "https://www.googleapis.com/auth/calendar.events.freebusy";
const DRIVE_METADATA: &str = "https://www.googleapis.com/auth/drive.metadata.readonly";
const DRIVE_FILES: &str = "https://www.googleapis.com/auth/drive.readonly";
const GMAIL_COMPOSE: &str = "https://www.googleapis.com/auth/gmail.compose";

pub const GOOGLE_TERMS: &str = "https://developers.google.com/workspace/terms";
/// Said wherever the owner chooses a route.
pub const GOOGLE_AGENT_RULE: &str = "Google's terms reportedly require tools that agents drive to \
    use Google's own MCP servers from 1 February 2027.";
pub const GOOGLE_MCP_DIFFERENCES: &[&str] = &[
    "More APIs to enable: each product's MCP API beside its usual one.",
    "It needs a client that was marked \"AI-powered agent\" when it was created.",
    "Drive needs drive.readonly, which can open every file.",
    "No attachments, Drive documents, free time, aliases, signature, or rules on your own labels.",
    "Google may add its quote and wrap the links in a draft, so receipts are less exact.",
    "It rests on published schemas, and has not met a real account.",
];

pub(super) const FACTS: Facts = Facts {
    title: "Google",
    about: "Gmail, Calendar and Drive",
    account_noun: "account",
    scopes: SCOPES,
    chosen_scopes: Some(google_scopes),
    page_hosts: &[
        "accounts.google.com",
        "calendar.google.com",
        "console.cloud.google.com",
        "console.developers.google.com",
        "developers.google.com",
        "docs.google.com",
        "drive.google.com",
        "mail.google.com",
        "myaccount.google.com",
    ],
    deep_links: &[GOOGLE_DEEP_LINK, GOOGLE_IOS_REDIRECT],
    redirect_ways,
    is_project_name: None,
    disconnect_warning: "Google signs this account out on every machine that uses the same Cloud \
        project. Vestibule then erases the account's requests and activity. Saved drafts stay in \
        Gmail.",
    done: "Saved",
    write_links: ["Open draft", "Open Drafts"],
};

const SCOPES: &[Scope] = &[
    Scope {
        id: "openid",
        title: "Name the account",
        allows: "See your name and email address.",
        limits: "Gives no access to your data.",
        grants: &[],
    },
    Scope {
        id: "https://www.googleapis.com/auth/gmail.readonly",
        title: "Read mail",
        allows: "Search and read all your mail, drafts and mail settings.",
        limits: "Cannot change, delete or send anything.",
        grants: &[Grant::MailRead],
    },
    Scope {
        id: GMAIL_COMPOSE,
        title: "Save drafts",
        allows: "Manage drafts. Google's scope could also send mail.",
        limits: "Vestibule never sends. It only saves drafts, each after your yes.",
        grants: &[Grant::MailDraft],
    },
    Scope {
        id: GMAIL_DRAFTS_CREATE,
        title: "Save drafts only",
        allows: "Create drafts, each after your yes.",
        limits: "Cannot send. This scope is new, and Google may refuse it.",
        grants: &[Grant::MailDraft],
    },
    Scope {
        id: "https://www.googleapis.com/auth/calendar.events.readonly",
        title: "Read calendar events",
        allows: "See events on your calendars.",
        limits: "Cannot create, change or answer events.",
        grants: &[Grant::CalendarRead],
    },
    Scope {
        id: CALENDAR_LIST,
        title: "List your calendars",
        allows: "See the names and time zones of your calendars, for you to pick from.",
        limits: "Gives no events.",
        grants: &[],
    },
    Scope {
        id: CALENDAR_BUSY,
        title: "Find free time",
        allows: "See when you are busy, and anyone whose calendar you can see.",
        limits: "Gives no titles, places or guests.",
        grants: &[Grant::CalendarFree],
    },
    Scope {
        id: DRIVE_METADATA,
        title: "Find Drive files",
        allows: "See the names, owners and dates of files: metadata only.",
        limits: "Cannot open, download or change a file.",
        grants: &[Grant::DriveRead],
    },
    Scope {
        id: DRIVE_FILES,
        title: "Read Drive files",
        allows: "Open and download every file that you can, also those shared with you.",
        limits: "Cannot change, share or delete a file. Only agents that you allow it get a \
            file's text.",
        grants: &[Grant::DriveRead, Grant::DriveContent],
    },
];

/// What Google is asked for.
pub fn google_scopes(start: &StartSignIn) -> Vec<&'static Scope> {
    let mut jobs: BTreeSet<_> = start
        .capabilities
        .iter()
        .map(|job| job.capability())
        .collect();
    // A draft is read back, and a file is found before it is read.
    for (job, needed) in [
        (Grant::MailDraft, Grant::MailRead),
        (Grant::DriveContent, Grant::DriveRead),
    ] {
        jobs.extend(jobs.contains(&job).then_some(needed));
    }
    let by_mcp = start.route == Some(ApiRoute::Mcp);
    let is_wanted = |scope: &&Scope| match scope.id {
        // Only the list tells the owner's time zone and which calendars are their own.
        CALENDAR_LIST => start.list_calendars || jobs.contains(&Grant::CalendarFree),
        // Drive's MCP server does not take the narrow scope.
        DRIVE_FILES if by_mcp => jobs.contains(&Grant::DriveRead),
        DRIVE_METADATA | CALENDAR_BUSY if by_mcp => false,
        GMAIL_COMPOSE if start.draft_only => false,
        GMAIL_DRAFTS_CREATE if !start.draft_only => false,
        _ => scope.grants.iter().all(|grant| jobs.contains(grant)),
    };
    SCOPES.iter().filter(is_wanted).collect()
}

fn redirect_ways(
    accounts: &Accounts,
    start: &StartSignIn,
    catching: Catching,
) -> Result<Vec<RedirectWay>> {
    let mut rows = accounts
        .accounts
        .iter()
        .filter(|row| row.provider == Provider::Google);
    let reconnecting = rows.find(|row| {
        start
            .account
            .as_deref()
            .is_some_and(|name| row.is_named(name))
    });
    let wanted = start
        .client
        .as_ref()
        .or(reconnecting.and_then(|row| row.client.as_ref()));
    let client = choose_google_client(&accounts.google_clients, wanted)?;
    Ok(vec![match (client.kind, &start.redirect_uri) {
        (ClientKind::Desktop, Some(fixed)) => RedirectWay::Fixed(fixed.clone()),
        (ClientKind::Desktop, None) => RedirectWay::FreePort {
            path: "",
            hand_on: (catching == Catching::DeepLinks).then_some(GOOGLE_DEEP_LINK),
        },
        (ClientKind::Ios, _) => RedirectWay::ChosenByBody,
        (ClientKind::Web, _) => RedirectWay::BodysPage(client.redirect_uris.clone()),
    }])
}

/// The client with the `wanted` id or, without one, the only client.
pub fn choose_google_client<'a>(
    clients: &'a [GoogleClient],
    wanted: Option<&String>,
) -> Result<&'a GoogleClient> {
    let fitting: Vec<_> = clients
        .iter()
        .filter(|client| wanted.is_none_or(|id| client.id == *id))
        .collect();
    match fitting[..] {
        [client] => Ok(client),
        [] if wanted.is_some() => {
            Err(Code::NotFound.saying("No Google client has that id. Import its file first."))
        }
        [] => Err(Code::Unconfigured.saying(
            "No Google client is imported yet. Drop its JSON file on the window, or run `vestibule \
             accounts import FILE`.",
        )),
        _ => {
            let ids: Vec<_> = fitting.iter().map(|client| client.id.as_str()).collect();
            Err(Code::ClientAmbiguous.saying(format!(
                "{} They are: {}.",
                Code::ClientAmbiguous.advice(),
                ids.join(", ")
            )))
        }
    }
}
