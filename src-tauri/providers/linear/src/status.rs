//! A team names its own states, and each has one of Linear's types.

use serde::Deserialize;
use vestibule_protocol::WorkStatus::{self, Canceled, Done, InProgress, InReview, Todo};
use vestibule_protocol::{Code, Result};
use vestibule_work::same_name;

#[derive(Deserialize)]
pub struct State {
    pub id: String,
    pub name: String,
    #[serde(rename = "type")]
    pub kind: String,
}

pub fn of(kind: &str, name: &str) -> WorkStatus {
    match kind {
        "started" if name.to_lowercase().contains("review") => InReview,
        "started" => InProgress,
        "completed" => Done,
        "canceled" | "duplicate" => Canceled,
        _ => Todo,
    }
}

/// The types that hold the issues of these statuses.
pub fn kinds(statuses: &[WorkStatus]) -> Vec<&'static str> {
    let all = [
        "triage",
        "backlog",
        "unstarted",
        "started",
        "completed",
        "canceled",
        "duplicate",
    ];
    all.into_iter()
        .filter(|kind| {
            ["", "review"]
                .iter()
                .any(|name| statuses.contains(&of(kind, name)))
        })
        .collect()
}

/// The state of the usual name, or else the likeliest of those that read as `status`.
pub fn state_for(status: WorkStatus, states: &[State]) -> Result<&State> {
    let fitting = |status| {
        states
            .iter()
            .filter(move |state| of(&state.kind, &state.name) == status)
    };
    let usual = status.as_str().replace('_', " ");
    let is_aside =
        |state: &State| matches!(state.kind.as_str(), "backlog" | "triage" | "duplicate");
    let best = fitting(status).min_by_key(|state| {
        (
            !same_name(&state.name, &usual),
            is_aside(state),
            &state.name,
        )
    });
    best.ok_or_else(|| {
        let known = WorkStatus::ALL
            .iter()
            .filter(|status| fitting(**status).next().is_some());
        let known: Vec<_> = known.map(|status| status.as_str()).collect();
        Code::UnknownState.saying(format!(
            "This team has no state for {status}. Use one of: {}.",
            known.join(", ")
        ))
    })
}
