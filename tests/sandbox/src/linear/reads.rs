//! The tools that only read.

use serde_json::{Value, json};

use super::{Issue, Switches, Workspace, mcp::api_failure, render::ISSUE_FIELDS, schemas::invalid};
use crate::wire::{page_token, paged};

pub(super) struct Read<'a> {
    pub workspace: &'a Workspace,
    pub arguments: &'a Value,
    pub switches: &'a Switches,
}

impl Read<'_> {
    pub fn run(&self, tool: &str) -> Result<Value, String> {
        let workspace = self.workspace;
        let required = |name| self.text(name).unwrap_or_default();
        let mentions =
            |name, text: &str| text.to_lowercase().contains(&required(name).to_lowercase());
        let mut fields = self.arguments["fields"].as_array().into_iter().flatten();
        if !fields.all(|field| ISSUE_FIELDS.split_whitespace().any(|known| field == known)) {
            return Err(invalid(tool, "fields"));
        }
        match tool {
            "list_issues" => self.list_issues(),
            "get_issue" => {
                Ok(self
                    .select(workspace.render_issue(workspace.find(required("id"))?, self.switches)))
            }
            "list_comments" => {
                let newest_first = workspace.find(required("issueId"))?.comments.iter().rev();
                self.page("comments", newest_first, |comment| {
                    workspace.render_comment(comment)
                })
            }
            "list_teams" => {
                let teams = workspace
                    .teams
                    .iter()
                    .filter(|team| mentions("query", &team.name));
                self.page("teams", teams, |team| workspace.render_team(team))
            }
            "list_issue_statuses" => {
                let team = workspace.team(required("team"))?;
                let row = |state| {
                    json!({
                        "id": workspace.state_uuid(team, state),
                        "type": state.kind,
                        "name": state.name
                    })
                };
                // In no useful order.
                Ok(team.states.iter().rev().map(row).collect())
            }
            "list_issue_labels" => {
                let labels = workspace
                    .labels
                    .iter()
                    .filter(|label| mentions("name", &label.name));
                self.page("labels", labels, |label| workspace.render_label(label))
            }
            "get_team" => Ok(workspace.render_team(workspace.team(required("query"))?)),
            "list_users" => {
                let members = workspace
                    .members
                    .iter()
                    .filter(|one| mentions("query", &one.name) || mentions("query", &one.email));
                self.page("users", members, |member| workspace.render_member(member))
            }
            "get_user" => Ok(workspace.render_member(workspace.member(required("query"))?)),
            _ => Ok(json!({
                "id": workspace.uuid(""),
                "name": workspace.name,
                "url": format!("https://linear.app/{}", workspace.key)
            })),
        }
    }

    fn text(&self, name: &str) -> Option<&str> {
        self.arguments[name].as_str()
    }

    fn select(&self, mut issue: Value) -> Value {
        if let (Some(fields), Some(members)) =
            (self.arguments["fields"].as_array(), issue.as_object_mut())
        {
            members.retain(|name, _| name == "id" || fields.iter().any(|field| field == name));
        }
        issue
    }

    fn page<T>(
        &self,
        key: &str,
        items: impl IntoIterator<Item = T>,
        render: impl Fn(T) -> Value,
    ) -> Result<Value, String> {
        let size = (self.arguments["limit"].as_u64().unwrap_or(50) as usize)
            .min(self.switches.page_cap.unwrap_or(250));
        let found = paged(items.into_iter().collect(), self.text("cursor"), size);
        let (page, next) =
            found.ok_or_else(|| api_failure(400, "invalid_request", "Invalid cursor"))?;
        let mut result = json!({
            key: page.into_iter().map(render).collect::<Value>(),
            "hasNextPage": next.is_some()
        });
        if let Some(next) = next {
            result["cursor"] = next.into();
        }
        Ok(result)
    }

    /// A lower bound in milliseconds, from a time, a date or a duration such as `-P1D`.
    fn since(&self, name: &str) -> Result<i64, String> {
        let Some(text) = self.text(name) else {
            return Ok(0);
        };
        let ago = || {
            Some(
                jiff::Timestamp::now()
                    .in_tz("UTC")
                    .ok()?
                    .checked_add(text.parse::<jiff::Span>().ok()?)
                    .ok()?
                    .timestamp(),
            )
        };
        let time = text
            .parse()
            .or_else(|_| format!("{text}T00:00:00Z").parse())
            .ok()
            .or_else(ago);
        time.map(jiff::Timestamp::as_millisecond)
            .ok_or_else(|| invalid("list_issues", name))
    }

    fn list_issues(&self) -> Result<Value, String> {
        let workspace = self.workspace;
        let team = self
            .text("team")
            .map(|team| workspace.team(team))
            .transpose()?;
        let member = |name| {
            self.text(name)
                .map(|wanted| workspace.member(wanted).map(|member| &member.name))
                .transpose()
        };
        let (assignee, creator) = (member("assignee")?, member("creator")?);
        let (created, updated) = (self.since("createdAt")?, self.since("updatedAt")?);
        // An unknown state matches nothing, without complaint.
        let states: Option<Vec<_>> = self.text("state").map(|wanted| {
            let teams = workspace.teams.iter();
            teams
                .flat_map(|team| {
                    workspace
                        .states(team, wanted)
                        .into_iter()
                        .map(|state| (&team.key, &state.name))
                })
                .collect()
        });
        let (query, label, priority) = (
            self.text("query"),
            self.text("label"),
            self.arguments["priority"].as_u64(),
        );
        let others = ["project", "cycle", "parentId"].map(|name| (name, self.arguments.get(name)));
        let mut found: Vec<_> = workspace.issues.iter().rev().collect();
        found.retain(|issue| {
            team.is_none_or(|team| team.key == issue.team)
                && (!issue.archived || self.arguments["includeArchived"] != false)
                && states
                    .as_ref()
                    .is_none_or(|states| states.contains(&(&issue.team, &issue.state)))
                && assignee.is_none_or(|name| issue.assignee.as_ref() == Some(name))
                && creator.is_none_or(|name| issue.creator == *name)
                && label.is_none_or(|wanted| {
                    issue
                        .labels
                        .iter()
                        .any(|label| workspace.names(wanted, label))
                })
                && priority.is_none_or(|priority| priority == issue.priority as u64)
                && others
                    .iter()
                    .all(|(name, wanted)| wanted.is_none() || issue.other.get(*name) == *wanted)
                && (issue.created >= created && issue.updated >= updated)
                && query.is_none_or(|query| resembles(issue, query))
        });
        if self.text("orderBy") != Some("createdAt") {
            found.sort_by_key(|issue| -issue.updated);
        }
        let end = page_token(found.len());
        let mut result = self.page("issues", found, |issue| {
            self.select(workspace.render_row(issue, self.switches))
        })?;
        // A search always claims to have more.
        if query.is_some() && result["hasNextPage"] == false {
            (result["hasNextPage"], result["cursor"]) = (true.into(), end.into());
        }
        Ok(result)
    }
}

/// Search is fuzzy: one word in common is enough.
fn resembles(issue: &Issue, query: &str) -> bool {
    let text = format!("{} {} {}", issue.id, issue.title, issue.description).to_lowercase();
    query
        .to_lowercase()
        .split_whitespace()
        .any(|word| text.contains(word))
}
