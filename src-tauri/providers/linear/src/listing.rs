//! Listing issues. Linear filters by one type of state at a time, so a list of several is merged
//! here. Without that filter, an old team's few open issues would be spread over pages of closed
//! ones.

use crate::shapes::Issue;
use crate::{Linear, status};
use futures::future::join_all;
use serde::{Deserialize, Serialize};
use serde_json::json;
use vestibule_custody::Reader;
use vestibule_protocol::{Code, Result, WorkStatus};
use vestibule_toolkit::paging::Page;
use vestibule_work::{Filter, Item, Listed};

const MAX_SEARCH_PAGES: u32 = 3;
const SEARCH_CUT_SHORT: &str =
    "Linear's search is loose, and only its first matches are read. Try rarer words.";

/// Where one type's list goes on: the type, Linear's cursor, and how many issues of that page were
/// given already.
#[derive(Clone, Serialize, Deserialize)]
struct Strand(Option<String>, Option<String>, usize);

/// A search claims to have more for ever, so the pages are counted too.
type Token = (u32, Vec<Strand>);

impl Linear {
    pub(super) async fn list(
        &self,
        reader: &Reader,
        filter: &Filter<'_>,
        token: Option<String>,
    ) -> Result<Listed<Item>> {
        let (pages_read, strands): Token = match token {
            Some(token) => serde_json::from_str(&token).map_err(|_| Code::BadCursor)?,
            None => (0, first_strands(filter)),
        };
        let pages = strands
            .iter()
            .map(|Strand(kind, cursor, _)| self.list_kind(reader, filter, kind, cursor));
        let pages = join_all(pages.collect::<Vec<_>>()).await;
        // Of several failures, one that names a wait says most.
        if let Some(problem) = pages
            .iter()
            .filter_map(|page| page.as_ref().err())
            .max_by_key(|it| it.retry_after)
        {
            return Err(problem.clone());
        }
        let pages = pages.into_iter().flatten().collect();
        let (mut page, strands) = merge(strands, pages);
        let is_cut =
            filter.text.is_some() && pages_read + 1 >= MAX_SEARCH_PAGES && !strands.is_empty();
        page.next =
            (!strands.is_empty() && !is_cut).then(|| json!([pages_read + 1, strands]).to_string());
        Ok(Listed {
            page,
            incomplete: is_cut.then_some(SEARCH_CUT_SHORT),
        })
    }

    async fn list_kind(
        &self,
        reader: &Reader,
        filter: &Filter<'_>,
        kind: &Option<String>,
        cursor: &Option<String>,
    ) -> Result<Page<Item>> {
        let arguments = json!({
            "team": filter.project.map(|team| &team.id),
            "assignee": filter.assignee.map(|person| person.id.as_str()).or(
                filter.project.is_none().then_some("me")
            ),
            "state": kind,
            "label": filter.label,
            "query": filter.text,
            "orderBy": "updatedAt",
            // Linear includes archived and deleted issues unless it is told not to.
            "includeArchived": false,
        });
        Ok(self
            .page::<Issue>(reader, "list_issues", arguments, cursor.clone())
            .await?
            .map(Item::from))
    }
}

fn first_strands(filter: &Filter) -> Vec<Strand> {
    let kinds = status::kinds(filter.statuses);
    // A search's matches are few, and come in an order of their own.
    if filter.statuses == WorkStatus::ALL || (filter.text.is_some() && kinds.len() > 1) {
        return vec![Strand(None, None, 0)];
    }
    kinds
        .into_iter()
        .map(|kind| Strand(Some(kind.to_owned()), None, 0))
        .collect()
}

/// Gives the issues that no later page can come before, and where each strand goes on.
fn merge(strands: Vec<Strand>, pages: Vec<Page<Item>>) -> (Page<Item>, Vec<Strand>) {
    let reach = |page: &Page<Item>| {
        page.items
            .last()
            .filter(|_| page.next.is_some())
            .and_then(|last| last.updated)
    };
    let oldest_safe = pages.iter().filter_map(reach).max();
    let (mut merged, mut going_on) = (
        Page {
            items: Vec::new(),
            next: None,
            unreadable: 0,
        },
        Vec::new(),
    );
    for (Strand(kind, cursor, given), page) in strands.into_iter().zip(pages) {
        let is_safe = |item: &&Item| {
            reach(&page) == oldest_safe || item.updated.is_none() || item.updated >= oldest_safe
        };
        let end = given + page.items.iter().skip(given).take_while(is_safe).count();
        if end < page.items.len() {
            going_on.push(Strand(kind, cursor, end));
        } else {
            going_on.extend(page.next.map(|next| Strand(kind, Some(next), 0)));
            merged.unreadable += page.unreadable;
        }
        merged.items.extend(
            page.items
                .into_iter()
                .take(end)
                .skip(given)
                .filter(|item| !item.is_archived),
        );
    }
    merged
        .items
        .sort_by_key(|item| std::cmp::Reverse(item.updated));
    (merged, going_on)
}
