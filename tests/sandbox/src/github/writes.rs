//! Creating, updating and commenting. None of them is idempotent.

use serde_json::Value;

use super::{
    GITHUB_APP, Issue, Repo,
    api::{Call, error, invalid},
};
use crate::wire::{Outcome, Reply, Request, now};

const LONGEST_TITLE: usize = 256;
const LONGEST_BODY: usize = 65_536;

pub(super) fn disabled(request: &Request) -> Reply {
    error(request, 410, "Issues are disabled for this repo")
}

/// The request's JSON, when the repository takes writes from this caller.
fn permitted(call: &Call, repo: &Repo) -> Outcome<Value> {
    let request = call.request;
    if repo.archived {
        return Err(error(
            request,
            403,
            "Repository was archived so is read-only.",
        ));
    } else if repo.app_cannot_write && call.token.client_id == GITHUB_APP {
        let refusal = error(request, 403, "Resource not accessible by integration");
        return Err(refusal.header("x-accepted-github-permissions", "issues=write"));
    }
    Some(request.json())
        .filter(Value::is_object)
        .ok_or_else(|| error(request, 400, "Problems parsing JSON"))
}

fn text(call: &Call, fields: &Value, name: &str, longest: usize) -> Outcome<Option<String>> {
    match &fields[name] {
        Value::Null => Ok(None),
        Value::String(text) if text.chars().count() <= longest => {
            Ok(Some(text.clone()).filter(|text| !text.trim().is_empty()))
        }
        _ => Err(invalid(call.request, name, "invalid")),
    }
}

fn names(list: &Value) -> Option<Vec<&str>> {
    Some(
        list.as_array()?
            .iter()
            .filter_map(|item| item.as_str().or(item["name"].as_str()))
            .collect(),
    )
}

fn spelled(known: &[String], name: &str) -> Option<String> {
    known
        .iter()
        .find(|known| known.eq_ignore_ascii_case(name))
        .cloned()
}

fn apply(call: &Call, fields: &Value, issue: &mut Issue, repo: &mut Repo) -> Outcome<()> {
    if fields.get("title").is_some() || issue.title.is_empty() {
        let title = text(call, fields, "title", LONGEST_TITLE)?;
        issue.title = title
            .ok_or_else(|| invalid(call.request, "title", "missing_field"))?
            .trim()
            .into();
    }
    if fields.get("body").is_some() {
        issue.body = text(call, fields, "body", LONGEST_BODY)?;
    }
    issue.updated = now();
    // Without push access the rest is dropped, and the call still succeeds.
    if !repo.pushers.contains(&call.token.login) {
        return Ok(());
    }
    if let Some(logins) =
        names(&fields["assignees"]).or(fields["assignee"].as_str().map(|login| vec![login]))
    {
        let known: Option<_> = logins
            .iter()
            .map(|login| spelled(&repo.pushers, login))
            .collect();
        issue.assignees = known.ok_or_else(|| invalid(call.request, "assignees", "invalid"))?;
    }
    if let Some(labels) = names(&fields["labels"]) {
        issue.labels.clear();
        for name in labels {
            // An unknown label is created.
            let name = spelled(&repo.labels, name).unwrap_or_else(|| name.into());
            for list in [&mut repo.labels, &mut issue.labels] {
                if !list.contains(&name) {
                    list.push(name.clone());
                }
            }
        }
    }
    Ok(())
}

/// A new issue is always open: `state` is ignored here.
pub(super) fn create(call: &Call, repo: &mut Repo) -> Outcome {
    let fields = permitted(call, repo)?;
    if !repo.has_issues {
        return Err(disabled(call.request));
    }
    let mut issue = Issue {
        author: Some(call.token.login.clone()),
        ..Issue::new(repo.issues.len() + 1, "")
    };
    apply(call, &fields, &mut issue, repo)?;
    let reply = Reply::json(201, &issue.render(repo, call.request));
    repo.issues.push(issue);
    Ok(reply)
}

pub(super) fn update(call: &Call, mut issue: Issue, repo: &mut Repo) -> Outcome {
    let (fields, login) = (permitted(call, repo)?, &call.token.login);
    if !repo.pushers.contains(login) && issue.author.as_ref() != Some(login) {
        return Err(error(
            call.request,
            403,
            "Must have admin rights to Repository.",
        ));
    }
    let reason = fields["state_reason"].as_str();
    if !matches!(
        reason,
        None | Some("completed" | "not_planned" | "duplicate" | "reopened")
    ) {
        return Err(invalid(call.request, "state_reason", "invalid"));
    }
    // The reason is ignored unless the state changes.
    match (fields["state"].as_str(), issue.open) {
        (Some("closed"), true) => issue.close(reason.unwrap_or("completed")),
        (Some("open"), false) => (issue.open, issue.state_reason) = (true, Some("reopened".into())),
        (None | Some("open" | "closed"), _) => {}
        _ => return Err(invalid(call.request, "state", "invalid")),
    }
    apply(call, &fields, &mut issue, repo)?;
    let (reply, number) = (
        Reply::json(200, &issue.render(repo, call.request)),
        issue.number,
    );
    *repo.issue(number) = issue;
    Ok(reply)
}

pub(super) fn comment(call: &Call, number: usize, repo: &mut Repo) -> Outcome {
    let body = text(call, &permitted(call, repo)?, "body", LONGEST_BODY)?;
    let body = body.ok_or_else(|| invalid(call.request, "body", "missing_field"))?;
    if repo.issue(number).locked && !repo.pushers.contains(&call.token.login) {
        return Err(error(
            call.request,
            403,
            "Unable to create comment because issue is locked.",
        ));
    }
    let comment = repo.issue(number).add_comment(&call.token.login, &body);
    Ok(Reply::json(
        201,
        &repo.issues[number - 1].render_comment(repo, &comment),
    ))
}
