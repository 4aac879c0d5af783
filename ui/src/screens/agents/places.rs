//! Choosing the projects or channels to which an agent is limited.

use crate::hooks::*;
use crate::parts::*;
use std::collections::BTreeSet;
use vestibule_protocol::ListPlaces;
use yew::prelude::*;

const MOST_OFFERED: usize = 20;

#[derive(PartialEq, Properties)]
pub struct PlacePickerProps {
    /// "project" or "channel".
    pub kind: &'static str,
    pub accounts: BTreeSet<String>,
    pub chosen: UseStateHandle<BTreeSet<String>>,
}

#[component]
pub fn PlacePicker(
    PlacePickerProps {
        kind,
        accounts,
        chosen,
    }: &PlacePickerProps,
) -> Html {
    let known = use_call(
        ListPlaces {
            accounts: accounts.clone(),
        },
        &[],
    );
    let typed = use_state(String::new);
    let wanted = typed.trim().to_lowercase();
    let places = known.data.iter().flat_map(|known| &known.places);
    let mut found: Vec<_> = places
        .filter(|it| it.to_lowercase().contains(&wanted))
        .cloned()
        .collect();
    // The list can lack one.
    if found.is_empty() && !wanted.is_empty() {
        found.push(typed.trim().to_owned());
    }
    let left_out = found.len().saturating_sub(MOST_OFFERED);
    let offered: BTreeSet<_> = found
        .iter()
        .take(MOST_OFFERED)
        .chain(chosen.iter())
        .collect();
    let choice = |place: &String| {
        html! {
            <Choice key={place.clone()} label={place.clone()} checked={chosen.contains(place)}
                onchange={toggle(chosen, place.clone())} />
        }
    };
    let question = format!("With none ticked, it may use every {kind}");
    html! {
        <>
            <Field label={format!("Find a {kind}")} entry={Entry::Search} value={&typed} />
            { known.view(|_| nothing()) }
            { choices(&question, offered.into_iter().map(choice)) }
            if left_out > 0 {
                <p class="muted small">{ format!("Type a name to find {left_out} more.") }</p>
            }
        </>
    }
}
