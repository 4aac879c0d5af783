//! A new issue, an update or a comment, as a kind of write.

use crate::{PROJECT_ID, Tracker, propose, receipt};
use async_trait::async_trait;
use serde_json::{Value, json};
use vestibule_custody::{ApiRequest, ConnectedAccount, Reader, Response, WriteError};
use vestibule_ledger::{Attempt, Finding, Needs, Proposal, WriteKind};
use vestibule_protocol::{
    Changes, Grant, Result, Sheet, Warning, WorkAction, WorkFields, WorkWrite, Write,
};

struct IssueWrite<'a> {
    tracker: &'a dyn Tracker,
    write: &'a WorkWrite,
}

pub fn issue_write<'a>(
    tracker: &'a dyn Tracker,
    proposal: &'a Proposal,
) -> Option<Box<dyn WriteKind + 'a>> {
    let Write::Work(write) = &proposal.write else {
        return None;
    };
    Some(Box::new(IssueWrite { tracker, write }))
}

#[async_trait]
impl WriteKind for IssueWrite<'_> {
    fn sheet(&self) -> Sheet {
        self.write.sheet()
    }

    fn needs(&self) -> Needs<'_> {
        // The receipt shows the agent the issue's title.
        let to_read = self.write.item.is_some().then_some(Grant::WorkRead);
        Needs {
            to_write: Grant::WorkWrite,
            to_read,
            project: Some(&self.write.project),
            channel: None,
        }
    }

    fn essence(&self) -> Value {
        let WorkWrite {
            action,
            resolved,
            item,
            after,
            ..
        } = self.write;
        json!([
            action,
            resolved.get(PROJECT_ID),
            item.as_ref().map(|item| &item.id),
            after
        ])
    }

    fn updated_fields(&self) -> Option<Vec<&'static str>> {
        let WorkFields {
            title,
            body,
            status,
            labels,
            assignee,
            priority,
            due,
            ..
        } = &self.write.after;
        let set = [
            title.as_ref().map(|_| "title"),
            body.as_ref().map(|_| "body"),
            status.map(|_| "status"),
            labels.as_ref().map(|_| "labels"),
            assignee.as_ref().map(|_| "assignee"),
            priority.map(|_| "priority"),
            due.as_ref().map(|_| "due"),
        ];
        (self.write.action == WorkAction::Update).then(|| set.into_iter().flatten().collect())
    }

    fn quotes_others(&self) -> bool {
        self.write.item.is_some()
    }

    fn warning(&self, private_read: Option<&str>) -> Option<Warning> {
        let text = match private_read {
            Some(read) => format!(
                "This repository is PUBLIC, and the agent has just read {read}. Check that nothing \
                 private is in the text."
            ),
            None => "This repository is public: anyone can read what is written.".to_owned(),
        };
        self.write.public.then(|| Warning {
            severe: private_read.is_some(),
            text,
        })
    }

    async fn resolve_again(&self, reader: &Reader, changes: &Changes) -> Result<Proposal> {
        propose::resolve_again(self.tracker, reader, self.write, changes).await
    }

    async fn check_target(&self, reader: &Reader) -> Result<Vec<String>> {
        receipt::check_target(self.tracker, reader, self.write).await
    }

    async fn request(&self, reader: &Reader, _marker: &str) -> Result<ApiRequest> {
        self.tracker.request(reader, self.write).await
    }

    async fn written_id(&self, reader: &Reader, response: &Response) -> Result<String, WriteError> {
        self.tracker.written_id(reader, self.write, response).await
    }

    async fn find(&self, reader: &Reader, attempt: &Attempt) -> Result<Finding> {
        receipt::find(self.tracker, reader, self.write, attempt).await
    }

    fn where_to_look(&self, _: &ConnectedAccount) -> String {
        self.write.item.as_ref().map_or_else(
            || self.tracker.issues_link(self.write),
            |item| item.link.clone(),
        )
    }
}
