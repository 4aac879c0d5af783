//! Fake GitHub: the device flow and REST issues.

mod api;
mod device;
mod issues;
mod limits;
mod lists;
mod repos;
mod tokens;
mod writes;

pub use issues::{Comment, Issue};
pub use limits::Limits;
pub use repos::{PRIVATE_REPO, PUBLIC_REPO, READ_ONLY_REPO, Repo};
pub use tokens::Token;

use crate::{
    fake::Fake,
    page,
    secrets::{SecretKind, Secrets},
    wire::{Outcome, Reply, Request, strings},
};

/// The client id of an OAuth app.
pub const OAUTH_APP: &str = "Ov23liSandboxOauth01";
/// The client id of a GitHub App. Its tokens have no scopes.
pub const GITHUB_APP: &str = "Iv23liSandboxGhApp01";
pub const OWNER: &str = "example-owner";
pub const COLLEAGUE: &str = "example-colleague";

const API: &str = "https://api.github.com";

#[derive(Clone, Debug)]
pub struct Switches {
    /// Seconds that a client must leave between polls.
    pub interval: u64,
    /// What each `slow_down` adds to the interval.
    pub slow_down_step: u64,
    /// This many polls get `slow_down` however patient they were.
    pub forced_slow_downs: usize,
    pub device_flow_disabled: bool,
    /// Spell `expired_token` as `token_expired`, and `bad_refresh_token` as
    /// `incorrect_client_credentials`.
    pub other_error_names: bool,
    /// The life of new access tokens in seconds. With `None` they last, and have no refresh token.
    pub expires_in: Option<i64>,
    /// Seconds before search finds a new issue.
    pub search_lag: i64,
    pub incomplete_search: bool,
    /// The most items on a page, whatever was asked for.
    pub page_cap: usize,
    /// One read in this many gets a 401 although its token is good. With 0, none does.
    pub stray_401_every: u64,
}

pub struct Github {
    pub switches: Switches,
    pub limits: Limits,
    /// Logins.
    pub users: Vec<String>,
    pub repos: Vec<Repo>,
    /// Every token issued, oldest first.
    pub tokens: Vec<Token>,
    /// How many polls were answered with `slow_down`.
    pub slow_downs: usize,
    reads: u64,
    devices: Vec<device::Device>,
    app_secrets: [(&'static str, String); 2],
    secrets: Secrets,
}

impl Github {
    pub(crate) fn new(secrets: Secrets) -> Self {
        Self {
            switches: Switches {
                interval: 5,
                slow_down_step: 5,
                forced_slow_downs: 0,
                device_flow_disabled: false,
                other_error_names: false,
                expires_in: Some(28_800),
                search_lag: 0,
                incomplete_search: false,
                page_cap: 100,
                stray_401_every: 0,
            },
            limits: Limits::default(),
            users: strings([OWNER, COLLEAGUE]),
            repos: repos::samples(),
            tokens: Vec::new(),
            slow_downs: 0,
            reads: 0,
            devices: Vec::new(),
            app_secrets: [OAUTH_APP, GITHUB_APP]
                .map(|app| (app, secrets.mint(SecretKind::ClientSecret, "", 40))),
            secrets,
        }
    }

    /// The secret of [`OAUTH_APP`] or [`GITHUB_APP`].
    pub fn app_secret(&self, client_id: &str) -> Option<String> {
        self.app_secrets
            .iter()
            .find(|(app, _)| *app == client_id)
            .map(|(_, secret)| secret.clone())
    }

    /// Panics when no repository has this `OWNER/NAME`.
    pub fn repo(&mut self, name: &str) -> &mut Repo {
        self.repos
            .iter_mut()
            .find(|repo| repo.name == name)
            .expect("a repository of the fake GitHub")
    }

    /// What `html_url` leads to, for people trying the demo.
    fn issue_page(&self, request: &Request) -> Option<Reply> {
        let (name, number) = request.path.strip_prefix('/')?.split_once("/issues/")?;
        let repo = self.repos.iter().find(|repo| repo.name == name)?;
        Some(repo.find(number.parse().ok()?)?.page(name))
    }
}

impl Fake for Github {
    fn handle(&mut self, request: &Request) -> Outcome {
        match (&*request.method, &*request.host, &*request.path) {
            (_, "api.github.com", _) => self.call_api(request),
            ("POST", _, "/login/device/code") => self.start_device(request),
            ("GET", _, "/login/device") => Ok(self.device_page()),
            ("POST", _, "/login/device") => self.enter_code(request),
            ("POST", _, "/login/oauth/access_token") => self.token(request),
            _ => self
                .issue_page(request)
                .ok_or_else(|| page::not_served(request)),
        }
    }

    fn too_many_requests(&self, request: &Request) -> Reply {
        limits::secondary(request, 1)
    }

    fn expire_tokens(&mut self) {
        self.expire_access_tokens();
    }
}
