//! The REST API's front door: headers, tokens, redirects and routes.

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{API, COLLEAGUE, GITHUB_APP, Github, Issue, OWNER, Repo, Token, repos::person, writes};
use crate::wire::{Outcome, Reply, Request};

/// An authenticated request.
pub(super) struct Call<'a> {
    pub request: &'a Request,
    pub token: Token,
    pub page_cap: usize,
}

fn error_body(request: &Request, status: u16, message: &str) -> Value {
    json!({
        "message": request.echo(message),
        "documentation_url": "https://docs.github.com/rest",
        "status": status.to_string()
    })
}

pub(super) fn error(request: &Request, status: u16, message: &str) -> Reply {
    Reply::json(status, &error_body(request, status, message))
}

pub(super) fn not_found(request: &Request) -> Reply {
    error(request, 404, "Not Found")
}

pub(super) fn invalid(request: &Request, field: &str, code: &str) -> Reply {
    let mut body = error_body(request, 422, "Validation Failed");
    body["errors"] = json!([{"resource": "Issue", "field": field, "code": code}]);
    Reply::json(422, &body)
}

fn moved(request: &Request, path: &str) -> Reply {
    let query = request
        .url
        .split_once('?')
        .map(|(_, query)| format!("?{query}"))
        .unwrap_or_default();
    let address = format!("{API}{path}{query}");
    let status = if request.method == "GET" { 301 } else { 307 };
    Reply::json(
        status,
        &json!({"message": "Moved Permanently", "url": address}),
    )
    .header("location", address)
}

fn ok(body: Value) -> Outcome {
    Ok(Reply::json(200, &body))
}

impl Github {
    pub(super) fn call_api(&mut self, request: &Request) -> Outcome {
        if request.header("user-agent").is_none() {
            return Err(Reply::new(
                403,
                "text/plain",
                request.echo("Request forbidden: send a User-Agent header."),
            ));
        } else if !matches!(
            request.header("x-github-api-version"),
            None | Some("2022-11-28" | "2026-03-10")
        ) {
            return Err(error(request, 400, "The API version is not supported."));
        }
        let segments = request.segments();
        let path: Vec<_> = segments.iter().map(String::as_str).collect();
        match (&*request.method, &*path) {
            ("DELETE", ["applications", app, what @ ("grant" | "token")]) => {
                return self.revoke_as_app(request, app, *what == "grant");
            }
            ("POST", ["credentials", "revoke"]) => return self.revoke_credentials(request),
            _ => {}
        }
        let sent = request
            .bearer()
            .or_else(|| request.header("authorization")?.strip_prefix("token "));
        self.reads += u64::from(request.method == "GET");
        let sent = sent.filter(|_| {
            request.method != "GET" || !self.reads.is_multiple_of(self.switches.stray_401_every)
        });
        let token = sent
            .and_then(|sent| self.working_token(sent))
            .ok_or_else(|| error(request, 401, "Bad credentials"))?;
        let call = Call {
            request,
            token,
            page_cap: self.switches.page_cap,
        };
        let mut reply = self
            .limits
            .admit(request)
            .and_then(|()| self.route(&call, &path))
            .unwrap_or_else(|refusal| refusal);
        let meter = self.limits.meter(request);
        if request.method == "GET" && reply.status == 200 {
            let tag = format!("W/\"{}\"", hex::encode(Sha256::digest(&reply.body)));
            if request.header("if-none-match") == Some(&tag) {
                (reply, meter.used) = (Reply::empty(304), meter.used - 1);
            }
            reply = reply.header("etag", tag);
        }
        if call.token.client_id != GITHUB_APP {
            reply = reply.header("x-oauth-scopes", call.token.scopes.join(", "));
        }
        Ok(meter.stamp(reply))
    }

    fn route(&mut self, call: &Call, path: &[&str]) -> Outcome {
        let request = call.request;
        let (found, rest, renamed) = match (&*request.method, path) {
            ("GET", ["user"]) => return ok(person(&call.token.login)),
            ("GET", ["user", "repos"]) => return Ok(self.flag_partial(self.list_repos(call)?)),
            ("GET", ["issues"] | ["user", "issues"]) => {
                return Ok(self.flag_partial(self.list_own_issues(call)?));
            }
            ("GET", ["search", "issues"]) => return self.search(call),
            (_, ["repositories", id, rest @ ..]) => (
                self.repos.iter().position(|repo| Ok(repo.id) == id.parse()),
                rest,
                false,
            ),
            (_, ["repos", owner, name, rest @ ..]) => {
                let is_wanted =
                    |known: &String| known.eq_ignore_ascii_case(&format!("{owner}/{name}"));
                let current = self.repos.iter().position(|repo| is_wanted(&repo.name));
                let former = self
                    .repos
                    .iter()
                    .position(|repo| repo.former_names.iter().any(is_wanted));
                (current.or(former), rest, current.is_none())
            }
            _ => return Err(not_found(request)),
        };
        let repo = found
            .map(|at| &mut self.repos[at])
            .filter(|repo| repo.visible_to(&call.token));
        let repo = repo.ok_or_else(|| not_found(request))?;
        if renamed {
            return Err(moved(
                request,
                &[&[&*format!("/repositories/{}", repo.id)], rest]
                    .concat()
                    .join("/"),
            ));
        }
        repo.check_organisation(request)?;
        route_in_repo(call, repo, rest)
    }

    /// Lists across organisations succeed without those that want single sign-on.
    fn flag_partial(&self, reply: Reply) -> Reply {
        match self.repos.iter().find(|repo| repo.sso_required) {
            Some(repo) => reply.header(
                "x-github-sso",
                format!(
                    "partial-results; organizations={}",
                    person(repo.owner())["id"]
                ),
            ),
            None => reply,
        }
    }
}

fn route_in_repo(call: &Call, repo: &mut Repo, path: &[&str]) -> Outcome {
    let request = call.request;
    let here = format!("/repositories/{}/{}", repo.id, path.join("/"));
    match (&*request.method, path) {
        ("GET", []) => ok(repo.render(&call.token.login)),
        ("GET", ["labels"]) => call.list(&here, &repo.labels, |name| repo.render_label(name)),
        ("GET", ["assignees"]) => call.list(&here, &repo.pushers, |login| person(login)),
        ("GET", ["assignees", login])
            if repo
                .pushers
                .iter()
                .any(|pusher| pusher.eq_ignore_ascii_case(login)) =>
        {
            Ok(Reply::empty(204))
        }
        ("GET", ["issues"]) => match request.param("assignee") {
            Some(login)
                if !["none", "*", OWNER, COLLEAGUE].contains(&login)
                    && !repo.has_member(&login.into()) =>
            {
                Err(invalid(request, "assignee", "invalid"))
            }
            _ => call.list_issues(&here, [&*repo], |_| true),
        },
        ("POST", ["issues"]) => writes::create(call, repo),
        ("GET", ["issues", "comments", id]) => {
            let mut all = repo
                .issues
                .iter()
                .flat_map(|issue| issue.comments.iter().map(move |comment| (issue, comment)));
            let (issue, comment) = all
                .find(|(_, comment)| Ok(comment.id) == id.parse())
                .ok_or_else(|| not_found(request))?;
            ok(issue.render_comment(repo, comment))
        }
        (method, ["issues", number, rest @ ..]) => {
            let issue = reach(request, repo, number, rest)?;
            match (method, rest) {
                ("GET", []) => ok(issue.render(repo, request)),
                ("GET", ["comments"]) => {
                    let since = call.since()?;
                    let comments: Vec<_> = issue
                        .comments
                        .iter()
                        .filter(|comment| comment.created >= since)
                        .collect();
                    call.list(&here, &comments, |comment| {
                        issue.render_comment(repo, comment)
                    })
                }
                ("PATCH", []) => writes::update(call, issue.clone(), repo),
                ("POST", ["comments"]) => writes::comment(call, issue.number, repo),
                _ => Err(not_found(request)),
            }
        }
        _ => Err(not_found(request)),
    }
}

fn reach<'a>(request: &Request, repo: &'a Repo, number: &str, rest: &[&str]) -> Outcome<&'a Issue> {
    let issue = number
        .parse()
        .ok()
        .and_then(|number| repo.find(number))
        .ok_or_else(|| not_found(request))?;
    if let Some((name, number)) = &issue.transferred_to {
        Err(moved(
            request,
            &[&[&*format!("/repos/{name}/issues/{number}")], rest]
                .concat()
                .join("/"),
        ))
    } else if issue.deleted {
        Err(error(request, 410, "This issue was deleted"))
    } else if !repo.has_issues && !issue.pull_request {
        Err(writes::disabled(request))
    } else {
        Ok(issue)
    }
}
