//! GitHub's answers, and the same in the work tools' shape.

use crate::{WEB, status};
use serde::Deserialize;
use serde::de::IgnoredAny;
use vestibule_custody::json::{Rows, or_default, or_fewer};
use vestibule_protocol::{Code, Problem, Timestamp};
use vestibule_work::{self as work, Item, Names, Person, Project};

#[derive(Deserialize)]
pub struct User {
    pub id: u64,
    pub login: String,
}

#[derive(Deserialize)]
pub struct Label {
    name: String,
    archived_at: Option<IgnoredAny>,
}

#[derive(Deserialize)]
pub struct Repository {
    id: u64,
    full_name: String,
    private: bool,
    has_issues: bool,
    #[serde(default, deserialize_with = "or_default")]
    archived: bool,
    #[serde(default, deserialize_with = "or_default")]
    permissions: Option<Permissions>,
}

#[derive(Deserialize)]
struct Permissions {
    push: bool,
    #[serde(default)]
    triage: bool,
}

#[derive(Deserialize)]
pub struct Issue {
    pub number: u64,
    repository_url: String,
    state: String,
    #[serde(default, deserialize_with = "or_default")]
    title: String,
    #[serde(default, deserialize_with = "or_default")]
    body: String,
    #[serde(default, deserialize_with = "or_default")]
    state_reason: Option<String>,
    #[serde(default, deserialize_with = "or_fewer")]
    labels: Vec<Label>,
    #[serde(default, deserialize_with = "or_fewer")]
    assignees: Vec<User>,
    #[serde(default, deserialize_with = "or_default")]
    user: Option<User>,
    #[serde(default, deserialize_with = "or_default")]
    created_at: Option<Timestamp>,
    #[serde(default, deserialize_with = "or_default")]
    updated_at: Option<Timestamp>,
    #[serde(default, deserialize_with = "or_default")]
    locked: bool,
    pull_request: Option<IgnoredAny>,
}

#[derive(Deserialize)]
pub struct Found {
    pub items: Rows<Issue>,
    #[serde(default, deserialize_with = "or_default")]
    pub incomplete_results: bool,
}

#[derive(Deserialize)]
pub struct Comment {
    id: u64,
    #[serde(default, deserialize_with = "or_default")]
    body: String,
    #[serde(default, deserialize_with = "or_default")]
    user: Option<User>,
    #[serde(default, deserialize_with = "or_default")]
    created_at: Option<Timestamp>,
}

impl From<Label> for work::Label {
    fn from(label: Label) -> Self {
        Self {
            name: label.name,
            is_retired: label.archived_at.is_some(),
            ..Self::default()
        }
    }
}

/// Logins ignore case.
pub fn person(login: &str) -> Person {
    Person {
        id: login.to_lowercase(),
        name: login.to_owned(),
    }
}

impl From<Repository> for Project {
    fn from(repository: Repository) -> Self {
        Self {
            id: repository.id.to_string(),
            names: Names {
                usual: repository.full_name,
                other: None,
            },
            public: !repository.private,
            unreadable: (!repository.has_issues).then(|| Code::IssuesDisabled.into()),
            unwritable: repository.archived.then(archived),
            is_outsider: repository
                .permissions
                .is_some_and(|may| !may.push && !may.triage),
        }
    }
}

impl Issue {
    /// `None` for a pull request.
    pub fn into_item(self) -> Option<Item> {
        let repository = self
            .repository_url
            .split_once("/repos/")
            .filter(|_| self.pull_request.is_none())?
            .1;
        let labels: Vec<_> = self.labels.into_iter().map(|label| label.name).collect();
        Some(Item {
            id: format!("{repository}#{}", self.number),
            project: Names {
                usual: repository.to_owned(),
                other: None,
            },
            title: self.title,
            body: self.body,
            status: status::of(&self.state, self.state_reason.as_deref(), &labels),
            state: None,
            labels,
            assignees: self
                .assignees
                .iter()
                .map(|user| person(&user.login))
                .collect(),
            author: self.user.map(|user| user.login),
            created: self.created_at,
            updated: self.updated_at,
            link: format!("{WEB}/{repository}/issues/{}", self.number),
            is_archived: false,
            is_locked: self.locked,
            has_embeds: false,
            priority: None,
            due: None,
        })
    }
}

impl Comment {
    pub fn on(self, item: &Item) -> work::Comment {
        work::Comment {
            id: self.id.to_string(),
            author: self.user.map(|user| user.login),
            body: self.body,
            created: self.created_at,
            link: format!("{}#issuecomment-{}", item.link, self.id),
        }
    }
}

pub fn archived() -> Problem {
    Code::ProviderRefused
        .saying("The repository is archived, so it can only be read. Choose another.")
}
