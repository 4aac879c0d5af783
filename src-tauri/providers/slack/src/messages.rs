//! Fetching messages, and giving them to an agent as rows.

use crate::api::{self, Paging};
use crate::channels::{self, Channel};
use crate::links::{self, time_of};
use crate::people::{self, Names};
use crate::{blocks, markup};
use futures::future::join_all;
use serde::Deserialize;
use serde_json::{Value, json};
use std::collections::BTreeSet;
use vestibule_custody::Reader;
use vestibule_custody::json::{Rows, or_default};
use vestibule_mail::{Visible, visible};
use vestibule_protocol::{Code, Grant, Result};
use vestibule_toolkit::paging::{self, Page, Row};
use vestibule_toolkit::text::line;
use vestibule_toolkit::{Context, Origin};

/// A longer text goes on in the next row.
const ROW_CHARS: usize = 6000;
const MAX_CHANNELS_NAMED: usize = 10;

#[derive(Clone, Default, Deserialize)]
pub struct Message {
    pub ts: String,
    #[serde(default, deserialize_with = "or_default")]
    pub user: Option<String>,
    /// What an app calls itself.
    #[serde(default, deserialize_with = "or_default")]
    pub username: Option<String>,
    #[serde(default, deserialize_with = "or_default")]
    pub subtype: String,
    #[serde(default, deserialize_with = "or_default")]
    pub text: String,
    #[serde(default, deserialize_with = "or_default")]
    pub blocks: Vec<Value>,
    #[serde(default, deserialize_with = "or_default")]
    pub thread_ts: Option<String>,
    #[serde(flatten)]
    pub rest: Value,
}

impl Message {
    /// What stays of a deleted message that has replies.
    pub fn is_deleted(&self) -> bool {
        self.subtype == "tombstone"
    }

    /// The first message of the thread in which this one is a reply.
    pub fn parent(&self) -> Option<&str> {
        self.thread_ts
            .as_deref()
            .filter(|thread| *thread != self.ts)
    }

    fn listed(&self, field: &str) -> impl Iterator<Item = &Value> + use<'_> {
        self.rest[field].as_array().into_iter().flatten()
    }

    /// Apps often put all that they say into attachments.
    pub fn markup(&self) -> String {
        let own = if self.blocks.is_empty() {
            self.text.clone()
        } else {
            blocks::markup(&self.blocks)
        };
        let attached = self.listed("attachments").flat_map(|attachment| {
            let fields = attachment["fields"].as_array().into_iter().flatten();
            let texts = ["pretext", "title", "text"]
                .map(|name| &attachment[name])
                .into_iter()
                .chain(fields.flat_map(|it| [&it["title"], &it["value"]]));
            let blocks = attachment["blocks"].as_array().map(|it| blocks::markup(it));
            texts
                .filter_map(|text| text.as_str().map(str::to_owned))
                .chain(blocks)
        });
        [own]
            .into_iter()
            .chain(attached)
            .filter(|text| !text.is_empty())
            .collect::<Vec<_>>()
            .join("\n")
    }

    pub fn author(&self, names: &Names) -> String {
        let named = self
            .user
            .as_ref()
            .and_then(|id| names.get(id))
            .or(self.username.as_ref());
        let of_app = self.rest["bot_profile"]["name"].as_str();
        line(
            named
                .map(String::as_str)
                .or(of_app)
                .or(self.user.as_deref())
                .unwrap_or("Unknown"),
        )
    }

    pub fn readable(&self, names: &Names) -> Visible {
        visible(&markup::readable(&self.markup(), names))
    }

    pub fn people(&self) -> Vec<String> {
        markup::mentioned(&self.markup())
            .chain(self.user.as_deref())
            .map(str::to_owned)
            .collect()
    }
}

/// Which messages of a channel are asked for.
#[derive(Clone, Copy, Default)]
pub struct Range<'a> {
    /// With a thread the oldest come first. Without one the newest do, and no replies.
    pub thread: Option<&'a str>,
    pub oldest: &'a str,
    pub latest: &'a str,
}

pub async fn page(
    reader: &Reader,
    channel: &str,
    range: Range<'_>,
    cursor: Option<String>,
) -> Result<Page<Message>> {
    #[derive(Deserialize)]
    struct Answer {
        messages: Rows<Message>,
        #[serde(default, deserialize_with = "or_default")]
        response_metadata: Paging,
    }
    let query = [
        ("channel", channel),
        ("ts", range.thread.unwrap_or_default()),
        ("oldest", range.oldest),
        ("latest", range.latest),
        ("inclusive", "true"),
        ("limit", "50"),
        ("cursor", cursor.as_deref().unwrap_or_default()),
    ];
    let method = range
        .thread
        .map_or("conversations.history", |_| "conversations.replies");
    let answer: Answer = api::get(reader, method, &query).await?;
    let mut page = Page::of(answer.messages, answer.response_metadata.next());
    // Every page of a thread begins with its first message.
    page.items
        .retain(|message| cursor.is_none() || Some(&*message.ts) != range.thread);
    Ok(page)
}

/// `thread` is the one that it is expected in, which it need not be.
pub async fn one(
    reader: &Reader,
    channel: &str,
    ts: &str,
    thread: Option<&str>,
) -> Result<Option<Message>> {
    for thread in thread
        .filter(|thread| *thread != ts)
        .into_iter()
        .chain([ts])
    {
        let range = Range {
            thread: Some(thread),
            oldest: ts,
            latest: ts,
        };
        let found = match page(reader, channel, range, None).await {
            Err(problem) if problem.error == Code::NotFound => None,
            page => page?.items.into_iter().find(|message| message.ts == ts),
        };
        if found.is_some() {
            return Ok(found);
        }
    }
    Ok(None)
}

/// A message, or a part of a long one, as an agent gets it.
pub struct Shown {
    /// Tells it from the others of its page.
    pub key: String,
    pub row: Row,
}

/// Names the people and the channels in `messages`. Only channels that the agent may use are named.
pub async fn names_in(
    context: &Context<'_>,
    reader: &Reader,
    messages: &[(Channel, Message)],
) -> Names {
    let people: Vec<_> = messages
        .iter()
        .flat_map(|(channel, message)| message.people().into_iter().chain(channel.user.clone()))
        .collect();
    let mut names = people::names(reader, people.iter().map(String::as_str).collect()).await;
    let texts: Vec<_> = messages
        .iter()
        .map(|(_, message)| message.markup())
        .collect();
    let ids: BTreeSet<_> = texts
        .iter()
        .flat_map(|text| markup::unnamed_channels(text))
        .collect();
    let lookups: Vec<_> = ids
        .into_iter()
        .take(MAX_CHANNELS_NAMED)
        .map(|id| channels::recent(reader, id))
        .collect();
    let found = join_all(lookups).await.into_iter().flatten().flatten();
    names.extend(
        found
            .filter(|it| it.is_open_to(context, reader))
            .map(|it| (it.id, line(&it.name))),
    );
    names
}

pub async fn show(
    context: &Context<'_>,
    reader: &Reader,
    messages: &[(Channel, Message)],
    names: &Names,
) -> Result<Vec<Shown>> {
    let (host, mut shown) = (links::host(reader).await?, Vec::new());
    for (channel, message) in messages {
        let (
            Visible {
                mut text,
                hidden_dropped,
            },
            author,
        ) = (message.readable(names), message.author(names));
        let key = format!("{} {}", channel.id, message.ts);
        // Before it is cut, so that a secret in two parts is still one.
        if let Some(withholder) = context.withholder() {
            let origin = Origin {
                account: reader.account().key.clone(),
                id: key.clone(),
                sender: author.clone(),
                subject: channel.label(),
            };
            withholder.screen(origin, [&mut text])?;
        }
        let files: Vec<_> = message
            .listed("files")
            .map(|file| Value::from(line(file["name"].as_str().unwrap_or("A file"))))
            .collect();
        let date = time_of(&message.ts);
        let mut row = json!({
            "account": reader.account().name,
            "channel": channel.label(),
            "direct": (channel.grant() == Grant::SlackDirect).then_some(true),
            "with": channel.user.as_ref().and_then(|id| names.get(id)),
            "id": message.ts,
            "author": author,
            "date": date,
            "link": links::to_message(&host, &channel.id, &message.ts, message.parent()),
            "replies": message.rest["reply_count"].as_u64(),
            "edited": message.rest["edited"].is_object().then_some(true),
            "files": (!files.is_empty()).then(|| paging::within(files.into_iter(), 1000)),
            "hidden_text_dropped": hidden_dropped.then_some(true),
        });
        let mut next = Some(0);
        while let Some(offset) = next {
            let (part, rest) = paging::piece(&text, offset, ROW_CHARS)?;
            (row["text"], row["continued"], next) =
                (part.into(), json!((offset > 0).then_some(true)), rest);
            let order = -date.map_or(0, |date| date.as_second());
            shown.push(Shown {
                key: format!("{key} {offset}"),
                row: Row {
                    order,
                    value: row.clone(),
                },
            });
        }
    }
    Ok(shown)
}
