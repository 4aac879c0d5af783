//! From what an agent calls a project or an issue to the thing itself. The agent's list of projects
//! is checked against where the provider says that it is now.

use crate::call::WorkContext;
use crate::names::ItemName;
use crate::{Item, Names, Project, Tracker};
use futures::future::join_all;
use vestibule_custody::Reader;
use vestibule_custody::choose;
use vestibule_protocol::{Code, Grant, Problem, Provider, Result, SignInMethod};
use vestibule_toolkit::given;
use vestibule_toolkit::text::choices;

/// An account at a tracker, as one agent may use it.
pub struct TrackerAccount<'a> {
    pub context: &'a WorkContext<'a>,
    pub reader: &'a Reader,
    pub tracker: &'a dyn Tracker,
}

/// The accounts that a call may use. A connection to GitHub takes precedence over the gh login.
pub fn readers(
    context: &WorkContext,
    providers: &[Provider],
    account: &Option<String>,
) -> Result<Vec<Reader>> {
    let mut readers = context.readers(providers, given(account))?;
    let accounts = || readers.iter().map(|reader| reader.account());
    if accounts().any(|it| it.provider == Provider::Github && it.method() == SignInMethod::Oauth) {
        readers.retain(|reader| reader.account().method() != SignInMethod::BorrowedLogin);
    }
    Ok(readers)
}

/// The one account in which `look` finds something, and what it found. Only a read may take any of
/// several at GitHub, where a name means the same to every account.
pub async fn find_in<'a, T, F: Future<Output = Result<T>>>(
    context: &'a WorkContext<'a>,
    readers: &'a [Reader],
    look: impl Fn(TrackerAccount<'a>) -> F,
) -> Result<(TrackerAccount<'a>, T)> {
    let readers: Vec<_> = readers
        .iter()
        .filter(|reader| context.check_scope(reader.account()).is_ok())
        .collect();
    let looks = readers
        .iter()
        .map(|reader| Ok(look(TrackerAccount::new(context, reader)?)));
    let (mut found, mut problems) = (Vec::new(), Vec::new());
    for (&reader, outcome) in readers
        .iter()
        .zip(join_all(looks.collect::<Result<Vec<_>>>()?).await)
    {
        match outcome {
            Ok(value) => found.push((reader, value)),
            Err(problem) => problems.push(problem),
        }
    }
    // An account that could not be asked says more than one that lacks it.
    if let (true, Some(problem)) = (
        found.is_empty(),
        problems.into_iter().min_by_key(is_absence),
    ) {
        return Err(problem);
    }
    if context.tool.grant() == Some(Grant::WorkRead)
        && readers
            .iter()
            .all(|it| it.account().provider == Provider::Github)
    {
        found.truncate(1);
    }
    choose(found.iter().map(|(reader, _)| reader.account()), None)?;
    let (reader, value) = found.pop().ok_or(Code::Internal)?;
    Ok((TrackerAccount::new(context, reader)?, value))
}

pub fn is_absence(problem: &Problem) -> bool {
    matches!(
        problem.error,
        Code::NotFound | Code::UnknownProject | Code::NotGranted
    )
}

impl<'a> TrackerAccount<'a> {
    pub fn new(context: &'a WorkContext<'a>, reader: &'a Reader) -> Result<Self> {
        Ok(Self {
            context,
            reader,
            tracker: (context.trackers)(reader.account().provider).ok_or(Code::Internal)?,
        })
    }

    /// The project's `project` value, if the agent may use it.
    pub fn allowed_name(&self, project: &Names) -> Result<String> {
        project
            .all()
            .find_map(|name| self.allowed(name))
            .ok_or_else(|| self.not_allowed())
    }

    pub async fn project(&self, name: &str) -> Result<Project> {
        let project = self
            .tracker
            .project(self.reader, name)
            .await
            .map_err(|it| self.hide_if_not_allowed(Some(name), it))?;
        self.allowed_name(&project.names).map(|_| project)
    }

    pub async fn item(&self, name: &ItemName) -> Result<(Project, Item)> {
        let id = match name {
            ItemName::Whole { id, .. } => id.clone(),
            ItemName::Number(project, number) => self
                .tracker
                .item_id(&self.project(&project.name).await?, *number),
        };
        let is_meant = |(_, item): &(Project, Item)| match name {
            ItemName::Whole {
                site: Some(site), ..
            } => item.link.starts_with(site),
            _ => true,
        };
        let elsewhere = || {
            Code::NotFound
                .saying("That link is of a workspace that this agent cannot use. Check the link.")
        };
        let found = self
            .tracker
            .item(self.reader, &id)
            .await
            .and_then(|it| Some(it).filter(is_meant).ok_or_else(elsewhere));
        let found = found.map_err(|it| self.hide_if_not_allowed(name.project(), it))?;
        self.allowed_name(&found.0.names).map(|_| found)
    }

    fn allowed(&self, name: &str) -> Option<String> {
        Some(format!("{}:{name}", self.reader.account().provider))
            .filter(|it| self.context.allowed.has_project(it))
    }

    /// Of a project outside its list, an agent does not learn even whether it exists.
    fn hide_if_not_allowed(&self, asked: Option<&str>, problem: Problem) -> Problem {
        let refusals = [
            Code::IssuesDisabled,
            Code::SsoRequired,
            Code::AdminBlocked,
            Code::ScopeMissing,
            Code::ProviderRefused,
        ];
        let tells = is_absence(&problem) || refusals.contains(&problem.error);
        if tells && self.allowed(asked.unwrap_or_default()).is_none() {
            self.not_allowed()
        } else {
            problem
        }
    }

    fn not_allowed(&self) -> Problem {
        let own: Vec<_> = self.context.allowed.projects.iter().cloned().collect();
        Code::NotGranted.saying(format!(
            "That was not found in the projects that this agent may use; it may have moved. Use \
             one of {}, or ask the owner to allow more under Agents in Vestibule.",
            choices(&own)
        ))
    }
}
