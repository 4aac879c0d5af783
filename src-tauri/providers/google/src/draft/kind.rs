//! A Gmail draft as a kind of write.

use super::{edit, save, source_id};
use crate::links;
use async_trait::async_trait;
use serde_json::{Value, json};
use std::collections::BTreeSet;
use vestibule_custody::{ApiRequest, ConnectedAccount, Reader, Response, WriteError};
use vestibule_ledger::{Attempt, Finding, Needs, Proposal, WriteKind};
use vestibule_protocol::{Changes, DraftWrite, Grant, Mailbox, Result, Sheet};

struct Draft<'a> {
    write: &'a DraftWrite,
    proposal: &'a Proposal,
}

pub fn kind(proposal: &Proposal) -> Option<Box<dyn WriteKind + '_>> {
    Some(Box::new(Draft {
        write: super::of(&proposal.write).ok()?,
        proposal,
    }))
}

#[async_trait]
impl WriteKind for Draft<'_> {
    fn sheet(&self) -> Sheet {
        self.write.sheet(&self.proposal.new_recipients)
    }

    fn needs(&self) -> Needs<'_> {
        Needs {
            to_write: Grant::MailDraft,
            to_read: self.write.forwards.as_ref().map(|_| Grant::MailRead),
            project: None,
            channel: None,
        }
    }

    /// Without the signature and what follows it, which change with the account's options.
    fn essence(&self) -> Value {
        let DraftWrite {
            to,
            cc,
            subject,
            body,
            signature,
            ..
        } = self.write;
        let addresses = |people: &[Mailbox]| {
            people
                .iter()
                .map(|it| it.address.to_lowercase())
                .collect::<BTreeSet<_>>()
        };
        let own_text = signature
            .as_ref()
            .and_then(|it| body.get(..it.place.start))
            .unwrap_or(body);
        json!([
            addresses(to),
            addresses(cc),
            subject,
            own_text.trim(),
            source_id(self.write)
        ])
    }

    fn can_be_revised(&self) -> bool {
        true
    }

    fn quotes_others(&self) -> bool {
        self.answers().is_some()
    }

    fn answers(&self) -> Option<&str> {
        source_id(self.write)
    }

    fn attachments_left_behind(&self) -> &[String] {
        &self.write.remarks.left_behind
    }

    async fn resolve_again(&self, reader: &Reader, changes: &Changes) -> Result<Proposal> {
        edit::apply(reader, self.proposal, changes).await
    }

    async fn check_target(&self, reader: &Reader) -> Result<Vec<String>> {
        save::saving(reader, self.write)?;
        save::existing(reader).await
    }

    async fn request(&self, reader: &Reader, marker: &str) -> Result<ApiRequest> {
        save::saving(reader, self.write)?
            .request(reader, self.write, marker)
            .await
    }

    async fn written_id(&self, reader: &Reader, response: &Response) -> Result<String, WriteError> {
        let saving = save::saving(reader, self.write).map_err(|_| WriteError::Unknown)?;
        saving.saved_id(reader, response).await
    }

    async fn find(&self, reader: &Reader, attempt: &Attempt) -> Result<Finding> {
        save::find(reader, self.write, attempt).await
    }

    fn where_to_look(&self, account: &ConnectedAccount) -> String {
        links::drafts(account)
    }
}
