//! Saving an approved draft, and finding it again. Gmail replaces the Message-ID and its search
//! lags, so a draft whose id was lost is looked for by listing all drafts and reading the marker of
//! each new one.

use crate::links;
use crate::rest::gmail::{self, Format, Message};
use futures::future::try_join_all;
use std::collections::HashSet;
use vestibule_custody::Reader;
use vestibule_ledger::{Attempt, Finding};
use vestibule_mail::{Headers, MARKER_HEADER, Outgoing};
use vestibule_protocol::{Code, DraftWrite, Result};

const MAX_LISTING_PAGES: usize = 10;
/// Each costs 20 quota units. Those that are ruled out stay so, and the next look goes on from
/// there.
const MAX_READ_PER_LOOK: usize = 25;

pub fn outgoing(draft: &DraftWrite) -> Outgoing {
    Outgoing {
        from: draft.from.clone(),
        to: draft.to.clone(),
        cc: draft.cc.clone(),
        subject: draft.subject.clone(),
        text: draft.body.clone(),
        signature: draft.signature.clone(),
        original: draft.original,
        reply_to: draft.reply_to.clone(),
        in_reply_to: draft
            .reply
            .as_ref()
            .and_then(|reply| reply.in_reply_to.clone()),
        references: draft
            .reply
            .as_ref()
            .map(|reply| reply.references.clone())
            .unwrap_or_default(),
    }
}

/// The ids of the drafts, and whether those are all.
async fn list(reader: &Reader) -> Result<(Vec<String>, bool)> {
    let (mut ids, mut next) = (Vec::new(), None);
    for _ in 0..MAX_LISTING_PAGES {
        let page = gmail::drafts(reader, next).await?;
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
    let stored = gmail::draft(reader, id, Format::Raw).await?;
    Ok(Finding::Found {
        id: id.to_owned(),
        differences: differences(draft, &stored)?,
        link: Some(link(reader, draft, &stored)),
    })
}

fn differences(draft: &DraftWrite, stored: &Message) -> Result<Vec<String>> {
    let mut differences =
        vestibule_mail::differences(&outgoing(draft), &gmail::decode(&stored.raw)?);
    differences.extend(
        draft
            .reply
            .as_ref()
            .filter(|reply| reply.thread != stored.thread_id)
            .map(|_| "thread"),
    );
    Ok(differences.into_iter().map(str::to_owned).collect())
}

fn link(reader: &Reader, draft: &DraftWrite, stored: &Message) -> String {
    if draft.reply.is_some() {
        links::thread(reader.account(), &stored.thread_id)
    } else {
        links::drafts(reader.account())
    }
}

enum Verdict {
    Marked,
    /// Equal content without the marker, with a link to it.
    Alike(String),
    Other,
    /// Listed, but not to be read: deleted since, or not there yet.
    Missing,
}

async fn look_for(reader: &Reader, draft: &DraftWrite, attempt: &Attempt) -> Result<Finding> {
    let (mut ids, listed_all) = list(reader).await?;
    let ruled_out: HashSet<_> = attempt.ruled_out.iter().collect();
    ids.retain(|id| !ruled_out.contains(id));
    let saw_all = listed_all && ids.len() <= MAX_READ_PER_LOOK;
    ids.truncate(MAX_READ_PER_LOOK);

    let verdicts = try_join_all(
        ids.iter()
            .map(|id| judge(reader, draft, &attempt.marker, id))
            .collect::<Vec<_>>(),
    )
    .await?;
    let (mut marked, mut candidates, mut ruled_out) = (Vec::new(), Vec::new(), Vec::new());
    for (id, verdict) in ids.into_iter().zip(verdicts) {
        match verdict {
            Verdict::Marked => marked.push(id),
            Verdict::Alike(link) => {
                candidates.push(link);
                ruled_out.push(id);
            }
            Verdict::Other => ruled_out.push(id),
            Verdict::Missing => {}
        }
    }
    match marked.as_slice() {
        [id] if saw_all => read_back(reader, draft, id).await,
        _ => Ok(Finding::NotFound {
            candidates,
            ruled_out,
        }),
    }
}

async fn judge(reader: &Reader, draft: &DraftWrite, marker: &str, id: &str) -> Result<Verdict> {
    let judging = async {
        let head = gmail::draft(reader, id, Format::Metadata).await?.payload;
        if [MARKER_HEADER, "Message-ID"].iter().any(|name| {
            head.header(name)
                .is_some_and(|value| value.contains(marker))
        }) {
            return Ok(Verdict::Marked);
        }
        let subject =
            Headers::from_pairs(head.header("Subject").map(|subject| ("Subject", subject))).subject;
        if !subject
            .split_whitespace()
            .eq(draft.subject.split_whitespace())
        {
            return Ok(Verdict::Other);
        }
        let stored = gmail::draft(reader, id, Format::Raw).await?;
        Result::<_>::Ok(if differences(draft, &stored)?.is_empty() {
            Verdict::Alike(link(reader, draft, &stored))
        } else {
            Verdict::Other
        })
    };
    match judging.await {
        Err(problem) if problem.error == Code::NotFound => Ok(Verdict::Missing),
        // Far larger than anything that we write.
        Err(problem) if problem.error == Code::TooLarge => Ok(Verdict::Other),
        verdict => verdict,
    }
}
