//! The work tools, where they are the same for both trackers.

mod editing;
mod erasing;
mod limits;
mod lost;
mod reading;
mod repeats;
mod robustness;
mod writing;

use serde_json::{Value, json};
use vestibule_harness::{Agent, World};
use vestibule_protocol::{Approval, Code, Grant, WorkWrite, Write};
use vestibule_sandbox::github::{OWNER, PUBLIC_REPO};
use vestibule_sandbox::linear::STUDIO;
use vestibule_sandbox::{Fault, Request};

pub const WORK: &[Grant] = &[Grant::WorkRead, Grant::WorkWrite];

/// A sample project in one of the fakes, and its first issue.
#[derive(Clone, Copy, PartialEq)]
pub struct Tracker {
    pub project: &'static str,
    pub issue: &'static str,
    pub label: &'static str,
    pub owner: &'static str,
}

pub const GITHUB: Tracker = Tracker {
    project: "github:example-owner/website",
    issue: "example-owner/website#1",
    label: "bug",
    owner: OWNER,
};
pub const LINEAR: Tracker = Tracker {
    project: "linear:ENG",
    issue: "ENG-1",
    label: "Bug",
    owner: "Account Owner",
};
pub const BOTH: [Tracker; 2] = [GITHUB, LINEAR];

/// A world with these trackers connected, and an agent that may read and write in all their
/// projects.
pub async fn connected(trackers: &[Tracker]) -> (World, Agent) {
    let world = World::start().await;
    if trackers.contains(&GITHUB) {
        world.connect_github(OWNER).await;
    }
    if trackers.contains(&LINEAR) {
        world.connect_linear(STUDIO).await;
    }
    let agent = world.add_agent("coder", WORK).await;
    (world, agent)
}

impl Tracker {
    /// A fault for the request that carries `text`.
    pub fn on_write<'a>(self, world: &'a World, text: &str) -> Fault<'a> {
        world
            .sandbox
            .on(
                "*",
                if self == GITHUB {
                    "api.github.com"
                } else {
                    "mcp.linear.app/mcp"
                },
            )
            .containing(text)
    }

    /// Changes the first issue as a colleague would.
    pub fn edit(self, world: &World, change: impl FnOnce(&mut String, &mut String)) {
        if self == GITHUB {
            world.sandbox.github(|github| {
                let issue = github.repo(PUBLIC_REPO).issue(1);
                change(&mut issue.title, issue.body.get_or_insert_default());
            });
        } else {
            world.sandbox.linear(|linear| {
                let issue = linear.workspace(STUDIO).issue("ENG-1");
                change(&mut issue.title, &mut issue.description);
            });
        }
    }

    pub fn add_comment(self, world: &World, text: &str) {
        if self == GITHUB {
            world
                .sandbox
                .github(|github| drop(github.repo(PUBLIC_REPO).issue(1).add_comment(OWNER, text)));
        } else {
            world.sandbox.linear(|linear| {
                _ = linear
                    .workspace(STUDIO)
                    .issue("ENG-1")
                    .add_comment(self.owner, text)
            });
        }
    }

    pub fn add_issue(self, world: &World, title: &str) {
        if self == GITHUB {
            world
                .sandbox
                .github(|github| _ = github.repo(PUBLIC_REPO).add_issue(title));
        } else {
            world
                .sandbox
                .linear(|linear| _ = linear.workspace(STUDIO).add_issue("ENG", title));
        }
    }
}

/// Every request that could have changed something at either tracker.
pub fn writes(world: &World) -> Vec<Request> {
    let writes = |request: &Request| match &*request.host {
        "api.github.com" => request.method != "GET",
        _ => request.json()["params"]["name"]
            .as_str()
            .is_some_and(|tool| tool.starts_with("save_")),
    };
    world
        .sandbox
        .requests()
        .into_iter()
        .filter(writes)
        .collect()
}

pub fn work(approval: &Approval) -> &WorkWrite {
    let Write::Work(work) = &approval.write else {
        panic!("a tracker write")
    };
    work
}

pub fn column(rows: &Value, field: &str) -> Vec<String> {
    rows.as_array()
        .unwrap()
        .iter()
        .map(|row| row[field].as_str().unwrap().to_owned())
        .collect()
}

/// Every page of a call.
pub async fn pages(agent: &Agent, tool: &str, mut arguments: Value) -> Vec<Value> {
    let mut pages = Vec::new();
    loop {
        let page = agent.call(tool, arguments.clone()).await.unwrap();
        assert!(
            page.to_string().chars().count() <= 20_000
                && page["untrusted"].is_string()
                && pages.len() < 100
        );
        arguments["cursor"] = page["cursor"].clone();
        assert_eq!(page["more"], json!(arguments["cursor"].is_string()));
        pages.push(page);
        if arguments["cursor"].is_null() {
            return pages;
        }
    }
}

/// The ids of a whole `work_list`, sorted.
pub async fn listed(agent: &Agent, arguments: Value) -> Vec<String> {
    let pages = pages(agent, "work_list", arguments).await;
    let mut ids: Vec<_> = pages
        .iter()
        .flat_map(|page| column(&page["items"], "id"))
        .collect();
    ids.sort();
    ids
}

/// Checks that the call fails with `code`, and gives the advice.
pub async fn refused(agent: &Agent, tool: &str, arguments: Value, code: Code) -> String {
    let problem = agent
        .call(tool, arguments.clone())
        .await
        .expect_err(&arguments.to_string());
    assert_eq!(problem.error, code, "{tool} {arguments}: {problem}");
    problem.to_string()
}
