//! A Gmail draft as a kind of write.

use super::save;
use crate::links;
use crate::rest::gmail;
use async_trait::async_trait;
use serde_json::{Value, json};
use std::collections::BTreeSet;
use vestibule_custody::{ApiRequest, ConnectedAccount, Reader, Response, WriteError};
use vestibule_ledger::{Attempt, Finding, Needs, Proposal, WriteKind};
use vestibule_protocol::{DraftWrite, Grant, Mailbox, Result, Sheet};

struct Draft<'a> {
    write: &'a DraftWrite,
    new_recipients: &'a [String],
}

pub fn kind(proposal: &Proposal) -> Option<Box<dyn WriteKind + '_>> {
    Some(Box::new(Draft {
        write: super::of(&proposal.write).ok()?,
        new_recipients: &proposal.new_recipients,
    }))
}

#[async_trait]
impl WriteKind for Draft<'_> {
    fn sheet(&self) -> Sheet {
        self.write.sheet(self.new_recipients)
    }

    fn needs(&self) -> Needs<'_> {
        Needs {
            to_write: Grant::MailDraft,
            to_read: None,
            project: None,
        }
    }

    /// Without the signature and what follows it, which change with the account's options.
    fn essence(&self) -> Value {
        let DraftWrite {
            to,
            cc,
            subject,
            body,
            reply,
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
            reply.as_ref().map(|reply| &reply.message)
        ])
    }

    fn can_be_revised(&self) -> bool {
        true
    }

    fn quotes_others(&self) -> bool {
        self.write.reply.is_some()
    }

    async fn check_target(&self, reader: &Reader) -> Result<Vec<String>> {
        save::existing(reader).await
    }

    async fn request(&self, _: &Reader, marker: &str) -> Result<ApiRequest> {
        let thread = self.write.reply.as_ref().map(|reply| reply.thread.as_str());
        gmail::create_draft(
            &vestibule_mail::compose(&save::outgoing(self.write), marker),
            thread,
        )
    }

    async fn written_id(&self, reader: &Reader, response: &Response) -> Result<String, WriteError> {
        gmail::created_draft(reader, response).ok_or(WriteError::Unknown)
    }

    async fn find(&self, reader: &Reader, attempt: &Attempt) -> Result<Finding> {
        save::find(reader, self.write, attempt).await
    }

    fn where_to_look(&self, account: &ConnectedAccount) -> String {
        links::drafts(account)
    }
}
