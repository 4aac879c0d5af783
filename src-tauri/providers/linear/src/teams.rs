//! Finding a team by its key or its name. Linear's list of teams lacks their keys, which only issue
//! ids show.

use crate::shapes::{Issue, List, Team};
use crate::status::State;
use crate::{Linear, SERVER};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use vestibule_custody::Reader;
use vestibule_protocol::{Code, Result};
use vestibule_toolkit::paging::{Page, without_nulls};
use vestibule_work::{Project, all_pages};

const PAGE_SIZE: usize = 100;
/// Each costs a call.
const MAX_TEAMS_TRIED: usize = 30;
const MAX_KEY_CHARS: usize = 7;

impl Linear {
    /// `None` if what the arguments name does not exist.
    pub(super) async fn find<T: DeserializeOwned>(
        &self,
        reader: &Reader,
        tool: &'static str,
        arguments: Value,
    ) -> Result<Option<T>> {
        match SERVER.read(reader, tool, arguments).await {
            Err(problem) if problem.error == Code::NotFound => Ok(None),
            answer => answer.map(Some),
        }
    }

    pub(super) async fn page<T: DeserializeOwned>(
        &self,
        reader: &Reader,
        tool: &'static str,
        mut arguments: Value,
        cursor: Option<String>,
    ) -> Result<Page<T>> {
        (arguments["limit"], arguments["cursor"]) = (PAGE_SIZE.into(), cursor.into());
        Ok(SERVER
            .read::<List<T>>(reader, tool, without_nulls(arguments))
            .await?
            .into())
    }

    pub(super) async fn teams(
        &self,
        reader: &Reader,
        cursor: Option<String>,
    ) -> Result<Page<Project>> {
        Ok(self
            .page::<Team>(reader, "list_teams", json!({}), cursor)
            .await?
            .map(Project::from))
    }

    pub(super) async fn states(&self, reader: &Reader, team: &str) -> Result<Vec<State>> {
        Ok(self
            .find(reader, "list_issue_statuses", json!({"team": team}))
            .await?
            .unwrap_or_default())
    }

    /// The team with its key, if it has an issue. Linear may take `team` loosely, so the answer
    /// must bear it out.
    pub(super) async fn team_by_issue(
        &self,
        reader: &Reader,
        team: &str,
    ) -> Result<Option<Project>> {
        let found: Option<List<Issue>> = self
            .find(reader, "list_issues", json!({"team": team, "limit": 1}))
            .await?;
        let found = found.and_then(|list| Page::from(list).items.first().map(Issue::team));
        Ok(found.filter(|found| found.id == team || found.names.include(team)))
    }

    pub(super) async fn team(&self, reader: &Reader, name: &str) -> Result<Project> {
        if let Some(team) = self.team_by_issue(reader, name).await? {
            return Ok(team);
        }
        if SERVER
            .connection(reader)
            .await?
            .takes("get_team", ["query"].into_iter())
            .is_ok()
        {
            return self.team_by_lookup(reader, name).await;
        }
        let teams = all_pages(|cursor| self.teams(reader, cursor)).await?.items;
        if let Some(team) = teams.iter().find(|team| team.names.include(name)) {
            return Ok(team.clone());
        }
        // The key of a team with no issue, whose states show which team it is; or a key that Linear
        // did not take.
        let state = self.states(reader, name).await?.pop();
        for team in teams.into_iter().take(MAX_TEAMS_TRIED) {
            let found = match (self.team_by_issue(reader, &team.id).await?, &state) {
                (None, Some(state))
                    if self
                        .states(reader, &team.id)
                        .await?
                        .iter()
                        .any(|own| own.id == state.id) =>
                {
                    Some(with_key(team, name))
                }
                (keyed, _) => keyed.filter(|team| team.names.include(name)),
            };
            if let Some(team) = found {
                return Ok(team);
            }
        }
        Err(Code::UnknownProject.into())
    }

    /// For a team with no issue, or one that `list_issues` did not find. Older servers lack the
    /// tool.
    async fn team_by_lookup(&self, reader: &Reader, name: &str) -> Result<Project> {
        let team: Option<Team> = self
            .find(reader, "get_team", json!({"query": name}))
            .await?;
        let team = Project::from(team.ok_or(Code::UnknownProject)?);
        let team = self.team_by_issue(reader, &team.id).await?.unwrap_or(team);
        let could_be_key = team.names.other.is_none()
            && name.len() <= MAX_KEY_CHARS
            && name.chars().all(|c| c.is_ascii_alphanumeric());
        match team.id == name || team.names.include(name) {
            true => Ok(team),
            false if could_be_key => Ok(with_key(team, name)),
            false => Err(Code::UnknownProject.into()),
        }
    }
}

fn with_key(mut team: Project, key: &str) -> Project {
    team.names.other = Some(std::mem::replace(&mut team.names.usual, key.to_uppercase()));
    team
}
