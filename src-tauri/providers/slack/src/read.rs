//! `slack_read`.

use crate::channels;
use crate::links::{self, Place};
use crate::messages::{self, Range, Shown};
use serde_json::{Value, json};
use vestibule_protocol::tools::SlackRead;
use vestibule_protocol::{Code, Result};
use vestibule_toolkit::Context;
use vestibule_toolkit::paging::{self, Page, Positions, Source};

pub async fn slack_read(context: &Context<'_>, request: &SlackRead) -> Result<Value> {
    let place = Place::parse(&request.channel)?;
    let reader = &channels::reader_for(context, &request.account, &place).await?;
    let (account, limit) = (reader.account(), paging::limit(request.limit, 30, 100));
    let cursor: Option<Positions> = context.open_cursor(request.cursor.as_deref())?;
    let start = paging::start_of(cursor.as_ref(), &account.key).ok_or(Code::BadCursor)?;
    let channel = &channels::open(context, reader, &place.channel).await?;
    let thread = match (place.thread, place.message) {
        (None, Some(ts)) => {
            let message = messages::one(reader, &channel.id, &ts, None).await?;
            Some(message.and_then(|it| it.thread_ts).unwrap_or(ts))
        }
        (thread, _) => thread,
    };
    let range = Range {
        thread: thread.as_deref(),
        ..Range::default()
    };

    let fetch = |cursor| async move {
        let page = messages::page(reader, &channel.id, range, cursor)
            .await?
            .map(|message| (channel.clone(), message));
        let names = messages::names_in(context, reader, &page.items).await;
        let items = messages::show(context, reader, &page.items, &names).await?;
        Ok(Page {
            items,
            next: page.next,
            unreadable: page.unreadable,
        })
    };
    let run = match paging::gather(start, limit, |shown: &Shown| &shown.key, fetch).await {
        Err(problem) if problem.error == Code::NotFound => return Err(Code::NotFound.saying(
            "That message was not found; it may have been deleted. Read its channel, or search.",
        )),
        run => run?.map(|shown| Some(shown.row)),
    };
    let source = Source {
        key: account.key.clone(),
        label: json!({"account": account.name}),
        run: Ok(run),
    };
    let result = paging::merge(context, "messages", vec![source], cursor.as_ref(), limit)?;

    let (host, count) = (
        links::host(reader).await?,
        result["messages"].as_array().map_or(0, Vec::len),
    );
    let (what, link) = match &thread {
        Some(ts) => (
            "a thread in ",
            links::to_message(&host, &channel.id, ts, None),
        ),
        None => ("", links::to_channel(&host, &channel.id)),
    };
    context.note_read(
        account,
        &format!("Read {what}{}: {count} found", channel.label()),
        Some(&link),
    )?;
    Ok(result)
}
