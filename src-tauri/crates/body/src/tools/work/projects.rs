//! `work_projects`.

use super::locate::{self, Desk, is_absence};
use super::names::{ProjectName, TRACKERS};
use super::text::{argument, line, lines};
use super::{Listed, Project};
use crate::custody::Session;
use crate::tools::Context;
use crate::tools::paging::{self, Page, Position, Row, Run};
use futures::{StreamExt, stream};
use serde_json::{Value, json};
use std::sync::OnceLock;
use vestibule_protocol::Result;
use vestibule_protocol::tools::WorkProjects;

/// Each project costs a request or two.
const AT_ONCE: usize = 5;
const LABELS_CHARS: usize = 1000;

pub async fn work_projects(context: &Context<'_>, request: &WorkProjects) -> Result<Value> {
    let query = argument("query", &request.query)?.unwrap_or_default().to_lowercase();
    let limit = paging::limit(request.limit, 20, 50);
    let sessions = locate::sessions(context, TRACKERS, &request.account)?;
    let incomplete = OnceLock::new();
    let read = |session, start| read(context, session, &query, start, limit, &incomplete);
    let cursor = request.cursor.as_deref();
    let mut result =
        paging::list_accounts(context, "projects", &sessions, cursor, limit, "Listed projects", read).await?;
    result["incomplete"] = json!(incomplete.get());
    Ok(context.untrusted(result))
}

async fn read(
    context: &Context<'_>,
    session: &Session,
    query: &str,
    start: Position,
    limit: usize,
    incomplete: &OnceLock<&'static str>,
) -> Result<Run<Row>> {
    let desk = &Desk::new(context, session)?;
    let provider = session.account.provider;
    let fetch = |page| async move {
        let mut listed = if context.allowed.projects.is_empty() {
            desk.tracker.projects(session, query, page).await?
        } else {
            own(desk).await?
        };
        listed.incomplete.map(|why| incomplete.set(why));
        let fits = |name: &String| format!("{provider}:{name}").to_lowercase().contains(query);
        listed.page.items.retain(|project| project.names.all().any(fits));
        Ok(listed.page)
    };
    let run = paging::gather(start, limit, |project: &Project| &project.id, fetch).await?;
    let rows: Vec<_> = run.items.iter().map(|(_, project)| row(desk, project.clone())).collect();
    let mut rows = stream::iter(rows).buffered(AT_ONCE).collect::<Vec<_>>().await.into_iter();
    run.map(|_| rows.next()).until_error()
}

/// The projects on the agent's list. They need not be among those that the provider lists for the account.
async fn own(desk: &Desk<'_>) -> Result<Listed<Project>> {
    let names = desk.context.allowed.projects.iter().filter_map(|project| ProjectName::parse(project).ok());
    let names = names.filter(|name| name.provider == desk.session.account.provider);
    let lookups: Vec<_> = names.map(async |name| desk.project(&name.name).await).collect();
    let (mut items, mut incomplete) = (Vec::<Project>::new(), None);
    for found in stream::iter(lookups).buffered(AT_ONCE).collect::<Vec<_>>().await {
        match found {
            Ok(project) if items.iter().all(|known| known.id != project.id) => items.push(project),
            Err(problem) if problem.error.http_status() == 403 || is_absence(&problem) => {
                incomplete = Some("An account cannot reach one of this agent's projects. work_list on it says why.");
            }
            other => drop(other?),
        }
    }
    Ok(Listed { page: Page { items, next: None, unreadable: 0 }, incomplete })
}

async fn row(desk: &Desk<'_>, project: Project) -> Result<Row> {
    let project = desk.tracker.complete(desk.session, project).await?;
    // One project that withholds its labels must not hide the others.
    let labels = desk.tracker.labels(desk.session, &project, None).await;
    let labels =
        labels.map(|page| page.items.into_iter().filter(|it| !it.is_retired).map(|it| it.name).collect::<Vec<_>>());
    let value = json!({
        "account": desk.session.account.name,
        "project": line(&desk.admit(&project.names)?),
        "name": project.names.other.as_deref().map(line),
        "visibility": if project.public { "public" } else { "private" },
        "labels": labels.as_deref().map(|labels| lines(labels, LABELS_CHARS)).ok(),
        "note": project.unreadable.or(project.unwritable).or(labels.err()).map(|problem| problem.message),
    });
    Ok(Row { order: 0, value })
}
