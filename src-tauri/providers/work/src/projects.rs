//! `work_projects`.

use crate::Tracker;
use crate::call::WorkContext;
use crate::locate::{self, TrackerAccount, is_absence};
use crate::names::ProjectName;
use crate::text::{argument, lines};
use crate::{Listed, Project};
use futures::{StreamExt, stream};
use serde_json::{Value, json};
use std::sync::OnceLock;
use vestibule_custody::Reader;
use vestibule_protocol::Result;
use vestibule_protocol::tools::WorkProjects;
use vestibule_toolkit::paging::{self, Page, Position, Row, Run};
use vestibule_toolkit::text::line;

/// Each project costs a request or two.
const AT_ONCE: usize = 5;
const LABELS_CHARS: usize = 1000;

pub async fn work_projects(context: &WorkContext<'_>, request: &WorkProjects) -> Result<Value> {
    let query = argument("query", &request.query)?
        .unwrap_or_default()
        .to_lowercase();
    let limit = paging::limit(request.limit, 20, 50);
    let readers = locate::readers(context, &context.providers(), &request.account)?;
    let incomplete = OnceLock::new();
    let read = |reader, start| read(context, reader, &query, start, limit, &incomplete);
    let cursor = request.cursor.as_deref();
    let mut result = paging::list_accounts(
        context,
        "projects",
        &readers,
        cursor,
        limit,
        "Listed projects",
        read,
    )
    .await?;
    result["incomplete"] = json!(incomplete.get());
    Ok(result)
}

async fn read(
    context: &WorkContext<'_>,
    reader: &Reader,
    query: &str,
    start: Position,
    limit: usize,
    incomplete: &OnceLock<&'static str>,
) -> Result<Run<Row>> {
    let tracker_account = &TrackerAccount::new(context, reader)?;
    let provider = reader.account().provider;
    let fetch = |page| async move {
        let mut listed = if context.allowed.projects.is_empty() {
            tracker_account
                .tracker
                .projects(reader, query, page)
                .await?
        } else {
            own(tracker_account).await?
        };
        listed.incomplete.map(|why| incomplete.set(why));
        let fits = |name: &String| format!("{provider}:{name}").to_lowercase().contains(query);
        listed
            .page
            .items
            .retain(|project| project.names.all().any(fits));
        Ok(listed.page)
    };
    let run = paging::gather(start, limit, |project: &Project| &project.id, fetch).await?;
    let rows: Vec<_> = run
        .items
        .iter()
        .map(|(_, project)| row(tracker_account, project.clone()))
        .collect();
    let mut rows = stream::iter(rows)
        .buffered(AT_ONCE)
        .collect::<Vec<_>>()
        .await
        .into_iter();
    run.map(|_| rows.next()).until_error()
}

/// The projects on the agent's list. They need not be among those that the provider lists for the
/// account.
async fn own(tracker_account: &TrackerAccount<'_>) -> Result<Listed<Project>> {
    let names = tracker_account
        .context
        .allowed
        .projects
        .iter()
        .filter_map(|project| ProjectName::parse(project).ok());
    let names = names.filter(|name| name.provider == tracker_account.reader.account().provider);
    let lookups: Vec<_> = names
        .map(async |name| tracker_account.project(&name.name).await)
        .collect();
    let (mut items, mut incomplete) = (Vec::<Project>::new(), None);
    for found in stream::iter(lookups)
        .buffered(AT_ONCE)
        .collect::<Vec<_>>()
        .await
    {
        match found {
            Ok(project) if items.iter().all(|known| known.id != project.id) => items.push(project),
            Err(problem) if problem.error.http_status() == 403 || is_absence(&problem) => {
                incomplete = Some(
                    "An account cannot reach one of this agent's projects. work_list on it says \
                     why.",
                );
            }
            other => drop(other?),
        }
    }
    Ok(Listed {
        page: Page {
            items,
            next: None,
            unreadable: 0,
        },
        incomplete,
    })
}

async fn row(tracker_account: &TrackerAccount<'_>, project: Project) -> Result<Row> {
    let project = tracker_account
        .tracker
        .complete(tracker_account.reader, project)
        .await?;
    // One project that withholds its labels must not hide the others.
    let labels = tracker_account
        .tracker
        .labels(tracker_account.reader, &project, None)
        .await;
    let labels = labels.map(|page| {
        page.items
            .into_iter()
            .filter(|it| !it.is_retired)
            .map(|it| it.name)
            .collect::<Vec<_>>()
    });
    let value = json!({
        "account": tracker_account.reader.account().name,
        "project": line(&tracker_account.allowed_name(&project.names)?),
        "name": project.names.other.as_deref().map(line),
        "visibility": if project.public { "public" } else { "private" },
        "labels": labels.as_deref().map(|labels| lines(labels, LABELS_CHARS)).ok(),
        "note": project.unreadable.or(project.unwritable).or(labels.err()).map(
            |problem| problem.message
        ),
    });
    Ok(Row { order: 0, value })
}

/// For the owner to pick from. Beyond the first pages, they type a project's name.
pub async fn project_names(tracker: &dyn Tracker, reader: &Reader) -> Result<Vec<String>> {
    const MAX_PAGES: usize = 5;
    let (provider, mut names, mut next) = (reader.account().provider, Vec::new(), None);
    for _ in 0..MAX_PAGES {
        let page = tracker.projects(reader, "", next).await?.page;
        names.extend(
            page.items
                .iter()
                .map(|project| format!("{provider}:{}", project.names.usual)),
        );
        next = page.next;
        if next.is_none() {
            break;
        }
    }
    Ok(names)
}
