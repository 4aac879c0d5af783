//! Fake Notion: its hosted MCP server, and that server's OAuth.

mod mcp;
mod oauth;
mod pages;
mod tools;

use std::collections::HashMap;

pub use oauth::Grant;
pub use pages::*;

use crate::{
    fake::Fake,
    page::{self, article},
    secrets::Secrets,
    wire::{Outcome, Reply, Request},
};

#[derive(Clone, Debug, Default)]
pub struct Switches {
    /// Bold text comes back in tags, and not between stars.
    pub bold_in_tags: bool,
    /// Results have a shape that has not been seen before.
    pub new_shapes: bool,
    /// The next call of a tool is refused, with a wait of this many seconds.
    pub rate_limit: Option<u64>,
    /// A page is saved, and the answer is a 503.
    pub fail_after_saving: bool,
    /// A fetch gives only this many lines.
    pub truncate_at: Option<usize>,
}

pub struct Notion {
    pub switches: Switches,
    pub pages: Vec<Page>,
    /// Every sign-in, oldest first.
    pub grants: Vec<Grant>,
    /// The name of every tool that was called.
    pub calls: Vec<String>,
    /// The redirects of each registered client.
    clients: HashMap<String, Vec<String>>,
    codes: HashMap<String, oauth::Code>,
    /// The grant of each access token that works.
    access: HashMap<String, usize>,
    secrets: Secrets,
}

impl Notion {
    pub(crate) fn new(secrets: Secrets) -> Self {
        Self {
            switches: Switches::default(),
            pages: pages::samples(),
            grants: Vec::new(),
            calls: Vec::new(),
            clients: HashMap::new(),
            codes: HashMap::new(),
            access: HashMap::new(),
            secrets,
        }
    }

    /// Panics when no page has this id.
    pub fn page(&mut self, id: &str) -> &mut Page {
        self.pages
            .iter_mut()
            .find(|page| page.id == id)
            .expect("a page of the fake Notion")
    }

    /// What a page's link leads to, for people trying the demo.
    fn web_page(&self, request: &Request) -> Option<Reply> {
        let found = self.pages.iter().find(|it| request.url == it.url())?;
        Some(page::page(
            200,
            &found.title,
            &article("", "", &found.content),
        ))
    }
}

impl Fake for Notion {
    fn handle(&mut self, request: &Request) -> Outcome {
        match (&*request.method, &*request.path) {
            ("GET", path) if path.starts_with("/.well-known/") => oauth::discover(request),
            ("POST", "/register") => self.register(request),
            (_, "/authorize") => self.authorize(request),
            ("POST", "/token") => self.token(request),
            ("POST", "/mcp") => self.mcp(request),
            _ => self
                .web_page(request)
                .ok_or_else(|| page::not_served(request)),
        }
    }

    fn too_many_requests(&self, request: &Request) -> Reply {
        crate::oauth::error(request, 429, "rate_limited", "Too many requests")
            .header("retry-after", 1)
    }

    fn expire_tokens(&mut self) {
        self.expire_access_tokens();
    }
}
