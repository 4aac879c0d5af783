//! `notion_search`. Notion's search also covers the apps that are connected to it, such as mail, to
//! which this grant gives no right.

use crate::SERVER;
use crate::failures::not_understood;
use crate::ids::{link, page_id};
use serde_json::{Value, json};
use std::sync::atomic::{AtomicBool, Ordering};
use vestibule_custody::Reader;
use vestibule_protocol::tools::NotionSearch;
use vestibule_protocol::{Provider, Result};
use vestibule_toolkit::paging::{self, Page, Position, Row, Run};
use vestibule_toolkit::text::{line, one_line, required};
use vestibule_toolkit::{Context, given};

/// Notion gives no more than one page of results, and has at times refused a larger one.
const MOST_RESULTS: usize = 25;
const MAX_QUERY_CHARS: usize = 500;
const INCOMPLETE: &str = "Notion gives only its best matches. Search with other words for more.";

pub struct Hit {
    pub id: String,
    row: Value,
}

const OTHER_KINDS: [&str; 4] = ["database", "data_source", "view", "block"];

/// The pages among Notion's results, and whether it may have more.
pub async fn hits(reader: &Reader, query: &str) -> Result<(Page<Hit>, bool)> {
    let answer: Value = SERVER
        .read(
            reader,
            "notion-search",
            json!({"query": query, "page_size": MOST_RESULTS}),
        )
        .await?;
    let results = answer["results"]
        .as_array()
        .ok_or_else(|| not_understood("what it found"))?;
    let mut page = Page {
        items: Vec::new(),
        next: None,
        unreadable: 0,
    };
    for result in results {
        let text = |name: &str| result[name].as_str();
        let id = text("url").and_then(page_id).or_else(|| {
            text("id")
                .and_then(page_id)
                .filter(|_| text("type") == Some("page") || text("url").is_none())
        });
        match (text("type").or(text("object")), id) {
            (Some("page") | None, Some(id)) => page.items.push(Hit {
                row: json!({
                    "id": id,
                    "title": text("title").map(line),
                    "updated": text("timestamp").map(line),
                    "link": link(&id),
                }),
                id,
            }),
            (Some("page") | None, None) => page.unreadable += 1,
            (Some(kind), Some(_)) if !OTHER_KINDS.contains(&kind) => page.unreadable += 1,
            // It is no page, or it is another app's.
            _ => {}
        }
    }
    if page.items.is_empty() && page.unreadable > 0 {
        return Err(not_understood("what it found"));
    }
    Ok((page, results.len() >= MOST_RESULTS))
}

pub async fn notion_search(context: &Context<'_>, request: &NotionSearch) -> Result<Value> {
    let query = one_line("query", required("query", &request.query)?, MAX_QUERY_CHARS)?;
    context.refuse_guesses("query", query)?;
    let readers = context.readers(&[Provider::Notion], given(&request.account))?;
    let (limit, has_more) = (
        paging::limit(request.limit, 20, MOST_RESULTS),
        AtomicBool::new(false),
    );
    let read = |reader, start| search(reader, query, start, limit, &has_more);
    let summary = format!("Searched Notion for “{query}”");
    let mut result = paging::list_accounts(
        context,
        "pages",
        &readers,
        request.cursor.as_deref(),
        limit,
        &summary,
        read,
    )
    .await?;
    result["incomplete"] = has_more.into_inner().then_some(INCOMPLETE).into();
    Ok(result)
}

async fn search(
    reader: &Reader,
    query: &str,
    start: Position,
    limit: usize,
    has_more: &AtomicBool,
) -> Result<Run<Row>> {
    let fetch = |_| async {
        let (page, is_full) = hits(reader, query).await?;
        has_more.fetch_or(is_full, Ordering::Relaxed);
        Ok(page)
    };
    let (run, mut rank) = (
        paging::gather(start, limit, |hit: &Hit| &hit.id, fetch).await?,
        0,
    );
    Ok(run.map(|Hit { mut row, .. }| {
        rank += 1;
        row["account"] = reader.account().name.clone().into();
        Some(Row {
            order: rank,
            value: row,
        })
    }))
}
