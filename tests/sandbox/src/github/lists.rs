//! Lists, their `Link` headers, and search.

use serde_json::{Value, json};

use super::{
    API, GITHUB_APP, Github, Issue, Repo,
    api::{Call, error, invalid},
};
use crate::wire::{Outcome, Reply, encode_form, now, page_token, paged};

type Row<'a> = (&'a Repo, &'a Issue);

fn holds(names: &[String], wanted: &str) -> bool {
    names
        .iter()
        .any(|name| name.eq_ignore_ascii_case(wanted.trim()))
}

fn rows<'a>(repos: impl IntoIterator<Item = &'a Repo>) -> impl Iterator<Item = Row<'a>> {
    let all = repos
        .into_iter()
        .flat_map(|repo| repo.issues.iter().map(move |issue| (repo, issue)));
    all.filter(|(repo, issue)| issue.is_listed() && (repo.has_issues || issue.pull_request))
}

impl Call<'_> {
    pub fn since(&self) -> Outcome<i64> {
        let since = self
            .request
            .param("since")
            .map(str::parse::<jiff::Timestamp>)
            .transpose();
        Ok(since
            .map_err(|_| invalid(self.request, "since", "invalid"))?
            .map_or(0, |since| since.as_second()))
    }

    pub fn list<T>(&self, path: &str, items: &[T], render: impl Fn(&T) -> Value) -> Outcome {
        self.page(path, items, render, |page| page)
    }

    /// The next page's link has `path`, which need not be the path that was asked for. There is no
    /// `rel="last"`.
    fn page<T>(
        &self,
        path: &str,
        items: &[T],
        render: impl Fn(&T) -> Value,
        wrap: impl Fn(Value) -> Value,
    ) -> Outcome {
        let request = self.request;
        let size = request
            .number("per_page")
            .filter(|size| *size > 0)
            .unwrap_or(30)
            .min(self.page_cap);
        let number = request.number("page").unwrap_or(1).max(1);
        if number >= 100 && request.param("after").is_none() {
            return Err(error(
                request,
                422,
                "Pagination with the page parameter is not supported for large datasets.",
            ));
        }
        let by_number = page_token((number - 1).saturating_mul(size));
        let found = paged(
            items.iter().collect(),
            request.param("after").or(Some(&by_number)),
            size,
        );
        let (page, next) = found.ok_or_else(|| invalid(request, "after", "invalid"))?;
        let reply = Reply::json(200, &wrap(page.into_iter().map(render).collect()));
        let Some(next) = next else { return Ok(reply) };
        let kept = request
            .query
            .0
            .iter()
            .map(|(name, value)| (&**name, &**value));
        let following = number.saturating_add(1).to_string();
        let cursor =
            (path.ends_with("/issues") && path != "/search/issues").then_some(("after", &*next));
        let query = kept
            .filter(|(name, _)| !["page", "after"].contains(name))
            .chain([("page", &*following)])
            .chain(cursor);
        Ok(reply.header(
            "link",
            format!("<{API}{path}?{}>; rel=\"next\"", encode_form(query)),
        ))
    }

    fn sort(&self, rows: &mut [Row], direction: &str) {
        let by_update = self.request.param("sort") == Some("updated");
        rows.sort_by_key(|(_, issue)| {
            (
                if by_update {
                    issue.updated
                } else {
                    issue.created
                },
                issue.number,
            )
        });
        if self.request.param(direction) != Some("asc") {
            rows.reverse();
        }
    }

    /// Pull requests are mixed in.
    pub fn list_issues<'a>(
        &self,
        path: &str,
        repos: impl IntoIterator<Item = &'a Repo>,
        wanted: impl Fn(&Issue) -> bool,
    ) -> Outcome {
        let (request, since) = (self.request, self.since()?);
        let state = request.param("state").unwrap_or("open");
        if !["open", "closed", "all"].contains(&state) {
            return Err(invalid(request, "state", "invalid"));
        }
        let labels: Vec<_> = request
            .param("labels")
            .unwrap_or_default()
            .split_terminator(',')
            .collect();
        let mut found: Vec<_> = rows(repos).collect();
        found.retain(|(_, issue)| {
            let assigned = match request.param("assignee") {
                None => true,
                Some("none") => issue.assignees.is_empty(),
                Some("*") => !issue.assignees.is_empty(),
                Some(login) => holds(&issue.assignees, login),
            };
            assigned
                && wanted(issue)
                && (state == "all" || state == issue.state())
                && issue.updated >= since
                && labels.iter().all(|label| holds(&issue.labels, label))
                && request
                    .param("creator")
                    .is_none_or(|login| holds(issue.author.as_slice(), login))
        });
        self.sort(&mut found, "direction");
        self.list(path, &found, |(repo, issue)| {
            let mut row = issue.render(repo, request);
            if !path.starts_with("/repositories/") {
                row["repository"] = repo.render(&self.token.login);
            }
            row
        })
    }
}

impl Github {
    fn own_repos<'a>(&'a self, call: &'a Call) -> impl Iterator<Item = &'a Repo> {
        self.repos
            .iter()
            .filter(|repo| repo.listed_for(&call.token) && repo.has_member(&call.token.login))
    }

    pub(super) fn list_repos(&self, call: &Call) -> Outcome {
        call.list(
            "/user/repos",
            &self.own_repos(call).collect::<Vec<_>>(),
            |repo| repo.render(&call.token.login),
        )
    }

    pub(super) fn list_own_issues(&self, call: &Call) -> Outcome {
        call.list_issues(&call.request.path, self.own_repos(call), |issue| match call
            .request
            .param("filter")
        {
            Some("all" | "repos") => true,
            Some("created") => holds(issue.author.as_slice(), &call.token.login),
            _ => holds(&issue.assignees, &call.token.login),
        })
    }

    pub(super) fn search(&self, call: &Call) -> Outcome {
        let request = call.request;
        let terms = terms(request.param("q").unwrap_or_default());
        let values = |wanted| {
            terms
                .iter()
                .filter(move |term| term.qualifier == wanted)
                .map(|term| &*term.value)
        };
        let reachable: Vec<_> = self
            .repos
            .iter()
            .filter(|repo| repo.listed_for(&call.token))
            .collect();
        let named = values("repo").map(|name| {
            reachable
                .iter()
                .copied()
                .find(|repo| repo.name.eq_ignore_ascii_case(name))
        });
        let named: Vec<_> = named
            .collect::<Option<_>>()
            .ok_or_else(|| invalid(request, "q", "invalid"))?;
        if terms.is_empty() || values("").map(|word| word.chars().count()).sum::<usize>() > 256 {
            return Err(invalid(request, "q", "invalid"));
        }
        let typed = values("is")
            .chain(values("type"))
            .any(|kind| matches!(kind, "issue" | "pr" | "pull-request"));
        if !typed && call.token.client_id == GITHUB_APP {
            return Err(error(
                request,
                422,
                "Query must include 'is:issue' or 'is:pull-request'",
            ));
        }
        let mut found: Vec<_> = rows(if named.is_empty() { reachable } else { named }).collect();
        found.retain(|(_, issue)| {
            issue.created + self.switches.search_lag <= now()
                && terms
                    .iter()
                    .all(|term| term.matches(issue, &call.token.login) != term.negated)
        });
        call.sort(&mut found, "order");
        let (total, incomplete) = (found.len(), self.switches.incomplete_search);
        found.truncate(1000);
        let wrap =
            |items| json!({"total_count": total, "incomplete_results": incomplete, "items": items});
        call.page(
            "/search/issues",
            &found,
            |(repo, issue)| issue.render(repo, request),
            wrap,
        )
    }
}

#[derive(Default)]
struct Term {
    negated: bool,
    /// Empty for plain words.
    qualifier: String,
    value: String,
}

/// Inside quotes, spaces and colons are plain text.
fn terms(query: &str) -> Vec<Term> {
    let (mut terms, mut term, mut quoted) = (Vec::new(), Term::default(), false);
    for next in query.to_lowercase().chars().chain([' ']) {
        match next {
            '"' => quoted = !quoted,
            ' ' if !quoted => terms.push(std::mem::take(&mut term)),
            '-' if !quoted && term.value.is_empty() && term.qualifier.is_empty() => {
                term.negated = true
            }
            ':' if !quoted && term.qualifier.is_empty() => {
                term.qualifier = std::mem::take(&mut term.value)
            }
            _ => term.value.push(next),
        }
    }
    terms.retain(|term| !term.value.is_empty());
    terms
}

impl Term {
    fn matches(&self, issue: &Issue, login: &str) -> bool {
        let person = if self.value == "@me" {
            login
        } else {
            &self.value
        };
        match (&*self.qualifier, &*self.value) {
            ("repo" | "in" | "sort" | "archived", _) => true,
            ("is" | "type", "issue") => !issue.pull_request,
            ("is" | "type", "pr" | "pull-request") => issue.pull_request,
            ("is" | "state", state) => state == issue.state(),
            ("reason", reason) => {
                issue.state_reason.as_ref() == Some(&reason.replace([' ', '-'], "_"))
            }
            ("label", any) => any.split(',').any(|label| holds(&issue.labels, label)),
            ("assignee", _) => holds(&issue.assignees, person),
            ("author", _) => holds(issue.author.as_slice(), person),
            ("no", "assignee") => issue.assignees.is_empty(),
            ("no", "label") => issue.labels.is_empty(),
            (_, word) => {
                let comments = issue.comments.iter().map(|comment| &comment.body);
                [&issue.title]
                    .into_iter()
                    .chain(&issue.body)
                    .chain(comments)
                    .any(|text| text.to_lowercase().contains(word))
            }
        }
    }
}
