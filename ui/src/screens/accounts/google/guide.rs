//! From no Cloud project to a client file, with a button to each page of Google's console.

use super::console::{self, task};
use super::publishing;
use crate::parts::*;
use std::collections::BTreeSet;
use vestibule_protocol::{ApiRoute, GOOGLE_IOS_BUNDLE_ID, GOOGLE_WEB_REDIRECT, Grant};
use yew::prelude::*;

/// Each product's name, its service, its MCP service, and the jobs that need it.
const APIS: [(&str, &str, &str, &[Grant]); 3] = [
    ("Gmail", "gmail", "gmailmcp", &[Grant::MailRead]),
    (
        "Calendar",
        "calendar-json",
        "calendarmcp",
        &[Grant::CalendarRead, Grant::CalendarFree],
    ),
    ("Drive", "drive", "drivemcp", &[Grant::DriveRead]),
];

pub fn view(jobs: &BTreeSet<Grant>, route: ApiRoute, project: Option<&str>) -> Html {
    let page = |label: &str, path: &str| console::page(label, path, project);
    let apis = APIS
        .iter()
        .filter(|(.., used_by)| used_by.iter().any(|job| jobs.contains(job)));
    let library =
        |name: String, service| page(&name, &format!("apis/library/{service}.googleapis.com"));
    let apis = apis
        .flat_map(|(name, service, mcp_service, _)| {
            let by_mcp =
                (route == ApiRoute::Mcp).then(|| library(format!("{name} MCP API"), mcp_service));
            [library(format!("{name} API"), service)]
                .into_iter()
                .chain(by_mcp)
        })
        .collect();
    let audience = bullets(&[
        "*Internal* is for a Google Workspace account. It takes only your organisation's accounts, \
         and lets you skip the next step.",
        "*External* is for a personal account, or for accounts of several organisations.",
    ]);
    let test_user = bullets(&[
        "Under *Test users*, choose *Add users* and enter each address that you will connect. \
         Google turns away all others.",
        "Such a sign-in lasts *7 days*, and then takes one Reconnect. You can end that limit \
         later, as shown below.",
    ]);
    let client = bullets(&[
        "Choose the type *Desktop app*.",
        "Tick the box that says it is for an *AI-powered agent*. That adds no scope, cannot be \
         changed later, and is needed for Google's own MCP servers.",
        "Choose *Download JSON* before you close the dialog: Google shows the secret only then. If \
         you missed it, use *Add secret* on the client's page.",
    ]);
    let creating = paragraph("Give it any name. It needs no billing account.");
    let enabling =
        paragraph("Check that your project is selected, then choose *Enable* on each page.");
    let naming = html! {
        <>{ paragraph("Choose *Get started*, and enter a name and your address.") }{ audience }</>
    };
    let dropping =
        paragraph("Vestibule keeps an encrypted copy, so you can delete the file afterwards.");
    html! {
        <>
            { hint("Google lets only a registered app into Gmail, so you register one of your own. \
                It is free, and nobody else has its keys.") }
            <ol class="steps">
                { task("Create a project", creating, page("New project", "projectcreate")) }
                { task("Enable the APIs", enabling, apis) }
                {
                    task(
                        "Name the app and choose its audience",
                        naming,
                        page("Google Auth Platform", "auth/overview")
                    )
                }
                { task("Add yourself as a test user", test_user, console::audience(project)) }
                { task("Create the client", client, page("New client", "auth/clients/create")) }
                { step("Drop the downloaded file on this window", dropping) }
            </ol>
            { publishing::view(project) }
            <Fold title="Other types of client">
                { paragraph("*Desktop* is the one to choose: it needs no redirect, and works with \
                    Vestibule on a server too.") }
                { paragraph("*iOS* comes back by deep link and has no secret. Enter this bundle \
                    id, and drop the plist that Google gives you.") }
                <Copyable text={GOOGLE_IOS_BUNDLE_ID} label="Copy bundle id" />
                { paragraph("*Web* needs an exact redirect URI, and you confirm the account here \
                    afterwards. For a server, put its HTTPS address in place of this \
                    one's host and port.") }
                <Copyable text={GOOGLE_WEB_REDIRECT} label="Copy URI" />
            </Fold>
        </>
    }
}
