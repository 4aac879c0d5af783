//! What an agent calls a project or an issue: as our lists do, in a tracker's own short form, or by
//! its link.

use crate::text::{MAX_NAME_CHARS, argument};
use url::Url;
use vestibule_protocol::{Code, Provider, Result};
use vestibule_toolkit::text::one_line;

/// A link can carry the title and a query.
const MAX_LINK_CHARS: usize = 1000;

pub struct ProjectName {
    pub provider: Provider,
    pub name: String,
}

pub enum ItemName {
    Whole {
        provider: Provider,
        id: String,
        /// What the link must begin with. Two Linear workspaces can each have an `ENG-12`.
        site: Option<String>,
    },
    Number(ProjectName, u64),
}

/// The tracker that a link leads to, and the steps of its path.
fn link(text: &str) -> Option<(Provider, Vec<String>)> {
    let text = text.trim_matches(['<', '>']);
    let url = Url::parse(text)
        .or_else(|_| Url::parse(&format!("https://{text}")))
        .ok()?;
    let steps = url
        .path_segments()?
        .filter(|step| !step.is_empty())
        .map(str::to_owned);
    match url.domain()? {
        "github.com" | "www.github.com" => Some((Provider::Github, steps.collect())),
        "api.github.com" => Some((Provider::Github, steps.skip(1).collect())),
        "linear.app" => Some((Provider::Linear, steps.collect())),
        _ => None,
    }
}

impl ProjectName {
    pub fn parse(text: &str) -> Result<Self> {
        let text = one_line("project", text.trim(), MAX_NAME_CHARS)?;
        let (prefix, rest) = text.split_once(':').unwrap_or_default();
        let prefixed = prefix
            .to_ascii_lowercase()
            .parse()
            .ok()
            .filter(|it: &Provider| {
                it.facts().is_project_name.is_some() && !rest.trim().is_empty()
            });
        let is_team_key = text.starts_with(|c: char| c.is_ascii_uppercase())
            && text
                .chars()
                .all(|c| c.is_ascii_uppercase() || c.is_ascii_digit());
        let is_repository =
            !text.contains([':', ' ']) && text.split('/').map(str::is_empty).eq([false, false]);
        let (provider, name) = match (
            prefixed,
            link(text)
                .as_ref()
                .map(|(provider, steps)| (*provider, &steps[..])),
        ) {
            (Some(provider), _) => (provider, rest.trim().to_owned()),
            (_, Some((Provider::Github, [owner, name, ..]))) => (
                Provider::Github,
                format!("{owner}/{}", name.trim_end_matches(".git")),
            ),
            (_, None) if is_repository => (Provider::Github, text.to_owned()),
            (_, None) if is_team_key => (Provider::Linear, text.to_owned()),
            _ => {
                return Err(Code::UnknownProject.saying(
                    "Give `project` as github:OWNER/REPO or linear:TEAM. work_projects lists the \
                     exact values.",
                ));
            }
        };
        Ok(Self { provider, name })
    }
}

impl ItemName {
    pub fn parse(id: &str, project: &Option<String>) -> Result<Self> {
        if let Some(name) = link(one_line("id", id.trim(), MAX_LINK_CHARS)?).and_then(Self::of_link)
        {
            return Ok(name);
        }
        let id = one_line("id", id.trim(), MAX_NAME_CHARS)?;
        let id = id
            .strip_prefix("github:")
            .or(id.strip_prefix("linear:"))
            .unwrap_or(id);
        let project = argument("project", project)?
            .map(ProjectName::parse)
            .transpose()?;
        let whole = |provider| {
            Ok(Self::Whole {
                provider,
                id: id.to_owned(),
                site: None,
            })
        };
        match (id.trim_start_matches('#').parse(), project) {
            (Ok(number), Some(project)) => Ok(Self::Number(project, number)),
            _ if id.contains('/') && id.contains('#') => whole(Provider::Github),
            _ if is_linear_id(id) => whole(Provider::Linear),
            _ => Err(Code::BadRequest.saying(
                "Give `id` as work_list does (OWNER/REPO#12 or ENG-12), as the issue's link, or as \
                 a number with `project`.",
            )),
        }
    }

    fn of_link((provider, steps): (Provider, Vec<String>)) -> Option<Self> {
        let (id, site) = match (
            provider,
            &steps.iter().map(String::as_str).collect::<Vec<_>>()[..],
        ) {
            (Provider::Github, [owner, name, "issues" | "pull", number, ..]) => {
                (format!("{owner}/{name}#{number}"), None)
            }
            (Provider::Linear, [workspace, "issue", id, ..]) if is_linear_id(id) => (
                (*id).to_owned(),
                Some(format!("https://linear.app/{}/", workspace.to_lowercase())),
            ),
            _ => return None,
        };
        Some(Self::Whole { provider, id, site })
    }

    pub fn provider(&self) -> Provider {
        match self {
            Self::Whole { provider, .. } | Self::Number(ProjectName { provider, .. }, _) => {
                *provider
            }
        }
    }

    pub fn project(&self) -> Option<&str> {
        match self {
            Self::Whole {
                provider: Provider::Github,
                id,
                ..
            } => id.split('#').next(),
            Self::Whole { id, .. } => id.split('-').next(),
            Self::Number(project, _) => Some(&project.name),
        }
    }
}

fn is_linear_id(id: &str) -> bool {
    id.contains('-') && id.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fuzzed_names_are_read_or_get_a_closed_code() {
        vestibule_fuzz::each_text(
            &[
                "github:",
                "linear:",
                "owner",
                "/",
                "repo",
                "#",
                "ENG",
                "-",
                "12",
                "..",
                "?",
                "https://github.com/",
                "linear.app/",
                "/issue/",
            ],
            |text| {
                let project = Some(text.to_owned());
                let problems = [
                    ProjectName::parse(text).err(),
                    ItemName::parse(text, &None).err(),
                    ItemName::parse("1", &project).err(),
                ];
                assert!(
                    problems
                        .iter()
                        .flatten()
                        .all(|problem| problem.error.http_status() < 500),
                    "{text:?}"
                );
            },
        );
    }
}
