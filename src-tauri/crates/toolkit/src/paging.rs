//! Lists and long texts within a result's size, over any number of sources that each page in their
//! own way.

use crate::context::CURSOR_STEP;
use crate::{Context, RESULT_CHARS};
use futures::future::join_all;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::collections::{BTreeMap, VecDeque};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use vestibule_custody::Reader;
use vestibule_custody::json::Rows;
use vestibule_protocol::{Code, Problem, Result};

/// A page can be empty with more to come, so the search for items has to stop somewhere.
const MAX_PAGES_PER_CALL: usize = 10;

/// Where a source goes on: at an item of one of the provider's pages.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Position(Option<String>, usize, Option<Mark>);

/// The cursor of a list: each source that has more, by its key.
pub type Positions = BTreeMap<Mark, Position>;

/// Stands for an id of any length, because a model has to copy the cursor.
type Mark = u64;

fn mark(id: &str) -> Mark {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(id)
}

pub struct Page<T> {
    pub items: Vec<T>,
    /// The provider's token for the page after.
    pub next: Option<String>,
    /// Items that the provider gave in a form that could not be read.
    pub unreadable: usize,
}

impl<T> Page<T> {
    pub fn of(rows: Rows<T>, next: Option<String>) -> Self {
        Self {
            items: rows.read,
            next,
            unreadable: rows.unreadable,
        }
    }

    pub fn map<U>(self, convert: impl FnMut(T) -> U) -> Page<U> {
        Page {
            items: self.items.into_iter().map(convert).collect(),
            next: self.next,
            unreadable: self.unreadable,
        }
    }
}

/// Consecutive items of one source.
pub struct Run<T> {
    pub items: Vec<(Position, T)>,
    pub rest: Option<Position>,
    pub unreadable: usize,
    /// Why it ends sooner than was asked for.
    pub cut_by: Option<Problem>,
}

impl<T> Run<Result<T>> {
    /// Ends the run at its first error, so that the cursor goes on there. Fails if no item came
    /// before that.
    pub fn until_error(mut self) -> Result<Run<T>> {
        let end = self.items.iter().position(|(_, item)| item.is_err());
        match end.and_then(|end| self.items.drain(end..).next()) {
            Some((_, Err(problem))) if self.items.is_empty() => return Err(problem),
            Some((position, Err(problem))) => {
                (self.rest, self.cut_by) = (Some(position), Some(problem))
            }
            _ => {}
        }
        Ok(self.map(Result::ok))
    }
}

impl<T> Run<T> {
    /// Splits off the first `count` items as a run of their own, which goes on where this one now
    /// begins.
    pub fn take(&mut self, count: usize) -> Self {
        let items = self.items.drain(..count.min(self.items.len())).collect();
        let next = self.items.first().map(|(position, _)| position.clone());
        Self {
            items,
            cut_by: self.cut_by.take_if(|_| next.is_none()),
            rest: next.or_else(|| self.rest.clone()),
            unreadable: std::mem::take(&mut self.unreadable),
        }
    }

    pub fn map<U>(self, mut convert: impl FnMut(T) -> Option<U>) -> Run<U> {
        let items = self
            .items
            .into_iter()
            .filter_map(|(position, item)| Some((position, convert(item)?)));
        Run {
            items: items.collect(),
            rest: self.rest,
            unreadable: self.unreadable,
            cut_by: self.cut_by,
        }
    }
}

/// An item as the agent gets it. Lower `order` comes first.
pub struct Row {
    pub order: i64,
    pub value: Value,
}

pub struct Source {
    /// Names it in the cursor.
    pub key: String,
    /// Names it to the agent if it fails, such as `{"account": …}`.
    pub label: Value,
    pub run: Result<Run<Row>>,
}

pub fn limit(asked: Option<u32>, usual: usize, most: usize) -> usize {
    asked
        .filter(|asked| *asked > 0)
        .map_or(usual, |asked| most.min(asked as usize))
}

/// Where the source `key` starts in this call, or `None` if an earlier call finished it.
pub fn start_of(cursor: Option<&Positions>, key: &str) -> Option<Position> {
    cursor.map_or_else(
        || Some(Position::default()),
        |positions| positions.get(&mark(key)).cloned(),
    )
}

/// Reads up to `want` items from `start` on. `fetch` must ask for the same page size each time.
pub async fn gather<T, F: Future<Output = Result<Page<T>>>>(
    start: Position,
    want: usize,
    id: fn(&T) -> &str,
    fetch: impl Fn(Option<String>) -> F,
) -> Result<Run<T>> {
    let mut run = gather_whole_pages(start, want, id, fetch).await?;
    Ok(run.take(want))
}

/// Like [`gather`], and keeps the rest of the last page too.
pub async fn gather_whole_pages<T, F: Future<Output = Result<Page<T>>>>(
    start: Position,
    want: usize,
    id: fn(&T) -> &str,
    fetch: impl Fn(Option<String>) -> F,
) -> Result<Run<T>> {
    let mut run = Run {
        items: Vec::new(),
        rest: Some(start),
        unreadable: 0,
        cut_by: None,
    };
    for pages_read in 0..MAX_PAGES_PER_CALL {
        let Some(Position(token, index, anchor)) = run.rest.clone() else {
            break;
        };
        let page = match fetch(token.clone()).await {
            Err(problem) if pages_read > 0 && problem.is_passing() => {
                return Ok(Run {
                    cut_by: Some(problem),
                    ..run
                });
            }
            page => page?,
        };
        run.unreadable += page.unreadable;
        // Items that arrived since the last call shift the page, so the item is a better mark than
        // its index.
        let skip = page
            .items
            .iter()
            .position(|item| Some(mark(id(item))) == anchor)
            .unwrap_or(index);
        for (index, item) in page.items.into_iter().enumerate().skip(skip) {
            let position = Position(token.clone(), index, Some(mark(id(&item))));

            run.items.push((position, item));
        }
        run.rest = page.next.map(|next| Position(Some(next), 0, None));
        if run.items.len() >= want {
            break;
        }
    }
    Ok(run)
}

/// [`merge`] with one source for each account. Each read is logged as `summary`.
pub async fn list_accounts<'a, F: Future<Output = Result<Run<Row>>>>(
    context: &Context<'_>,
    name: &str,
    readers: &'a [Reader],
    cursor: Option<&str>,
    limit: usize,
    summary: &str,
    read: impl Fn(&'a Reader, Position) -> F,
) -> Result<Value> {
    let cursor: Option<Positions> = context.open_cursor(cursor)?;
    let mut readings = Vec::new();
    for reader in readers {
        let account = reader.account();
        let Some(start) = start_of(cursor.as_ref(), &account.key) else {
            continue;
        };
        let reading = read(reader, start);
        readings.push(async move {
            let note = |run: Run<Row>| {
                context
                    .note_read(
                        account,
                        &format!("{summary}: {} found", run.items.len().min(limit)),
                        None,
                    )
                    .map(|()| run)
            };
            Source {
                key: account.key.clone(),
                label: json!({"account": account.name}),
                run: async { context.check_scope(account).map(|()| reading)?.await }
                    .await
                    .and_then(note),
            }
        });
    }
    merge(
        context,
        name,
        join_all(readings).await,
        cursor.as_ref(),
        limit,
    )
}

/// Merges the sources into `{name: […], more, cursor, failed, shortened, left_out}`. It fails only
/// if every source did.
pub fn merge(
    context: &Context,
    name: &str,
    sources: Vec<Source>,
    cursor: Option<&Positions>,
    limit: usize,
) -> Result<Value> {
    if sources.is_empty() && cursor.is_some() {
        return Err(Code::BadCursor.into());
    }
    let (mut open, mut failures, mut room) = (Vec::new(), Vec::new(), RESULT_CHARS);
    let runs = || sources.iter().filter_map(|source| source.run.as_ref().ok());
    let left_out = Some(runs().map(|run| run.unreadable).sum::<usize>())
        .filter(|count| *count > 0)
        .map(left_out);
    let shortened = runs().find_map(|run| run.cut_by.as_ref());
    let shortened = shortened.map(|problem| {
        format!(
            "This page ends early; go on with `cursor`. {}",
            problem.message
        )
    });
    room -= size_of(&json!([left_out, shortened])).min(room);
    for Source { key, label, run } in sources {
        // Each source takes room for its name and, sealed and encoded, for its place in the cursor.
        let last = run
            .as_ref()
            .ok()
            .and_then(|run| run.rest.as_ref().or(run.items.last().map(|(at, _)| at)));
        let problem = run.as_ref().err();
        let place = size_of(&json!([mark(&key), last]));
        let place = if context.hides_results() {
            place.next_multiple_of(CURSOR_STEP)
        } else {
            place
        };
        room = room.saturating_sub(size_of(&json!([label, problem])) + 2 * place);
        match run {
            Ok(run) => open.push((key, VecDeque::from(run.items), run.rest)),
            Err(problem) => failures.push(Failure {
                key,
                label,
                problem,
            }),
        }
    }
    if let (true, Some(problem)) = (open.is_empty(), one_problem(&failures)) {
        return Err(problem);
    }

    let mut rows = Vec::new();
    while rows.len() < limit {
        let next = open
            .iter_mut()
            .map(|(_, items, _)| items)
            .filter(|items| !items.is_empty());
        let Some(items) = next.min_by_key(|items| items.front().map(|(_, row)| row.order)) else {
            break;
        };
        let Some((_, row)) = items.front_mut() else {
            break;
        };
        let value = without_nulls(row.value.take());
        let size = size_of(&value);
        if size > room && !rows.is_empty() {
            break;
        }
        room = room.saturating_sub(size);
        items.pop_front();
        rows.push(value);
    }
    let positions = open.into_iter().filter_map(|(key, mut items, rest)| {
        Some((mark(&key), items.pop_front().map(|(at, _)| at).or(rest)?))
    });
    let mut positions: Positions = positions.collect();
    if !positions.is_empty() {
        // A source that failed is tried again with the next page, so that a passing fault leaves no
        // gap.
        positions.extend(
            failures
                .iter()
                .filter_map(|it| Some((mark(&it.key), start_of(cursor, &it.key)?))),
        );
    }
    let cursor = (!positions.is_empty())
        .then(|| context.seal_cursor(&positions))
        .transpose()?;
    let failed = Some(failures).filter(|failures| !failures.is_empty());
    Ok(json!({
        name: rows,
        "more": cursor.is_some(),
        "cursor": cursor,
        "failed": failed,
        "shortened": shortened,
        "left_out": left_out
    }))
}

pub fn left_out(unreadable: usize) -> String {
    format!(
        "The provider gave {unreadable} more in a form that Vestibule cannot read. The owner can \
         see them there."
    )
}

#[derive(Serialize)]
struct Failure {
    #[serde(skip)]
    key: String,
    #[serde(flatten)]
    label: Value,
    #[serde(flatten)]
    problem: Problem,
}

/// The first problem. Where they differ, its message gives each with its account.
fn one_problem(failures: &[Failure]) -> Option<Problem> {
    // An account that lacks the scope says least about why the call failed.
    let first = failures
        .iter()
        .min_by_key(|failure| failure.problem.error == Code::ScopeMissing)?
        .problem
        .clone();
    if failures.iter().all(|failure| failure.problem == first) {
        return Some(first);
    }
    let named = |it: &Failure| {
        format!(
            "{}: {}",
            it.label["account"].as_str().unwrap_or_default(),
            it.problem.message
        )
    };
    let mut messages: Vec<_> = failures.iter().map(named).collect();
    messages.dedup();
    Some(Problem {
        message: messages.join(" "),
        ..first
    })
}

pub fn without_nulls(mut value: Value) -> Value {
    drop_nulls(&mut value);
    value
}

fn drop_nulls(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.retain(|_, value| !value.is_null());
            fields.values_mut().for_each(drop_nulls);
        }
        Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        _ => {}
    }
}

/// The first of `values` that fit in `room` characters, and then a count of the rest.
pub fn within(values: impl ExactSizeIterator<Item = Value>, room: usize) -> Vec<Value> {
    let (count, mut taken) = (values.len(), 0);
    let fits = |(place, value): &(usize, Value)| {
        taken += size_of(value);
        *place == 0 || taken <= room
    };
    let mut kept: Vec<_> = values
        .enumerate()
        .take_while(fits)
        .map(|(_, value)| value)
        .collect();
    if kept.len() < count {
        kept.push(format!("… and {} more", count - kept.len()).into());
    }
    kept
}

/// The characters that a value takes in a result.
pub fn size_of(value: &Value) -> usize {
    serde_json::to_string(value).map_or(0, |json| json.chars().count()) + 1
}

/// As much of `text`, from the byte `offset`, as takes `room` characters in JSON, and where the
/// rest begins.
pub fn piece(text: &str, offset: usize, room: usize) -> Result<(&str, Option<usize>)> {
    let rest = text.get(offset..).ok_or(Code::BadCursor)?;
    let mut taken = 0;
    let overflow = rest.char_indices().skip(1).find(|(_, c)| {
        taken += match c {
            '"' | '\\' | '\n' | '\t' | '\r' => 2,
            _ if c.is_control() => 6,
            _ => 1,
        };
        taken >= room
    });
    let Some((fits, _)) = overflow.and_then(|(end, _)| rest.split_at_checked(end)) else {
        return Ok((rest, None));
    };
    // Between words where one is near, so that no link is cut in two.
    let between_words = fits
        .split_inclusive(char::is_whitespace)
        .next_back()
        .and_then(|last| fits.strip_suffix(last));
    let piece = between_words
        .filter(|piece| piece.len() > fits.len() / 2)
        .unwrap_or(fits);
    Ok((piece, Some(offset + piece.len())))
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![
            proptest_config(
                ProptestConfig {
                    rng_seed: proptest::test_runner::RngSeed::Fixed(3),
                    failure_persistence: None,
                    ..Default::default()
                }
            )
        ]

        #[test]
        fn pieces_fit_and_add_up_to_the_text(text in "[a-z \"\n日🙂]{0,300}", room in 1..80usize) {
            let (mut joined, mut next) = (String::new(), Some(0));
            while let Some(offset) = next {
                let (part, rest) = piece(&text, offset, room).unwrap();
                prop_assert!(size_of(&part.into()) <= room + 5);
                joined += part;
                next = rest;
            }
            prop_assert_eq!(joined, text);
        }
    }
}
