//! Fake Google: sign-in, and Gmail, Calendar and Drive by REST and by MCP.

mod api;
mod authorize;
mod calendar;
mod clients;
mod drive;
mod drive_query;
mod events;
mod fields;
mod free_busy;
mod gmail;
mod id_token;
mod mcp;
mod switches;
mod tokens;
mod users;
mod web;

use std::collections::HashMap;

pub use clients::{
    BUNDLE_ID, Client, ClientKind, DESKTOP_CLIENT, IOS_CLIENT, WEB_CLIENT, WORK_CLIENT,
};
pub use drive::DriveFile;
pub use events::{Calendar, Event, SHARED_CALENDAR};
pub use gmail::{Alias, Decoded, Delivered, Mail, Mailbox};
pub use mcp::McpSwitches;
pub use switches::{Api, IdTokenFault, Switches};
pub use tokens::Grant;
pub use users::{ALIAS, OWNER, UNVERIFIED_ALIAS, User, WORK};

use crate::{
    fake::Fake,
    page,
    secrets::Secrets,
    wire::{Outcome, Reply, Request},
};

const ISSUER: &str = "https://accounts.google.com";
const SCOPE_PREFIX: &str = "https://www.googleapis.com/auth/";

pub struct Google {
    pub switches: Switches,
    pub users: Vec<User>,
    pub clients: Vec<Client>,
    /// Every consent that was exchanged for tokens, oldest first.
    pub grants: Vec<Grant>,
    /// The address of each call that sent mail. The product must leave this empty.
    pub sent: Vec<String>,
    codes: HashMap<String, authorize::Code>,
    access: HashMap<String, tokens::Access>,
    keys: id_token::Keys,
    secrets: Secrets,
}

impl Google {
    pub(crate) fn new(secrets: Secrets) -> Self {
        Self {
            switches: Switches::default(),
            users: users::defaults(),
            clients: clients::defaults(&secrets),
            grants: Vec::new(),
            sent: Vec::new(),
            codes: HashMap::new(),
            access: HashMap::new(),
            keys: id_token::Keys::default(),
            secrets,
        }
    }

    /// Panics when there is no such user.
    pub fn user(&mut self, email: &str) -> &mut User {
        self.users
            .iter_mut()
            .find(|user| user.email == email)
            .expect("a user of the fake Google")
    }

    pub fn mailbox(&mut self, email: &str) -> &mut Mailbox {
        &mut self.user(email).mailbox
    }

    /// The drafts of all users, each user's oldest first. There are none to begin with.
    pub fn drafts(&self) -> Vec<Decoded> {
        self.users
            .iter()
            .flat_map(|user| user.mailbox.drafts())
            .collect()
    }

    /// Panics when there is no such client.
    pub fn client(&mut self, id: &str) -> &mut Client {
        self.clients
            .iter_mut()
            .find(|client| client.id == id)
            .expect("a client of the fake Google")
    }
}

impl Fake for Google {
    fn handle(&mut self, request: &Request) -> Outcome {
        match (&*request.method, &*request.host, &*request.path) {
            ("GET" | "POST", "accounts.google.com", "/o/oauth2/v2/auth" | "/o/oauth2/auth") => {
                self.authorize(request)
            }
            ("POST", "oauth2.googleapis.com", "/token") => self.token(request),
            ("POST", "oauth2.googleapis.com", "/revoke") => self.revoke_token(request),
            ("GET" | "POST", "oauth2.googleapis.com", "/tokeninfo") => self.token_info(request),
            ("GET", "www.googleapis.com", "/oauth2/v3/certs") => Ok(self.keys.published()),
            (_, "gmail.googleapis.com" | "www.googleapis.com", _) => self.call_api(request),
            ("POST", "gmailmcp.googleapis.com", "/mcp/v1") => self.mcp(request, Api::Gmail),
            ("POST", "calendarmcp.googleapis.com", "/mcp/v1") => self.mcp(request, Api::Calendar),
            ("POST", "drivemcp.googleapis.com", "/mcp/v1") => self.mcp(request, Api::Drive),
            ("GET", "", "/") | ("GET", "mail.google.com", "/mail/") => {
                Ok(self.drafts_page(request))
            }
            _ => Err(page::not_served(request)),
        }
    }

    fn too_many_requests(&self, request: &Request) -> Reply {
        api::error(
            request,
            429,
            "rateLimitExceeded",
            "Too many concurrent requests for user.",
        )
    }

    fn expire_tokens(&mut self) {
        self.expire_access_tokens();
    }

    fn enter(&mut self, request: &Request) -> bool {
        let limit = self.switches.concurrency;
        self.gmail_caller(request)
            .is_none_or(|user| user.usage.enter(limit))
    }

    fn leave(&mut self, request: &Request) {
        if let Some(user) = self.gmail_caller(request) {
            user.usage.leave();
        }
    }
}
