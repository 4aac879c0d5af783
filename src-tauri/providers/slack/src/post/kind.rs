//! A message as a kind of write. Slack has no drafts, so it is really sent.

use super::{Audience, Post, propose, receipt};
use crate::api::API;
use crate::channels::{self, Channel};
use crate::links::{self, Place, is_ts};
use crate::{markup, messages};
use async_trait::async_trait;
use serde_json::{Value, json};
use vestibule_custody::{ApiRequest, ConnectedAccount, Reader, Response, WriteError};
use vestibule_ledger::{Attempt, Finding, Needs, Proposal, WriteKind};
use vestibule_protocol::{
    Changes, Code, EditableField, Grant, Mark, Result, Sheet, SheetField, Warning, shorten,
};
use vestibule_toolkit::paging::without_nulls;
use vestibule_toolkit::text::line;

impl Audience {
    fn in_words(&self) -> String {
        let members = self
            .members
            .map(|count| format!(" Members: {count}."))
            .unwrap_or_default();
        match self.grant {
            Grant::SlackDirect => format!("A direct message with {}.", self.name),
            Grant::SlackPrivate => format!("Private: only its members can read it.{members}"),
            _ if self.spans_workspaces => {
                format!("Public: everyone in several workspaces can read it.{members}")
            }
            _ => format!("Public: everyone in the workspace can read it.{members}"),
        }
    }

    fn outsiders(&self) -> (String, Vec<Mark>) {
        match (self.has_outsiders, self.grant) {
            (true, _) => (
                "People from outside your workspace are in it".to_owned(),
                vec![Mark::loud("Outside")],
            ),
            (false, _) if self.is_one_to_one => ("None".to_owned(), Vec::new()),
            (false, _) => (
                "No other organisation. Guests are not checked".to_owned(),
                Vec::new(),
            ),
        }
    }
}

impl Post {
    async fn present_channel(&self, reader: &Reader) -> Result<Channel> {
        let channel = channels::by_id(reader, &self.channel)
            .await?
            .filter(|it| !it.is_archived);
        channel.ok_or_else(|| {
            Code::TargetChanged
                .saying("The channel is gone or archived, so nothing was sent. Choose another.")
        })
    }
}

#[async_trait]
impl WriteKind for Post {
    fn sheet(&self) -> Sheet {
        let (what, intent) = match self.thread {
            Some(_) => ("Reply in", "send a reply in Slack, as you"),
            None => ("Message to", "send a message in Slack, as you"),
        };
        let summary = format!(
            "{what} {}: {}",
            self.place_in_words(),
            shorten(&line(&self.text), 80)
        );
        Sheet {
            title: summary.clone(),
            verb: "Send".to_owned(),
            intent: intent.to_owned(),
            summary,
            fields: vec![
                SheetField {
                    link: Some(links::to_channel(&self.host, &self.channel)),
                    ..SheetField::new("Channel", self.place_in_words())
                },
                SheetField::new("Audience", self.audience.in_words()),
                SheetField::list("Outsiders", [self.audience.outsiders()]),
            ],
            text: Some(self.text.clone()),
            editable: vec![EditableField::long_text(&self.text)],
            ..Sheet::default()
        }
    }

    fn needs(&self) -> Needs<'_> {
        let is_needed = self.audience.grant != Grant::SlackRead || self.thread.is_some();
        Needs {
            to_write: Grant::SlackPost,
            to_read: is_needed.then_some(self.audience.grant),
            project: None,
            channel: Some([&self.audience.name, &self.channel]),
        }
    }

    fn essence(&self) -> Value {
        json!([self.channel, self.thread, self.text])
    }

    fn quotes_others(&self) -> bool {
        true
    }

    fn warning(&self, private_read: Option<&str>) -> Option<Warning> {
        let text = match private_read {
            Some(read) => format!(
                "People from OUTSIDE can read this, and the agent has just read {read}. Check that \
                 nothing private is in the text."
            ),
            None => "People from outside your workspace can read this.".to_owned(),
        };
        self.audience.has_outsiders.then(|| Warning {
            severe: private_read.is_some(),
            text,
        })
    }

    async fn resolve_again(&self, reader: &Reader, changes: &Changes) -> Result<Proposal> {
        let text = changes
            .get("body")
            .map_or_else(|| self.text.clone(), |text| text.to_text());
        let place = Place {
            message: self.answers.clone(),
            thread: self.thread.clone(),
            ..Place::default()
        };
        propose(reader, &self.present_channel(reader).await?, &place, &text).await
    }

    async fn check_target(&self, reader: &Reader) -> Result<Vec<String>> {
        let now = Audience::of(reader, &self.present_channel(reader).await?).await?;
        if now.grant != self.audience.grant || now.has_outsiders && !self.audience.has_outsiders {
            return Err(Code::TargetChanged
                .saying("Who can read the channel has changed, so nothing was sent. Ask afresh."));
        }
        // Slack would take a reply to a deleted message as a post to the whole channel.
        if let Some(thread) = &self.thread
            && messages::one(reader, &self.channel, thread, None)
                .await?
                .is_none_or(|it| it.is_deleted())
        {
            return Err(Code::TargetChanged.saying(
                "The thread's first message was deleted, so \
                nothing was sent. Read the channel again.",
            ));
        }
        Ok(Vec::new())
    }

    /// In a rich-text block nothing is markup. `text` is only for notifications and search.
    async fn request(&self, _: &Reader, marker: &str) -> Result<ApiRequest> {
        let section =
            json!({"type": "rich_text_section", "elements": [{"type": "text", "text": self.text}]});
        let post = json!({
            "channel": self.channel,
            "thread_ts": self.thread,
            "blocks": [{"type": "rich_text", "block_id": marker, "elements": [section]}],
            "text": markup::escape(&self.text),
            "mrkdwn": false,
            "link_names": false,
            "unfurl_links": false,
            "unfurl_media": false,
        });
        Ok(ApiRequest::post(API, &["chat.postMessage"])?.json_with_charset(&without_nulls(post)))
    }

    async fn written_id(&self, _: &Reader, response: &Response) -> Result<String, WriteError> {
        let answer: Value = response.json().unwrap_or_default();
        answer["ts"]
            .as_str()
            .filter(|ts| is_ts(ts))
            .map(str::to_owned)
            .ok_or(WriteError::Unknown)
    }

    async fn find(&self, reader: &Reader, attempt: &Attempt) -> Result<Finding> {
        receipt::find(self, reader, attempt).await
    }

    fn where_to_look(&self, _: &ConnectedAccount) -> String {
        match &self.thread {
            Some(ts) => links::to_message(&self.host, &self.channel, ts, None),
            None => links::to_channel(&self.host, &self.channel),
        }
    }
}
