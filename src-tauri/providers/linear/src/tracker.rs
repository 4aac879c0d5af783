//! Linear's issues as a [`Tracker`].

use crate::shapes::{self, Issue, Named, User};
use crate::{Linear, SERVER, WEB, markup, status};
use async_trait::async_trait;
use serde_json::{Value, json};
use vestibule_custody::{ApiRequest, Reader, Response, WriteError};
use vestibule_protocol::{Result, WorkAction, WorkWrite};
use vestibule_toolkit::paging::{Page, without_nulls};
use vestibule_work::{
    ASSIGNEE_ID, Comment, Filter, Item, Label, Listed, PROJECT_ID, Person, Project, Tracker,
    all_pages, is_me, label_id_key,
};

const STATE_ID: &str = "state";

/// The tools that reading needs and their arguments, for the live check. A write checks its own
/// before it is asked for.
pub const CALLS: &[(&str, &[&str])] = &[
    ("get_issue", &["id"]),
    ("get_user", &["query"]),
    ("list_comments", &["issueId", "limit", "cursor"]),
    ("list_issue_labels", &["team", "limit", "cursor"]),
    ("list_issue_statuses", &["team"]),
    (
        "list_issues",
        &[
            "team",
            "assignee",
            "state",
            "label",
            "query",
            "orderBy",
            "includeArchived",
            "limit",
            "cursor",
        ],
    ),
    ("list_teams", &["limit", "cursor"]),
    ("list_users", &["team", "limit"]),
];

#[async_trait]
impl Tracker for Linear {
    async fn projects(
        &self,
        reader: &Reader,
        query: &str,
        page: Option<String>,
    ) -> Result<Listed<Project>> {
        let mut page = self.teams(reader, page).await?;
        let key = query.trim_start_matches("linear:");
        if !key.is_empty()
            && let Some(keyed) = self.team_by_issue(reader, key).await?
        {
            page.items
                .iter_mut()
                .filter(|team| team.id == keyed.id)
                .for_each(|team| *team = keyed.clone());
        }
        Ok(Listed {
            page,
            incomplete: None,
        })
    }

    async fn complete(&self, reader: &Reader, team: Project) -> Result<Project> {
        if team.names.other.is_some() {
            return Ok(team);
        }
        Ok(self.team_by_issue(reader, &team.id).await?.unwrap_or(team))
    }

    async fn project(&self, reader: &Reader, name: &str) -> Result<Project> {
        self.team(reader, name).await
    }

    async fn labels(
        &self,
        reader: &Reader,
        team: &Project,
        page: Option<String>,
    ) -> Result<Page<Label>> {
        Ok(self
            .page(reader, "list_issue_labels", json!({"team": team.id}), page)
            .await?
            .map(|it: shapes::Label| it.into()))
    }

    async fn person(&self, reader: &Reader, name: &str) -> Result<Option<Person>> {
        let name = if is_me(name) { "me" } else { name };
        let user = self
            .find(reader, "get_user", json!({"query": name}))
            .await?;
        Ok(user.map(|User { id, name }| Person { id, name }))
    }

    async fn people(&self, reader: &Reader, team: &Project) -> Result<Vec<String>> {
        Ok(self
            .page(reader, "list_users", json!({"team": team.id}), None)
            .await?
            .map(|it: Named| it.name)
            .items)
    }

    async fn items(
        &self,
        reader: &Reader,
        filter: &Filter<'_>,
        page: Option<String>,
    ) -> Result<Listed<Item>> {
        self.list(reader, filter, page).await
    }

    async fn item(&self, reader: &Reader, id: &str) -> Result<(Project, Item)> {
        let issue: Issue = SERVER.read(reader, "get_issue", json!({"id": id})).await?;
        Ok((issue.team(), issue.into()))
    }

    fn item_id(&self, team: &Project, number: u64) -> String {
        format!("{}-{number}", team.names.usual)
    }

    async fn comments(
        &self,
        reader: &Reader,
        item: &Item,
        page: Option<String>,
    ) -> Result<Page<Comment>> {
        let page = self
            .page(reader, "list_comments", json!({"issueId": item.id}), page)
            .await?;
        Ok(page.map(|comment: shapes::Comment| comment.on(item)))
    }

    fn lists_newest_comment_first(&self) -> bool {
        true
    }

    async fn comment(&self, reader: &Reader, item: &Item, id: &str) -> Result<Option<Comment>> {
        let comments = all_pages(|page| self.comments(reader, item, page))
            .await?
            .items;
        Ok(comments.into_iter().find(|comment| comment.id == id))
    }

    fn has_priority_and_due(&self) -> bool {
        true
    }

    fn is_same_text(&self, approved: &str, stored: &str) -> bool {
        markup::reads_the_same(approved, stored)
    }

    async fn resolve(
        &self,
        reader: &Reader,
        team: &Project,
        _: Option<&Item>,
        write: &mut WorkWrite,
    ) -> Result<()> {
        if let Some(status) = write.after.status {
            let states = self.states(reader, &team.id).await?;
            let state = status::state_for(status, &states)?;
            write.resolved.insert(STATE_ID.to_owned(), state.id.clone());
            write.after.state = Some(state.name.clone());
        }
        let (tool, arguments) = call_for(write);
        SERVER.connection(reader).await?.check(tool, &arguments)
    }

    async fn request(&self, reader: &Reader, write: &WorkWrite) -> Result<ApiRequest> {
        let (tool, arguments) = call_for(write);
        SERVER.request_for_call(reader, tool, arguments).await
    }

    async fn written_id(
        &self,
        reader: &Reader,
        _: &WorkWrite,
        response: &Response,
    ) -> Result<String, WriteError> {
        SERVER.result_of_call(reader, response).await?["id"]
            .as_str()
            .map(str::to_owned)
            .ok_or(WriteError::Unknown)
    }

    fn issues_link(&self, _: &WorkWrite) -> String {
        WEB.to_owned()
    }
}

/// The one call that makes a write.
fn call_for(write: &WorkWrite) -> (&'static str, Value) {
    let (after, issue) = (&write.after, write.item.as_ref().map(|item| &item.id));
    if write.action == WorkAction::Comment {
        return (
            "save_comment",
            json!({"issueId": issue, "body": after.body}),
        );
    }
    // Linear drops some labels of a group without a word when they are given by name.
    let label = |name| {
        write
            .resolved
            .get(&label_id_key(name))
            .cloned()
            .unwrap_or_else(|| name.to_owned())
    };
    let labels = after.labels.as_ref().map(|names| {
        names
            .iter()
            .map(String::as_str)
            .map(label)
            .collect::<Vec<_>>()
    });
    let mut arguments = without_nulls(json!({
        "id": issue,
        "team": write.resolved.get(PROJECT_ID).filter(|_| issue.is_none()),
        "title": after.title,
        "description": after.body,
        "state": write.resolved.get(STATE_ID),
        "labels": labels,
        "priority": shapes::PRIORITIES.iter().position(|it| Some(*it) == after.priority),
    }));
    if after.assignee.is_some() {
        // Null means nobody.
        arguments["assignee"] = json!(write.resolved.get(ASSIGNEE_ID));
    }
    if let Some(due) = &after.due {
        arguments["dueDate"] = Some(due.as_str()).filter(|due| !due.is_empty()).into();
    }
    ("save_issue", arguments)
}
