//! Saving a draft by Gmail's MCP server, which composes the message itself and keeps no marker.

use super::google_changes::{Changes, compare_html, compare_text};
use super::saving::{Comparison, Saving, Verdict};
use crate::mcp::{GMAIL, gmail};
use async_trait::async_trait;
use std::collections::BTreeSet;
use vestibule_custody::{ApiRequest, Reader, Response, WriteError};
use vestibule_mail::parse_recipient;
use vestibule_protocol::{DraftWrite, Mailbox, Result};

pub struct ByMcp;

#[async_trait]
impl Saving for ByMcp {
    async fn request(&self, reader: &Reader, draft: &DraftWrite, _: &str) -> Result<ApiRequest> {
        gmail::create_draft(reader, draft).await
    }

    async fn saved_id(&self, reader: &Reader, response: &Response) -> Result<String, WriteError> {
        let saved = GMAIL.result_of_call(reader, response).await?;
        saved["id"]
            .as_str()
            .filter(|id| !id.is_empty())
            .map(str::to_owned)
            .ok_or(WriteError::Unknown)
    }

    async fn compare(&self, reader: &Reader, draft: &DraftWrite, id: &str) -> Result<Comparison> {
        let stored = gmail::draft(reader, id).await?;
        let (text, html, is_reply) = (
            &stored.plaintext_body,
            &stored.html_body,
            draft.reply.is_some(),
        );
        // A reply may be stored as HTML only.
        let in_text = match text.is_empty() && !html.is_empty() {
            true => Some(Changes::default()),
            false => compare_text(&draft.body, text, is_reply),
        };
        let in_html = match html.is_empty() {
            true => Some(Changes::default()),
            false => compare_html(&draft.body, html, is_reply),
        };
        let same = [
            (
                "from",
                are_same(
                    std::slice::from_ref(&draft.from),
                    std::slice::from_ref(&stored.sender),
                ),
            ),
            ("to", are_same(&draft.to, &stored.to_recipients)),
            ("cc", are_same(&draft.cc, &stored.cc_recipients)),
            ("bcc", stored.bcc_recipients.is_empty()),
            (
                "subject",
                stored
                    .subject
                    .split_whitespace()
                    .eq(draft.subject.split_whitespace()),
            ),
            ("body", in_text.is_some()),
            ("html", in_html.is_some()),
            ("attachments", stored.attachments.is_empty()),
        ];
        let (in_text, in_html) = (in_text.unwrap_or_default(), in_html.unwrap_or_default());
        let allowed_for = [
            (
                "Google's quote of the original",
                in_text.has_quote || in_html.has_quote,
            ),
            (
                "Google's redirect around links",
                in_text.wraps_links || in_html.wraps_links,
            ),
        ];
        let comparison = Comparison {
            thread: stored.thread_id,
            differences: same
                .into_iter()
                .filter_map(|(name, same)| (!same).then_some(name))
                .collect(),
            allowed_for: allowed_for
                .into_iter()
                .filter_map(|(name, seen)| seen.then_some(name))
                .collect(),
        };
        Ok(comparison.in_thread(draft))
    }

    async fn judge(
        &self,
        reader: &Reader,
        draft: &DraftWrite,
        _: &str,
        id: &str,
    ) -> Result<Verdict> {
        Ok(match self.compare(reader, draft, id).await? {
            same if same.differences.is_empty() => Verdict::Ours(same.thread),
            _ => Verdict::Other,
        })
    }
}

/// By their addresses, which is all that the server takes.
fn are_same(approved: &[Mailbox], stored: &[String]) -> bool {
    let approved: BTreeSet<_> = approved
        .iter()
        .map(|it| Some(it.address.to_lowercase()))
        .collect();
    approved
        == stored
            .iter()
            .map(|it| Some(parse_recipient(it)?.address.to_lowercase()))
            .collect()
}
