//! Linear's answers, which it does not document, and the same in the work tools' shape.

use crate::markup::{as_written, has_embeds};
use crate::{WEB, status};
use serde::Deserialize;
use serde::de::IgnoredAny;
use vestibule_custody::json::{Rows, or_default, or_fewer};
use vestibule_protocol::{Priority, Timestamp};
use vestibule_toolkit::paging::Page;
use vestibule_work::{self as work, Item, Names, Person, Project};

/// Each at the place of its number. Linear gives one as `{value, name}`, and takes the number.
pub const PRIORITIES: [Priority; 5] = [
    Priority::None,
    Priority::Urgent,
    Priority::High,
    Priority::Medium,
    Priority::Low,
];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct List<T> {
    #[serde(
        alias = "issues",
        alias = "comments",
        alias = "teams",
        alias = "labels",
        alias = "users"
    )]
    items: Rows<T>,
    #[serde(default)]
    has_next_page: bool,
    cursor: Option<String>,
}

impl<T> From<List<T>> for Page<T> {
    fn from(list: List<T>) -> Self {
        // A search always claims to have more.
        let has_more = list.has_next_page && list.items.read.len() + list.items.unreadable > 0;
        Self::of(list.items, list.cursor.filter(|_| has_more))
    }
}

#[derive(Deserialize)]
pub struct Named {
    pub name: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Label {
    id: String,
    name: String,
    /// The group, by its name or as an object.
    #[serde(default)]
    parent: serde_json::Value,
    #[serde(default, deserialize_with = "or_default")]
    is_group: bool,
    archived_at: Option<IgnoredAny>,
    retired_at: Option<IgnoredAny>,
}

#[derive(Deserialize)]
pub struct User {
    pub id: String,
    pub name: String,
}

#[derive(Deserialize)]
pub struct Team {
    id: String,
    name: String,
    key: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Issue {
    /// Such as `ENG-12`.
    id: String,
    status_type: String,
    team: String,
    team_id: String,
    #[serde(default, deserialize_with = "or_default")]
    title: String,
    #[serde(default, deserialize_with = "or_default")]
    description: String,
    #[serde(default, deserialize_with = "or_default")]
    url: String,
    #[serde(default, deserialize_with = "or_default")]
    status: String,
    #[serde(default, deserialize_with = "or_fewer")]
    labels: Vec<String>,
    #[serde(default, deserialize_with = "or_default")]
    assignee: Option<String>,
    #[serde(default, deserialize_with = "or_default")]
    assignee_id: Option<String>,
    #[serde(default, deserialize_with = "or_default")]
    created_by: Option<String>,
    #[serde(default, deserialize_with = "or_default")]
    created_at: Option<Timestamp>,
    #[serde(default, deserialize_with = "or_default")]
    updated_at: Option<Timestamp>,
    #[serde(default)]
    priority: serde_json::Value,
    #[serde(default, deserialize_with = "or_default")]
    due_date: Option<String>,
    archived_at: Option<IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Comment {
    id: String,
    #[serde(default, deserialize_with = "or_default")]
    body: String,
    #[serde(default, deserialize_with = "or_default")]
    author: Option<Named>,
    #[serde(default, deserialize_with = "or_default")]
    created_at: Option<Timestamp>,
}

/// Some versions of the server list a label of a group as `Group → Label`.
fn split_group(name: &str) -> (Option<&str>, &str) {
    name.split_once(" → ")
        .map_or((None, name), |(group, name)| (Some(group), name))
}

impl From<Label> for work::Label {
    fn from(label: Label) -> Self {
        let (group, name) = split_group(&label.name);
        let group = group
            .or(label.parent.as_str())
            .or(label.parent["name"].as_str())
            .map(str::to_owned);
        // A group itself cannot be given to an issue either.
        let is_retired =
            label.archived_at.is_some() || label.retired_at.is_some() || label.is_group;
        Self {
            name: name.to_owned(),
            id: Some(label.id),
            group,
            is_retired,
        }
    }
}

impl From<Team> for Project {
    fn from(Team { id, name, key }: Team) -> Self {
        let names = match key {
            Some(key) => Names {
                usual: key,
                other: Some(name),
            },
            None => Names {
                usual: name,
                other: None,
            },
        };
        Self {
            id,
            names,
            ..Self::default()
        }
    }
}

impl Issue {
    pub fn team(&self) -> Project {
        let key = self.id.split_once('-').map(|(key, _)| key.to_owned());
        Team {
            id: self.team_id.clone(),
            name: self.team.clone(),
            key,
        }
        .into()
    }
}

impl From<Issue> for Item {
    fn from(issue: Issue) -> Self {
        let priority = issue.priority["value"]
            .as_u64()
            .or(issue.priority.as_u64())
            .unwrap_or(0);
        Self {
            priority: PRIORITIES.get(priority as usize).copied(),
            due: issue
                .due_date
                .as_ref()
                .and_then(|date| Some(date.get(..10)?.to_owned())),
            project: issue.team().names,
            id: issue.id,
            title: issue.title,
            body: as_written(&issue.description),
            has_embeds: has_embeds(&issue.description),
            is_archived: issue.archived_at.is_some(),
            is_locked: false,
            status: status::of(&issue.status_type, &issue.status),
            state: Some(issue.status),
            labels: issue
                .labels
                .iter()
                .map(|label| split_group(label).1.to_owned())
                .collect(),
            assignees: issue
                .assignee_id
                .zip(issue.assignee)
                .map(|(id, name)| Person { id, name })
                .into_iter()
                .collect(),
            author: issue.created_by,
            created: issue.created_at,
            updated: issue.updated_at,
            link: if issue.url.starts_with(&format!("{WEB}/")) {
                issue.url
            } else {
                WEB.to_owned()
            },
        }
    }
}

impl Comment {
    pub fn on(self, item: &Item) -> work::Comment {
        work::Comment {
            id: self.id,
            author: self.author.map(|author| author.name),
            body: as_written(&self.body),
            created: self.created_at,
            link: item.link.clone(),
        }
    }
}
