//! `doctor --live` for a tracker: a little of each read that the tools make, and one test issue if
//! the owner asks.

use crate::{Filter, Item, PROJECT_ID, Project, ProjectName, Tracker};
use vestibule_custody::Reader;
use vestibule_ledger::Proposal;
use vestibule_protocol::{
    Check, Code, Grant, Operation, Result, StatusFilter, WorkAction, WorkFields, WorkStatus,
    WorkWrite, Write,
};
use vestibule_toolkit::Assumptions;

const PROJECTS_TRIED: usize = 5;
const NO_SUCH_NUMBER: u64 = 999_999_999;
const NO_SUCH_NAME: &str = "vestibule-check-no-such-name";
const TEST_BODY: &str = "Vestibule made this issue to check its assumptions. You can close it.\n\n\
    - A list, with **bold**, `code` and under_scores\n- A bare link: https://example.com/a_b\n\
    - Other scripts: Grüße, 日本語, 🙂";

pub async fn check_reads(tracker: &dyn Tracker, reader: &Reader) -> Vec<Check> {
    let mut checks = Assumptions::default();
    checks.note(
        "The owner's own user is found",
        tracker.person(reader, "me").await,
        Option::is_some,
    );
    let projects = tracker.projects(reader, "", None).await;
    let projects = checks.note("Every listed project can be read", projects, |it| {
        it.page.unreadable == 0
    });
    let readable = projects
        .into_iter()
        .flat_map(|it| it.page.items)
        .filter(|project| project.unreadable.is_none());

    let mut sample = None;
    for project in readable.take(PROJECTS_TRIED) {
        let filter = Filter {
            project: Some(&project),
            statuses: WorkStatus::ALL,
            ..Filter::default()
        };
        if let Some(item) = tracker
            .items(reader, &filter, None)
            .await
            .ok()
            .and_then(|it| it.page.items.into_iter().next())
        {
            sample = Some((project, item));
            break;
        }
    }
    match sample {
        Some((project, item)) => check_project(&mut checks, tracker, reader, project, &item).await,
        None => checks.skip(
            "Issues, comments and labels can be read",
            "None of the first projects has an issue.",
        ),
    }
    checks.into()
}

async fn check_project(
    checks: &mut Assumptions,
    tracker: &dyn Tracker,
    reader: &Reader,
    project: Project,
    item: &Item,
) {
    let project = tracker
        .complete(reader, project.clone())
        .await
        .unwrap_or(project);
    let by_name = tracker.project(reader, &project.names.usual).await;
    checks.note("A project is found by its name", by_name, |found| {
        found.id == project.id
    });
    checks.note(
        "Every label can be read",
        tracker.labels(reader, &project, None).await,
        |it| it.unreadable == 0,
    );
    checks.note(
        "Those who can be assigned are listed",
        tracker.people(reader, &project).await,
        |it| !it.is_empty(),
    );

    let open = Filter {
        project: Some(&project),
        statuses: StatusFilter::Open.statuses(),
        ..Filter::default()
    };
    let listed = tracker.items(reader, &open, None).await;
    checks.note(
        "Open issues are listed without closed ones, latest change first",
        listed,
        |listed| {
            let items = &listed.page.items;
            listed.page.unreadable == 0
                && items
                    .iter()
                    .all(|item| open.statuses.contains(&item.status))
                && items.is_sorted_by(|a, b| a.updated >= b.updated)
        },
    );
    let searching = Filter {
        text: Some("the"),
        ..open
    };
    checks.note(
        "Issues can be searched",
        tracker.items(reader, &searching, None).await,
        |it| it.page.unreadable == 0,
    );
    checks.note(
        "An issue is found by its id",
        tracker.item(reader, &item.id).await,
        |(_, it)| it.title == item.title,
    );
    checks.note(
        "Comments can be read, and come in the usual order",
        tracker.comments(reader, item, None).await,
        |page| {
            let newest_first = tracker.lists_newest_comment_first();
            page.unreadable == 0
                && page.items.is_sorted_by(|a, b| {
                    if newest_first {
                        a.created >= b.created
                    } else {
                        a.created <= b.created
                    }
                })
        },
    );

    let missing = tracker
        .item(reader, &tracker.item_id(&project, NO_SUCH_NUMBER))
        .await;
    checks.note_error(
        "A missing issue is told from other refusals",
        missing,
        Code::NotFound,
    );
    let missing = tracker
        .project(reader, &format!("{}-{NO_SUCH_NAME}", project.names.usual))
        .await;
    checks.note_error(
        "A missing project is told from other refusals",
        missing,
        Code::UnknownProject,
    );
    let stranger = async {
        match tracker.person(reader, NO_SUCH_NAME).await? {
            Some(person) => tracker.can_be_assigned(reader, &project, &person).await,
            None => Ok(false),
        }
    };
    checks.note(
        "An unknown person cannot be assigned",
        stranger.await,
        |can| !can,
    );
}

pub async fn propose_test_issue(
    tracker: &dyn Tracker,
    reader: &Reader,
    project: Option<&str>,
) -> Result<Proposal> {
    reader.account().check_capability(Grant::WorkWrite)?;
    let name = ProjectName::parse(project.unwrap_or_default())?;
    let project = tracker.project(reader, &name.name).await?;
    project
        .unreadable
        .clone()
        .or(project.unwritable.clone())
        .map_or(Ok(()), Err)?;
    let title = Some(format!(
        "Vestibule check – {}",
        vestibule_support::clock::now()
    ));
    let mut write = WorkWrite {
        action: WorkAction::Create,
        project: format!("{}:{}", name.provider, project.names.usual),
        public: project.public,
        item: None,
        before: WorkFields::default(),
        after: WorkFields {
            title,
            body: Some(TEST_BODY.to_owned()),
            ..WorkFields::default()
        },
        resolved: [(PROJECT_ID.to_owned(), project.id.clone())].into(),
    };
    tracker.resolve(reader, &project, None, &mut write).await?;
    Ok(Proposal::new(Write::Work(write), project.id))
}

pub async fn check_test_issue(
    tracker: &dyn Tracker,
    reader: &Reader,
    receipt: &Operation,
    id: &str,
) -> Result<Vec<Check>> {
    let mut checks = Assumptions::default();
    let (project, _) = tracker.item(reader, id).await?;
    checks.note(
        "A new issue reads back as approved",
        Ok(&receipt.differences),
        |fields| fields.is_empty(),
    );
    let filter = Filter {
        project: Some(&project),
        statuses: WorkStatus::ALL,
        ..Filter::default()
    };
    let listed = tracker.items(reader, &filter, None).await;
    checks.note("A new issue is listed at once", listed, |it| {
        it.page.items.iter().any(|item| item.id == id)
    });
    Ok(checks.into())
}
