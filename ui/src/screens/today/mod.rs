//! How things stand: what waits, what needs fixing, and what each agent did.

mod agent;
mod chart;
mod concern;

use super::accounts::SigningIn;
use crate::app::*;
use crate::browser::{self, Timer};
use crate::hooks::*;
use crate::parts::*;
use vestibule_protocol::{
    Agent, Approval, Concern, ListApprovals, ShowToday, Topic, waiting_in_words,
};
use yew::prelude::*;

const DAYS: i32 = 14;
const REQUESTS_NAMED: usize = 3;

#[component]
pub fn TodayScreen() -> Html {
    let (app, overview, redraw) = (use_app(), use_overview(), use_force_update());
    let days: Vec<_> = (1 - DAYS..=0).map(browser::day_start).collect();
    let today = use_call(
        ShowToday { days: days.clone() },
        &[Topic::Activity, Topic::Agents],
    );
    let approvals = use_call(ListApprovals {}, &[Topic::Approvals]);
    use_effect_with(browser::day_start(1), move |midnight| {
        let left = midnight.as_millisecond() - browser::now().as_millisecond();
        let timer = Timer::after(left as u32 + 1000, move || redraw.force_update());
        move || drop(timer)
    });

    let lists = overview
        .accounts
        .data
        .as_ref()
        .zip(overview.operations.data.as_ref());
    let concerns =
        lists.map(|(accounts, operations)| Concern::all(accounts, operations, browser::now()));
    let concerns = concerns.unwrap_or_default();
    let concern = |concern: &Concern| {
        html! { <concern::ConcernRow key={concern.key()} concern={concern.clone()} /> }
    };
    let row = |agent: &Agent| {
        let mut days = today.data.iter().flat_map(|today| &today.agents);
        let today = days.find(|it| it.name == agent.name).cloned();
        html! { <agent::AgentRow key={agent.id.clone()} agent={agent.clone()} {today} /> }
    };
    let add = app.go(Screen::Agents);
    let agents = overview.agents.view(|list| {
        html! {
            if list.agents.is_empty() {
                <div class="actions">
                    <Button label="Add an agent" icon={Icon::Plus} onpress={add} />
                </div>
            } else {
                <ul class="card">{ for list.agents.iter().map(row) }</ul>
            }
        }
    });
    let chart = today.view(|today| chart::view(&days, &today.days));
    html! {
        <Page title="Today" about={browser::day(browser::now())}>
            <SigningIn />
            <div class="stack">
                { approvals.view(|list| waiting(&app, &list.approvals)) }
                if !concerns.is_empty() {
                    <ul class="card" aria-label="To fix">{ for concerns.iter().map(concern) }</ul>
                }
            </div>
            if today.is_settled() {
                { section("Agents", "", agents) }
                { section("The last two weeks", "", chart) }
            }
        </Page>
    }
}

fn waiting(app: &App, pending: &[Approval]) -> Html {
    let (tone, icon) = match pending.is_empty() {
        true => (Tone::Good, Icon::Check),
        false => (Tone::Info, Icon::Inbox),
    };
    let title = waiting_in_words(pending.len());
    let quiet = app.shell.quiet_hours.filter(|_| app.shell.is_quiet);
    let detail = match quiet {
        Some(hours) => format!(
            "Quiet hours hold dialogs back until {}.",
            browser::hour(hours.until)
        ),
        None => "Nothing is written until you say yes.".to_owned(),
    };
    let review = html! {
        if !pending.is_empty() {
            <Button label="Review" look={Look::Primary} onpress={app.go(Screen::Approvals)} />
        }
    };
    let named = pending.iter().take(REQUESTS_NAMED).map(|it| {
        html! { <li class="clipped">{ joined([&it.agent, &it.sheet().title], " · ") }</li> }
    });
    html! {
        <div class="card">
            { item(tile(tone, icon), html! { <h2>{ title }</h2> }, detail.into(), review) }
            if !pending.is_empty() {
                <ul class="tight small">{ for named }</ul>
            }
        </div>
    }
}
