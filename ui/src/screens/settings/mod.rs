//! The app, its bodies and devices, and what it holds.

mod apps;
mod bodies;
mod devices;
mod diagnostics;
mod quiet_hours;

pub use apps::OauthApp;

use crate::app::*;
use crate::hooks::*;
use crate::parts::*;
use vestibule_protocol::Provider;
use vestibule_protocol::window::Command;
use yew::prelude::*;

const SERVERS: &str = "Your accounts are kept on this computer. You can also pair a server that \
    runs Vestibule.";
const HOLDINGS: &str = "What Vestibule holds and what protects it. No value is ever shown.";

#[component]
pub fn SettingsScreen() -> Html {
    let apps = html! {
        <div class="card">
            <Fold title="GitHub app"><OauthApp provider={Provider::Github} /></Fold>
            <Fold title="Linear app"><OauthApp provider={Provider::Linear} /></Fold>
            <Fold title="Slack app"><OauthApp provider={Provider::Slack} /></Fold>
        </div>
    };
    html! {
        <Page title="Settings"
            about="How Vestibule runs, where it keeps your accounts, and what it holds.">
            <General />
            { section("Servers", SERVERS, html! { <bodies::Bodies /> }) }
            {
                section(
                    "Devices",
                    "What else can reach the accounts that are shown.",
                    html! { <devices::Devices /> }
                )
            }
            {
                section(
                    "OAuth apps",
                    "GitHub and Slack need an app of your own. For Linear it is optional.",
                    apps
                )
            }
            { section("Secrets and files", HOLDINGS, html! { <diagnostics::Holdings /> }) }
            { section("Checks", "", html! { <diagnostics::Doctor /> }) }
            <About />
        </Page>
    }
}

#[component]
fn General() -> Html {
    let (app, action) = (use_app(), use_action());
    let closing = match app.shell.tray {
        true => {
            "Closing the window leaves Vestibule in the tray, where agents and dialogs keep \
             working."
        }
        false => {
            "This desktop has no tray, so closing the window quits Vestibule, and agents cannot \
             reach it."
        }
    };
    let switch = action
        .send(Command::SetAutostart {
            on: !app.shell.autostart,
        })
        .reform(drop::<bool>);
    html! {
        <div class="card">
            <div class="stack">
                <Choice label="Start at login" hint={closing} checked={app.shell.autostart}
                    onchange={switch} />
                { action.view() }
            </div>
            <quiet_hours::QuietHoursChoice />
        </div>
    }
}

#[component]
fn About() -> Html {
    let (app, overview) = (use_app(), use_overview());
    let own = env!("CARGO_PKG_VERSION");
    let theirs = overview
        .accounts
        .data
        .as_ref()
        .map(|accounts| &accounts.body.version)
        .filter(|theirs| *theirs != own);
    let rows = [
        Some(("Version", own.into())),
        theirs.map(|version| ("Server's version", line(version))),
        Some(("Home", html! { <code>{ line(&app.shell.home) }</code> })),
    ];
    section(
        "About",
        "",
        html! { <div class="card">{ facts(rows.into_iter().flatten()) }</div> },
    )
}
