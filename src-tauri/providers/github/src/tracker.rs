//! GitHub's issues as a [`Tracker`].

use crate::rest::{self, API, in_repository};
use crate::shapes::{self, Found, Issue, Repository, User};
use crate::{Github, WEB, status};
use async_trait::async_trait;
use http::Method;
use serde_json::{Value, json};
use vestibule_custody::json::Rows;
use vestibule_custody::{ApiRequest, Reader, Response, WriteError};
use vestibule_protocol::{Code, Result, WorkAction, WorkStatus, WorkWrite};
use vestibule_toolkit::paging::{Page, without_nulls};
use vestibule_work::{
    Comment, Filter, Item, Label, Listed, Person, Project, Tracker, all_pages, is_me, same_name,
};

const SSO_LEFT_OUT: &str = "GitHub left out organisations that want the owner's single sign-on.";
const SEARCH_CUT_SHORT: &str = "GitHub's search ran out of time, so issues may be missing.";

#[async_trait]
impl Tracker for Github {
    async fn projects(
        &self,
        reader: &Reader,
        _: &str,
        page: Option<String>,
    ) -> Result<Listed<Project>> {
        let first = ApiRequest::get(API, &["user", "repos"])?.query("sort", "pushed");
        let response = rest::read_page(reader, first, page).await?;
        Ok(listed(
            &response,
            response.json()?,
            |repository: Repository| Some(repository.into()),
        ))
    }

    async fn project(&self, reader: &Reader, name: &str) -> Result<Project> {
        let repository = find(reader, name, &[]).await?.ok_or(Code::UnknownProject)?;
        Ok(repository.json::<Repository>()?.into())
    }

    async fn labels(
        &self,
        reader: &Reader,
        project: &Project,
        page: Option<String>,
    ) -> Result<Page<Label>> {
        let first = in_repository(Method::GET, &project.names.usual, &["labels"])?;
        Ok(rest::page(reader, first, page)
            .await?
            .map(|label: shapes::Label| label.into()))
    }

    async fn person(&self, reader: &Reader, name: &str) -> Result<Option<Person>> {
        if is_me(name) {
            return Ok(Some(shapes::person(&rest::me(reader).await?.login)));
        }
        Ok(Some(name.trim_start_matches('@'))
            .filter(|login| rest::is_name(login))
            .map(shapes::person))
    }

    async fn can_be_assigned(
        &self,
        reader: &Reader,
        project: &Project,
        person: &Person,
    ) -> Result<bool> {
        Ok(
            find(reader, &project.names.usual, &["assignees", &person.name])
                .await?
                .is_some(),
        )
    }

    async fn people(&self, reader: &Reader, project: &Project) -> Result<Vec<String>> {
        let first = in_repository(Method::GET, &project.names.usual, &["assignees"])?;
        Ok(rest::page(reader, first, None)
            .await?
            .map(|user: User| user.login)
            .items)
    }

    async fn items(
        &self,
        reader: &Reader,
        filter: &Filter<'_>,
        page: Option<String>,
    ) -> Result<Listed<Item>> {
        let first = filter
            .text
            .map_or_else(|| listing(filter), |text| search(filter, text))?
            .query("sort", "updated");
        let response = rest::read_page(reader, first, page).await?;
        let Found {
            items,
            incomplete_results,
        } = match filter.text {
            Some(_) => response.json()?,
            None => Found {
                items: response.json()?,
                incomplete_results: false,
            },
        };
        let listed = listed(&response, items, Issue::into_item);
        Ok(Listed {
            incomplete: listed
                .incomplete
                .or(incomplete_results.then_some(SEARCH_CUT_SHORT)),
            ..listed
        })
    }

    async fn item(&self, reader: &Reader, id: &str) -> Result<(Project, Item)> {
        let (repository, number) = split(id)?;
        let issue: Issue = find(reader, repository, &["issues", number])
            .await?
            .ok_or(Code::NotFound)?
            .json()?;
        let item = issue.into_item().ok_or_else(|| {
            Code::NotFound.saying(
                "That is a pull request, and Vestibule works only on issues. Take an id from \
                 work_list.",
            )
        })?;
        Ok((self.project(reader, &item.project.usual).await?, item))
    }

    fn item_id(&self, project: &Project, number: u64) -> String {
        format!("{}#{number}", project.names.usual)
    }

    async fn comments(
        &self,
        reader: &Reader,
        item: &Item,
        page: Option<String>,
    ) -> Result<Page<Comment>> {
        let (repository, number) = split(&item.id)?;
        let first = in_repository(Method::GET, repository, &["issues", number, "comments"])?;
        Ok(rest::page(reader, first, page)
            .await?
            .map(|comment: shapes::Comment| comment.on(item)))
    }

    async fn comment(&self, reader: &Reader, item: &Item, id: &str) -> Result<Option<Comment>> {
        let found = find(reader, &item.project.usual, &["issues", "comments", id]).await?;
        found
            .map(|response| Ok(response.json::<shapes::Comment>()?.on(item)))
            .transpose()
    }

    fn marks_status(&self, label: &str) -> bool {
        status::marked_by(label).is_some()
    }

    async fn resolve(
        &self,
        reader: &Reader,
        project: &Project,
        item: Option<&Item>,
        write: &mut WorkWrite,
    ) -> Result<()> {
        let known = match write.after.status {
            Some(WorkStatus::InProgress | WorkStatus::InReview) => {
                let labels = all_pages(|page| self.labels(reader, project, page))
                    .await?
                    .items;
                labels
                    .into_iter()
                    .filter(|label| !label.is_retired)
                    .map(|label| label.name)
                    .collect()
            }
            _ => Vec::new(),
        };
        status::mark(item, &known, &mut write.after)?;
        if project.is_outsider {
            check_outsider_may(reader, item, write)
        } else {
            Ok(())
        }
    }

    async fn request(&self, _: &Reader, write: &WorkWrite) -> Result<ApiRequest> {
        request_for(write)
    }

    async fn written_id(
        &self,
        _: &Reader,
        write: &WorkWrite,
        response: &Response,
    ) -> Result<String, WriteError> {
        let answer: Value = response.json().map_err(|_| WriteError::Unknown)?;
        let id = match write.action {
            WorkAction::Comment => answer["id"].as_u64().map(|id| id.to_string()),
            _ => answer["number"]
                .as_u64()
                .map(|number| format!("{}#{number}", repository_of(write))),
        };
        id.ok_or(WriteError::Unknown)
    }

    fn issues_link(&self, write: &WorkWrite) -> String {
        format!("{WEB}/{}/issues", repository_of(write))
    }
}

/// GitHub would refuse these or, worse, drop the fields and report success.
fn check_outsider_may(reader: &Reader, item: Option<&Item>, write: &WorkWrite) -> Result<()> {
    let is_author = |item: &Item| {
        item.author
            .as_ref()
            .is_some_and(|author| same_name(author, &reader.account().name))
    };
    let refusal = match (write.action, item) {
        (WorkAction::Comment, Some(item)) if item.is_locked => return Err(rest::locked()),
        (WorkAction::Update, Some(item)) if !is_author(item) => {
            "change other people's issues here. Comment instead"
        }
        _ if write.after.labels.is_some() || write.after.assignee.is_some() => {
            "set labels or assignees here. Leave out `labels`, `assignee` and the statuses \
             in_progress and in_review"
        }
        _ => return Ok(()),
    };
    Err(Code::ProviderRefused.saying(format!(
        "This account is no collaborator on the repository, so it cannot {refusal}."
    )))
}

async fn find(reader: &Reader, repository: &str, path: &[&str]) -> Result<Option<Response>> {
    let Ok(request) = in_repository(Method::GET, repository, path) else {
        return Ok(None);
    };
    match rest::read(reader, request).await {
        Err(problem) if problem.error == Code::NotFound => Ok(None),
        answer => answer.map(Some),
    }
}

fn split(id: &str) -> Result<(&str, &str)> {
    id.split_once('#')
        .filter(|(_, number)| number.parse::<u64>().is_ok())
        .ok_or_else(|| Code::NotFound.into())
}

fn listed<R, T>(response: &Response, rows: Rows<R>, convert: fn(R) -> Option<T>) -> Listed<T> {
    let partial = response
        .header("x-github-sso")
        .is_some_and(|header| header.starts_with("partial-results"));
    let items = rows.read.into_iter().filter_map(convert).collect();
    let page = Page {
        items,
        next: rest::next_page(response),
        unreadable: rows.unreadable,
    };
    Listed {
        page,
        incomplete: partial.then_some(SSO_LEFT_OUT),
    }
}

/// `None` for both.
fn state(filter: &Filter) -> Option<&'static str> {
    let mut states = filter
        .statuses
        .iter()
        .map(|status| status::state(*status).0);
    states
        .next()
        .filter(|first| states.all(|state| state == *first))
}

/// A label that GitHub's syntax cannot hold is left to the tool's own filter.
fn plain_label<'a>(filter: &Filter<'a>) -> Option<&'a str> {
    filter
        .label
        .filter(|label| !label.contains([',', '"', '\\']))
}

fn listing(filter: &Filter) -> Result<ApiRequest> {
    let request = match filter.project {
        Some(project) => in_repository(Method::GET, &project.names.usual, &["issues"])?,
        None => ApiRequest::get(API, &["issues"])?.query("filter", "assigned"),
    };
    Ok(request
        .query("state", state(filter).unwrap_or("all"))
        .query_if("labels", plain_label(filter))
        .query_if("assignee", filter.assignee.map(|person| &person.name)))
}

/// Each word is quoted, so that none can be a qualifier or an operator.
fn search(filter: &Filter, text: &str) -> Result<ApiRequest> {
    let mut terms = vec!["is:issue".to_owned()];
    terms.push(filter.project.map_or("assignee:@me".to_owned(), |project| {
        format!("repo:{}", project.names.usual)
    }));
    terms.extend(filter.spares_secrets.then(|| "in:title,body".to_owned()));
    terms.extend(state(filter).map(|state| format!("state:{state}")));
    terms.extend(plain_label(filter).map(|label| format!("label:\"{label}\"")));
    terms.extend(
        filter
            .assignee
            .map(|person| format!("assignee:{}", person.name)),
    );
    terms.extend(
        text.replace(['"', '\\', '“', '”'], " ")
            .split_whitespace()
            .map(|word| format!("\"{word}\"")),
    );
    Ok(ApiRequest::get(API, &["search", "issues"])?.query("q", terms.join(" ")))
}

fn repository_of(write: &WorkWrite) -> &str {
    write.project.trim_start_matches("github:")
}

fn request_for(write: &WorkWrite) -> Result<ApiRequest> {
    let (after, repository) = (&write.after, repository_of(write));
    let number = write
        .item
        .as_ref()
        .map(|item| split(&item.id))
        .transpose()?
        .unwrap_or_default()
        .1;
    let request = match write.action {
        WorkAction::Create => in_repository(Method::POST, repository, &["issues"]),
        WorkAction::Update => in_repository(Method::PATCH, repository, &["issues", number]),
        WorkAction::Comment => {
            in_repository(Method::POST, repository, &["issues", number, "comments"])
        }
    };
    let (state, reason) = after
        .status
        .filter(|_| write.action == WorkAction::Update)
        .map(status::state)
        .unzip();
    let assignees = after
        .assignee
        .as_ref()
        .map(|login| Vec::from_iter(Some(login).filter(|login| !login.is_empty())));
    Ok(rest::versioned(request?).json(&without_nulls(json!({
        "title": after.title,
        "body": after.body,
        "labels": after.labels,
        "assignees": assignees,
        "state": state,
        "state_reason": reason.flatten(),
    }))))
}
