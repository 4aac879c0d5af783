//! GitHub's answers, and the same in the work tools' shape.

use super::{WEB, status};
use crate::tools::work::{self, Item, Names, Person, Project};
use serde::Deserialize;
use serde::de::IgnoredAny;
use vestibule_protocol::{Code, Timestamp};

#[derive(Deserialize)]
pub struct User {
    pub id: u64,
    pub login: String,
}

#[derive(Deserialize)]
pub struct Label {
    pub name: String,
}

#[derive(Deserialize)]
pub struct Repository {
    id: u64,
    full_name: String,
    private: bool,
    has_issues: bool,
    #[serde(default)]
    archived: bool,
}

#[derive(Deserialize)]
pub struct Issue {
    pub number: u64,
    repository_url: String,
    title: String,
    body: Option<String>,
    state: String,
    state_reason: Option<String>,
    labels: Vec<Label>,
    assignees: Option<Vec<User>>,
    user: Option<User>,
    created_at: Option<Timestamp>,
    updated_at: Option<Timestamp>,
    pull_request: Option<IgnoredAny>,
}

#[derive(Deserialize)]
pub struct Found {
    pub items: Vec<Issue>,
    pub incomplete_results: bool,
}

#[derive(Deserialize)]
pub struct Comment {
    id: u64,
    body: Option<String>,
    user: Option<User>,
    created_at: Option<Timestamp>,
}

/// Logins ignore case.
pub fn person(login: &str) -> Person {
    Person { id: login.to_lowercase(), name: login.to_owned() }
}

impl From<Repository> for Project {
    fn from(repository: Repository) -> Self {
        let archived = "The repository is archived, so it can only be read. Choose another.";
        Self {
            id: repository.id.to_string(),
            names: Names { usual: repository.full_name, other: None },
            public: !repository.private,
            unreadable: (!repository.has_issues).then(|| Code::IssuesDisabled.into()),
            unwritable: repository.archived.then(|| Code::ProviderRefused.saying(archived)),
        }
    }
}

impl Issue {
    /// `None` for a pull request.
    pub fn into_item(self) -> Option<Item> {
        let repository = self.repository_url.split_once("/repos/").filter(|_| self.pull_request.is_none())?.1;
        let labels: Vec<_> = self.labels.into_iter().map(|label| label.name).collect();
        Some(Item {
            id: format!("{repository}#{}", self.number),
            project: Names { usual: repository.to_owned(), other: None },
            title: self.title,
            body: self.body.unwrap_or_default(),
            status: status::of(&self.state, self.state_reason.as_deref(), &labels),
            state: None,
            labels,
            assignees: self.assignees.iter().flatten().map(|user| person(&user.login)).collect(),
            author: self.user.map(|user| user.login),
            created: self.created_at,
            updated: self.updated_at,
            link: format!("{WEB}/{repository}/issues/{}", self.number),
        })
    }
}

impl Comment {
    pub fn on(self, item: &Item) -> work::Comment {
        work::Comment {
            id: self.id.to_string(),
            author: self.user.map(|user| user.login),
            body: self.body.unwrap_or_default(),
            created: self.created_at,
            link: format!("{}#issuecomment-{}", item.link, self.id),
        }
    }
}
