//! What an update would erase. Models fill unused fields with empty values, and write back a text
//! that our read shortened.

use crate::text::markdown;
use crate::{Item, Tracker};
use vestibule_protocol::{Priority, Warning, WorkFields};
use vestibule_toolkit::RESULT_CHARS;
use vestibule_toolkit::text::choices;

/// Below this many characters, a much shorter description is plain to see in the approval.
const LONG_DESCRIPTION: usize = 200;
/// Losing this many characters is worth a warning, however many stay.
const MANY_CHARS: usize = 1000;
/// What models write for a field that they mean to leave alone.
const FILLERS: [&str; 5] = ["", "null", "none", "undefined", "unchanged"];

pub fn warnings(tracker: &dyn Tracker, item: &Item, after: &WorkFields) -> Vec<Warning> {
    let mut erased = after
        .body
        .as_ref()
        .map(|body| of_description(item, body))
        .unwrap_or_default();
    if let Some(labels) = &after.labels {
        // A change of status swaps its own label.
        let is_swapped = |label: &str| after.status.is_some() && tracker.marks_status(label);
        let lost: Vec<_> = item
            .labels
            .iter()
            .filter(|it| !labels.contains(it) && !is_swapped(it))
            .cloned()
            .collect();
        erased.extend((!lost.is_empty()).then(|| format!("these labels: {}", choices(&lost))));
    }
    // Handing an issue from one person to another is a change, and loses nobody unnoticed.
    if let Some(assignee) = after
        .assignee
        .as_ref()
        .filter(|new| new.is_empty() || item.assignees.len() > 1)
    {
        let lost: Vec<_> = item
            .assignees
            .iter()
            .map(|it| it.name.clone())
            .filter(|name| name != assignee)
            .collect();
        erased.extend((!lost.is_empty()).then(|| format!("these assignees: {}", choices(&lost))));
    }
    if after.priority == Some(Priority::None) {
        erased.extend(
            item.priority
                .filter(|it| *it != Priority::None)
                .map(|it| format!("the priority: {it}")),
        );
    }
    if after.due.as_deref() == Some("") {
        erased.extend(item.due.as_ref().map(|due| format!("the due date: {due}")));
    }
    erased
        .into_iter()
        .map(|what| Warning {
            severe: true,
            text: format!("This ERASES {what}."),
        })
        .collect()
}

fn of_description(item: &Item, new: &str) -> Vec<String> {
    let (old, length) = (item.body.trim(), |text: &str| text.trim().chars().count());
    if old.is_empty() || old.replace("\r\n", "\n") == new.trim() && !item.has_embeds {
        return Vec::new();
    }
    if FILLERS.contains(&new.trim().to_lowercase().as_str()) {
        return vec!["the whole description".to_owned()];
    }
    let loses_most = length(old) > LONG_DESCRIPTION && length(new) < length(old) / 2;
    // An agent that read only the first page writes that back.
    let last_line = old.lines().next_back().unwrap_or_default().trim();
    let loses_end = length(old) > RESULT_CHARS / 2 && !new.contains(last_line);
    let losses = [
        (loses_most, "most of the description"),
        (
            !loses_most && (loses_end || length(new) + MANY_CHARS < length(old)),
            "part of the description",
        ),
        (
            markdown(old).hidden_dropped,
            "the description's HTML comments or invisible characters, which the agent never saw",
        ),
        (
            item.has_embeds,
            "the description's embedded videos or files, of which at most links stay",
        ),
    ];
    losses
        .into_iter()
        .filter(|(is_lost, _)| *is_lost)
        .map(|(_, what)| what.to_owned())
        .collect()
}
