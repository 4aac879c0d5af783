//! `slack_post`: from an agent's call to the exact message that the owner is asked about.

mod kind;
mod receipt;

pub use receipt::has_marker;

use crate::channels::{self, Channel};
use crate::links::{self, Place, is_ts, time_of};
use crate::sign_in::ids_of;
use crate::{messages, people};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use vestibule_custody::Reader;
use vestibule_ledger::Proposal;
use vestibule_protocol::tools::SlackPost;
use vestibule_protocol::{Code, Grant, Mailbox, Result, SourceMessage, Write, shorten};
use vestibule_toolkit::text::{required, several_lines};
use vestibule_toolkit::{Context, given};

/// Slack has been seen to split a longer one into several messages.
const MAX_TEXT_CHARS: usize = 3000;
const MAX_SOURCE_CHARS: usize = 4000;

#[derive(Clone, Serialize, Deserialize)]
#[serde(tag = "kind", rename = "slack_post")]
pub struct Post {
    /// The workspace's own address.
    host: String,
    pub channel: String,
    audience: Audience,
    /// The first message of the thread that it goes into.
    thread: Option<String>,
    /// The message in that thread which the agent named.
    answers: Option<String>,
    text: String,
}

/// Who will be able to read it.
#[derive(Clone, Serialize, Deserialize)]
struct Audience {
    /// The channel's, or the names of those in a direct message.
    name: String,
    /// What reading the channel needs, which tells its kind.
    grant: Grant,
    members: Option<u64>,
    has_outsiders: bool,
    /// It is with one person, who was looked up.
    is_one_to_one: bool,
    spans_workspaces: bool,
}

impl Audience {
    async fn of(reader: &Reader, channel: &Channel) -> Result<Self> {
        let mut audience = Self {
            name: channel.name.clone(),
            grant: channel.grant(),
            members: channel.num_members,
            has_outsiders: channel.is_shared(),
            is_one_to_one: channel.is_im && channel.user.is_some(),
            spans_workspaces: channel.is_org_shared,
        };
        if let Some(id) = channel.user.as_ref().filter(|_| channel.is_im) {
            let (person, (own_team, _)) =
                (people::person(reader, id).await?, ids_of(reader.account()));
            audience.name = person.name();
            audience.has_outsiders |= person.is_stranger
                || person.is_restricted
                || person.team_id.is_some_and(|team| team != own_team);
        } else if let Some(names) = channel
            .name
            .strip_prefix("mpdm-")
            .filter(|_| channel.is_mpim)
        {
            audience.name = names
                .rsplit_once('-')
                .map_or(names, |(names, _)| names)
                .replace("--", ", ");
        }
        Ok(audience)
    }
}

pub async fn slack_post(context: &Context<'_>, request: &SlackPost) -> Result<Value> {
    let named = given(&request.channel).map(Place::parse).transpose()?;
    let (place, also_named) = match (given(&request.thread), named) {
        (None, Some(place)) => (place, None),
        (Some(ts), Some(place)) if is_ts(ts) => (
            Place {
                message: Some(ts.to_owned()),
                thread: None,
                ..place
            },
            None,
        ),
        (Some(link), named) if link.contains('/') => (Place::parse(link)?, named),
        _ => {
            return Err(Code::BadRequest
                .saying("Give `channel`, or for a reply the `link` of the message as `thread`."));
        }
    };
    if given(&request.thread).is_some() && place.message.is_none() {
        return Err(Code::BadRequest.saying("`thread` names no message. Give a message's `link`."));
    }
    let reader = channels::reader_for(context, &request.account, &place).await?;
    if place.message.is_some() {
        context.require_in(&reader, Grant::SlackRead)?;
    }
    let resolve = async {
        let channel = channels::open(context, &reader, &place.channel).await?;
        if let Some(other) = also_named
            && channels::open(context, &reader, &other.channel).await?.id != channel.id
        {
            return Err(Code::BadRequest
                .saying("`thread` is in another channel than `channel`. Give only `thread`."));
        }
        propose(&reader, &channel, &place, &request.text).await
    };
    context.request_write(&reader, None, resolve).await
}

pub async fn propose(
    reader: &Reader,
    channel: &Channel,
    place: &Place,
    text: &str,
) -> Result<Proposal> {
    required("text", text)?;
    if channel.is_archived {
        return Err(Code::BadRequest.saying("That channel is archived. Choose another."));
    }
    let mut post = Post {
        text: several_lines("text", text, MAX_TEXT_CHARS)?,
        host: links::host(reader).await?,
        channel: channel.id.clone(),
        audience: Audience::of(reader, channel).await?,
        thread: None,
        answers: place.message.clone(),
    };
    let mut source = None;
    if let Some(ts) = &place.message {
        let message = messages::one(reader, &channel.id, ts, place.thread.as_deref()).await?;
        let message = message.filter(|it| !it.is_deleted()).ok_or_else(|| {
            Code::NotFound.saying(
                "The message to answer was not found; it may have been deleted. Read the channel \
             again.",
            )
        })?;
        let names = people::names(
            reader,
            message.people().iter().map(String::as_str).collect(),
        )
        .await;
        post.thread = Some(message.parent().unwrap_or(ts).to_owned());
        source = Some(SourceMessage {
            from: vec![Mailbox {
                name: None,
                address: message.author(&names),
            }],
            date: time_of(ts),
            subject: post.place_in_words(),
            text: shorten(&message.readable(&names).text, MAX_SOURCE_CHARS),
            link: links::to_message(&post.host, &channel.id, ts, message.parent()),
        });
    }
    let target = format!(
        "{} {}",
        post.channel,
        post.thread.as_deref().unwrap_or_default()
    );
    Ok(Proposal {
        source,
        ..Proposal::new(Write::other(&post), target)
    })
}

impl Post {
    fn place_in_words(&self) -> String {
        match self.audience.grant {
            Grant::SlackDirect => self.audience.name.clone(),
            _ => format!("#{}", self.audience.name),
        }
    }
}
