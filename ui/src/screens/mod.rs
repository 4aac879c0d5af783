//! One module for each screen.

mod accounts;
mod activity;
mod agents;
mod approvals;
mod first_run;
mod pairing;
mod settings;
mod today;

use crate::app::Screen;
use yew::prelude::*;

pub fn view(screen: Screen) -> Html {
    match screen {
        Screen::FirstRun => html! { <first_run::FirstRun /> },
        Screen::Today => html! { <today::TodayScreen /> },
        Screen::Accounts => html! { <accounts::AccountsScreen /> },
        Screen::Approvals => html! { <approvals::ApprovalsScreen /> },
        Screen::Agents => html! { <agents::AgentsScreen /> },
        Screen::Activity => html! { <activity::ActivityScreen /> },
        Screen::Settings => html! { <settings::SettingsScreen /> },
    }
}
