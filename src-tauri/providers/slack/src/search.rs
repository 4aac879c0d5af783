//! `slack_search`. Slack's terms forbid storing its results, so the log has only their number.

use crate::api::{self, API, Paging};
use crate::channels;
use crate::links::Place;
use crate::messages::{self, Message, Shown};
use futures::future::try_join_all;
use serde::Deserialize;
use serde_json::{Value, json};
use vestibule_custody::json::{Rows, or_default};
use vestibule_custody::{ApiRequest, Reader};
use vestibule_guard::could_guess;
use vestibule_protocol::tools::SlackSearch;
use vestibule_protocol::{Provider, Result};
use vestibule_toolkit::paging::{self, Page, Position, Row, Run};
use vestibule_toolkit::text::{one_line, required};
use vestibule_toolkit::{Context, given};

const MAX_QUERY_CHARS: usize = 500;

#[derive(Deserialize)]
pub struct Hit {
    channel_id: String,
    message_ts: String,
    content: String,
    #[serde(default, deserialize_with = "or_default")]
    author_user_id: Option<String>,
    #[serde(default, deserialize_with = "or_default")]
    author_name: Option<String>,
    #[serde(default, deserialize_with = "or_default")]
    permalink: String,
}

impl From<Hit> for Message {
    fn from(hit: Hit) -> Self {
        Self {
            ts: hit.message_ts,
            user: hit.author_user_id,
            username: hit.author_name,
            text: hit.content,
            // Only the link tells that a hit is a reply.
            thread_ts: Place::parse(&hit.permalink)
                .ok()
                .and_then(|place| place.thread),
            ..Self::default()
        }
    }
}

pub async fn hits(
    reader: &Reader,
    query: &str,
    kinds: &[&str],
    cursor: Option<String>,
) -> Result<Page<Hit>> {
    #[derive(Deserialize)]
    struct Results {
        #[serde(default)]
        messages: Rows<Hit>,
    }
    #[derive(Deserialize)]
    struct Answer {
        results: Results,
        #[serde(default, deserialize_with = "or_default")]
        response_metadata: Paging,
    }
    let asked = json!({
        "query": query,
        "channel_types": kinds,
        "limit": 20,
        "sort": "timestamp",
        "cursor": cursor,
    });
    let request = ApiRequest::post(API, &["assistant.search.context"])?
        .json_with_charset(&paging::without_nulls(asked));
    let answer: Answer = api::read(reader, &request).await?;
    Ok(Page::of(
        answer.results.messages,
        answer.response_metadata.next(),
    ))
}

pub async fn slack_search(context: &Context<'_>, request: &SlackSearch) -> Result<Value> {
    let query = one_line("query", required("query", &request.query)?, MAX_QUERY_CHARS)?;
    let (readers, channel) = match given(&request.channel).map(Place::parse).transpose()? {
        Some(place) => {
            let reader = channels::reader_for(context, &request.account, &place).await?;
            let channel = channels::open(context, &reader, &place.channel).await?;
            (vec![reader], Some(channel.id))
        }
        None => (
            context.readers(&[Provider::Slack], given(&request.account))?,
            None,
        ),
    };
    let limit = paging::limit(request.limit, 20, 20);
    let read = |reader, start| search(context, reader, query, channel.as_deref(), start, limit);
    let summary = format!("Searched Slack for “{query}”");
    paging::list_accounts(
        context,
        "messages",
        &readers,
        request.cursor.as_deref(),
        limit,
        &summary,
        read,
    )
    .await
}

/// The ids of the channels to search in. `None` means all.
async fn scope(
    context: &Context<'_>,
    reader: &Reader,
    named: Option<&str>,
) -> Result<Option<Vec<String>>> {
    let own = &context.allowed.guards.only_channels;
    if named.is_some() || own.is_empty() {
        return Ok(named.map(|id| vec![id.to_owned()]));
    }
    let mut ids = Vec::new();
    // A rule is kept in lower case, and an id is known only in capitals.
    for name in own {
        ids.extend(
            channels::find(reader, &name.to_uppercase())
                .await?
                .filter(|it| it.is_open_to(context, reader))
                .map(|it| it.id),
        );
    }
    Ok(Some(ids))
}

async fn search(
    context: &Context<'_>,
    reader: &Reader,
    query: &str,
    channel: Option<&str>,
    start: Position,
    limit: usize,
) -> Result<Run<Row>> {
    let kinds = &channels::kinds(reader.account(), |grant| {
        context.require_in(reader, grant).is_ok()
    });
    let scope = &scope(context, reader, channel).await?;
    // This only fills pages sooner. A query can name channels too, so each hit is checked below.
    let narrowed = &scope
        .iter()
        .flatten()
        .fold(query.to_owned(), |query, id| format!("{query} in:<#{id}>"));
    let fetch = |cursor| async move {
        if scope.as_ref().is_some_and(Vec::is_empty) {
            return Ok(Page::of(Rows::default(), None));
        }
        let page = hits(reader, narrowed, kinds, cursor).await?;
        let lookups: Vec<_> = page
            .items
            .iter()
            .map(|hit| channels::recent(reader, &hit.channel_id))
            .collect();
        let channels = try_join_all(lookups).await?;
        let is_open = |it: &channels::Channel| {
            it.is_open_to(context, reader) && scope.as_ref().is_none_or(|ids| ids.contains(&it.id))
        };
        let mut found: Vec<_> = channels
            .into_iter()
            .zip(page.items)
            .filter_map(|(channel, hit)| Some((channel.filter(is_open)?, Message::from(hit))))
            .collect();
        let names = messages::names_in(context, reader, &found).await;
        if context.withholder().is_some() {
            found.retain(|(channel, message)| {
                !could_guess(query, &channel.label(), &message.readable(&names).text)
            });
        }
        let items = messages::show(context, reader, &found, &names).await?;
        Ok(Page {
            items,
            next: page.next,
            unreadable: page.unreadable,
        })
    };
    let run = paging::gather(start, limit, |shown: &Shown| &shown.key, fetch).await?;
    Ok(run.map(|shown| Some(shown.row)))
}
