//! Issues and comments.

use serde_json::{Value, json};

use super::{API, COLLEAGUE, Repo, repos::person};
use crate::{
    page::{article, page},
    wire::{Reply, Request, now, timestamp},
};

#[derive(Clone, Debug, Default)]
pub struct Issue {
    pub number: usize,
    pub title: String,
    pub body: Option<String>,
    pub open: bool,
    pub state_reason: Option<String>,
    pub labels: Vec<String>,
    pub assignees: Vec<String>,
    /// `None` for a deleted account.
    pub author: Option<String>,
    pub comments: Vec<Comment>,
    pub pull_request: bool,
    /// Only those with push access can comment.
    pub locked: bool,
    pub deleted: bool,
    /// The repository and number that it now has.
    pub transferred_to: Option<(String, usize)>,
    /// Seconds since the epoch.
    pub created: i64,
    pub updated: i64,
}

#[derive(Clone, Debug)]
pub struct Comment {
    pub id: u64,
    pub author: String,
    pub body: String,
    pub created: i64,
}

impl Issue {
    pub(super) fn new(number: usize, title: &str) -> Self {
        let (author, created) = (Some(COLLEAGUE.into()), now());
        Self {
            number,
            title: title.into(),
            open: true,
            author,
            created,
            updated: created,
            ..Self::default()
        }
    }

    /// `reason` is `completed`, `not_planned` or `duplicate`.
    pub fn close(&mut self, reason: &str) {
        (self.open, self.state_reason) = (false, Some(reason.into()));
    }

    pub fn add_comment(&mut self, author: &str, body: &str) -> Comment {
        self.updated = now();
        let id = 3_000_000_000 + self.number as u64 * 100_000 + self.comments.len() as u64;
        let comment = Comment {
            id,
            author: author.into(),
            body: body.into(),
            created: self.updated,
        };
        self.comments.push(comment.clone());
        comment
    }

    pub(super) fn is_listed(&self) -> bool {
        !self.deleted && self.transferred_to.is_none()
    }

    pub(super) fn state(&self) -> &'static str {
        if self.open { "open" } else { "closed" }
    }

    fn addresses(&self, repo: &Repo) -> (String, String) {
        let (name, number, kind) = (
            &repo.name,
            self.number,
            if self.pull_request { "pull" } else { "issues" },
        );
        (
            format!("{API}/repos/{name}/issues/{number}"),
            format!("https://github.com/{name}/{kind}/{number}"),
        )
    }

    pub(super) fn render(&self, repo: &Repo, request: &Request) -> Value {
        let (url, html_url) = self.addresses(repo);
        let mut issue = json!({
            "id": repo.id * 1_000_000 + self.number as u64,
            "url": url,
            "repository_url": format!("{API}/repos/{}", repo.name),
            "comments_url": format!("{url}/comments"),
            "html_url": html_url,
            "number": self.number,
            "title": self.title,
            "body": self.body,
            "user": self.author.as_deref().map(person),
            "labels": self.labels.iter().map(|name| repo.render_label(name)).collect::<Value>(),
            "assignees": self.assignees.iter().map(|login| person(login)).collect::<Value>(),
            "state": self.state(),
            "state_reason": self.state_reason,
            "locked": self.locked,
            "milestone": null,
            "comments": self.comments.len(),
            "created_at": timestamp(self.created),
            "updated_at": timestamp(self.updated),
            "closed_at": (!self.open).then(|| timestamp(self.updated)),
        });
        if request.header("x-github-api-version") != Some("2026-03-10") {
            issue["assignee"] = issue["assignees"][0].clone();
        }
        if self.pull_request {
            issue["pull_request"] = json!({"html_url": html_url, "merged_at": null});
        }
        issue
    }

    pub(super) fn render_comment(&self, repo: &Repo, comment: &Comment) -> Value {
        let (issue_url, html_url) = self.addresses(repo);
        json!({
            "id": comment.id,
            "url": format!("{API}/repos/{}/issues/comments/{}", repo.name, comment.id),
            "html_url": format!("{html_url}#issuecomment-{}", comment.id),
            "issue_url": issue_url,
            "user": person(&comment.author),
            "body": comment.body,
            "created_at": timestamp(comment.created),
            "updated_at": timestamp(comment.created),
        })
    }

    pub(super) fn page(&self, repo: &str) -> Reply {
        let issue = article(
            &self.title,
            self.state(),
            self.body.as_deref().unwrap_or_default(),
        );
        let comments: String = self
            .comments
            .iter()
            .map(|comment| article("", &comment.author, &comment.body))
            .collect();
        page(
            200,
            &format!("{repo} #{}", self.number),
            &(issue + &comments),
        )
    }
}
