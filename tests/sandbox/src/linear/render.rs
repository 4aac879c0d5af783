//! The shapes of tool results.

use serde_json::{Value, json};

use super::{Comment, Issue, Label, Member, Switches, Team, Workspace};

const PRIORITIES: [&str; 5] = ["No priority", "Urgent", "High", "Medium", "Low"];
const LISTED_DESCRIPTION: usize = 450;

pub(super) const ISSUE_FIELDS: &str = "id uuid title description priority estimate url \
    gitBranchName createdAt updatedAt archivedAt completedAt startedAt canceledAt dueDate status \
    statusType labels createdBy createdById assignee assigneeId project projectId parentId team \
    teamId cycleId attachments documents stateHistory";

fn time(milliseconds: i64) -> String {
    format!(
        "{:.3}",
        jiff::Timestamp::from_millisecond(milliseconds).unwrap_or_default()
    )
}

impl Workspace {
    pub(super) fn issue_url(&self, id: &str) -> String {
        format!("https://linear.app/{}/issue/{id}", self.key)
    }

    /// As `list_issues` gives it, with the description cut short.
    pub(super) fn render_row(&self, issue: &Issue, switches: &Switches) -> Value {
        let team = self.team(&issue.team).ok();
        let kind = team
            .and_then(|team| team.states.iter().find(|state| state.name == issue.state))
            .map(|state| &*state.kind);
        let mut description = self.marked_up(&issue.description);
        if let Some((cut, _)) = description.char_indices().nth(LISTED_DESCRIPTION) {
            description.replace_range(cut.., "… (truncated, use `get_issue` for full description)");
        }
        let mut row = json!({
            "id": issue.id,
            "title": issue.title,
            "description": description,
            "priority": {"value": issue.priority, "name": PRIORITIES.get(issue.priority)},
            "url": self.issue_url(&issue.id),
            "gitBranchName": format!("owner/{}", issue.id.to_lowercase()),
            "createdAt": time(issue.created),
            "updatedAt": time(issue.updated),
            "archivedAt": issue.archived.then(|| time(issue.updated)),
            "completedAt": (kind == Some("completed")).then(|| time(issue.updated)),
            "dueDate": null,
            "status": issue.state,
            "statusType": kind,
            "labels": issue.labels,
            "team": team.map(|team| &team.name),
            "teamId": self.uuid(&issue.team),
        });
        if !switches.omit_uuid {
            row["uuid"] = self.uuid(&issue.id).into();
        }
        for (name, value) in &issue.other {
            row[name] = value.clone();
        }
        let project = issue.other.get("project").and_then(Value::as_str);
        for (field, name) in [
            ("createdBy", Some(&*issue.creator)),
            ("assignee", issue.assignee.as_deref()),
            ("project", project),
        ] {
            if let Some(name) = name {
                (row[field], row[format!("{field}Id")]) = (name.into(), self.uuid(name).into());
            }
        }
        row
    }

    pub(super) fn render_issue(&self, issue: &Issue, switches: &Switches) -> Value {
        let mut full = self.render_row(issue, switches);
        full["description"] =
            json!(Some(self.marked_up(&issue.description)).filter(|text| !text.is_empty()));
        for list in ["attachments", "documents", "stateHistory"] {
            full[list] = json!([]);
        }
        full
    }

    pub(super) fn render_comment(&self, comment: &Comment) -> Value {
        json!({
            "id": comment.id,
            "body": self.marked_up(&comment.body),
            "createdAt": time(comment.created),
            "updatedAt": time(comment.created),
            "parentId": comment.parent,
            "resolvedAt": null,
            "quotedText": null,
            "author": {"id": self.uuid(&comment.author), "name": comment.author},
        })
    }

    pub(super) fn render_label(&self, label: &Label) -> Value {
        let archived_at = label.retired.then(|| time(0));
        json!({
            "id": self.uuid(&label.name),
            "name": label.listed_name(),
            "color": "#bec2c8",
            "archivedAt": archived_at
        })
    }

    /// Without the team's key.
    pub(super) fn render_team(&self, team: &Team) -> Value {
        json!({
            "id": self.uuid(&team.key),
            "name": team.name,
            "icon": "Team",
            "createdAt": time(0),
            "updatedAt": time(0)
        })
    }

    pub(super) fn render_member(&self, member: &Member) -> Value {
        json!({
            "id": self.uuid(&member.name),
            "name": member.name,
            "email": member.email,
            "isAdmin": false,
            "isGuest": false,
            "isActive": true,
            "teams": self.teams.iter().map(
                |team| json!({"id": self.uuid(&team.key), "name": team.name})
            ).collect::<Value>(),
        })
    }
}
