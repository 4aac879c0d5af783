//! `work_list`.

use crate::call::WorkContext;
use crate::locate::{self, TrackerAccount, find_in};
use crate::names::ProjectName;
use crate::text::{HIDDEN_DROPPED, argument, lines};
use crate::{Filter, Item, Project, is_me, same_name};
use serde_json::{Value, json};
use std::sync::OnceLock;
use vestibule_custody::Reader;
use vestibule_guard::could_guess;
use vestibule_mail::visible;
use vestibule_protocol::tools::WorkList;
use vestibule_protocol::{Code, Priority, Result, StatusFilter, shorten};
use vestibule_toolkit::paging::{self, Position, Row, Run};
use vestibule_toolkit::text::line;

const LABELS_CHARS: usize = 600;

pub async fn work_list(context: &WorkContext<'_>, request: &WorkList) -> Result<Value> {
    let limit = paging::limit(request.limit, 20, 100);
    let name = argument("project", &request.project)?
        .map(ProjectName::parse)
        .transpose()?;
    let assignee = argument("assignee", &request.assignee)?;
    let filter = Filter {
        statuses: request.status.unwrap_or(StatusFilter::Open).statuses(),
        label: argument("label", &request.label)?,
        text: argument("query", &request.query)?,
        spares_secrets: context.withholder().is_some(),
        ..Filter::default()
    };
    let Some(name) = &name else {
        if assignee.is_some_and(|name| !is_me(name)) {
            return Err(Code::BadRequest.saying(
                "Without `project` the list is of the owner's own issues. Add `project`, or leave \
                 `assignee` out.",
            ));
        }
        let mut readers = locate::readers(context, &context.providers(), &request.account)?;
        let projects = &context.allowed.projects;
        readers.retain(|reader| reader.account().provider.is_open_under(projects));
        return list(context, request, &readers, &filter, limit, "your issues").await;
    };

    let readers = locate::readers(context, &[name.provider], &request.account)?;
    let (tracker_account, project) = find_in(context, &readers, |tracker_account| async move {
        tracker_account.project(&name.name).await
    })
    .await?;
    project.unreadable.clone().map_or(Ok(()), Err)?;
    let assignee = match assignee {
        Some(name) => Some(tracker_account.person(&project, name).await?),
        None => None,
    };
    let filter = Filter {
        project: Some(&project),
        assignee: assignee.as_ref(),
        ..filter
    };
    let what = format!(
        "issues of {}",
        tracker_account.allowed_name(&project.names)?
    );
    list(
        context,
        request,
        std::slice::from_ref(tracker_account.reader),
        &filter,
        limit,
        &what,
    )
    .await
}

async fn list(
    context: &WorkContext<'_>,
    request: &WorkList,
    readers: &[Reader],
    filter: &Filter<'_>,
    limit: usize,
    what: &str,
) -> Result<Value> {
    let incomplete = OnceLock::new();
    let summary = filter.text.map_or_else(
        || format!("Listed {what}"),
        |text| format!("Searched {what} for “{text}”"),
    );
    let read = |reader, start| read(context, reader, filter, start, limit, &incomplete);
    let cursor = request.cursor.as_deref();
    let mut result =
        paging::list_accounts(context, "items", readers, cursor, limit, &summary, read).await?;
    result["incomplete"] = json!(incomplete.get());
    Ok(result)
}

async fn read(
    context: &WorkContext<'_>,
    reader: &Reader,
    filter: &Filter<'_>,
    start: Position,
    limit: usize,
    incomplete: &OnceLock<&'static str>,
) -> Result<Run<Row>> {
    let tracker_account = &TrackerAccount::new(context, reader)?;
    let fetch = |page| async move {
        let mut listed = tracker_account.tracker.items(reader, filter, page).await?;
        listed.incomplete.map(|why| incomplete.set(why));
        listed.page.items.retain(|item| {
            fits(filter, item)
                && !filter.text.is_some_and(|query| {
                    filter.spares_secrets && could_guess(query, &item.title, &item.body)
                })
                && tracker_account.allowed_name(&item.project).is_ok()
        });
        Ok(listed.page)
    };
    let run = paging::gather(start, limit, |item: &Item| &item.id, fetch).await?;
    Ok(run.map(|item| {
        Some(Row {
            order: item.updated.map_or(0, |time| -time.as_second()),
            value: shown(tracker_account, &item).ok()?,
        })
    }))
}

fn fits(filter: &Filter, item: &Item) -> bool {
    filter.statuses.contains(&item.status)
        && filter
            .project
            .is_none_or(|Project { names, .. }| names.all().any(|name| item.project.include(name)))
        && filter
            .label
            .is_none_or(|wanted| item.labels.iter().any(|label| same_name(label, wanted)))
        && filter
            .assignee
            .is_none_or(|wanted| item.assignees.iter().any(|person| person.id == wanted.id))
}

/// An issue without its texts.
pub fn shown(tracker_account: &TrackerAccount, item: &Item) -> Result<Value> {
    let assignee = item.assignee();
    let mut texts = [&item.title, &assignee]
        .into_iter()
        .chain(&item.labels)
        .chain(&item.author)
        .chain(&item.state);

    // A link can end in the words of the title.
    let id_end = item
        .link
        .find(&format!("/{}/", item.id))
        .map(|at| at + 1 + item.id.len());
    let link = &item.link[..id_end
        .filter(|_| tracker_account.context.withholder().is_some())
        .unwrap_or(item.link.len())];
    Ok(json!({
        "account": tracker_account.reader.account().name,
        "id": line(&item.id),
        "project": line(&tracker_account.allowed_name(&item.project)?),
        "title": line(&item.title),
        "status": item.status,
        "state": item.state.as_deref().map(line),
        "archived": item.is_archived.then_some(true),
        "locked": item.is_locked.then_some(true),
        "labels": lines(&item.labels, LABELS_CHARS),
        "assignee": Some(line(&assignee)).filter(|names| !names.is_empty()),
        "priority": item.priority.filter(|priority| *priority != Priority::None),
        "due": item.due.as_deref().map(line),
        "updated": item.updated,
        "link": shorten(link, 500),
        "hidden_text_dropped": texts.any(
            |text| visible(text).hidden_dropped
        ).then_some(HIDDEN_DROPPED),
    }))
}
