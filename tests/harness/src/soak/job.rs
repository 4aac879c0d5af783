//! The writes of a soak. Each has a tag of its own, by which its copies are counted at the fakes.

use crate::{World, draft};
use serde_json::{Value, json};
use vestibule_sandbox::github::PRIVATE_REPO;
use vestibule_sandbox::linear::STUDIO;
use vestibule_sandbox::{Request, notion, slack};

const TEAM: &str = "ENG";
const TAG: &str = "Soak job";

#[derive(Clone)]
pub struct Job {
    pub tag: String,
    pub tool: &'static str,
    pub arguments: Value,
    pub approved: bool,
}

impl Job {
    /// About one in ten is denied, on top of the approved ones.
    pub fn plan(world: &World, dice: &mut fastrand::Rng, approved: usize) -> Vec<Self> {
        let (mut jobs, mut left) = (Vec::new(), approved);
        while left > 0 {
            let job = Self::new(world, dice, format!("{TAG} {:05}", jobs.len()));
            left -= usize::from(job.approved);
            jobs.push(job);
        }
        jobs
    }

    fn new(world: &World, dice: &mut fastrand::Rng, tag: String) -> Self {
        let (provider, action, approved) = (dice.u8(..5), dice.u8(..3), dice.u8(..10) > 0);
        let project = if provider == 1 {
            format!("github:{PRIVATE_REPO}")
        } else {
            format!("linear:{TEAM}")
        };
        let issue = || match provider {
            1 => world.sandbox.github(|github| {
                github
                    .repo(PRIVATE_REPO)
                    .add_issue("Waiting")
                    .number
                    .to_string()
            }),
            _ => world.sandbox.linear(|linear| {
                linear
                    .workspace(STUDIO)
                    .add_issue(TEAM, "Waiting")
                    .id
                    .clone()
            }),
        };
        let (tool, arguments) = match (provider, action) {
            (0, _) => ("mail_draft", draft(&tag)),
            (3, _) => (
                "slack_post",
                json!({"channel": slack::GENERAL, "text": tag}),
            ),
            (4, _) => (
                "notion_create_page",
                json!({"parent": notion::HANDBOOK, "title": tag}),
            ),
            (_, 0) => (
                "work_create",
                json!({"project": project, "title": tag, "body": "Made in a soak."}),
            ),
            (_, 1) => (
                "work_comment",
                json!({"project": project, "id": issue(), "body": tag}),
            ),
            _ => (
                "work_update",
                json!({"project": project, "id": issue(), "title": tag}),
            ),
        };
        Self {
            tag,
            tool,
            arguments,
            approved,
        }
    }
}

/// The text of each write that a tracker did not refuse. A title that is set twice shows only here.
pub fn sent_to_trackers(world: &World) -> Vec<String> {
    let is_write = |request: &&Request| match &*request.host {
        "api.github.com" => request.method != "GET",
        _ => request.json()["params"]["name"]
            .as_str()
            .is_some_and(|tool| tool.starts_with("save_")),
    };
    let requests = world.sandbox.requests();
    let taken = requests
        .iter()
        .filter(is_write)
        .filter(|request| !matches!(request.status, Some(400..500)));
    taken.map(|request| request.json().to_string()).collect()
}

/// The subject, title or text of everything that a write can have made at the fakes.
pub fn written_at_fakes(world: &World) -> Vec<String> {
    let mut texts: Vec<String> = world.sandbox.google(|google| {
        google
            .drafts()
            .into_iter()
            .map(|draft| draft.subject)
            .collect()
    });
    world.sandbox.github(|github| {
        for issue in &github.repo(PRIVATE_REPO).issues {
            texts.extend(
                issue
                    .comments
                    .iter()
                    .map(|comment| &comment.body)
                    .chain([&issue.title])
                    .cloned(),
            );
        }
    });
    world.sandbox.linear(|linear| {
        for issue in &linear.workspace(STUDIO).issues {
            texts.extend(
                issue
                    .comments
                    .iter()
                    .map(|comment| &comment.body)
                    .chain([&issue.title])
                    .cloned(),
            );
        }
    });
    world.sandbox.slack(|slack| {
        let messages = &slack
            .workspace(slack::STUDIO)
            .channel(slack::GENERAL)
            .messages;
        texts.extend(messages.iter().map(|message| message.text.clone()));
    });
    world
        .sandbox
        .notion(|notion| texts.extend(notion.pages.iter().map(|page| page.title.clone())));
    texts
}
