//! Finding a saved draft again. Gmail replaces the Message-ID and its search lags, so a draft whose
//! id was lost is looked for by listing all drafts and reading each new one.

use super::by_mcp::ByMcp;
use super::by_rest::ByRest;
use super::saving::{Saving, Verdict};
use crate::{links, route};
use futures::future::join_all;
use std::collections::HashSet;
use vestibule_custody::Reader;
use vestibule_ledger::{Attempt, Finding};
use vestibule_protocol::{ApiRoute, Code, DraftWrite, Result};

const MAX_LISTING_PAGES: usize = 10;
/// Each costs 20 quota units. Those that are ruled out stay so, and the next look goes on from
/// there.
const MAX_READ_PER_LOOK: usize = 25;

/// Each route can write and compare only a draft that was worked out for it.
pub fn saving(reader: &Reader, draft: &DraftWrite) -> Result<&'static dyn Saving> {
    match draft.route {
        route if route != reader.account().route => Err(Code::Superseded.saying(
            "The account has changed its route since this draft was asked for. If it was approved \
             before that, look in Gmail's Drafts. Otherwise the agent must ask for it anew.",
        )),
        ApiRoute::Rest => Ok(&ByRest),
        ApiRoute::Mcp => Ok(&ByMcp),
    }
}

/// The ids of the drafts, and whether those are all.
async fn list(reader: &Reader) -> Result<(Vec<String>, bool)> {
    let (mut ids, mut next) = (Vec::new(), None);
    for _ in 0..MAX_LISTING_PAGES {
        let page = route::reads(reader).drafts(next).await?;
        ids.extend(page.items);
        next = page.next;
        if next.is_none() {
            break;
        }
    }
    Ok((ids, next.is_none()))
}

pub async fn existing(reader: &Reader) -> Result<Vec<String>> {
    match list(reader).await {
        Ok((ids, _)) => Ok(ids),
        // The draft-only scope can write without being able to look.
        Err(problem) if problem.error == Code::ScopeMissing => Ok(Vec::new()),
        Err(problem) => Err(problem),
    }
}

pub async fn find(reader: &Reader, draft: &DraftWrite, attempt: &Attempt) -> Result<Finding> {
    let Some(id) = &attempt.id else {
        return look_for(reader, draft, attempt).await;
    };
    read_back(reader, draft, id)
        .await
        .map_err(|problem| match problem.error {
            Code::NotFound => Code::NotFound.saying(
                "Gmail saved the draft, but it is gone: it may have been sent or deleted. \
                Check Gmail.",
            ),
            _ => problem,
        })
}

async fn read_back(reader: &Reader, draft: &DraftWrite, id: &str) -> Result<Finding> {
    let comparison = saving(reader, draft)?.compare(reader, draft, id).await?;
    let owned = |names: Vec<&str>| names.into_iter().map(str::to_owned).collect();
    Ok(Finding::Found {
        id: id.to_owned(),
        link: Some(link(reader, draft, &comparison.thread)),
        differences: owned(comparison.differences),
        allowed_for: owned(comparison.allowed_for),
    })
}

fn link(reader: &Reader, draft: &DraftWrite, thread: &str) -> String {
    if draft.reply.is_some() {
        links::thread(reader.account(), thread)
    } else {
        links::drafts(reader.account())
    }
}

async fn look_for(reader: &Reader, draft: &DraftWrite, attempt: &Attempt) -> Result<Finding> {
    let saving = saving(reader, draft)?;
    let (mut ids, listed_all) = list(reader).await?;
    let ruled_out: HashSet<_> = attempt.ruled_out.iter().collect();
    ids.retain(|id| !ruled_out.contains(id));
    let saw_all = listed_all && ids.len() <= MAX_READ_PER_LOOK;
    ids.truncate(MAX_READ_PER_LOOK);
    let judging = ids
        .iter()
        .map(|id| saving.judge(reader, draft, &attempt.marker, id));
    let verdicts = join_all(judging.collect::<Vec<_>>()).await;
    let (mut ours, mut candidates, mut ruled_out) = (Vec::new(), Vec::new(), Vec::new());
    for (id, verdict) in ids.into_iter().zip(verdicts) {
        match verdict {
            Ok(Verdict::Ours(thread)) => ours.push((id, link(reader, draft, &thread))),
            Ok(Verdict::Alike(thread)) => {
                candidates.push(link(reader, draft, &thread));
                ruled_out.push(id);
            }
            Ok(Verdict::Other) => ruled_out.push(id),
            // Far larger than anything that we write.
            Err(problem) if problem.error == Code::TooLarge => ruled_out.push(id),
            // Deleted since it was listed, or not there yet.
            Err(problem) if problem.error == Code::NotFound => {}
            Err(problem) => return Err(problem),
        }
    }
    if let (true, [(id, _)]) = (saw_all, ours.as_slice()) {
        return read_back(reader, draft, id).await;
    }
    // Without a marker they are only alike.
    candidates.extend(
        ours.into_iter()
            .map(|(_, link)| link)
            .filter(|_| draft.route == ApiRoute::Mcp),
    );
    Ok(Finding::NotFound {
        candidates,
        ruled_out,
    })
}
