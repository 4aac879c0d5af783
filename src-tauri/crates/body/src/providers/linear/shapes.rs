//! Linear's answers, which it does not document, and the same in the work tools' shape.

use super::{WEB, status};
use crate::tools::paging::Page;
use crate::tools::work::{self, Item, Names, Person, Project};
use serde::Deserialize;
use vestibule_protocol::Timestamp;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct List<T> {
    #[serde(alias = "issues", alias = "comments", alias = "teams", alias = "labels", alias = "users")]
    items: Vec<T>,
    #[serde(default)]
    has_next_page: bool,
    cursor: Option<String>,
}

impl<T> From<List<T>> for Page<T> {
    fn from(list: List<T>) -> Self {
        // A search always claims to have more.
        Self { next: list.cursor.filter(|_| list.has_next_page && !list.items.is_empty()), items: list.items }
    }
}

#[derive(Deserialize)]
pub struct Named {
    pub name: String,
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
pub struct State {
    pub id: String,
    pub name: String,
    #[serde(rename = "type")]
    pub kind: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Issue {
    /// Such as `ENG-12`.
    id: String,
    title: String,
    description: Option<String>,
    url: String,
    status: String,
    status_type: String,
    #[serde(default)]
    labels: Vec<String>,
    team: String,
    team_id: String,
    assignee: Option<String>,
    assignee_id: Option<String>,
    created_by: Option<String>,
    created_at: Option<Timestamp>,
    updated_at: Option<Timestamp>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Comment {
    id: String,
    body: String,
    author: Option<Named>,
    created_at: Option<Timestamp>,
}

impl From<Team> for Project {
    fn from(Team { id, name, key }: Team) -> Self {
        let names = match key {
            Some(key) => Names { usual: key, other: Some(name) },
            None => Names { usual: name, other: None },
        };
        Self { id, names, ..Self::default() }
    }
}

impl Issue {
    pub fn team(&self) -> Project {
        let key = self.id.split_once('-').map(|(key, _)| key.to_owned());
        Team { id: self.team_id.clone(), name: self.team.clone(), key }.into()
    }
}

impl From<Issue> for Item {
    fn from(issue: Issue) -> Self {
        Self {
            project: issue.team().names,
            id: issue.id,
            title: issue.title,
            body: as_written(&issue.description.unwrap_or_default()),
            status: status::of(&issue.status_type, &issue.status),
            state: Some(issue.status),
            labels: issue.labels,
            assignees: issue
                .assignee_id
                .zip(issue.assignee)
                .map(|(id, name)| Person { id, name })
                .into_iter()
                .collect(),
            author: issue.created_by,
            created: issue.created_at,
            updated: issue.updated_at,
            link: if issue.url.starts_with(&format!("{WEB}/")) { issue.url } else { WEB.to_owned() },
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

/// Linear gives a written `ENG-12` back as a tag that links to the issue. Any other tag stays, and so differs.
fn as_written(text: &str) -> String {
    let mut pieces = text.split("<issue ");
    let mut written = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let reference = piece.split_once("</issue>").and_then(|(tag, rest)| {
            let (attributes, id) = tag.split_once('>')?;
            let address = attributes.split_once("href=\"")?.1.split('"').next()?.strip_prefix(WEB)?;
            let path: Vec<_> = address.split('/').take(4).collect();
            matches!(path[..], ["", _, "issue", linked] if linked == id).then_some([id, rest])
        });
        written.extend(reference.unwrap_or(["<issue ", piece]));
    }
    written
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_tag_that_links_to_its_own_text_is_a_written_reference() {
        let tag = |address: &str| format!("See <issue id=\"1\" href=\"{address}\">ENG-1</issue>.");
        assert_eq!(as_written(&tag("https://linear.app/studio/issue/ENG-1/a-title")), "See ENG-1.");
        for other in ["https://linear.app/studio/issue/ENG-12", "https://linear.app.example.com/s/issue/ENG-1"] {
            assert_eq!(as_written(&tag(other)), tag(other));
        }
        assert_eq!(as_written("<issue <issue a>"), "<issue <issue a>");
    }

    #[test]
    fn fuzzed_references_only_ever_lose_their_tags() {
        crate::fuzz::each_text(
            &["<issue ", "id=\"1\" ", "href=\"https://linear.app/a/issue/ENG-1/b\"", ">", "ENG-1", "</issue>", "<"],
            |text| {
                let mut original = text.chars();
                assert!(as_written(text).chars().all(|kept| original.any(|c| c == kept)), "{text:?}");
            },
        );
    }
}
