//! The requests that it takes to page through all of a long issue's comments.

use crate::figures::Figure;
use serde_json::json;
use vestibule_harness::World;
use vestibule_protocol::Grant;
use vestibule_sandbox::{github, linear};

#[derive(Clone, Copy)]
enum Tracker {
    Github,
    Linear,
}

pub async fn measure() -> Vec<Figure> {
    let mut figures = Vec::new();
    for (name, tracker) in [("GitHub", Tracker::Github), ("Linear", Tracker::Linear)] {
        let (half, whole) = (requests(tracker, 500).await, requests(tracker, 1000).await);
        figures.extend([
            Figure::count(format!("comments: requests for 1,000 at {name}"), whole),
            // Twice is linear, and four times is quadratic. The rest is for pages that are not
            // full.
            Figure::new("  times those for 500", whole as f64 / half as f64, "").at_most(2.2),
        ]);
    }
    figures
}

async fn requests(tracker: Tracker, comments: usize) -> usize {
    let world = World::start().await;
    let text = "Some words. ".repeat(30);
    let id = match tracker {
        Tracker::Github => {
            world.connect_github(github::OWNER).await;
            world.sandbox.github(|fake| {
                let issue = fake.repo(github::PUBLIC_REPO).issue(1);
                (0..comments).for_each(|_| _ = issue.add_comment(github::OWNER, &text));
            });
            format!("{}#1", github::PUBLIC_REPO)
        }
        Tracker::Linear => {
            world.connect_linear(linear::STUDIO).await;
            world.sandbox.linear(|fake| {
                let issue = fake.workspace(linear::STUDIO).issue("ENG-1");
                (0..comments).for_each(|_| _ = issue.add_comment("Account Owner", &text));
            });
            "ENG-1".to_owned()
        }
    };
    let agent = world.add_agent("bench", &[Grant::WorkRead]).await;
    world.sandbox.clear_requests();
    let (mut arguments, mut seen) = (json!({"id": id}), 0);
    loop {
        let page = agent.call("work_show", arguments.clone()).await.unwrap();
        seen += page["comments"].as_array().map_or(0, Vec::len);
        if page["cursor"].is_null() {
            assert!(seen >= comments);
            return world.sandbox.requests().len();
        }
        arguments["cursor"] = page["cursor"].clone();
    }
}
