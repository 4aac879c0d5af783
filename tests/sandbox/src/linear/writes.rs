//! `save_issue` and `save_comment`: with an `id` they update, and without one they create.

use serde_json::Value;

use super::{
    Issue, Label, Switches, Workspace,
    mcp::api_failure,
    workspace::{missing, now_in_milliseconds},
};

const PLAN_IS_FULL: &str =
    "You've exceeded the free issue limit for this workspace. Please upgrade.";

pub(super) fn save_issue(
    workspace: &mut Workspace,
    arguments: &Value,
    switches: &Switches,
) -> Result<Value, String> {
    let active = workspace
        .issues
        .iter()
        .filter(|issue| !issue.archived)
        .count();
    let is_full = workspace.issue_limit.is_some_and(|limit| active >= limit);
    let mut issue = match ["id", "team", "title"].map(|name| arguments[name].as_str()) {
        [Some(id), _, _] => workspace
            .find(id)
            .map_err(|_| missing("issue", id))?
            .clone(),
        _ if is_full => return Err(api_failure(400, "invalid_request", PLAN_IS_FULL)),
        [None, Some(team), Some(title)] => workspace.new_issue(workspace.team(team)?, title),
        _ => return Err("Error: title and team are required when creating an issue".into()),
    };
    let given = arguments.as_object().into_iter().flatten();
    for (name, value) in given.filter(|(name, _)| !switches.ignored_arguments.contains(name)) {
        set(workspace, &mut issue, name, value)?;
    }
    if issue.title.is_empty() || issue.title.chars().count() > 255 {
        return Err(api_failure(
            400,
            "invalid_request",
            "Argument Validation Error: title",
        ));
    }
    issue.updated = now_in_milliseconds();
    let result = workspace.render_issue(&issue, switches);
    match workspace.position(&issue.id) {
        Some(at) => workspace.issues[at] = issue,
        None => workspace.issues.push(issue),
    }
    Ok(result)
}

fn set(workspace: &Workspace, issue: &mut Issue, name: &str, value: &Value) -> Result<(), String> {
    let text = value.as_str().unwrap_or_default();
    match name {
        "id" | "team" | "links" => {}
        "title" => issue.title = text.trim().into(),
        "description" => issue.description = text.trim_end().into(),
        "priority" => issue.priority = value.as_u64().unwrap_or_default() as usize,
        "assignee" if value.is_null() => issue.assignee = None,
        "assignee" => issue.assignee = Some(workspace.member(text)?.name.clone()),
        "state" => {
            // An unknown state changes nothing, and the call still succeeds.
            if let Some(state) = workspace.states(workspace.team(&issue.team)?, text).first() {
                issue.state = state.name.clone();
            }
        }
        "labels" | "addLabels" | "removeLabels" => {
            let wanted = value
                .as_array()
                .into_iter()
                .flatten()
                .filter_map(Value::as_str);
            let labels = labels_of(workspace, wanted)?;
            issue
                .labels
                .retain(|held| name != "labels" && !labels.contains(held));
            issue
                .labels
                .extend(labels.into_iter().filter(|_| name != "removeLabels"));
        }
        _ if value.is_null() => drop(issue.other.remove(name)),
        _ => drop(issue.other.insert(name.into(), value.clone())),
    }
    Ok(())
}

fn labels_of<'a>(
    workspace: &Workspace,
    wanted: impl Iterator<Item = &'a str>,
) -> Result<Vec<String>, String> {
    let mut labels: Vec<&Label> = Vec::new();
    // The name under which a label of a group is listed is dropped without a word.
    for wanted in wanted.filter(|wanted| !wanted.contains(" → ")) {
        let label = workspace
            .labels
            .iter()
            .find(|label| workspace.names(wanted, &label.name));
        let label = label.ok_or_else(|| missing("label", wanted))?;
        if labels
            .iter()
            .any(|other| other.group.is_some() && other.group == label.group)
        {
            return Err(api_failure(
                400,
                "invalid_request",
                "labelIds not exclusive child labels",
            ));
        }
        labels.push(label);
    }
    Ok(labels.into_iter().map(|label| label.name.clone()).collect())
}

pub(super) fn save_comment(workspace: &mut Workspace, arguments: &Value) -> Result<Value, String> {
    let body = arguments["body"].as_str().unwrap_or_default().trim_end();
    if body.is_empty() {
        return Err(api_failure(
            400,
            "invalid_request",
            "Argument Validation Error: body",
        ));
    }
    let comment = if let Some(id) = arguments["id"].as_str() {
        let mut comments = workspace
            .issues
            .iter_mut()
            .flat_map(|issue| &mut issue.comments);
        let comment = comments
            .find(|comment| comment.id == id)
            .ok_or_else(|| missing("comment", id))?;
        comment.body = body.into();
        comment.clone()
    } else {
        let id = workspace
            .find(arguments["issueId"].as_str().unwrap_or_default())?
            .id
            .clone();
        let author = workspace.member("me")?.name.clone();
        let comment = workspace.issue(&id).add_comment(&author, body);
        comment.parent = arguments["parentId"].as_str().map(str::to_owned);
        comment.clone()
    };
    Ok(workspace.render_comment(&comment))
}
