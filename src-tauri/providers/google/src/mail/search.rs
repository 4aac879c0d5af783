//! `mail_search`: one wave for the hits and the label changes, and one for the rows that are new to
//! us.

use super::download::OnLowQuota;
use super::message_loader::{Loaded, MessageLoader};
use super::rules;
use super::shown;
use super::view::{self, AgentView};
use crate::api::{self, Label, Search, reaches_spam_or_trash};
use crate::route::reads;
use futures::future::join_all;
use serde_json::{Value, json};
use std::sync::atomic::{AtomicBool, Ordering};
use vestibule_custody::Reader;
use vestibule_guard::Query;
use vestibule_mail::Readable;
use vestibule_protocol::tools::MailSearch;
use vestibule_protocol::{ApiRoute, Code, Problem, Provider, Result, shorten};
use vestibule_toolkit::Context;
use vestibule_toolkit::paging::{self, Position, Row, Run};

const MAX_QUERY_CHARS: usize = 1500;
const HITS_PER_PAGE: u32 = 100;
/// A page has this many rows however low the quota is, so that paging gets on.
const LEAST_ROWS: usize = 3;
/// Where guards leave hits out, the page is filled in further waves: at most this many, of at least
/// so many hits.
const MAX_WAVES: usize = 10;
const LEAST_WAVE: usize = 20;
/// The first wave then has one spare hit for this many rows, so that most pages need no second.
const ROWS_PER_SPARE: usize = 4;
const NOT_IN_SPAM: &str =
    "Spam and trash were not searched. To include them, add in:anywhere to `query`.";
const OMITTED: &str = "Google left out some results under a data protection policy, as it can for \
    mail from outside the organisation. The owner can ask their Workspace administrator to allow \
    agents to read it.";
const MAY_BE_OMITTED: &str = "On this account's route, a search leaves out what Google's data \
    protection policy withholds, and messages that cannot be checked against this agent's guards.";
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
    let omitted = AtomicBool::new(false);
    let read = |reader, start| search(context, reader, query, start, limit, &omitted);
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
    if result["messages"] == json!([]) && !query.is_some_and(reaches_spam_or_trash) {
        result["note"] = NOT_IN_SPAM.into();
    }
    // Whether Google left something out would tell a guarded agent that its query matched it.
    result["incomplete"] = match can_leave_out(context, &Query::read(query.unwrap_or_default())) {
        true => readers
            .iter()
            .any(|it| it.account().route == ApiRoute::Mcp)
            .then_some(MAY_BE_OMITTED),
        false => omitted.into_inner().then_some(OMITTED),
    }
    .into();
    Ok(result)
}

fn can_leave_out(context: &Context<'_>, guesses: &Query) -> bool {
    let guards = &context.allowed.guards;
    guards.has_mail_rules() || guards.withholds_secrets() && !guesses.is_empty()
}

async fn search(
    context: &Context<'_>,
    reader: &Reader,
    query: Option<&str>,
    start: Position,
    limit: usize,
    omitted: &AtomicBool,
) -> Result<Run<Row>> {
    let (guards, loader) = (&context.allowed.guards, MessageLoader::of(reader));
    let guesses = Query::read(query.unwrap_or_default());
    let leaves_out = can_leave_out(context, &guesses);
    let (label, age) = rules::narrowing(guards, &reader.account().key);
    let narrowed = Some(
        query
            .into_iter()
            .chain(age.as_deref())
            .collect::<Vec<_>>()
            .join(" "),
    )
    .filter(|it| !it.is_empty());
    let (reads, wanted) = (
        &*reads(reader),
        Search {
            label,
            query: narrowed.as_deref(),
            size: HITS_PER_PAGE,
        },
    );
    let fetch = |page| async move {
        let hits = reads.search(wanted, page).await?;
        omitted.fetch_or(hits.some_omitted, Ordering::Relaxed);
        Ok(hits.page)
    };
    let hits =
        |start, count| paging::gather_whole_pages(start, count, |hit: &api::Hit| &hit.id, fetch);
    // With one row more than the page holds, `more` speaks of a message that the agent may see.
    let wanted = limit + usize::from(leaves_out);
    let first_wave = wanted
        + if leaves_out {
            limit.div_ceil(ROWS_PER_SPARE)
        } else {
            0
        };
    let (listed, (), labels) = tokio::join!(hits(start, wanted), loader.sync(), reads.labels());
    // Without their names, the owner's own labels show as ids.
    let labels = if guards.has_label_rules() {
        labels?
    } else {
        labels.unwrap_or_default()
    };
    let view = AgentView::with_labels(context, reader, &labels)?;
    let rows = Rows {
        loader,
        view,
        guesses,
        labels,
        leaves_out,
    };

    let mut listed = listed?;
    let mut run = rows.load(listed.take(first_wave), LEAST_ROWS).await?;
    for _ in 1..MAX_WAVES {
        let is_short = leaves_out && run.items.len() < wanted && run.cut_by.is_none();
        let Some(rest) = run.rest.clone().filter(|_| is_short) else {
            break;
        };
        let count = LEAST_WAVE.max(wanted - run.items.len());
        let wave = async {
            if listed.items.is_empty() {
                listed = hits(rest, count).await?;
            }
            rows.load(listed.take(count), 0).await
        };
        match wave.await {
            Ok(next) => {
                run.items.extend(next.items);
                run = Run {
                    items: run.items,
                    unreadable: run.unreadable + next.unreadable,
                    ..next
                };
            }
            Err(problem) => run.cut_by = Some(problem),
        }
    }
    let mut page = run.take(limit).map(|hit| rows.row(hit)).until_error()?;
    let mut values: Vec<_> = page
        .items
        .iter_mut()
        .map(|(_, row)| &mut row.value)
        .collect();
    context.add_history(reader.account(), &mut values)?;
    Ok(page)
}

/// Turns hits into the rows that one agent gets.
struct Rows<'a> {
    loader: MessageLoader<'a>,
    view: AgentView<'a>,
    guesses: Query,
    labels: Vec<Label>,
    /// Whether guards can leave a hit out. One that cannot be read cannot be judged, so it is then
    /// only counted.
    leaves_out: bool,
}

enum Hit {
    Shown(view::Message),
    LeftOut,
    Unreadable(Row),
}

impl Rows<'_> {
    /// The first `least` are loaded however low the quota is.
    async fn load(&self, hits: Run<api::Hit>, least: usize) -> Result<Run<Hit>> {
        let on_low_quota = |place| {
            if place < least {
                OnLowQuota::GoOn
            } else {
                OnLowQuota::Stop
            }
        };
        let loading = hits
            .items
            .iter()
            .enumerate()
            .map(|(place, (_, hit))| self.load_one(hit, on_low_quota(place)));
        let mut loaded = join_all(loading.collect::<Vec<_>>()).await.into_iter();
        let mut not_judged = 0;
        let run = hits
            .map(|_| loaded.next())
            .until_error()?
            .map(|hit| match hit {
                Hit::Unreadable(_) if self.leaves_out => {
                    not_judged += 1;
                    None
                }
                Hit::LeftOut => None,
                hit => Some(hit),
            });
        Ok(Run {
            unreadable: run.unreadable + not_judged,
            ..run
        })
    }

    fn row(&self, hit: Hit) -> Option<Result<Row>> {
        match hit {
            Hit::Shown(loaded) => Some(self.view.show(loaded).map(|(message, content)| {
                row(
                    self.loader.reader,
                    &message,
                    &content.readable,
                    &self.labels,
                )
            })),
            Hit::Unreadable(row) => Some(Ok(row)),
            Hit::LeftOut => None,
        }
    }

    fn is_left_out(&self, (message, content): &view::Message) -> bool {
        !self.view.allows(message) || self.view.could_guess(&self.guesses, content)
    }

    /// Showing such a hit would tell that the query matched the other message.
    async fn stands_for_one_left_out(&self, hit: &api::Hit) -> bool {
        for id in hit.may_stand_for.iter().filter(|_| self.leaves_out) {
            if !self
                .loader
                .load(id, OnLowQuota::GoOn)
                .await
                .is_ok_and(|it| !self.is_left_out(&it))
            {
                return true;
            }
        }
        false
    }

    async fn load_one(&self, hit: &api::Hit, on_low_quota: OnLowQuota) -> Result<Hit> {
        let reader = self.loader.reader;
        match self.loader.load(&hit.id, on_low_quota).await {
            Ok(loaded) if self.is_left_out(&loaded) || self.stands_for_one_left_out(hit).await => {
                Ok(Hit::LeftOut)
            }
            Ok(loaded) => Ok(Hit::Shown(loaded)),
            Err(problem) if problem.error == Code::NotFound && !hit.id.is_empty() => {
                Ok(Hit::LeftOut)
            }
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
                Ok(Hit::Unreadable(Row {
                    order: i64::MIN,
                    value,
                }))
            }
        }
    }
}

fn is_about_account(problem: &Problem) -> bool {
    matches!(
        problem.error,
        Code::QuotaSpent | Code::RateLimited | Code::Reconnect | Code::TooManyPending
    ) || problem.retry_after.is_some()
}

fn row(reader: &Reader, message: &Loaded, readable: &Readable, names: &[Label]) -> Row {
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
    value["has_attachments"] = (!readable.attachments.is_empty()).then_some(true).into();
    value["problems"] = Some(readable.problems.as_slice())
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
