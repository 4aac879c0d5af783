//! What the fake Slack holds.

use serde_json::{Value, json};

use crate::wire::{now, sparse};

pub const STUDIO: &str = "example-studio";
pub const LABS: &str = "example-labs";
pub const OWNER: &str = "U0OWNER001";
pub const COLLEAGUE: &str = "U0DESIGN01";
/// Of another organisation.
pub const STRANGER: &str = "U0PRINTER1";
pub const GENERAL: &str = "C0GENERAL1";
/// Shared with another organisation.
pub const SHARED: &str = "C0PRINTER1";
pub const PRIVATE: &str = "C0SALARIES";
pub const DIRECT: &str = "D0DESIGN01";

pub(super) fn name_of(user: &str) -> Option<&'static str> {
    match user {
        OWNER => Some("Account Owner"),
        COLLEAGUE => Some("Design Team"),
        STRANGER => Some("Print Shop"),
        _ => None,
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Public,
    Private,
    /// With this person.
    Direct(&'static str),
}

impl Kind {
    /// Its name as a type of channel, in scopes, and in the scopes of search.
    pub(super) const fn names(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::Public => ("public_channel", "channels", "public"),
            Self::Private => ("private_channel", "groups", "private"),
            Self::Direct(_) => ("im", "im", "im"),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Message {
    pub ts: String,
    pub user: String,
    /// In Slack's markup.
    pub text: String,
    /// The thread in which it is a reply.
    pub parent: Option<String>,
    /// Further fields, such as `blocks`.
    pub more: Value,
}

#[derive(Clone, Debug)]
pub struct Channel {
    pub id: String,
    pub name: String,
    pub kind: Kind,
    pub is_shared: bool,
    pub is_archived: bool,
    pub is_member: bool,
    /// Oldest first, with the replies.
    pub messages: Vec<Message>,
}

impl Channel {
    pub fn new(id: &str, name: &str, kind: Kind) -> Self {
        Self {
            id: id.into(),
            name: name.into(),
            kind,
            is_shared: false,
            is_archived: false,
            is_member: true,
            messages: Vec::new(),
        }
    }

    pub fn say(&mut self, user: &str, text: &str) -> &mut Message {
        let last = self
            .messages
            .last()
            .and_then(|it| it.ts.split_once('.')?.1.parse().ok());
        self.messages.push(Message {
            ts: format!("{}.{:06}", now(), last.unwrap_or(0_u32) + 10),
            user: user.into(),
            text: text.into(),
            parent: None,
            more: json!({}),
        });
        self.messages.last_mut().expect("the new message")
    }

    pub fn reply(&mut self, parent: &str, user: &str, text: &str) -> &mut Message {
        let message = self.say(user, text);
        message.parent = Some(parent.into());
        message
    }

    /// One that has replies stays as a tombstone.
    pub fn delete(&mut self, ts: &str) {
        let has_replies = self.replies(ts) > 0;
        self.messages
            .retain(|message| has_replies || message.ts != ts);
        for message in self.messages.iter_mut().filter(|message| message.ts == ts) {
            (message.user, message.text) = ("USLACKBOT".into(), "This message was deleted.".into());
            message.more = json!({"subtype": "tombstone"});
        }
    }

    fn replies(&self, ts: &str) -> usize {
        self.messages
            .iter()
            .filter(|it| it.parent.as_deref() == Some(ts))
            .count()
    }

    pub(super) fn render(&self, message: &Message) -> Value {
        let replies = Some(self.replies(&message.ts)).filter(|count| *count > 0);
        let mut rendered = sparse(json!({
            "type": "message",
            "ts": message.ts,
            "user": message.user,
            "text": message.text,
            "thread_ts": message.parent.as_ref().or(replies.map(|_| &message.ts)),
            "reply_count": replies,
        }));
        for (name, value) in message.more.as_object().into_iter().flatten() {
            rendered[name] = value.clone();
        }
        rendered
    }

    pub(super) fn describe(&self, with_size: bool) -> Value {
        match self.kind {
            Kind::Direct(user) => json!({"id": self.id, "is_im": true, "user": user}),
            kind => sparse(json!({
                "id": self.id,
                "name": self.name,
                "is_channel": true,
                "is_im": false,
                "is_mpim": false,
                "is_private": kind == Kind::Private,
                "is_archived": self.is_archived,
                "is_member": self.is_member,
                "is_ext_shared": self.is_shared,
                "num_members": with_size.then_some(12),
            })),
        }
    }
}

pub struct Workspace {
    pub key: &'static str,
    pub id: &'static str,
    pub name: &'static str,
    pub channels: Vec<Channel>,
    /// They add up over consents.
    pub scopes: Vec<String>,
}

impl Workspace {
    /// Panics when no channel has this id.
    pub fn channel(&mut self, id: &str) -> &mut Channel {
        self.channels
            .iter_mut()
            .find(|channel| channel.id == id)
            .expect("a channel of the fake Slack")
    }

    pub(super) fn host(&self) -> String {
        format!("{}.slack.com", self.key)
    }

    pub(super) fn has_scope(&self, scope: &str) -> bool {
        self.scopes.iter().any(|own| own == scope)
    }
}

pub(super) fn samples() -> Vec<Workspace> {
    let mut general = Channel::new(GENERAL, "general", Kind::Public);
    let question = format!(
        "<@{OWNER}> are the <https://example.com/proofs?a=1&amp;b=2|proofs> for the launch ready?"
    );
    let first = general.say(COLLEAGUE, &question).ts.clone();
    general.reply(
        &first,
        OWNER,
        &format!("On Friday. I asked in <#{SHARED}>."),
    );
    general.say(COLLEAGUE, "Lunch &amp; learn is at noon.");
    let mut shared = Channel {
        is_shared: true,
        ..Channel::new(SHARED, "printer", Kind::Public)
    };
    shared.say(STRANGER, "The proofs leave us on Thursday.");
    let mut private = Channel::new(PRIVATE, "salaries", Kind::Private);
    private.say(COLLEAGUE, "The proofs bonus is agreed.");
    let mut direct = Channel::new(DIRECT, "", Kind::Direct(COLLEAGUE));
    direct.say(COLLEAGUE, "Between us: the proofs are late.");
    let mut research = Channel::new("C0RESEARCH", "general", Kind::Public);
    research.say(COLLEAGUE, "The paper's proofs are in.");
    let workspace = |key, id, name, channels| Workspace {
        key,
        id,
        name,
        channels,
        scopes: Vec::new(),
    };
    vec![
        workspace(
            STUDIO,
            "T0STUDIO01",
            "Studio Chat",
            vec![general, shared, private, direct],
        ),
        workspace(LABS, "T0LABS0001", "Labs Chat", vec![research]),
    ]
}
