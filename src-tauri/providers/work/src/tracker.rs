//! What a provider must offer for the work tools, in one shape.

use async_trait::async_trait;
use vestibule_custody::{ApiRequest, Reader, Response, WriteError};
use vestibule_protocol::{Priority, Problem, Result, Timestamp, WorkStatus, WorkWrite};
use vestibule_toolkit::paging::Page;

/// Keys of `WorkWrite::resolved`, for the provider's ids.
pub const PROJECT_ID: &str = "project";
pub const ASSIGNEE_ID: &str = "assignee";

pub fn label_id_key(name: &str) -> String {
    format!("label {name}")
}

const MAX_PAGES: usize = 10;

#[derive(Clone, Default)]
pub struct Project {
    /// The provider's lasting id.
    pub id: String,
    pub names: Names,
    pub public: bool,
    /// Why its issues cannot be read.
    pub unreadable: Option<Problem>,
    /// Why they cannot be written.
    pub unwritable: Option<Problem>,
    /// The account may open issues and comment, but not label, assign or change those of others.
    pub is_outsider: bool,
}

#[derive(Clone, Default)]
pub struct Label {
    pub name: String,
    /// Where a write names it by that.
    pub id: Option<String>,
    /// An issue has at most one label of a group.
    pub group: Option<String>,
    /// It stays on the issues that have it, and can be given to no other.
    pub is_retired: bool,
}

/// What a project is called now, without the provider's prefix.
#[derive(Clone, Default)]
pub struct Names {
    pub usual: String,
    /// A Linear team goes by its key and by its name.
    pub other: Option<String>,
}

impl Names {
    pub fn all(&self) -> impl Iterator<Item = &String> {
        [&self.usual].into_iter().chain(&self.other)
    }

    pub fn include(&self, name: &str) -> bool {
        self.all().any(|own| same_name(own, name))
    }
}

pub struct Item {
    /// `OWNER/REPO#12` or `ENG-12`.
    pub id: String,
    pub project: Names,
    pub title: String,
    /// In a list it may be cut short.
    pub body: String,
    pub status: WorkStatus,
    /// The project's own name for the status.
    pub state: Option<String>,
    pub labels: Vec<String>,
    pub assignees: Vec<Person>,
    /// `None` where the tracker has no priorities.
    pub priority: Option<Priority>,
    /// A day, such as 2026-03-01.
    pub due: Option<String>,
    pub author: Option<String>,
    pub created: Option<Timestamp>,
    pub updated: Option<Timestamp>,
    pub link: String,
    pub is_archived: bool,
    pub is_locked: bool,
    /// The description has videos or files, which `body` gives only as links.
    pub has_embeds: bool,
}

impl Item {
    pub fn assignee(&self) -> String {
        self.assignees
            .iter()
            .map(|person| person.name.as_str())
            .collect::<Vec<_>>()
            .join(", ")
    }
}

#[derive(Clone)]
pub struct Person {
    pub id: String,
    pub name: String,
}

pub struct Comment {
    pub id: String,
    pub author: Option<String>,
    pub body: String,
    pub created: Option<Timestamp>,
    pub link: String,
}

/// Lets a provider send less. It may send more: the tool filters again by status, assignee and
/// label.
#[derive(Default)]
pub struct Filter<'a> {
    /// Without one, the issues assigned to the account's owner.
    pub project: Option<&'a Project>,
    pub statuses: &'a [WorkStatus],
    pub assignee: Option<&'a Person>,
    pub label: Option<&'a str>,
    pub text: Option<&'a str>,
    /// Secrets are withheld from the agent, so `text` must not be looked for in comments, which are
    /// not at hand to be judged.
    pub spares_secrets: bool,
}

pub struct Listed<T> {
    pub page: Page<T>,
    /// Why the provider may have left some out.
    pub incomplete: Option<&'static str>,
}

#[async_trait]
pub trait Tracker: Send + Sync {
    /// The tool picks those whose names contain `query`, so a name that fits must be among them.
    async fn projects(
        &self,
        reader: &Reader,
        query: &str,
        page: Option<String>,
    ) -> Result<Listed<Project>>;

    /// Adds to a listed project what the list left out.
    async fn complete(&self, _session: &Reader, project: Project) -> Result<Project> {
        Ok(project)
    }

    /// The project that goes, or went, by this name.
    async fn project(&self, reader: &Reader, name: &str) -> Result<Project>;

    async fn labels(
        &self,
        reader: &Reader,
        project: &Project,
        page: Option<String>,
    ) -> Result<Page<Label>>;

    /// Whom `name` means. `me` is the account's owner.
    async fn person(&self, reader: &Reader, name: &str) -> Result<Option<Person>>;

    async fn can_be_assigned(
        &self,
        _session: &Reader,
        _project: &Project,
        _person: &Person,
    ) -> Result<bool> {
        Ok(true)
    }

    /// Some of those who can be assigned.
    async fn people(&self, reader: &Reader, project: &Project) -> Result<Vec<String>>;

    /// The latest changed first.
    async fn items(
        &self,
        reader: &Reader,
        filter: &Filter<'_>,
        page: Option<String>,
    ) -> Result<Listed<Item>>;

    /// The issue that has or had this id, and the project that it is in now.
    async fn item(&self, reader: &Reader, id: &str) -> Result<(Project, Item)>;

    fn item_id(&self, project: &Project, number: u64) -> String;

    async fn comments(
        &self,
        reader: &Reader,
        item: &Item,
        page: Option<String>,
    ) -> Result<Page<Comment>>;

    fn lists_newest_comment_first(&self) -> bool {
        false
    }

    async fn comment(&self, reader: &Reader, item: &Item, id: &str) -> Result<Option<Comment>>;

    /// Whether its issues have a priority and a due date.
    fn has_priority_and_due(&self) -> bool {
        false
    }

    /// Whether this label is the tracker's way to say a status.
    fn marks_status(&self, _label: &str) -> bool {
        false
    }

    /// Whether what the provider stored is the approved text.
    fn is_same_text(&self, approved: &str, stored: &str) -> bool {
        approved == stored
    }

    /// Puts a write's status in the provider's terms, or refuses what one request cannot do.
    async fn resolve(
        &self,
        reader: &Reader,
        project: &Project,
        item: Option<&Item>,
        write: &mut WorkWrite,
    ) -> Result<()>;

    /// The one request that makes the write.
    async fn request(&self, reader: &Reader, write: &WorkWrite) -> Result<ApiRequest>;

    /// The id of the issue or the comment, from the successful answer to that request.
    async fn written_id(
        &self,
        reader: &Reader,
        write: &WorkWrite,
        response: &Response,
    ) -> Result<String, WriteError>;

    /// Where the owner can look for a new issue.
    fn issues_link(&self, write: &WorkWrite) -> String;
}

/// The first pages of a list of labels, people or teams.
pub async fn all_pages<T, F: Future<Output = Result<Page<T>>>>(
    fetch: impl Fn(Option<String>) -> F,
) -> Result<Page<T>> {
    first_pages(MAX_PAGES, fetch).await
}

/// A list's first pages as one. It has a `next` if those are not all.
pub async fn first_pages<T, F: Future<Output = Result<Page<T>>>>(
    most: usize,
    fetch: impl Fn(Option<String>) -> F,
) -> Result<Page<T>> {
    let mut all = Page {
        items: Vec::new(),
        next: None,
        unreadable: 0,
    };
    for _ in 0..most {
        let page = fetch(all.next).await?;
        all.items.extend(page.items);
        (all.next, all.unreadable) = (page.next, all.unreadable + page.unreadable);
        if all.next.is_none() {
            break;
        }
    }
    Ok(all)
}

pub fn same_name(a: &str, b: &str) -> bool {
    a.to_lowercase() == b.to_lowercase()
}

/// `@me` is GitHub's own spelling.
pub fn is_me(name: &str) -> bool {
    same_name(name.trim_start_matches('@'), "me")
}
