//! Repositories, and who may see and change them.

use serde_json::{Value, json};

use super::{API, COLLEAGUE, Github, Issue, OWNER, Token, api::error};
use crate::wire::{Outcome, Request, strings};

pub const PUBLIC_REPO: &str = "example-owner/website";
pub const PRIVATE_REPO: &str = "example-owner/planning";
/// Public, and [`OWNER`] has no push access: labels and assignees are silently dropped.
pub const READ_ONLY_REPO: &str = "example-org/handbook";

#[derive(Clone, Debug, Default)]
pub struct Repo {
    pub id: u64,
    /// `OWNER/NAME`.
    pub name: String,
    pub private: bool,
    pub has_issues: bool,
    pub archived: bool,
    /// Logins with push access. Only they can be assigned.
    pub pushers: Vec<String>,
    /// Other logins that are members, and see it even when it is private.
    pub readers: Vec<String>,
    pub labels: Vec<String>,
    /// Those of `labels` that are archived. They are still listed.
    pub archived_labels: Vec<String>,
    /// Issues and pull requests, in order of number from 1.
    pub issues: Vec<Issue>,
    /// The organisation wants SAML single sign-on first.
    pub sso_required: bool,
    /// The organisation has not approved the app.
    pub blocks_app: bool,
    /// The GitHub App lacks permission to write issues here.
    pub app_cannot_write: bool,
    pub(super) former_names: Vec<String>,
}

impl Repo {
    fn new(id: u64, name: &str) -> Self {
        let (pushers, labels) = (
            strings([OWNER, COLLEAGUE]),
            strings(["bug", "enhancement", "good first issue"]),
        );
        Self {
            id,
            name: name.into(),
            has_issues: true,
            pushers,
            labels,
            ..Self::default()
        }
    }

    /// The old name then redirects.
    pub fn rename(&mut self, name: &str) {
        self.former_names
            .push(std::mem::replace(&mut self.name, name.into()));
    }

    /// Adds an open issue by [`COLLEAGUE`].
    pub fn add_issue(&mut self, title: &str) -> &mut Issue {
        let number = self.issues.len() + 1;
        self.issues.push(Issue::new(number, title));
        self.issue(number)
    }

    /// Panics when there is no such issue.
    pub fn issue(&mut self, number: usize) -> &mut Issue {
        &mut self.issues[number - 1]
    }

    pub(super) fn find(&self, number: usize) -> Option<&Issue> {
        self.issues.get(number.checked_sub(1)?)
    }

    pub(super) fn owner(&self) -> &str {
        self.name.split_once('/').map_or("", |(owner, _)| owner)
    }

    pub(super) fn has_member(&self, login: &String) -> bool {
        self.pushers.contains(login) || self.readers.contains(login)
    }

    pub(super) fn visible_to(&self, token: &Token) -> bool {
        !self.private || (self.has_member(&token.login) && token.reaches_private())
    }

    /// Whether lists across repositories include it.
    pub(super) fn listed_for(&self, token: &Token) -> bool {
        self.visible_to(token) && !self.sso_required && !self.blocks_app
    }

    pub(super) fn check_organisation(&self, request: &Request) -> Outcome<()> {
        let owner = self.owner();
        if self.sso_required {
            let challenge = format!(
                "required; url=https://github.com/orgs/{owner}/sso?authorization_request=A5TANDBOX"
            );
            Err(error(
                request,
                403,
                "Resource protected by organization SAML enforcement.",
            )
            .header("x-github-sso", challenge))
        } else if self.blocks_app {
            Err(error(
                request,
                403,
                &format!("The `{owner}` organization has enabled OAuth App access restrictions."),
            ))
        } else {
            Ok(())
        }
    }

    pub(super) fn render_label(&self, name: &String) -> Value {
        let archived_at = self
            .archived_labels
            .contains(name)
            .then_some("2026-08-20T09:00:00Z");
        json!({
            "name": name,
            "color": "ededed",
            "default": false,
            "description": null,
            "archived_at": archived_at
        })
    }

    pub(super) fn render(&self, login: &String) -> Value {
        let push = self.pushers.contains(login);
        let admin = push && self.owner() == login;
        json!({
            "id": self.id,
            "name": self.name.rsplit('/').next(),
            "full_name": self.name,
            "owner": person(self.owner()),
            "private": self.private,
            "visibility": if self.private { "private" } else { "public" },
            "description": null,
            "url": format!("{API}/repos/{}", self.name),
            "html_url": format!("https://github.com/{}", self.name),
            "has_issues": self.has_issues,
            "archived": self.archived,
            "fork": false,
            "open_issues_count": self.issues.iter().filter(|issue| issue.open).count(),
            "permissions": {
                "admin": admin,
                "maintain": admin,
                "push": push,
                "triage": push,
                "pull": true
            },
        })
    }
}

pub(super) fn person(login: &str) -> Value {
    let id = login.bytes().fold(7_u32, |id, byte| {
        id.wrapping_mul(31).wrapping_add(byte.into())
    });
    json!({
        "login": login,
        "id": id,
        "type": "User",
        "html_url": format!("https://github.com/{login}")
    })
}

impl Github {
    /// Adds a public repository to which both users can push.
    pub fn add_repo(&mut self, name: &str) -> &mut Repo {
        self.repos
            .push(Repo::new(7001 + self.repos.len() as u64, name));
        self.repo(name)
    }
}

pub(super) fn samples() -> Vec<Repo> {
    let mut public = Repo::new(7001, PUBLIC_REPO);
    let issue = public.add_issue("Contact form loses its text");
    issue.body = Some("Going back a page empties the message box.".into());
    (issue.labels, issue.assignees) = (strings(["bug"]), strings([OWNER]));
    issue.add_comment(COLLEAGUE, "It happens in every browser that I tried.");
    public.add_issue("Add a dark theme").labels = strings(["enhancement"]);
    let pull = public.add_issue("Keep the form's text");
    (pull.pull_request, pull.assignees) = (true, strings([OWNER]));
    public
        .add_issue("Broken link in the footer")
        .close("completed");
    let dropped = public.add_issue("Play music on the front page");
    dropped.author = None;
    dropped.close("not_planned");

    let mut private = Repo {
        private: true,
        ..Repo::new(7002, PRIVATE_REPO)
    };
    private.add_issue("Plan the spring catalogue").assignees = strings([OWNER]);
    private.add_issue("Compare paper suppliers").body = Some("Three quotes are in.".into());

    let mut read_only = Repo {
        pushers: strings([COLLEAGUE]),
        readers: strings([OWNER]),
        ..Repo::new(7003, READ_ONLY_REPO)
    };
    read_only.add_issue("Explain the holiday policy");
    vec![public, private, read_only]
}
