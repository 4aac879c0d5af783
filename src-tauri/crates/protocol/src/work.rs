//! Tracker writes, in one shape for GitHub and Linear.

use crate::{EditableField, FieldValue, Mark, Sheet, SheetField, names};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

names! {
    #[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
    WorkStatus {
        Todo = "todo",
        InProgress = "in_progress",
        InReview = "in_review",
        Done = "done",
        Canceled = "canceled",
    }
}

names! {
    #[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
    StatusFilter {
        Open = "open",
        Todo = "todo",
        InProgress = "in_progress",
        InReview = "in_review",
        Closed = "closed",
        Done = "done",
        Canceled = "canceled",
        All = "all",
    }
}

impl StatusFilter {
    pub const fn statuses(self) -> &'static [WorkStatus] {
        use WorkStatus::*;
        match self {
            Self::Open => &[Todo, InProgress, InReview],
            Self::Todo => &[Todo],
            Self::InProgress => &[InProgress],
            Self::InReview => &[InReview],
            Self::Closed => &[Done, Canceled],
            Self::Done => &[Done],
            Self::Canceled => &[Canceled],
            Self::All => WorkStatus::ALL,
        }
    }
}

names! {
    #[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
    Priority {
        None = "none",
        Urgent = "urgent",
        High = "high",
        Medium = "medium",
        Low = "low",
    }
}

names! {
    WorkAction {
        Create = "create",
        Update = "update",
        Comment = "comment",
    }
}

/// The fields that a write sets. `None` leaves a field alone; an empty assignee, due date or
/// label list clears it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct WorkFields {
    pub title: Option<String>,
    /// The description, or the comment.
    pub body: Option<String>,
    pub status: Option<WorkStatus>,
    /// The project's own name for the status, where several states share one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub state: Option<String>,
    pub labels: Option<Vec<String>>,
    pub assignee: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub priority: Option<Priority>,
    /// A day, such as 2026-03-01.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub due: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WorkWrite {
    pub action: WorkAction,
    /// `github:OWNER/REPO` or `linear:TEAM`.
    pub project: String,
    /// Anyone on the internet can read the project.
    pub public: bool,
    /// The issue that is updated or commented on.
    pub item: Option<WorkTarget>,
    /// For an update, the present value of each field that `after` sets.
    pub before: WorkFields,
    pub after: WorkFields,
    /// The provider's own names for the above, such as a repository's or a state's id.
    pub resolved: BTreeMap<String, String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WorkTarget {
    pub id: String,
    pub title: String,
    pub link: String,
}

impl WorkWrite {
    pub fn sheet(&self) -> Sheet {
        let mut fields = vec![SheetField::list(
            "Project",
            [(
                self.project.clone(),
                Vec::from_iter(self.public.then(|| Mark::loud("Public"))),
            )],
        )];
        fields.extend(self.item.iter().map(|item| SheetField {
            link: Some(item.link.clone()),
            ..SheetField::new("Issue", format!("{} {}", item.id, item.title))
        }));
        let before = self.before.rows();
        fields.extend(self.after.rows().into_iter().map(|(label, after)| {
            SheetField {
                before: before
                    .iter()
                    .find(|(field, _)| *field == label)
                    .map(|(_, value)| value.clone()),
                ..SheetField::content(label, after)
            }
        }));
        let (verb, intent) = match self.action {
            WorkAction::Create => ("Create issue", "create an issue"),
            WorkAction::Update => ("Update issue", "update an issue"),
            WorkAction::Comment => ("Post comment", "post a comment"),
        };
        let summary = match (&self.item, self.action) {
            (Some(item), WorkAction::Comment) => format!("Comment on {}: {}", item.id, item.title),
            (Some(item), _) => format!("Update {}: {}", item.id, item.title),
            (None, _) => format!(
                "New issue in {}: {}",
                self.project,
                self.after.title.as_deref().unwrap_or("")
            ),
        };
        Sheet {
            title: summary.clone(),
            verb: verb.to_owned(),
            intent: intent.to_owned(),
            summary,
            fields,
            text: self.after.body.clone(),
            replaced_text: self.before.body.clone(),
            editable: self.editable(),
            warnings: Vec::new(),
        }
    }
    /// An edit cannot make an update touch a field that it left alone.
    fn editable(&self) -> Vec<EditableField> {
        let title = self
            .after
            .title
            .clone()
            .map(|title| EditableField::new("title", "Title", FieldValue::Text(title)));
        let text = self
            .after
            .body
            .as_deref()
            .or((self.action == WorkAction::Create).then_some(""));
        title
            .into_iter()
            .chain(text.map(EditableField::long_text))
            .collect()
    }
}

impl WorkFields {
    /// The short fields that are set, as label and value.
    fn rows(&self) -> Vec<(&'static str, String)> {
        let status = |status| {
            self.state.as_ref().map_or_else(
                || format!("{status}"),
                |state| format!("{status} ({state})"),
            )
        };
        let or_none = |text: String| {
            if text.is_empty() {
                "(none)".to_owned()
            } else {
                text
            }
        };
        [
            ("Title", self.title.clone()),
            ("Status", self.status.map(status)),
            (
                "Labels",
                self.labels.as_ref().map(|labels| labels.join(", ")),
            ),
            ("Assignee", self.assignee.clone()),
            ("Priority", self.priority.map(|it| it.to_string())),
            ("Due", self.due.clone()),
        ]
        .into_iter()
        .filter_map(|(label, value)| Some((label, or_none(value?))))
        .collect()
    }
}
