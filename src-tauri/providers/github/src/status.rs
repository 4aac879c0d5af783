//! A GitHub issue is only open or closed, so labels mark the two statuses in between.

use vestibule_protocol::WorkStatus::{self, Canceled, Done, InProgress, InReview, Todo};
use vestibule_protocol::{Code, Result, WorkFields};
use vestibule_work::Item;

/// The later stage first.
const MARKS: [(WorkStatus, &str); 2] = [(InReview, "in review"), (InProgress, "in progress")];

/// Projects spell these in their own ways, such as `Status: In-Progress`.
pub fn marked_by(label: &str) -> Option<WorkStatus> {
    let label = label.to_lowercase();
    let words = label
        .strip_prefix("status")
        .unwrap_or(&label)
        .split(|c: char| !c.is_alphanumeric());
    let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    MARKS
        .into_iter()
        .find(|(_, name)| words.join(" ") == *name)
        .map(|(status, _)| status)
}

pub fn of(state: &str, reason: Option<&str>, labels: &[String]) -> WorkStatus {
    match (state, reason) {
        ("closed", Some("not_planned" | "duplicate")) => Canceled,
        ("closed", _) => Done,
        _ => labels
            .iter()
            .filter_map(|label| marked_by(label))
            .max()
            .unwrap_or(Todo),
    }
}

pub fn is_open(status: WorkStatus) -> bool {
    !matches!(status, Done | Canceled)
}

/// `state` and `state_reason`.
pub fn state(status: WorkStatus) -> (&'static str, Option<&'static str>) {
    match status {
        Done => ("closed", Some("completed")),
        Canceled => ("closed", Some("not_planned")),
        Todo | InProgress | InReview => ("open", None),
    }
}

/// Makes the write's labels say its status, so that the owner approves the very labels that are
/// sent.
pub fn mark(item: Option<&Item>, known: &[String], after: &mut WorkFields) -> Result<()> {
    let present = item.map_or(&[][..], |item| &item.labels);
    let Some(status) = after.status else {
        // New labels leave the status as it is, unless they name another.
        if let Some(labels) = after
            .labels
            .as_mut()
            .filter(|new| new.iter().all(|label| marked_by(label).is_none()))
        {
            labels.extend(
                present
                    .iter()
                    .filter(|label| marked_by(label).is_some())
                    .cloned(),
            );
        }
        return Ok(());
    };
    if item.is_none() && !is_open(status) {
        return Err(Code::UnknownState.saying(
            "A new GitHub issue is always open. Create it as todo, then change its status with \
             work_update.",
        ));
    }
    // GitHub ignores the reason for closing unless the state changes.
    if let Some(now) = item
        .map(|item| item.status)
        .filter(|now| !is_open(*now) && !is_open(status) && *now != status)
    {
        return Err(Code::UnknownState.saying(format!(
            "GitHub cannot move an issue from {now} to {status} in one step. Set its `status` to \
             todo first."
        )));
    }
    let mut labels = after.labels.clone().unwrap_or_else(|| present.to_vec());
    labels.retain(|label| marked_by(label).is_none_or(|marked| marked == status));
    let is_its_mark = |label: &&String| marked_by(label) == Some(status);
    if let (Some((_, usual)), None) = (
        MARKS.iter().find(|(it, _)| *it == status),
        labels.iter().find(is_its_mark),
    ) {
        labels.push(
            known
                .iter()
                .find(is_its_mark)
                .map_or(*usual, String::as_str)
                .to_owned(),
        );
    }
    if after.labels.is_some() || labels != present {
        after.labels = Some(labels);
    }
    Ok(())
}
