//! An issue's comments, kept in memory while an agent pages through them, so that no page fetches
//! them all again.

use crate::locate::TrackerAccount;
use crate::tracker::first_pages;
use crate::{Comment, Item};
use parking_lot::Mutex;
use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use vestibule_protocol::{Code, Result, Timestamp};
use vestibule_support::clock::Deadline;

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
        let why =
            "The provider was too slow to give the comments. Try again later, or open the link.";
        Self {
            incomplete: Some(why),
            ..Self::default()
        }
    }
}

/// Oldest first. All accounts share it, so that one limit holds however many they are.
static KEPT: Mutex<VecDeque<Kept>> = Mutex::new(VecDeque::new());

/// One account's part of what is kept. It goes when this is dropped, as at a disconnect.
pub struct RecentComments {
    owner: u64,
}

impl Default for RecentComments {
    fn default() -> Self {
        static NEXT_OWNER: AtomicU64 = AtomicU64::new(0);
        Self {
            owner: NEXT_OWNER.fetch_add(1, Ordering::Relaxed),
        }
    }
}

impl Drop for RecentComments {
    fn drop(&mut self) {
        KEPT.lock().retain(|kept| kept.owner != self.owner);
    }
}

struct Kept {
    owner: u64,
    issue: String,
    /// A new comment changes the issue's time.
    updated: Option<Timestamp>,
    until: Deadline,
    stretch: Arc<Stretch>,
}

impl RecentComments {
    /// What an earlier page left, if the issue has not changed since and it has the comment `from`,
    /// or the first.
    pub fn find(&self, item: &Item, from: Option<&str>) -> Option<Arc<Stretch>> {
        let mut all = KEPT.lock();
        all.retain(|kept| !kept.until.passed());
        let of_item = |kept: &&Kept| {
            (kept.owner, &kept.issue, kept.updated) == (self.owner, &item.id, item.updated)
        };
        let has_start = |kept: &&Kept| match from {
            Some(id) => kept.stretch.comments.iter().any(|comment| comment.id == id),
            None => kept.stretch.begins_at_first,
        };
        all.iter()
            .filter(of_item)
            .rfind(has_start)
            .map(|kept| kept.stretch.clone())
    }

    pub fn keep(&self, item: &Item, stretch: Arc<Stretch>) {
        let mut all = KEPT.lock();
        all.retain(|kept| !Arc::ptr_eq(&kept.stretch, &stretch));
        all.push_back(Kept {
            owner: self.owner,
            issue: item.id.clone(),
            updated: item.updated,
            until: Deadline::after(KEPT_SECONDS),
            stretch,
        });
        while all.iter().map(|kept| kept.stretch.bytes).sum::<usize>() > MAX_KEPT_BYTES {
            all.pop_front();
        }
    }
}

/// From the comment `from`, or the first.
pub async fn fetch(
    tracker_account: &TrackerAccount<'_>,
    item: &Item,
    from: Option<&str>,
) -> Result<Arc<Stretch>> {
    let page = first_pages(MAX_PAGES, |page| {
        tracker_account
            .tracker
            .comments(tracker_account.reader, item, page)
    })
    .await?;
    let (mut comments, mut bytes) = (page.items, 1024);
    if tracker_account.tracker.lists_newest_comment_first() {
        comments.reverse();
    }
    // One without a time keeps its place.
    if comments.iter().all(|comment| comment.created.is_some()) {
        comments.sort_by_key(|comment| comment.created);
    }
    let (count, position) = (comments.len(), |id| {
        comments.iter().position(|comment| comment.id == id)
    });
    let first = from.map_or(Some(0), position).ok_or(Code::BadCursor)?;
    comments.drain(..first);
    let fits = |comment: &&Comment| {
        bytes += 256 + comment.body.len();
        bytes <= MAX_STRETCH_BYTES
    };
    let end = comments.iter().take_while(fits).count().max(1);
    let next = comments.get(end).map(|comment| comment.id.clone());
    comments.truncate(end);
    let incomplete = page
        .next
        .map(|_| "The issue has more comments than Vestibule reads. Open its link.");
    let (count, unreadable) = (Some(count), page.unreadable);
    Ok(Arc::new(Stretch {
        comments,
        next,
        count,
        unreadable,
        incomplete,
        begins_at_first: first == 0,
        bytes,
    }))
}
