//! GitHub's REST API: every request that Vestibule can make, and what the answers mean.

use crate::WEB;
use crate::shapes::{User, archived};
use http::{HeaderName, Method, header};
use serde::de::DeserializeOwned;
use serde_json::Value;
use url::Url;
use vestibule_custody::Purpose::{Read, SignIn, Write};
use vestibule_custody::{ApiRequest, Reader, Response, Rule};
use vestibule_protocol::{Code, Problem, Result, Timestamp};
use vestibule_toolkit::paging::Page;

pub const API: &str = "https://api.github.com";
const MAX_REDIRECTS: usize = 3;
/// A hundred issues or comments of the greatest length.
const PAGE_BYTES: usize = 32 * 1024 * 1024;

/// With those that GitHub adds in its links to further pages.
const PAGED: &[&str] = &["per_page", "page", "after", "before", "sort"];
const FILTERED: &[&str] = &[
    "per_page", "page", "after", "before", "sort", "filter", "state", "labels", "assignee", "q",
];

/// Links to further pages and to moved repositories name a repository by its id.
pub const RULES: &[Rule] = &[
    Rule::new(SignIn, "POST", "github.com/login/device/code"),
    Rule::new(SignIn, "POST", "github.com/login/oauth/access_token"),
    Rule::new(SignIn, "GET", "api.github.com/user"),
    Rule::new(SignIn, "DELETE", "api.github.com/applications/*/grant"),
    Rule::new(Read, "GET", "api.github.com/user"),
    Rule::new(Read, "GET", "api.github.com/user/repos").with_query(PAGED),
    Rule::new(Read, "GET", "api.github.com/issues").with_query(FILTERED),
    Rule::new(Read, "GET", "api.github.com/search/issues").with_query(FILTERED),
    Rule::new(Read, "GET", "api.github.com/repos/*/*"),
    Rule::new(Read, "GET", "api.github.com/repos/*/*/labels").with_query(PAGED),
    Rule::new(Read, "GET", "api.github.com/repos/*/*/assignees").with_query(PAGED),
    Rule::new(Read, "GET", "api.github.com/repos/*/*/assignees/*"),
    Rule::new(Read, "GET", "api.github.com/repos/*/*/issues").with_query(FILTERED),
    Rule::new(Read, "GET", "api.github.com/repos/*/*/issues/*"),
    Rule::new(Read, "GET", "api.github.com/repos/*/*/issues/*/comments").with_query(PAGED),
    Rule::new(Read, "GET", "api.github.com/repos/*/*/issues/comments/*"),
    Rule::new(Read, "GET", "api.github.com/repositories/*"),
    Rule::new(Read, "GET", "api.github.com/repositories/*/labels").with_query(PAGED),
    Rule::new(Read, "GET", "api.github.com/repositories/*/issues").with_query(FILTERED),
    Rule::new(Read, "GET", "api.github.com/repositories/*/issues/*"),
    Rule::new(
        Read,
        "GET",
        "api.github.com/repositories/*/issues/*/comments",
    )
    .with_query(PAGED),
    Rule::new(Write, "POST", "api.github.com/repos/*/*/issues"),
    Rule::new(Write, "PATCH", "api.github.com/repos/*/*/issues/*"),
    Rule::new(Write, "POST", "api.github.com/repos/*/*/issues/*/comments"),
];

pub fn versioned(request: ApiRequest) -> ApiRequest {
    request
        .header(header::ACCEPT, "application/vnd.github+json")
        .header(
            HeaderName::from_static("x-github-api-version"),
            "2022-11-28",
        )
}

/// A request to `rest` under the repository `OWNER/NAME`.
pub fn in_repository(method: Method, repository: &str, rest: &[&str]) -> Result<ApiRequest> {
    match repository.split_once('/') {
        Some((owner, name)) if is_name(owner) && is_name(name) => {
            ApiRequest::to(method, API, &[&["repos", owner, name], rest].concat())
        }
        _ => Err(Code::NotFound.into()),
    }
}

/// Whether this could be a login or a repository's name.
pub fn is_name(text: &str) -> bool {
    !text.is_empty()
        && text
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
}

/// A successful answer. Custody's list keeps every redirect on the API's origin.
pub async fn read(reader: &Reader, mut request: ApiRequest) -> Result<Response> {
    for _ in 0..=MAX_REDIRECTS {
        let response = reader.read(&versioned(request)).await?;
        request = match response.header("location") {
            _ if response.status.is_success() => return Ok(response),
            Some(address) if response.status.is_redirection() => following(address)?,
            _ => return Err(reader.refusal(&response)),
        };
    }
    Err(Code::BadProviderReply.into())
}

/// The page that `token` leads to or, without one, the first.
pub async fn read_page(
    reader: &Reader,
    first: ApiRequest,
    token: Option<String>,
) -> Result<Response> {
    let request = token.map_or_else(
        || Ok(first.query("per_page", 100)),
        |address| following(&address),
    )?;
    read(reader, request.allow_response_of(PAGE_BYTES)).await
}

pub async fn page<T: DeserializeOwned>(
    reader: &Reader,
    first: ApiRequest,
    token: Option<String>,
) -> Result<Page<T>> {
    let response = read_page(reader, first, token).await?;
    Ok(Page::of(response.json()?, next_page(&response)))
}

pub fn next_page(response: &Response) -> Option<String> {
    let mut links = response
        .header("link")?
        .split('<')
        .filter_map(|link| link.split_once('>'));
    links
        .find(|(_, parameters)| parameters.contains("rel=\"next\""))
        .map(|(address, _)| address.to_owned())
}

fn following(address: &str) -> Result<ApiRequest> {
    Ok(ApiRequest::new(
        Method::GET,
        Url::parse(address).map_err(|_| Code::BadProviderReply)?,
    ))
}

pub async fn me(reader: &Reader) -> Result<User> {
    read(reader, ApiRequest::get(API, &["user"])?).await?.json()
}

/// GitHub's message is only looked at, never passed on.
pub fn refusal(response: &Response) -> Problem {
    let body: Value = response.json().unwrap_or_default();
    let says = |words: &str| {
        body["message"]
            .as_str()
            .is_some_and(|message| message.to_lowercase().contains(words))
    };
    let number = |name| {
        response
            .header(name)
            .and_then(|value| value.parse::<u64>().ok())
    };
    let sso = response
        .header("x-github-sso")
        .and_then(|header| header.strip_prefix("required"));
    match (response.status.as_u16(), response.retry_after()) {
        (403 | 429, Some(seconds)) => Problem::from(Code::RateLimited).with_retry_after(seconds),
        (403 | 429, None) if number("x-ratelimit-remaining") == Some(0) => {
            let reset = number("x-ratelimit-reset")
                .and_then(|reset| Timestamp::from_second(reset.try_into().ok()?).ok());
            let left = reset.map_or(60, |reset| response.seconds_until(reset));
            Problem::from(Code::QuotaSpent).with_retry_after(left.clamp(1, 3600))
        }
        (status, _) if status == 429 || says("rate limit") => {
            Problem::from(Code::RateLimited).with_retry_after(60)
        }
        _ if sso.is_some() => Problem {
            link: sso.and_then(sso_page),
            ..Code::SsoRequired.into()
        },
        (403, _) if says("access restrictions") => Code::AdminBlocked
            .saying(
                "The organisation has not approved this app. The owner must request that on \
                GitHub.",
            )
            .with_link(format!("{WEB}/settings/applications")),
        (403, _) if says("not accessible by") => Code::ScopeMissing.saying(
            "The GitHub App may not do that here. The owner must give it read and write access to \
             Issues, and install it on this repository.",
        ),
        (403, _) if says("locked") => locked(),
        (403, _) if says("archived") => archived(),
        (403, _) => Code::ProviderRefused.saying(
            "GitHub does not let this account do that here. Ask the repository's owner for access.",
        ),
        (410, _) if says("disabled") => Code::IssuesDisabled.into(),
        (404 | 410, _) => Code::NotFound.into(),
        (422, _) => invalid(&body),
        _ => Code::ProviderRefused.into(),
    }
}

pub fn locked() -> Problem {
    Code::ProviderRefused.saying(
        "The issue is locked, so only its repository's collaborators can comment. Ask one of them.",
    )
}

/// Names the argument that GitHub found wrong, in our own word for it.
fn invalid(body: &Value) -> Problem {
    let mut fields = body["errors"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(|error| error["field"].as_str());
    let advice = fields.find_map(|field| match field {
        "assignee" | "assignees" => Some(
            "GitHub does not know that `assignee`, or cannot assign them here. Check the login.",
        ),
        "q" => Some(
            "GitHub cannot search for that. Check that `assignee` is a login, and shorten `query`.",
        ),
        "label" | "labels" | "name" => {
            Some("GitHub does not take one of the `labels`. See work_projects for them.")
        }
        "title" => Some("GitHub does not take that `title`. Shorten it."),
        "body" => Some("GitHub does not take that `body`. Shorten it."),
        "state" | "state_reason" => {
            Some("GitHub does not take that `status` for this issue. Choose another.")
        }
        _ => None,
    });
    advice.map_or_else(
        || Code::ProviderRefused.into(),
        |advice| Code::BadRequest.saying(advice),
    )
}

/// The organisation's sign-on page, without the request id that would be the account's to use.
fn sso_page(challenge: &str) -> Option<String> {
    let organisation = challenge
        .split_once(&format!("url={WEB}/orgs/"))?
        .1
        .split('/')
        .next()?;
    (is_name(organisation) && !organisation.contains('.'))
        .then(|| format!("{WEB}/orgs/{organisation}/sso"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_issues_and_comments_can_be_written() {
        let issues = "api.github.com/repos/*/*/issues";
        let writes = [
            format!("POST {issues}"),
            format!("PATCH {issues}/*"),
            format!("POST {issues}/*/comments"),
        ];
        assert_eq!(Rule::list(RULES, Write), writes);
        let allowed = |method: &str, path: &str| {
            let request = ApiRequest::new(
                method.parse().unwrap(),
                format!("{API}/repos/a/b{path}").parse().unwrap(),
            );
            [SignIn, Read, Write]
                .iter()
                .any(|purpose| RULES.iter().any(|rule| rule.allows(*purpose, &request)))
        };
        assert!(
            allowed("POST", "/issues")
                && allowed("PATCH", "/issues/1")
                && allowed("POST", "/issues/1/comments")
        );
        for (method, path) in [
            ("DELETE", ""),
            ("PATCH", ""),
            ("POST", "/pulls"),
            ("GET", "/contents/README.md"),
            ("PUT", "/contents/README.md"),
            ("PATCH", "/issues/comments/1"),
            ("DELETE", "/issues/comments/1"),
        ] {
            assert!(!allowed(method, path), "{method} {path}");
        }
    }

    #[test]
    fn a_fuzzed_sso_challenge_leads_only_to_githubs_own_page() {
        vestibule_fuzz::each_text(
            &[
                "required; ",
                "url=https://github.com/orgs/",
                "org",
                "/",
                "sso",
                "..",
                "?",
                "@",
                "\\",
            ],
            |text| {
                if let Some(page) = sso_page(text) {
                    let url = Url::parse(&page).unwrap();
                    assert!(
                        url.domain() == Some("github.com")
                            && url.path().starts_with("/orgs/")
                            && url.query().is_none(),
                        "{text:?}"
                    );
                }
            },
        );
    }
}
