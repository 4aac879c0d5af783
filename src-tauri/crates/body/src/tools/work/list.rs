//! `work_list`.

use super::locate::{self, Desk, find_in};
use super::names::{ProjectName, TRACKERS};
use super::text::{HIDDEN_DROPPED, argument, line, lines};
use super::{Filter, Item, Project, is_me, same_name};
use crate::custody::Session;
use crate::tools::Context;
use crate::tools::paging::{self, Position, Row, Run};
use serde_json::{Value, json};
use std::sync::OnceLock;
use vestibule_mail::visible;
use vestibule_protocol::tools::WorkList;
use vestibule_protocol::{Code, Result, StatusFilter, shorten};

const LABELS_CHARS: usize = 600;

pub async fn work_list(context: &Context<'_>, request: &WorkList) -> Result<Value> {
    let limit = paging::limit(request.limit, 20, 100);
    let name = argument("project", &request.project)?.map(ProjectName::parse).transpose()?;
    let assignee = argument("assignee", &request.assignee)?;
    let filter = Filter {
        statuses: request.status.unwrap_or(StatusFilter::Open).statuses(),
        label: argument("label", &request.label)?,
        text: argument("query", &request.query)?,
        ..Filter::default()
    };
    let Some(name) = &name else {
        if assignee.is_some_and(|name| !is_me(name)) {
            return Err(Code::BadRequest.saying(
                "Without `project` the list is of the owner's own issues. Add `project`, or leave `assignee` out.",
            ));
        }
        let mut sessions = locate::sessions(context, TRACKERS, &request.account)?;
        sessions.retain(|session| has_projects_at(context, session));
        return list(context, request, &sessions, &filter, limit, "the owner's issues").await;
    };

    let sessions = locate::sessions(context, &[name.provider], &request.account)?;
    let (desk, project) = find_in(context, &sessions, |desk| async move { desk.project(&name.name).await }).await?;
    project.unreadable.clone().map_or(Ok(()), Err)?;
    let assignee = match assignee {
        Some(name) => Some(desk.person(&project, name).await?),
        None => None,
    };
    let filter = Filter { project: Some(&project), assignee: assignee.as_ref(), ..filter };
    let what = format!("issues of {}", desk.admit(&project.names)?);
    list(context, request, std::slice::from_ref(desk.session), &filter, limit, &what).await
}

fn has_projects_at(context: &Context, session: &Session) -> bool {
    let own = &context.allowed.projects;
    own.is_empty() || own.iter().any(|project| project.starts_with(session.account.provider.as_str()))
}

async fn list(
    context: &Context<'_>,
    request: &WorkList,
    sessions: &[Session],
    filter: &Filter<'_>,
    limit: usize,
    what: &str,
) -> Result<Value> {
    let incomplete = OnceLock::new();
    let summary = filter.text.map_or_else(|| format!("Listed {what}"), |text| format!("Searched {what} for “{text}”"));
    let read = |session, start| read(context, session, filter, start, limit, &incomplete);
    let cursor = request.cursor.as_deref();
    let mut result = paging::list_accounts(context, "items", sessions, cursor, limit, &summary, read).await?;
    result["incomplete"] = json!(incomplete.get());
    Ok(context.untrusted(result))
}

async fn read(
    context: &Context<'_>,
    session: &Session,
    filter: &Filter<'_>,
    start: Position,
    limit: usize,
    incomplete: &OnceLock<&'static str>,
) -> Result<Run<Row>> {
    let desk = &Desk::new(context, session)?;
    let fetch = |page| async move {
        let mut listed = desk.tracker.items(session, filter, page).await?;
        listed.incomplete.map(|why| incomplete.set(why));
        listed.page.items.retain(|item| fits(filter, item) && desk.admit(&item.project).is_ok());
        Ok(listed.page)
    };
    let run = paging::gather(start, limit, |item: &Item| &item.id, fetch).await?;
    Ok(run.map(|item| {
        Some(Row { order: item.updated.map_or(0, |time| -time.as_second()), value: shown(desk, &item).ok()? })
    }))
}

fn fits(filter: &Filter, item: &Item) -> bool {
    filter.statuses.contains(&item.status)
        && filter.project.is_none_or(|Project { names, .. }| names.all().any(|name| item.project.include(name)))
        && filter.label.is_none_or(|wanted| item.labels.iter().any(|label| same_name(label, wanted)))
        && filter.assignee.is_none_or(|wanted| item.assignees.iter().any(|person| person.id == wanted.id))
}

/// An issue without its texts.
pub fn shown(desk: &Desk, item: &Item) -> Result<Value> {
    let assignee = item.assignee();
    let mut texts = [&item.title, &assignee].into_iter().chain(&item.labels).chain(&item.author).chain(&item.state);

    Ok(json!({
        "account": desk.session.account.name,
        "id": line(&item.id),
        "project": line(&desk.admit(&item.project)?),
        "title": line(&item.title),
        "status": item.status,
        "state": item.state.as_deref().map(line),
        "archived": item.is_archived.then_some(true),
        "locked": item.is_locked.then_some(true),
        "labels": lines(&item.labels, LABELS_CHARS),
        "assignee": Some(line(&assignee)).filter(|names| !names.is_empty()),
        "updated": item.updated,
        "link": shorten(&item.link, 500),
        "hidden_text_dropped": texts.any(|text| visible(text).hidden_dropped).then_some(HIDDEN_DROPPED),
    }))
}
