//! The checks on either side of an approved write. Neither tracker has a place for a marker that is
//! not also text, so an issue or a comment whose id was lost can only ever be a candidate.

use crate::names::ProjectName;
use crate::{ASSIGNEE_ID, Filter, Item, PROJECT_ID, Project, Tracker, all_pages};
use std::collections::BTreeSet;
use vestibule_custody::Reader;
use vestibule_ledger::{Attempt, Finding};
use vestibule_protocol::{Code, Result, WorkAction, WorkFields, WorkStatus, WorkWrite};

/// What the issue has in each field that `after` sets.
pub(crate) fn present_values(item: &Item, after: &WorkFields) -> WorkFields {
    let labels = || {
        item.labels
            .iter()
            .cloned()
            .collect::<BTreeSet<_>>()
            .into_iter()
            .collect()
    };
    WorkFields {
        title: after.title.as_ref().map(|_| item.title.clone()),
        body: after.body.as_ref().map(|_| item.body.clone()),
        status: after.status.map(|_| item.status),
        state: after.state.as_ref().and(item.state.clone()),
        labels: after.labels.as_ref().map(|_| labels()),
        assignee: after.assignee.as_ref().map(|_| item.assignee()),
        priority: after.priority.and(item.priority),
        due: after
            .due
            .as_ref()
            .map(|_| item.due.clone().unwrap_or_default()),
    }
}

pub async fn check_target(
    tracker: &dyn Tracker,
    reader: &Reader,
    write: &WorkWrite,
) -> Result<Vec<String>> {
    let (project, item) = target(tracker, reader, write).await?;
    let unchanged = |item: &Item| {
        write
            .item
            .as_ref()
            .is_some_and(|approved| approved.id == item.id)
            && (write.action != WorkAction::Update
                || overwrites_nothing_unseen(tracker, write, &project, item))
    };
    let same_name = project
        .names
        .include(&ProjectName::parse(&write.project)?.name);
    if !(is_approved(&project, write)
        && same_name
        && project.public == write.public
        && item.iter().all(unchanged))
    {
        return Err(Code::TargetChanged.into());
    }
    let alike = alike(tracker, reader, write, &project, item.as_ref()).await?;
    Ok(alike.into_iter().map(|(id, _)| id).collect())
}

/// Each field still has the value that the owner was shown, or has the approved one already.
fn overwrites_nothing_unseen(
    tracker: &dyn Tracker,
    write: &WorkWrite,
    project: &Project,
    item: &Item,
) -> bool {
    let (now, before) = (present_values(item, &write.after), &write.before);
    let to_be_changed = differences(tracker, write, project, item);
    let as_shown = [
        ("title", now.title == before.title),
        ("body", now.body == before.body),
        (
            "status",
            (now.status, &now.state) == (before.status, &before.state),
        ),
        ("labels", now.labels == before.labels),
        ("assignee", now.assignee == before.assignee),
        ("priority", now.priority == before.priority),
        ("due", now.due == before.due),
    ];
    as_shown
        .iter()
        .all(|(field, is_as_shown)| *is_as_shown || !to_be_changed.contains(field))
}

pub async fn find(
    tracker: &dyn Tracker,
    reader: &Reader,
    write: &WorkWrite,
    attempt: &Attempt,
) -> Result<Finding> {
    let found = |id, link, differences: Vec<&str>| Finding::Found {
        id,
        link: Some(link),
        allowed_for: Vec::new(),
        differences: differences.into_iter().map(str::to_owned).collect(),
    };
    if let (WorkAction::Create, Some(id)) = (write.action, &attempt.id) {
        let (project, item) = tracker.item(reader, id).await?;
        let differences = differences(tracker, write, &project, &item);
        return Ok(found(item.id, item.link, differences));
    }
    let (project, item) = target(tracker, reader, write).await?;
    match (write.action, &item, &attempt.id) {
        (WorkAction::Update, Some(item), id) => {
            // Without an answer, a field that is not as approved may mean that nothing was written.
            let differences = differences(tracker, write, &project, item);
            if id.is_some() || differences.is_empty() {
                return Ok(found(item.id.clone(), item.link.clone(), differences));
            }
        }
        (WorkAction::Comment, Some(item), Some(id)) => {
            let gone = || {
                Code::NotFound
                    .saying("The comment was posted, but is not there now. Check the issue.")
            };
            let comment = tracker.comment(reader, item, id).await?.ok_or_else(gone)?;
            let differences = if has_body(tracker, write, &comment.body) {
                Vec::new()
            } else {
                vec!["body"]
            };
            return Ok(found(item.id.clone(), comment.link, differences));
        }
        _ => {}
    }
    let mut alike = alike(tracker, reader, write, &project, item.as_ref()).await?;
    alike.retain(|(id, _)| !attempt.ruled_out.contains(id));
    let (ruled_out, candidates) = alike.into_iter().unzip();
    Ok(Finding::NotFound {
        candidates,
        ruled_out,
    })
}

pub(crate) async fn target(
    tracker: &dyn Tracker,
    reader: &Reader,
    write: &WorkWrite,
) -> Result<(Project, Option<Item>)> {
    match &write.item {
        Some(item) => tracker
            .item(reader, &item.id)
            .await
            .map(|(project, item)| (project, Some(item))),
        None => Ok((
            tracker
                .project(reader, &ProjectName::parse(&write.project)?.name)
                .await?,
            None,
        )),
    }
}

/// The id and link of each recent issue with the write's title, or of each comment with its text.
async fn alike(
    tracker: &dyn Tracker,
    reader: &Reader,
    write: &WorkWrite,
    project: &Project,
    item: Option<&Item>,
) -> Result<Vec<(String, String)>> {
    match (write.action, item) {
        (WorkAction::Create, _) => {
            let filter = Filter {
                project: Some(project),
                statuses: WorkStatus::ALL,
                ..Filter::default()
            };
            let items = tracker
                .items(reader, &filter, None)
                .await?
                .page
                .items
                .into_iter();
            Ok(items
                .filter(|it| write.after.title.as_ref() == Some(&it.title))
                .map(|it| (it.id, it.link))
                .collect())
        }
        (WorkAction::Comment, Some(item)) => {
            let comments = all_pages(|page| tracker.comments(reader, item, page))
                .await?
                .items
                .into_iter();
            Ok(comments
                .filter(|it| has_body(tracker, write, &it.body))
                .map(|it| (it.id, it.link))
                .collect())
        }
        _ => Ok(Vec::new()),
    }
}

fn is_approved(project: &Project, write: &WorkWrite) -> bool {
    write.resolved.get(PROJECT_ID) == Some(&project.id)
}

fn has_body(tracker: &dyn Tracker, write: &WorkWrite, stored: &str) -> bool {
    write
        .after
        .body
        .as_ref()
        .is_none_or(|body| tracker.is_same_text(body, stored.replace("\r\n", "\n").trim_end()))
}

fn differences(
    tracker: &dyn Tracker,
    write: &WorkWrite,
    project: &Project,
    item: &Item,
) -> Vec<&'static str> {
    let after = &write.after;
    let same_labels =
        |labels: &Vec<String>| BTreeSet::from_iter(labels) == BTreeSet::from_iter(&item.labels);
    let same_assignee = item
        .assignees
        .iter()
        .map(|person| &person.id)
        .eq(write.resolved.get(ASSIGNEE_ID));
    let checks = [
        ("project", is_approved(project, write)),
        (
            "title",
            after
                .title
                .as_ref()
                .is_none_or(|title| *title == item.title),
        ),
        ("body", has_body(tracker, write, &item.body)),
        (
            "status",
            after.status.is_none_or(|status| status == item.status)
                && (after.state.is_none() || after.state == item.state),
        ),
        ("labels", after.labels.as_ref().is_none_or(same_labels)),
        ("assignee", after.assignee.is_none() || same_assignee),
        (
            "priority",
            after.priority.is_none() || after.priority == item.priority,
        ),
        (
            "due",
            after
                .due
                .as_deref()
                .is_none_or(|due| due == item.due.as_deref().unwrap_or_default()),
        ),
    ];
    checks
        .into_iter()
        .filter_map(|(field, same)| (!same).then_some(field))
        .collect()
}
