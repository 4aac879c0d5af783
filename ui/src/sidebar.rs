//! Navigation, the first run's progress, and the choice of body.

use crate::app::*;
use crate::hooks::*;
use crate::parts::*;
use vestibule_protocol::window::BodyState;
use vestibule_protocol::{AccountStatus, Status, reveal_line};
use yew::prelude::*;

#[component]
pub fn Sidebar() -> Html {
    let (app, overview) = (use_app(), use_overview());
    let accounts = overview
        .accounts
        .data
        .iter()
        .flat_map(|accounts| connected(accounts));
    let troubled = accounts
        .filter(|account| account.status != AccountStatus::Connected || account.ask_agents)
        .count();
    let operations = overview
        .operations
        .data
        .iter()
        .flat_map(|list| &list.operations);
    let unknown = operations
        .filter(|operation| operation.status == Status::Unknown)
        .count();
    let approvals = match app.body().map_or(0, |body| body.waiting) {
        0 => (unknown, Tone::Warn, " to check"),
        waiting => (waiting, Tone::Info, " waiting"),
    };

    let current = |screen| (app.state.screen == Some(screen)).then_some("page");
    let place = |screen, icon: Icon, name: &'static str, count: Option<(usize, Tone, &str)>| {
        let count = count.filter(|(count, ..)| *count > 0);
        let count_id = count.map(|_| format!("count-{name}"));
        html! {
            <li>
                <button type="button" class="place" onclick={app.go(screen)}
                    aria-describedby={count_id.clone()}
                    aria-current={current(screen)}>
                    { icon }{ name }
                </button>
                if let Some((count, tone, meaning)) = count {
                    <span id={count_id} class={classes!("count", tone.class())}>
                        { count }<span class="unseen">{ meaning }</span>
                    </span>
                }
            </li>
        }
    };
    html! {
        <header class="sidebar">
            <p class="brand">{ mark() }{ "Vestibule" }</p>
            <nav aria-label="Screens">
                <ul>
                    { place(Screen::Today, Icon::Sun, "Today", None) }
                    {
                        place(
                            Screen::Accounts,
                            Icon::Person,
                            "Accounts",
                            Some((troubled, Tone::Warn, " to look at"))
                        )
                    }
                    { place(Screen::Approvals, Icon::Inbox, "Approvals", Some(approvals)) }
                    { place(Screen::Agents, Icon::Agent, "Agents", None) }
                    { place(Screen::Activity, Icon::Clock, "Activity", None) }
                    { place(Screen::Settings, Icon::Sliders, "Settings", None) }
                </ul>
            </nav>
            if let Some(progress) = Progress::of(&overview).filter(Progress::is_offered) {
                <button type="button" class="first-run tight" onclick={app.go(Screen::FirstRun)}
                    aria-current={current(Screen::FirstRun)}>
                    <strong>{ "Get started" }</strong>
                    { progress.view() }
                </button>
            }
            { bodies(&app) }
        </header>
    }
}

fn bodies(app: &App) -> Html {
    let [_, _, ..] = app.shell.bodies.as_slice() else {
        return Html::default();
    };
    let choice = |body: &BodyState| {
        let (id, selected) = (body.id.clone(), body.id == app.shell.selected);
        let state = match body.waiting {
            _ if !body.online => "Offline".to_owned(),
            0 => "Online".to_owned(),
            waiting => format!("{waiting} waiting"),
        };
        let tone = if body.online { Tone::Good } else { Tone::Bad };
        html! {
            <button type="button" class="place" aria-pressed={selected.to_string()}
                title={reveal_line(&body.name)}
                onclick={callback!([app] move |_| app.select(id.clone()))}>
                { if body.url.is_some() { Icon::Server } else { Icon::Computer } }
                <span class="grow">
                    <span class="clipped">{ line(&body.name) }</span>
                    <span class={classes!("presence", tone.class())}>{ state }</span>
                </span>
            </button>
        }
    };
    html! {
        <div class="tight" role="group" aria-label="Computer to show">
            { for app.shell.bodies.iter().map(choice) }
        </div>
    }
}
