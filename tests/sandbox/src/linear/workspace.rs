//! What a workspace holds.

use serde_json::{Map, Value};
use sha2::{Digest, Sha256};

use super::mcp::api_failure;
use crate::wire::strings;

/// The key of the first workspace, with the teams Engineering (`ENG`) and Operations (`OPS`).
pub const STUDIO: &str = "example-studio";
/// The key of the second workspace, with the team Research (`RES`).
pub const LABS: &str = "example-labs";

#[derive(Clone, Debug)]
pub struct Workspace {
    pub key: String,
    pub name: String,
    pub teams: Vec<Team>,
    /// The signed-in user comes first.
    pub members: Vec<Member>,
    pub labels: Vec<Label>,
    /// Oldest first.
    pub issues: Vec<Issue>,
    /// The free plan's limit on issues that are not archived.
    pub issue_limit: Option<usize>,
}

#[derive(Clone, Debug, Default)]
pub struct Label {
    pub name: String,
    /// An issue takes one label of each group.
    pub group: Option<String>,
    /// It is still listed.
    pub retired: bool,
}

impl From<&str> for Label {
    /// `Bug`, or `Type/Bug` for one of a group.
    fn from(path: &str) -> Self {
        let (group, name) = path
            .split_once('/')
            .map_or((None, path), |(group, name)| (Some(group.into()), name));
        Self {
            name: name.into(),
            group,
            retired: false,
        }
    }
}

impl Label {
    pub(super) fn listed_name(&self) -> String {
        self.group
            .iter()
            .chain([&self.name])
            .cloned()
            .collect::<Vec<_>>()
            .join(" → ")
    }
}

#[derive(Clone, Debug)]
pub struct Team {
    pub key: String,
    pub name: String,
    /// A new issue gets the first.
    pub states: Vec<State>,
}

#[derive(Clone, Debug)]
pub struct State {
    pub name: String,
    /// `backlog`, `unstarted`, `started`, `completed`, `canceled` or `duplicate`.
    pub kind: String,
}

#[derive(Clone, Debug)]
pub struct Member {
    pub name: String,
    pub email: String,
}

#[derive(Clone, Debug, Default)]
pub struct Issue {
    /// Such as `ENG-1`.
    pub id: String,
    /// The team's key.
    pub team: String,
    pub title: String,
    pub description: String,
    /// The name of one of the team's states.
    pub state: String,
    /// A member's name.
    pub assignee: Option<String>,
    pub creator: String,
    pub labels: Vec<String>,
    pub priority: usize,
    /// Deleted issues are archived too.
    pub archived: bool,
    /// Oldest first.
    pub comments: Vec<Comment>,
    /// Milliseconds since the epoch.
    pub created: i64,
    pub updated: i64,
    /// `project`, `cycle`, `parentId`, `dueDate` and `estimate`, as they were saved.
    pub other: Map<String, Value>,
}

#[derive(Clone, Debug)]
pub struct Comment {
    pub id: String,
    /// A member's name.
    pub author: String,
    pub body: String,
    pub parent: Option<String>,
    pub created: i64,
}

pub(super) fn now_in_milliseconds() -> i64 {
    jiff::Timestamp::now().as_millisecond()
}

fn uuid(of: &str) -> String {
    let digits = hex::encode(Sha256::digest(of));
    format!(
        "{}-{}-4{}-8{}-{}",
        &digits[..8],
        &digits[8..12],
        &digits[12..15],
        &digits[15..18],
        &digits[18..30]
    )
}

impl Issue {
    pub fn add_comment(&mut self, author: &str, body: &str) -> &mut Comment {
        self.updated = now_in_milliseconds();
        let (id, at) = (uuid(&crate::secrets::random(20)), self.comments.len());
        self.comments.push(Comment {
            id,
            author: author.into(),
            body: body.into(),
            parent: None,
            created: self.updated,
        });
        &mut self.comments[at]
    }
}

impl Workspace {
    /// Adds an issue to the team with this key, in its first state. Panics when there is no such
    /// team.
    pub fn add_issue(&mut self, team: &str, title: &str) -> &mut Issue {
        let (issue, at) = (
            self.new_issue(self.team(team).expect("a team of this workspace"), title),
            self.issues.len(),
        );
        self.issues.push(issue);
        &mut self.issues[at]
    }

    /// Panics when there is no such issue.
    pub fn issue(&mut self, id: &str) -> &mut Issue {
        let at = self.position(id).expect("an issue of this workspace");
        &mut self.issues[at]
    }

    pub(super) fn new_issue(&self, team: &Team, title: &str) -> Issue {
        let last = self.issues.iter().rev().find_map(|issue| {
            issue
                .id
                .strip_prefix(&team.key)?
                .strip_prefix('-')?
                .parse()
                .ok()
        });
        Issue {
            id: format!("{}-{}", team.key, last.unwrap_or(0_usize) + 1),
            team: team.key.clone(),
            title: title.into(),
            state: team.states[0].name.clone(),
            creator: self.members[0].name.clone(),
            created: now_in_milliseconds(),
            updated: now_in_milliseconds(),
            ..Issue::default()
        }
    }

    /// The lasting UUID of the thing in this workspace that has this key or name.
    pub(super) fn uuid(&self, name: &str) -> String {
        uuid(&format!("{}/{name}", self.key))
    }

    /// Whether `wanted` is this name or its UUID.
    pub(super) fn names(&self, wanted: &str, name: &str) -> bool {
        wanted.eq_ignore_ascii_case(name) || (wanted.len() == 36 && wanted == self.uuid(name))
    }

    pub(super) fn position(&self, id: &str) -> Option<usize> {
        self.issues
            .iter()
            .rposition(|issue| self.names(id, &issue.id))
    }

    /// `save_issue` alone words a missing issue as a sentence.
    pub(super) fn find(&self, id: &str) -> Result<&Issue, String> {
        let missing = || api_failure(400, "invalid_request", "Could not find referenced Issue.");
        self.position(id)
            .map(|at| &self.issues[at])
            .ok_or_else(missing)
    }

    pub(super) fn team(&self, wanted: &str) -> Result<&Team, String> {
        let is_wanted =
            |team: &&Team| self.names(wanted, &team.key) || wanted.eq_ignore_ascii_case(&team.name);
        self.teams
            .iter()
            .find(is_wanted)
            .ok_or_else(|| missing("team", wanted))
    }

    pub(super) fn member(&self, wanted: &str) -> Result<&Member, String> {
        let is_wanted =
            |one: &&Member| wanted == "me" || self.names(wanted, &one.name) || wanted == one.email;
        self.members
            .iter()
            .find(is_wanted)
            .ok_or_else(|| missing("user", wanted))
    }

    pub(super) fn state_uuid(&self, team: &Team, state: &State) -> String {
        self.uuid(&format!("{}/{}", team.key, state.name))
    }

    /// A state is named by its name, its type or its id.
    pub(super) fn states<'a>(&self, team: &'a Team, wanted: &str) -> Vec<&'a State> {
        let is_wanted = |state: &&State| {
            wanted.eq_ignore_ascii_case(&state.name)
                || wanted == state.kind
                || wanted == self.state_uuid(team, state)
        };
        team.states.iter().filter(is_wanted).collect()
    }
}

pub(super) fn missing(kind: &str, wanted: &str) -> String {
    format!("Error: Could not find {kind} \"{wanted}\"")
}

fn team(key: &str, name: &str) -> Team {
    let states = [
        ("Backlog", "backlog"),
        ("Todo", "unstarted"),
        ("In Progress", "started"),
        ("In Review", "started"),
        ("Done", "completed"),
        ("Canceled", "canceled"),
        ("Duplicate", "duplicate"),
    ];
    let states = states.map(|(name, kind)| State {
        name: name.into(),
        kind: kind.into(),
    });
    Team {
        key: key.into(),
        name: name.into(),
        states: states.into(),
    }
}

pub(super) fn samples() -> Vec<Workspace> {
    let workspace = |key: &str, name: &str, teams| Workspace {
        key: key.into(),
        name: name.into(),
        teams,
        members: [
            ("Account Owner", "owner@example.com"),
            ("Design Lead", "design@example.org"),
        ]
        .map(|(name, email)| Member {
            name: name.into(),
            email: email.into(),
        })
        .into(),
        labels: ["Bug", "Feature", "Improvement"].map(Label::from).into(),
        issue_limit: None,
        issues: Vec::new(),
    };
    // Not every team has a review state.
    let mut operations = team("OPS", "Operations");
    operations.states.retain(|state| state.name != "In Review");
    let mut studio = workspace(
        STUDIO,
        "Example Studio",
        vec![team("ENG", "Engineering"), operations],
    );
    for (team, title, state, assignee) in [
        (
            "ENG",
            "Checkout fails for long addresses",
            "In Progress",
            Some("Account Owner"),
        ),
        ("ENG", "Write the order export", "Todo", None),
        (
            "ENG",
            "Redraw the product page",
            "In Review",
            Some("Design Lead"),
        ),
        (
            "ENG",
            "Move to the new payment provider",
            "Done",
            Some("Account Owner"),
        ),
        ("ENG", "Gift cards", "Backlog", None),
        (
            "OPS",
            "Renew the studio's lease",
            "Todo",
            Some("Account Owner"),
        ),
    ] {
        let issue = studio.add_issue(team, title);
        (issue.state, issue.assignee) = (state.into(), assignee.map(str::to_owned));
    }
    let checkout = studio.issue("ENG-1");
    (checkout.description, checkout.labels, checkout.priority) = (
        "The street is cut at 35 characters.".into(),
        strings(["Bug"]),
        2,
    );
    checkout.add_comment("Design Lead", "Two customers wrote in about this.");
    checkout.add_comment(
        "Account Owner",
        "The limit is in the label printer's template.",
    );
    studio.issue("ENG-2").description = (1..=20)
        .map(|column| format!("- Column {column} keeps its heading.\n"))
        .collect();

    let mut labs = workspace(LABS, "Example Labs", vec![team("RES", "Research")]);
    labs.add_issue("RES", "Test the recycled paper").assignee = Some("Account Owner".into());
    vec![studio, labs]
}
