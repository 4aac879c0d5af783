//! `mail_search`: one wave for the hits and the label changes, and one for the rows that are new to
//! us.

use super::download::OnLowQuota;
use super::message_loader::{Loaded, MessageLoader};
use super::shown;
use crate::rest::gmail::{self, Label, Message};
use futures::future::join_all;
use serde_json::{Value, json};
use vestibule_custody::Reader;
use vestibule_protocol::tools::MailSearch;
use vestibule_protocol::{Code, Problem, Provider, Result, shorten};
use vestibule_toolkit::Context;
use vestibule_toolkit::paging::{self, Position, Row, Run};

const MAX_QUERY_CHARS: usize = 1500;
const HITS_PER_PAGE: u32 = 100;
/// A page has this many rows however low the quota is, so that paging gets on.
const LEAST_ROWS: usize = 3;
const NOT_IN_SPAM: &str =
    "Spam and trash were not searched. To include them, add in:anywhere to `query`.";
const PEOPLE_CHARS: usize = 200;

pub async fn mail_search(context: &Context<'_>, request: &MailSearch) -> Result<Value> {
    let query = request
        .query
        .as_deref()
        .map(str::trim)
        .filter(|query| !query.is_empty());
    if query.is_some_and(|query| query.chars().count() > MAX_QUERY_CHARS) {
        return Err(Code::TooLarge.saying(format!("Keep `query` to {MAX_QUERY_CHARS} characters.")));
    }
    let limit = paging::limit(request.limit, 20, 50);
    let readers = context.readers(&[Provider::Google], request.account.as_deref())?;
    let summary = format!(
        "Searched mail for “{}”",
        shorten(query.unwrap_or("anything"), 200)
    );
    let read = |reader, start| search(reader, query, start, limit);
    let mut result = paging::list_accounts(
        context,
        "messages",
        &readers,
        request.cursor.as_deref(),
        limit,
        &summary,
        read,
    )
    .await?;
    if result["messages"] == json!([]) && !query.is_some_and(gmail::reaches_spam_or_trash) {
        result["note"] = NOT_IN_SPAM.into();
    }
    Ok(result)
}

async fn search(
    reader: &Reader,
    query: Option<&str>,
    start: Position,
    limit: usize,
) -> Result<Run<Row>> {
    let loader = MessageLoader::of(reader);
    let hits = paging::gather(
        start,
        limit,
        |hit: &Message| &hit.id,
        |page| gmail::search(reader, query, HITS_PER_PAGE, page),
    );
    let (hits, (), names) = tokio::join!(hits, loader.sync(), gmail::labels(reader));
    // Without their names, the owner's own labels show as ids.
    let (hits, names) = (hits?, names.unwrap_or_default());

    let load = async |(place, (_, hit)): (usize, &(Position, Message))| {
        let on_low_quota = if place < LEAST_ROWS {
            OnLowQuota::GoOn
        } else {
            OnLowQuota::Stop
        };
        match loader.load(&hit.id, on_low_quota).await {
            Ok((message, content)) => Ok(Some(row(
                reader,
                &message,
                &content.readable.problems,
                &names,
            ))),
            Err(problem) if problem.error == Code::NotFound && !hit.id.is_empty() => Ok(None),
            // The rows after it would fail alike, so the page ends here.
            Err(problem) if is_about_account(&problem) || reader.requester.is_late() => {
                Err(problem)
            }
            Err(problem) => {
                let account = &reader.account().name;
                let value = json!({
                    "account": account,
                    "id": hit.id,
                    "thread": hit.thread_id,
                    "unreadable": problem
                });
                Ok(Some(Row {
                    order: i64::MIN,
                    value,
                }))
            }
        }
    };
    let mut rows = join_all(hits.items.iter().enumerate().map(load).collect::<Vec<_>>())
        .await
        .into_iter();
    Ok(hits.map(|_| rows.next()).until_error()?.map(|row| row))
}

fn is_about_account(problem: &Problem) -> bool {
    matches!(
        problem.error,
        Code::QuotaSpent | Code::RateLimited | Code::Reconnect
    ) || problem.retry_after.is_some()
}

fn row(reader: &Reader, message: &Loaded, problems: &[String], names: &[Label]) -> Row {
    let heading = &message.heading;
    let name = |id: &String| {
        names
            .iter()
            .find(|label| label.id == *id)
            .map_or_else(|| id.clone(), |label| label.name.clone())
    };
    let mut value = shown::heading(reader.account(), message, PEOPLE_CHARS);
    value["labels"] = paging::within(message.labels.iter().map(|id| name(id).into()), 400).into();
    value["snippet"] = heading.snippet.text.as_str().into();
    value["problems"] = Some(problems)
        .filter(|problems| !problems.is_empty())
        .into();
    value["hidden_text_dropped"] = (heading.snippet.hidden_dropped
        || heading.headers.hidden_dropped)
        .then_some(true)
        .into();
    if heading.headers.cc.is_empty() {
        value["cc"] = Value::Null;
    }
    Row {
        order: heading.date.map_or(0, |date| -date.as_second()),
        value,
    }
}
