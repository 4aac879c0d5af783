//! Narrowing the activity log to an agent, an account, a kind and a day.

use crate::browser::{day, day_start};
use crate::hooks::*;
use crate::parts::*;
use vestibule_protocol::{ActivityKind, ListActivity, RETENTION_DAYS};
use yew::prelude::*;

#[derive(PartialEq, Properties)]
pub struct FiltersProps {
    pub filters: UseStateHandle<ListActivity>,
}

#[component]
pub fn Filters(FiltersProps { filters }: &FiltersProps) -> Html {
    let overview = use_overview();
    let agents = overview.agents.data.iter().flat_map(|list| &list.agents);
    let agents = any_or(agents.map(|it| (it.name.clone(), it.name.clone())));
    let accounts = overview.accounts.data.iter().flat_map(|all| connected(all));
    let accounts = any_or(accounts.filter_map(|it| it.account.clone().zip(it.account.clone())));
    let kinds = [
        (ActivityKind::Read, "Reads"),
        (ActivityKind::Write, "Writes"),
        (ActivityKind::Setup, "Changes"),
    ];
    let kinds = any_or(kinds.map(|(kind, name)| (kind, name.to_owned())));
    let days = use_memo(day_start(0), |_| {
        any_or((0..=RETENTION_DAYS as i32).map(|ago| {
            let (since, until) = (day_start(-ago), day_start(1 - ago));
            ((since, until), day(since))
        }))
    });
    let set_agent = change(filters, |it, agent| it.agent = agent);
    let set_account = change(filters, |it, account| it.account = account);
    let set_kind = change(filters, |it, kind| it.kind = kind);
    let set_day = change(filters, |it, day: Option<_>| {
        (it.since, it.until) = day.unzip()
    });
    html! {
        <div class="filters">
            { select("Agent", agents, &filters.agent, set_agent) }
            { select("Account", accounts, &filters.account, set_account) }
            { select("Kind", kinds, &filters.kind, set_kind) }
            { select("Day", days.to_vec(), &filters.since.zip(filters.until), set_day) }
        </div>
    }
}

fn any_or<T>(options: impl IntoIterator<Item = (T, String)>) -> Vec<(Option<T>, String)> {
    let options = options.into_iter().map(|(value, name)| (Some(value), name));
    [(None, "Any".to_owned())]
        .into_iter()
        .chain(options)
        .collect()
}

fn change<T: 'static>(
    filters: &UseStateHandle<ListActivity>,
    edit: fn(&mut ListActivity, T),
) -> Callback<T> {
    callback!([filters] move |value| {
        let mut changed = (*filters).clone();
        edit(&mut changed, value);
        filters.set(changed);
    })
}
