//! The methods that read.

use serde_json::{Value, json};

use super::{
    Channel, Kind, Message, OWNER, STRANGER, Switches, Workspace, argument, name_of, refuse,
};
use crate::wire::{Outcome, Request, paged};

/// Lists of channels come in short pages, whatever was asked for.
const CHANNELS_PER_PAGE: usize = 2;

pub(super) struct Read<'a> {
    pub workspace: &'a Workspace,
    pub request: &'a Request,
    pub switches: &'a Switches,
}

impl Read<'_> {
    pub fn run(&self, method: &str) -> Outcome<Value> {
        let Workspace { id, name, .. } = self.workspace;
        match method {
            "auth.test" => Ok(json!({
                "url": format!("https://{}/", self.workspace.host()),
                "team": name,
                "user": "owner",
                "team_id": id,
                "user_id": OWNER,
            })),
            "users.info" => self.user(),
            "conversations.info" => {
                let with_size = self.given("include_num_members") == "true";
                Ok(json!({"channel": self.channel("read")?.describe(with_size)}))
            }
            "conversations.list" => self.list(|it| Some(&*it.id) != self.switches.unlisted),
            "users.conversations" => self.list(|it| it.is_member),
            "conversations.history" => self.history(),
            "conversations.replies" => self.replies(),
            "assistant.search.context" => self.search(),
            _ => Err(refuse(self.request, "unknown_method")),
        }
    }

    fn given(&self, name: &str) -> String {
        argument(self.request, name)
    }

    fn need(&self, scope: &str) -> Outcome<()> {
        self.workspace
            .has_scope(scope)
            .then_some(())
            .ok_or_else(|| refuse(self.request, "missing_scope"))
    }

    fn channel(&self, access: &str) -> Outcome<&Channel> {
        let id = self.given("channel");
        let channel = self
            .workspace
            .channels
            .iter()
            .find(|it| it.id == id && (it.is_member || it.kind == Kind::Public));
        let channel = channel.ok_or_else(|| refuse(self.request, "channel_not_found"))?;
        self.need(&format!("{}:{access}", channel.kind.names().1))
            .map(|()| channel)
    }

    fn page(&self, items: Vec<Value>, most: usize) -> Outcome<(Vec<Value>, Value)> {
        let size = self.given("limit").parse().unwrap_or(most).min(most);
        let (page, next) = paged(items, Some(&self.given("cursor")), size)
            .ok_or_else(|| refuse(self.request, "invalid_cursor"))?;
        Ok((page, json!({"next_cursor": next.unwrap_or_default()})))
    }

    fn user(&self) -> Outcome<Value> {
        self.need("users:read")?;
        let id = self.given("user");
        let name = name_of(&id).ok_or_else(|| refuse(self.request, "user_not_found"))?;
        let team = if id == STRANGER {
            "T0PRINTER1"
        } else {
            self.workspace.id
        };
        let handle = name.to_lowercase().replace(' ', ".");
        Ok(
            json!({"user": {"id": id, "team_id": team, "name": handle, "real_name": name,
                "profile": {"real_name": name}}}),
        )
    }

    /// The channels of the kinds that `field` names, each of which needs its scope.
    fn of_kinds(&self, field: &str, scope: impl Fn(Kind) -> String) -> Outcome<Vec<&Channel>> {
        let given = Some(self.given(field))
            .filter(|it| !it.is_empty())
            .unwrap_or("public_channel".into());
        let is_asked = |kind: Kind| given.split([',', '"']).any(|name| name == kind.names().0);
        let kinds = [Kind::Public, Kind::Private, Kind::Direct("")];
        kinds
            .into_iter()
            .filter(|kind| is_asked(*kind))
            .try_for_each(|kind| self.need(&scope(kind)))?;
        Ok(self
            .workspace
            .channels
            .iter()
            .filter(|it| is_asked(it.kind))
            .collect())
    }

    fn list(&self, is_listed: impl Fn(&Channel) -> bool) -> Outcome<Value> {
        let channels = self.of_kinds("types", |kind| format!("{}:read", kind.names().1))?;
        let listed = channels
            .into_iter()
            .filter(|it| is_listed(it))
            .map(|it| it.describe(false));
        let (channels, paging) = self.page(listed.collect(), CHANNELS_PER_PAGE)?;
        Ok(json!({"channels": channels, "response_metadata": paging}))
    }

    fn messages<'a>(
        &self,
        channel: &Channel,
        all: impl Iterator<Item = &'a Message>,
    ) -> Outcome<Value> {
        let (oldest, latest, inclusive) = (
            self.given("oldest"),
            self.given("latest"),
            self.given("inclusive") == "true",
        );
        let is_before =
            |a: &str, b: &str| a.is_empty() || b.is_empty() || a < b || inclusive && a == b;
        let within = all.filter(|it| is_before(&oldest, &it.ts) && is_before(&it.ts, &latest));
        let most = if self.switches.clamp { 15 } else { 999 };
        let (messages, paging) = self.page(within.map(|it| channel.render(it)).collect(), most)?;
        Ok(json!({
            "messages": messages,
            "has_more": paging["next_cursor"] != "",
            "response_metadata": paging,
        }))
    }

    fn history(&self) -> Outcome<Value> {
        let channel = self.channel("history")?;
        self.messages(
            channel,
            channel
                .messages
                .iter()
                .rev()
                .filter(|it| it.parent.is_none()),
        )
    }

    /// Every page begins with the message that was named, beyond `limit`.
    fn replies(&self) -> Outcome<Value> {
        let (channel, ts) = (self.channel("history")?, self.given("ts"));
        let first = channel
            .messages
            .iter()
            .find(|it| it.ts == ts)
            .ok_or_else(|| refuse(self.request, "thread_not_found"))?;
        let mut answer = self.messages(
            channel,
            channel
                .messages
                .iter()
                .filter(|it| it.parent.as_ref() == Some(&ts)),
        )?;
        answer["messages"]
            .as_array_mut()
            .expect("a list")
            .insert(0, channel.render(first));
        Ok(answer)
    }

    fn search(&self) -> Outcome<Value> {
        if self.switches.no_search {
            return Err(refuse(self.request, "feature_not_enabled"));
        }
        let query = self.given("query").to_lowercase();
        let (places, words): (Vec<_>, Vec<_>) = query
            .split_whitespace()
            .partition(|word| word.starts_with("in:"));
        let mut hits = Vec::new();
        for channel in self.of_kinds("channel_types", |kind| {
            format!("search:read.{}", kind.names().2)
        })? {
            if places.is_empty()
                || places.contains(&&*format!("in:<#{}>", channel.id.to_lowercase()))
            {
                let has_words = |it: &&Message| {
                    words
                        .iter()
                        .all(|word| it.text.to_lowercase().contains(word))
                };
                hits.extend(
                    channel
                        .messages
                        .iter()
                        .filter(has_words)
                        .map(|it| self.hit(channel, it)),
                );
            }
        }
        hits.sort_by_key(|hit| std::cmp::Reverse(hit["message_ts"].to_string()));
        let (messages, paging) = self.page(hits, 20)?;
        Ok(json!({"results": {"messages": messages}, "response_metadata": paging}))
    }

    fn hit(&self, channel: &Channel, message: &Message) -> Value {
        let thread = message
            .parent
            .as_ref()
            .map(|parent| format!("?thread_ts={parent}"))
            .unwrap_or_default();
        let (host, digits) = (self.workspace.host(), message.ts.replace('.', ""));
        json!({
            "author_name": name_of(&message.user),
            "author_user_id": message.user,
            "channel_id": channel.id,
            "channel_name": channel.name,
            "message_ts": message.ts,
            "content": message.text,
            "is_author_bot": false,
            "permalink": format!("https://{host}/archives/{}/p{digits}{thread}", channel.id),
        })
    }
}
