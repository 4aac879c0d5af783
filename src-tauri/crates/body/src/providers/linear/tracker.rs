//! Linear's issues as a [`Tracker`].

use super::shapes::{self, Issue, Named, User};
use super::{Linear, status};
use crate::custody::Session;
use crate::tools::paging::{Page, without_nulls};
use crate::tools::work::{
    ASSIGNEE_ID, Comment, Filter, Item, Listed, PROJECT_ID, Person, Project, Tracker, all_pages, same_name,
};
use async_trait::async_trait;
use pulldown_cmark::{Options, Parser, TextMergeStream};
use serde_json::{Value, json};
use vestibule_protocol::{Result, WorkAction, WorkWrite};

const STATE_ID: &str = "state";
const MAX_SEARCH_PAGES: u32 = 3;
const SEARCH_CUT_SHORT: &str = "Linear's search is loose, and only its first matches are read. Try rarer words.";

#[async_trait]
impl Tracker for Linear {
    async fn projects(&self, session: &Session, query: &str, page: Option<String>) -> Result<Listed<Project>> {
        let mut page = self.teams(session, page).await?;
        let key = query.trim_start_matches("linear:");
        if !key.is_empty()
            && let Some(keyed) = self.team_by_issue(session, key).await?
        {
            page.items.iter_mut().filter(|team| team.id == keyed.id).for_each(|team| *team = keyed.clone());
        }
        Ok(Listed { page, incomplete: None })
    }

    async fn complete(&self, session: &Session, team: Project) -> Result<Project> {
        if team.names.other.is_some() {
            return Ok(team);
        }
        Ok(self.team_by_issue(session, &team.id).await?.unwrap_or(team))
    }

    async fn project(&self, session: &Session, name: &str) -> Result<Project> {
        self.team(session, name).await
    }

    async fn labels(&self, session: &Session, team: &Project, page: Option<String>) -> Result<Page<String>> {
        Ok(self.page(session, "list_issue_labels", json!({"team": team.id}), page).await?.map(|it: Named| it.name))
    }

    async fn person(&self, session: &Session, name: &str) -> Result<Option<Person>> {
        let name = if same_name(name, "me") { "me" } else { name };
        let user = self.find(session, "get_user", json!({"query": name})).await?;
        Ok(user.map(|User { id, name }| Person { id, name }))
    }

    async fn people(&self, session: &Session, team: &Project) -> Result<Vec<String>> {
        Ok(self.page(session, "list_users", json!({"team": team.id}), None).await?.map(|it: Named| it.name).items)
    }

    async fn items(&self, session: &Session, filter: &Filter<'_>, page: Option<String>) -> Result<Listed<Item>> {
        let arguments = json!({
            "team": filter.project.map(|team| &team.id),
            "assignee": filter.assignee.map(|person| person.id.as_str()).or(filter.project.is_none().then_some("me")),
            "state": status::only_kind(filter.statuses),
            "label": filter.label,
            "query": filter.text,
            "orderBy": "updatedAt",
        });
        // A search claims to have more for ever, so the token counts the pages beside Linear's cursor.
        let place: Option<(u32, String)> = page.and_then(|token| serde_json::from_str(&token).ok());
        let (read, cursor) = place.unzip();
        let read = read.unwrap_or_default() + 1;
        let Page { items, mut next } =
            self.page::<Issue>(session, "list_issues", arguments, cursor).await?.map(Item::from);
        let cut = next.take_if(|_| filter.text.is_some() && read >= MAX_SEARCH_PAGES);
        let next = next.map(|cursor| json!([read, cursor]).to_string());
        Ok(Listed { page: Page { items, next }, incomplete: cut.map(|_| SEARCH_CUT_SHORT) })
    }

    async fn item(&self, session: &Session, id: &str) -> Result<(Project, Item)> {
        let issue: Issue = self.connections.read(session, "get_issue", json!({"id": id})).await?;
        Ok((issue.team(), issue.into()))
    }

    fn item_id(&self, team: &Project, number: u64) -> String {
        format!("{}-{number}", team.names.usual)
    }

    async fn comments(&self, session: &Session, item: &Item, page: Option<String>) -> Result<Page<Comment>> {
        let page = self.page(session, "list_comments", json!({"issueId": item.id}), page).await?;
        Ok(page.map(|comment: shapes::Comment| comment.on(item)))
    }

    fn lists_newest_comment_first(&self) -> bool {
        true
    }

    async fn comment(&self, session: &Session, item: &Item, id: &str) -> Result<Option<Comment>> {
        let comments = all_pages(|page| self.comments(session, item, page)).await?.0;
        Ok(comments.into_iter().find(|comment| comment.id == id))
    }

    /// Linear writes Markdown anew, with its own bullets and escapes, so it is compared as it reads.
    fn is_same_text(&self, approved: &str, stored: &str) -> bool {
        let read = |text| {
            TextMergeStream::new(Parser::new_ext(
                text,
                Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS,
            ))
        };
        read(approved).eq(read(stored))
    }

    async fn resolve(&self, session: &Session, team: &Project, _: Option<&Item>, write: &mut WorkWrite) -> Result<()> {
        if let Some(status) = write.after.status {
            let states = self.states(session, &team.id).await?;
            let state = status::state_for(status, &states)?;
            write.resolved.insert(STATE_ID.to_owned(), state.id.clone());
            write.after.state = Some(state.name.clone());
        }
        let (tool, arguments) = call_for(write);
        self.connections.of(session).await?.check(tool, &arguments)
    }
}

/// The one call that makes a write.
pub fn call_for(write: &WorkWrite) -> (&'static str, Value) {
    let (after, issue) = (&write.after, write.item.as_ref().map(|item| &item.id));
    if write.action == WorkAction::Comment {
        return ("save_comment", json!({"issueId": issue, "body": after.body}));
    }
    let mut arguments = without_nulls(json!({
        "id": issue,
        "team": write.resolved.get(PROJECT_ID).filter(|_| issue.is_none()),
        "title": after.title,
        "description": after.body,
        "state": write.resolved.get(STATE_ID),
        "labels": after.labels,
    }));
    if after.assignee.is_some() {
        // Null means nobody.
        arguments["assignee"] = json!(write.resolved.get(ASSIGNEE_ID));
    }
    ("save_issue", arguments)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markdown_is_the_same_if_it_reads_the_same() {
        let same = |stored| Linear::default().is_same_text("- one_two\n- __b__ [c](https://example.com)", stored);
        assert!(same("* one\\_two\n* **b** [c](<https://example.com>)"));
        assert!(!same("* one_two\n* **b** [c](https://example.net)"));
        assert!(!same("* one_two\n* b [c](https://example.com)"));
    }
}
