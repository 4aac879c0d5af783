//! Fake Linear: its MCP server, that server's OAuth, and the separate OAuth of a regular Linear
//! app.

mod authorize;
mod discovery;
mod markup;
mod mcp;
mod reads;
mod render;
mod schemas;
mod tokens;
mod workspace;
mod writes;

use std::collections::HashMap;

pub use discovery::Client;
pub use mcp::{Era, ToolCall};
pub use tokens::Grant;
pub use workspace::{Comment, Issue, LABS, Label, Member, STUDIO, State, Team, Workspace};

use crate::{
    fake::Fake,
    oauth,
    page::{self, article},
    secrets::Secrets,
    wire::{Outcome, Reply, Request},
};

/// The client id of a regular Linear OAuth app, which `mcp.linear.app/authorize` does not know.
pub const OWN_APP: &str = "5a4db0c5a4db0c5a4db0c5a4db0c0001";

const ISSUER: &str = "https://mcp.linear.app";
const RESOURCE: &str = "https://mcp.linear.app/mcp";

#[derive(Clone, Debug, Default)]
pub struct Switches {
    pub refuse_custom_schemes_at_registration: bool,
    /// Registration succeeds, and consent then stops on a page.
    pub refuse_custom_schemes_at_consent: bool,
    pub hide_revocation: bool,
    pub hide_pkce: bool,
    pub omit_iss: bool,
    pub wrong_iss: bool,
    /// The token answer's `scope` is empty, or for the own app an array.
    pub odd_scope: bool,
    /// The life of new access tokens in seconds, instead of about a day.
    pub expires_in: Option<i64>,
    /// A refresh token dies when it is used, not when its successor is.
    pub strict_rotation: bool,
    pub era: Era,
    /// Answer as JSON, not as an event stream.
    pub json_answers: bool,
    /// Issues have no `uuid`.
    pub omit_uuid: bool,
    /// Tools that are neither listed nor callable.
    pub removed_tools: Vec<String>,
    /// Tools that answer with an `isError` result, without acting.
    pub failing_tools: Vec<String>,
    /// Arguments that `save_issue` accepts and ignores.
    pub ignored_arguments: Vec<String>,
    /// The most items on a page, whatever was asked for.
    pub page_cap: Option<usize>,
    /// One read in this many gets a 401 although its token is good. With 0, none does.
    pub stray_401_every: u64,
}

pub struct Linear {
    pub switches: Switches,
    pub workspaces: Vec<Workspace>,
    /// [`OWN_APP`], then each dynamic registration.
    pub clients: Vec<Client>,
    /// Every sign-in and API key, oldest first.
    pub grants: Vec<Grant>,
    /// Every `tools/call`, also of unknown tools.
    pub calls: Vec<ToolCall>,
    reads: u64,
    codes: HashMap<String, authorize::Code>,
    access: HashMap<String, tokens::Access>,
    secrets: Secrets,
}

impl Linear {
    pub(crate) fn new(secrets: Secrets) -> Self {
        Self {
            switches: Switches::default(),
            workspaces: workspace::samples(),
            clients: vec![Client::own_app()],
            grants: Vec::new(),
            calls: Vec::new(),
            reads: 0,
            codes: HashMap::new(),
            access: HashMap::new(),
            secrets,
        }
    }

    /// Panics when no workspace has this key.
    pub fn workspace(&mut self, key: &str) -> &mut Workspace {
        self.workspaces
            .iter_mut()
            .find(|workspace| workspace.key == key)
            .expect("a workspace of the fake Linear")
    }

    /// Registers a redirect for [`OWN_APP`]. It must match exactly, port included.
    pub fn allow_own_app_redirect(&mut self, address: &str) {
        self.clients[0].redirect_uris.push(address.into());
    }

    /// Dynamic registrations lapse, as they do after 90 days.
    pub fn lapse_registrations(&mut self) {
        self.clients.truncate(1);
    }

    /// The calls of tools that delete, share or merge. The product must make none.
    pub fn dangerous_calls(&self) -> Vec<ToolCall> {
        self.calls
            .iter()
            .filter(|call| schemas::DANGEROUS.contains(&&*call.name))
            .cloned()
            .collect()
    }

    fn check_luck(&mut self, request: &Request) -> Outcome<()> {
        if request.json()["params"]["name"]
            .as_str()
            .is_none_or(|tool| tool.starts_with("save_"))
        {
            return Ok(());
        }
        self.reads += 1;
        match self.reads.is_multiple_of(self.switches.stray_401_every) {
            true => Err(oauth::error(
                request,
                401,
                "invalid_token",
                "Missing or invalid access token",
            )),
            false => Ok(()),
        }
    }

    /// What an issue's `url` leads to, for people trying the demo.
    fn issue_page(&self, request: &Request) -> Option<Reply> {
        let segments = request.segments();
        let [key, _, id, ..] = &*segments else {
            return None;
        };
        let workspace = self
            .workspaces
            .iter()
            .find(|workspace| workspace.key == *key)?;
        let issue = &workspace.issues[workspace.position(id)?];
        let comments: String = issue
            .comments
            .iter()
            .map(|comment| article("", &comment.author, &comment.body))
            .collect();
        Some(page::page(
            200,
            &issue.id,
            &(article(&issue.title, &issue.state, &issue.description) + &comments),
        ))
    }
}

impl Fake for Linear {
    fn handle(&mut self, request: &Request) -> Outcome {
        match (&*request.method, &*request.host, &*request.path) {
            ("GET", "mcp.linear.app", path) if path.starts_with("/.well-known/") => {
                self.discover(request)
            }
            ("POST", "mcp.linear.app", "/register") => self.register(request),
            ("GET" | "POST", "mcp.linear.app", "/authorize") => self.authorize(request, false),
            ("POST", "mcp.linear.app", "/token") => self.token(request, false),
            (_, "mcp.linear.app", "/mcp" | "/mcp/readonly") => {
                self.check_luck(request).and_then(|()| self.mcp(request))
            }
            ("GET" | "POST", "linear.app", "/oauth/authorize") => self.authorize(request, true),
            ("POST", "api.linear.app", "/oauth/token") => self.token(request, true),
            ("POST", "api.linear.app", "/oauth/revoke") => self.revoke_own_app(request),
            (_, "api.linear.app", "/graphql") => Err(oauth::error(
                request,
                401,
                "unauthorized",
                "Not authenticated",
            )),
            _ => self
                .issue_page(request)
                .ok_or_else(|| page::not_served(request)),
        }
    }

    fn too_many_requests(&self, request: &Request) -> Reply {
        oauth::error(request, 429, "rate_limited", "Too many requests").header("retry-after", 1)
    }

    fn expire_tokens(&mut self) {
        self.expire_access_tokens();
    }
}
