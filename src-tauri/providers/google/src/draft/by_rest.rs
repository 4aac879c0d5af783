//! Saving a draft by REST, which takes our own MIME message with a marker in it.

use super::saving::{Comparison, Saving, Verdict};
use crate::api::{Format, decode};
use crate::rest::gmail;
use async_trait::async_trait;
use vestibule_custody::{ApiRequest, Reader, Response, WriteError};
use vestibule_mail::{Headers, MARKER_HEADER, Outgoing};
use vestibule_protocol::{DraftWrite, Result};

pub struct ByRest;

fn outgoing(draft: &DraftWrite) -> Outgoing {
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

#[async_trait]
impl Saving for ByRest {
    async fn request(&self, _: &Reader, draft: &DraftWrite, marker: &str) -> Result<ApiRequest> {
        let thread = draft.reply.as_ref().map(|reply| reply.thread.as_str());
        gmail::create_draft(&vestibule_mail::compose(&outgoing(draft), marker), thread)
    }

    async fn saved_id(&self, reader: &Reader, response: &Response) -> Result<String, WriteError> {
        gmail::created_draft(reader, response).ok_or(WriteError::Unknown)
    }

    async fn compare(&self, reader: &Reader, draft: &DraftWrite, id: &str) -> Result<Comparison> {
        let stored = gmail::draft(reader, id, Format::Raw).await?;
        let comparison = Comparison {
            differences: vestibule_mail::differences(&outgoing(draft), &decode(&stored.raw)?),
            thread: stored.thread_id,
            allowed_for: Vec::new(),
        };
        Ok(comparison.in_thread(draft))
    }

    async fn judge(
        &self,
        reader: &Reader,
        draft: &DraftWrite,
        marker: &str,
        id: &str,
    ) -> Result<Verdict> {
        let head = gmail::draft(reader, id, Format::Metadata).await?;
        let header = |name| head.payload.header(name);
        if [MARKER_HEADER, "Message-ID"]
            .into_iter()
            .filter_map(header)
            .any(|it| it.contains(marker))
        {
            return Ok(Verdict::Ours(head.thread_id));
        }
        let subject = Headers::from_pairs(header("Subject").map(|it| ("Subject", it))).subject;
        if !subject
            .split_whitespace()
            .eq(draft.subject.split_whitespace())
        {
            return Ok(Verdict::Other);
        }
        Ok(match self.compare(reader, draft, id).await? {
            same if same.differences.is_empty() => Verdict::Alike(same.thread),
            _ => Verdict::Other,
        })
    }
}
