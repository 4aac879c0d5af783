//! Finding a channel, and whether an agent may use it. One that it may not use looks like one that
//! does not exist.

use crate::api::{self, Paging};
use crate::links::{self, Place};
use parking_lot::Mutex;
use serde::Deserialize;
use std::collections::HashMap;
use vestibule_custody::json::{Rows, or_default};
use vestibule_custody::{ConnectedAccount, Reader};
use vestibule_protocol::{Code, Grant, Provider, Result};
use vestibule_support::clock::Deadline;
use vestibule_toolkit::text::{choices, line};
use vestibule_toolkit::{Context, given};

const MAX_LIST_PAGES: usize = 10;
const KEPT_SECONDS: u32 = 60;
const NOT_FOUND: &str = "This agent can use no such channel. Private channels and direct messages \
    need grants of their own. A channel's link can work where its name does not.";

#[derive(Clone, Deserialize)]
pub struct Channel {
    pub id: String,
    /// A direct message has none.
    #[serde(default, deserialize_with = "or_default")]
    pub name: String,
    is_private: Option<bool>,
    #[serde(default)]
    pub is_im: bool,
    #[serde(default)]
    pub is_mpim: bool,
    #[serde(default)]
    pub is_archived: bool,
    #[serde(default)]
    is_ext_shared: bool,
    #[serde(default)]
    is_pending_ext_shared: bool,
    /// With other workspaces of the same organisation.
    #[serde(default)]
    pub is_org_shared: bool,
    #[serde(default, deserialize_with = "or_default")]
    pub num_members: Option<u64>,
    /// The other person in a direct message.
    pub user: Option<String>,
}

impl Channel {
    /// What reading it needs. One that does not say that it is public counts as private.
    pub fn grant(&self) -> Grant {
        match self.is_private {
            _ if self.is_im || self.is_mpim => Grant::SlackDirect,
            Some(false) => Grant::SlackRead,
            _ => Grant::SlackPrivate,
        }
    }

    /// With other organisations, now or once they accept.
    pub fn is_shared(&self) -> bool {
        self.is_ext_shared || self.is_pending_ext_shared
    }

    /// What an agent calls it.
    pub fn label(&self) -> String {
        match self.grant() {
            Grant::SlackDirect => self.id.clone(),
            _ => format!("#{}", line(&self.name)),
        }
    }

    pub fn is_open_to(&self, context: &Context<'_>, reader: &Reader) -> bool {
        (self.grant() == Grant::SlackRead || context.require_in(reader, self.grant()).is_ok())
            && context
                .allowed
                .guards
                .allows_channel(&[&self.name, &self.id])
    }
}

/// Slack's names for the kinds of channel that the account has, of those that are `wanted`.
pub fn kinds(account: &ConnectedAccount, wanted: impl Fn(Grant) -> bool) -> Vec<&'static str> {
    let all = [
        ("public_channel", Grant::SlackRead),
        ("private_channel", Grant::SlackPrivate),
        ("mpim", Grant::SlackDirect),
        ("im", Grant::SlackDirect),
    ];
    let has =
        |grant| grant == Grant::SlackRead || account.capabilities.contains(&grant) && wanted(grant);
    all.into_iter()
        .filter_map(|(kind, grant)| has(grant).then_some(kind))
        .collect()
}

/// As it is now. `None` if the account cannot see it.
pub async fn by_id(reader: &Reader, id: &str) -> Result<Option<Channel>> {
    #[derive(Deserialize)]
    struct Answer {
        channel: Channel,
    }
    let query = [("channel", id), ("include_num_members", "true")];
    match api::get::<Answer>(reader, "conversations.info", &query).await {
        Err(problem) if matches!(problem.error, Code::NotFound | Code::ScopeMissing) => Ok(None),
        answer => Ok(Some(answer?.channel)),
    }
}

#[derive(Default)]
struct Recent(Mutex<HashMap<String, (Option<Channel>, Deadline)>>);

/// Like [`by_id`], and up to a minute old. A page of search results names many.
pub async fn recent(reader: &Reader, id: &str) -> Result<Option<Channel>> {
    let recent = reader.memory::<Recent>();
    recent.0.lock().retain(|_, (_, until)| !until.passed());
    let known = recent.0.lock().get(id).map(|(channel, _)| channel.clone());
    if let Some(channel) = known {
        return Ok(channel);
    }
    let channel = by_id(reader, id).await?;
    recent.0.lock().insert(
        id.to_owned(),
        (channel.clone(), Deadline::after(KEPT_SECONDS)),
    );
    Ok(channel)
}

/// Named channels, from `users.conversations` or `conversations.list`, until one is `sought`.
async fn list(reader: &Reader, method: &str, sought: &str) -> Result<Vec<Channel>> {
    #[derive(Deserialize)]
    struct Answer {
        channels: Rows<Channel>,
        #[serde(default, deserialize_with = "or_default")]
        response_metadata: Paging,
    }
    let types = kinds(reader.account(), |grant| grant == Grant::SlackPrivate).join(",");
    let (mut channels, mut cursor) = (Vec::new(), String::new());
    for _ in 0..MAX_LIST_PAGES {
        let query = [("types", &*types), ("limit", "999"), ("cursor", &cursor)];
        let page: Answer = api::get(reader, method, &query).await?;
        channels.extend(page.channels.read);
        // A page can be short, or empty, with more to come.
        match page.response_metadata.next() {
            Some(next) if !channels.iter().any(|it| it.name == sought) => cursor = next,
            _ => break,
        }
    }
    Ok(channels)
}

/// Those that the owner is in.
pub async fn own(reader: &Reader) -> Result<Vec<Channel>> {
    let mut channels = list(reader, "users.conversations", "").await?;
    channels.retain(|channel| !channel.is_archived);
    Ok(channels)
}

#[derive(Default)]
struct IdsByName(Mutex<HashMap<String, String>>);

/// By its name or its id.
pub async fn find(reader: &Reader, given: &str) -> Result<Option<Channel>> {
    // Names have no capitals.
    let is_id = given.len() >= 9
        && given.starts_with(['C', 'D', 'G'])
        && given
            .chars()
            .all(|c| c.is_ascii_uppercase() || c.is_ascii_digit());
    if is_id && let Some(channel) = by_id(reader, given).await? {
        return Ok(Some(channel));
    }
    let (name, ids) = (given.to_lowercase(), reader.memory::<IdsByName>());
    let known = ids.0.lock().get(&name).cloned();
    if let Some(id) = known
        && let Some(channel) = by_id(reader, &id).await?
        && channel.name == name
    {
        return Ok(Some(channel));
    }
    // The owner's own are fewer, and the full list has been seen to miss one.
    for method in ["users.conversations", "conversations.list"] {
        if let Some(listed) = list(reader, method, &name)
            .await?
            .into_iter()
            .find(|it| it.name == name)
        {
            ids.0.lock().insert(name, listed.id.clone());
            return by_id(reader, &listed.id).await;
        }
    }
    Ok(None)
}

/// The channel, if this agent may use it.
pub async fn open(context: &Context<'_>, reader: &Reader, given: &str) -> Result<Channel> {
    match find(reader, given).await? {
        Some(channel) if channel.is_open_to(context, reader) => return Ok(channel),
        Some(_) => context.note_refusal("A channel that it may not use."),
        None => {}
    }
    if context.require_in(reader, Grant::SlackRead).is_err() {
        return Err(Code::NotFound.saying(NOT_FOUND));
    }
    let own = own(reader).await.unwrap_or_default();
    let names: Vec<_> = own
        .iter()
        .filter(|it| it.is_open_to(context, reader))
        .map(Channel::label)
        .collect();
    context.note_read(reader.account(), "Listed channels", None)?;
    Err(context.untrusted_problem(
        Code::NotFound.saying(format!("{NOT_FOUND} The owner is in: {}.", choices(&names))),
    ))
}

/// The named account, or else the one that a link belongs to.
pub async fn reader_for(
    context: &Context<'_>,
    account: &Option<String>,
    place: &Place,
) -> Result<Reader> {
    let readers = context.readers(&[Provider::Slack], given(account))?;
    if readers.len() > 1
        && let Some(host) = &place.host
    {
        for reader in readers {
            if links::host(&reader).await.is_ok_and(|own| own == *host) {
                return context.reader(Provider::Slack, Some(&reader.account().id()));
            }
        }
    }
    context.reader(Provider::Slack, given(account))
}
