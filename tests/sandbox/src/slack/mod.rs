//! Fake Slack: the sign-in of an owner's own app, and the Web API.

mod oauth;
mod post;
mod reads;
mod workspace;

use std::collections::HashMap;

use serde_json::{Value, json};

pub use oauth::Token;
pub use workspace::*;

use crate::{
    fake::Fake,
    page::{self, article},
    secrets::Secrets,
    wire::{Outcome, Reply, Request},
};

/// The client id of an app that was made from Vestibule's manifest.
pub const APP: &str = "1000000000.2000000000";

#[derive(Clone, Debug, Default)]
pub struct Switches {
    /// The app was made without PKCE, so Slack wants its secret.
    pub pkce_off: bool,
    /// History comes 15 messages at a time, as for an app that is sold.
    pub clamp: bool,
    /// A post's `block_id` is replaced.
    pub drop_markers: bool,
    /// The workspace's plan has no search for apps.
    pub no_search: bool,
    /// `conversations.list` leaves this channel out.
    pub unlisted: Option<&'static str>,
}

pub struct Slack {
    pub switches: Switches,
    pub workspaces: Vec<Workspace>,
    /// Every token that was issued, oldest first.
    pub tokens: Vec<Token>,
    /// The channel of each post that notified someone or unfurled a link.
    pub loud_posts: Vec<String>,
    codes: HashMap<String, oauth::Code>,
    secrets: Secrets,
}

/// An error, which has status 200.
fn refuse(request: &Request, error: &str) -> Reply {
    let said = json!({"messages": [request.echo("[ERROR] refused")]});
    Reply::json(
        200,
        &json!({"ok": false, "error": error, "response_metadata": said}),
    )
}

fn ok(mut answer: Value) -> Reply {
    answer["ok"] = true.into();
    Reply::json(200, &answer)
}

/// From the query, a form or JSON. Empty if it was not given.
fn argument(request: &Request, name: &str) -> String {
    let in_json = || match request.json()[name].take() {
        Value::String(text) => Some(text),
        Value::Null => None,
        other => Some(other.to_string()),
    };
    request
        .param(name)
        .map(str::to_owned)
        .or_else(|| request.field(name))
        .or_else(in_json)
        .unwrap_or_default()
}

impl Slack {
    pub(crate) fn new(secrets: Secrets) -> Self {
        Self {
            switches: Switches::default(),
            workspaces: workspace::samples(),
            tokens: Vec::new(),
            loud_posts: Vec::new(),
            codes: HashMap::new(),
            secrets,
        }
    }

    /// Panics when no workspace has this key.
    pub fn workspace(&mut self, key: &str) -> &mut Workspace {
        self.workspaces
            .iter_mut()
            .find(|workspace| workspace.key == key)
            .expect("a workspace of the fake Slack")
    }

    fn call(&mut self, method: &str, request: &Request) -> Outcome {
        let key = self.authenticate(request)?;
        let scopes = self.workspace(key).scopes.join(",");
        let reply = match method {
            "chat.postMessage" => self.post_message(key, request),
            _ => {
                let switches = &self.switches.clone();
                reads::Read {
                    workspace: self.workspace(key),
                    request,
                    switches,
                }
                .run(method)
                .map(ok)
            }
        };
        reply.map(|reply| reply.header("x-oauth-scopes", scopes))
    }

    /// What a message's link leads to, for people trying the demo.
    fn channel_page(&self, request: &Request) -> Option<Reply> {
        let workspace = self
            .workspaces
            .iter()
            .find(|it| it.host() == request.host)?;
        let id = request.segments().into_iter().nth(1)?;
        let channel = workspace.channels.iter().find(|channel| channel.id == id)?;
        let messages: String = channel
            .messages
            .iter()
            .map(|it| article("", name_of(&it.user).unwrap_or_default(), &it.text))
            .collect();
        Some(page::page(200, &format!("#{}", channel.name), &messages))
    }
}

impl Fake for Slack {
    fn handle(&mut self, request: &Request) -> Outcome {
        match (&*request.host, request.path.strip_prefix("/api/")) {
            ("slack.com", Some("oauth.v2.access")) => self.token(request),
            ("slack.com", Some("auth.revoke")) => self.end_token(request),
            ("slack.com", Some(method)) => self.call(method, request),
            ("slack.com", None) if request.path == "/oauth/v2/authorize" => self.authorize(request),
            _ => self
                .channel_page(request)
                .ok_or_else(|| page::not_served(request)),
        }
    }

    fn too_many_requests(&self, request: &Request) -> Reply {
        Reply {
            status: 429,
            ..refuse(request, "ratelimited")
        }
        .header("retry-after", 1)
    }

    fn expire_tokens(&mut self) {
        self.expire_access_tokens();
    }
}
