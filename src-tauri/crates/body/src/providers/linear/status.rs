//! A team names its own states, and each has one of Linear's types.

use super::shapes::State;
use crate::tools::work::same_name;
use vestibule_protocol::WorkStatus::{self, Canceled, Done, InProgress, InReview, Todo};
use vestibule_protocol::{Code, Result};

pub fn of(kind: &str, name: &str) -> WorkStatus {
    match kind {
        "started" if name.to_lowercase().contains("review") => InReview,
        "started" => InProgress,
        "completed" => Done,
        "canceled" | "duplicate" => Canceled,
        _ => Todo,
    }
}

/// The one type that holds all issues of these statuses, if there is one.
pub fn only_kind(statuses: &[WorkStatus]) -> Option<&'static str> {
    match statuses {
        [InProgress | InReview] => Some("started"),
        [Done] => Some("completed"),
        _ => None,
    }
}

/// The state of the usual name, or else the likeliest of those that read as `status`.
pub fn state_for(status: WorkStatus, states: &[State]) -> Result<&State> {
    let fitting = |status| states.iter().filter(move |state| of(&state.kind, &state.name) == status);
    let usual = status.as_str().replace('_', " ");
    let is_aside = |state: &State| matches!(state.kind.as_str(), "backlog" | "triage" | "duplicate");
    let best = fitting(status).min_by_key(|state| (!same_name(&state.name, &usual), is_aside(state), &state.name));
    best.ok_or_else(|| {
        let known = WorkStatus::ALL.iter().filter(|status| fitting(**status).next().is_some());
        let known: Vec<_> = known.map(|status| status.as_str()).collect();
        Code::UnknownState.saying(format!("This team has no state for {status}. Use one of: {}.", known.join(", ")))
    })
}
