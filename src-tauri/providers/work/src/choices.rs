//! Matching an agent's labels and people to the project's. An error lists the valid ones, which is
//! a read like any other.

use crate::locate::TrackerAccount;
use crate::{Item, Label, Person, Project, all_pages, same_name};
use vestibule_protocol::{Code, Grant, Problem, Result};
use vestibule_toolkit::text::{choices, line};

impl TrackerAccount<'_> {
    /// The labels as the project spells them. GitHub would create an unknown one, typing error and
    /// all.
    pub async fn labels(
        &self,
        project: &Project,
        item: Option<&Item>,
        wanted: &[String],
    ) -> Result<Vec<Label>> {
        let present = item.map_or(&[][..], |item| &item.labels);
        let mut known = all_pages(|page| self.tracker.labels(self.reader, project, page))
            .await?
            .items;
        known.retain(|label| !label.is_retired || present.contains(&label.name));
        // An issue can keep a label that the project no longer lists.
        let unlisted: Vec<_> = present
            .iter()
            .filter(|name| known.iter().all(|label| label.name != **name))
            .collect();
        known.extend(unlisted.into_iter().map(|name| Label {
            name: name.clone(),
            ..Label::default()
        }));

        let find = |name: &str| known.iter().find(|label| is_called(label, name.trim()));
        let mut labels: Vec<Label> = Vec::new();
        for name in wanted {
            // Models also write a list as one text.
            let Some(found) = find(name)
                .map(|one| vec![one])
                .or_else(|| name.split(',').map(find).collect())
            else {
                let mut names: Vec<_> = known.iter().map(|label| label.name.clone()).collect();
                names.sort();
                let problem = format!(
                    "`labels` has “{}”, which the project does not offer.",
                    line(name)
                );
                return Err(self.offering(project, "Labels", &problem, &names));
            };
            for label in found {
                if labels.iter().any(|other| {
                    other.group.is_some() && other.group == label.group && other.name != label.name
                }) {
                    let problem = format!(
                        "`labels` has two of one group, of which an issue takes one. Drop “{}” or \
                         the other.",
                        line(name)
                    );
                    return Err(Code::BadRequest.saying(problem));
                }
                if labels.iter().all(|other| other.name != label.name) {
                    labels.push(label.clone());
                }
            }
        }
        Ok(labels)
    }

    pub async fn person(&self, project: &Project, name: &str) -> Result<Person> {
        match self.tracker.person(self.reader, name).await? {
            Some(person) => Ok(person),
            None => Err(self.unknown_person(project).await),
        }
    }

    pub async fn unknown_person(&self, project: &Project) -> Problem {
        let known = match self.context.require_in(self.reader, Grant::WorkRead) {
            Ok(()) => self
                .tracker
                .people(self.reader, project)
                .await
                .unwrap_or_default(),
            Err(_) => Vec::new(),
        };
        self.offering(
            project,
            "People",
            "That `assignee` is nobody who can be assigned here; `me` is the owner.",
            &known,
        )
    }

    /// `problem` with the valid `names`, for an agent that may read them.
    fn offering(&self, project: &Project, what: &str, problem: &str, names: &[String]) -> Problem {
        let summary = format!("{what} of {}", line(&project.names.usual));
        let may_list = !names.is_empty()
            && self
                .context
                .require_in(self.reader, Grant::WorkRead)
                .is_ok()
            && self
                .context
                .note_read(self.reader.account(), &summary, None)
                .is_ok();
        if !may_list {
            return Code::BadRequest.saying(format!(
                "{problem} Leave it out, or ask the owner for the exact name."
            ));
        }
        self.context.untrusted_problem(
            Code::BadRequest.saying(format!("{problem} Use one of: {}.", choices(names))),
        )
    }
}

fn is_called(label: &Label, name: &str) -> bool {
    let in_group = label
        .group
        .iter()
        .flat_map(|group| [" → ", "/"].map(|sign| format!("{group}{sign}{}", label.name)));
    [label.name.clone(), line(&label.name)]
        .into_iter()
        .chain(in_group)
        .any(|own| same_name(&own, name))
}
