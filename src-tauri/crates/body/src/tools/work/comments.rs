//! An issue's comments, kept in memory while an agent pages through them, so that no page fetches them all again.

use super::locate::Desk;
use super::tracker::first_pages;
use super::{Comment, Item};
use crate::clock::Deadline;
use parking_lot::Mutex;
use std::collections::VecDeque;
use std::sync::Arc;
use vestibule_protocol::{Code, Result, Timestamp};

/// Of 100 comments each.
const MAX_PAGES: usize = 25;
const KEPT_SECONDS: u32 = 600;
const MAX_KEPT_BYTES: usize = 16 * 1024 * 1024;
/// Of a longer discussion, the part from the cursor on is kept.
const MAX_STRETCH_BYTES: usize = MAX_KEPT_BYTES / 2;

/// Consecutive comments of an issue, oldest first.
#[derive(Default)]
pub struct Stretch {
    pub comments: Vec<Comment>,
    /// The id of the comment after these.
    pub next: Option<String>,
    /// Of the whole issue. `None` if they were not read.
    pub count: Option<usize>,
    pub unreadable: usize,
    /// Why these are not all of the issue's.
    pub incomplete: Option<&'static str>,
    begins_at_first: bool,
    bytes: usize,
}

impl Stretch {
    pub fn too_slow() -> Self {
        let why = "The provider was too slow to give the comments. Try again later, or open the link.";
        Self { incomplete: Some(why), ..Self::default() }
    }
}

/// Oldest first.
#[derive(Default)]
pub struct RecentComments(Mutex<VecDeque<Kept>>);

struct Kept {
    account: String,
    issue: String,
    /// A new comment changes the issue's time.
    updated: Option<Timestamp>,
    until: Deadline,
    stretch: Arc<Stretch>,
}

impl RecentComments {
    /// What an earlier page left, if the issue has not changed since and it has the comment `from`, or the first.
    pub fn find(&self, desk: &Desk<'_>, item: &Item, from: Option<&str>) -> Option<Arc<Stretch>> {
        let mut all = self.0.lock();
        all.retain(|kept| !kept.until.passed());
        let of_item = |kept: &&Kept| {
            (&kept.account, &kept.issue, kept.updated) == (&desk.session.account.key, &item.id, item.updated)
        };
        let has_start = |kept: &&Kept| match from {
            Some(id) => kept.stretch.comments.iter().any(|comment| comment.id == id),
            None => kept.stretch.begins_at_first,
        };
        all.iter().filter(of_item).rfind(has_start).map(|kept| kept.stretch.clone())
    }

    pub fn keep(&self, desk: &Desk<'_>, item: &Item, stretch: Arc<Stretch>) {
        let (mut all, account) = (self.0.lock(), desk.session.account.key.clone());
        all.retain(|kept| !Arc::ptr_eq(&kept.stretch, &stretch));
        all.push_back(Kept {
            account,
            issue: item.id.clone(),
            updated: item.updated,
            until: Deadline::after(KEPT_SECONDS),
            stretch,
        });
        while all.iter().map(|kept| kept.stretch.bytes).sum::<usize>() > MAX_KEPT_BYTES {
            all.pop_front();
        }
    }

    pub fn forget(&self, account_key: &str) {
        self.0.lock().retain(|kept| kept.account != account_key);
    }
}

/// From the comment `from`, or the first.
pub async fn fetch(desk: &Desk<'_>, item: &Item, from: Option<&str>) -> Result<Arc<Stretch>> {
    let page = first_pages(MAX_PAGES, |page| desk.tracker.comments(desk.session, item, page)).await?;
    let (mut comments, mut bytes) = (page.items, 1024);
    if desk.tracker.lists_newest_comment_first() {
        comments.reverse();
    }
    // One without a time keeps its place.
    if comments.iter().all(|comment| comment.created.is_some()) {
        comments.sort_by_key(|comment| comment.created);
    }
    let (count, position) = (comments.len(), |id| comments.iter().position(|comment| comment.id == id));
    let first = from.map_or(Some(0), position).ok_or(Code::BadCursor)?;
    comments.drain(..first);
    let fits = |comment: &&Comment| {
        bytes += 256 + comment.body.len();
        bytes <= MAX_STRETCH_BYTES
    };
    let end = comments.iter().take_while(fits).count().max(1);
    let next = comments.get(end).map(|comment| comment.id.clone());
    comments.truncate(end);
    let incomplete = page.next.map(|_| "The issue has more comments than Vestibule reads. Open its link.");
    let (count, unreadable) = (Some(count), page.unreadable);
    Ok(Arc::new(Stretch { comments, next, count, unreadable, incomplete, begins_at_first: first == 0, bytes }))
}
