//! Many approved writes at all five providers, while the body is killed at random and the fakes
//! misbehave. The seed fixes the writes, the faults and the kills; how they interleave is up to the
//! machine.

mod audit;
mod job;

pub use audit::Report;
pub use job::written_at_fakes;

use crate::{Agent, World, eventually};
use job::Job;
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;
use vestibule_protocol::{AccountStatus, Grant, ListApprovals, Provider, RunChecks, StartGithub};
use vestibule_sandbox::{Chaos, Consent, github, google, linear, notion, slack};

const AGENTS: usize = 4;
const WRITES_BETWEEN_KILLS: std::ops::Range<usize> = 3..14;

/// A job, and each operation that came of it. Only a `failed` one is followed by another.
struct Done {
    job: Job,
    agent: usize,
    operations: BTreeSet<String>,
}

pub async fn soak(seed: u64, approved_writes: usize) -> Report {
    let world = World::start().await;
    world.sandbox.lift_limits();
    world
        .connect_google(google::OWNER, &[Grant::MailDraft])
        .await;
    world.connect_github(github::OWNER).await;
    world.connect_linear(linear::STUDIO).await;
    world
        .connect_slack(slack::STUDIO, &[Grant::SlackPost])
        .await;
    world.connect_notion(notion::STUDIO).await;
    let mut agents = Vec::new();
    for number in 0..AGENTS {
        agents.push(
            world
                .add_agent(&format!("agent-{number}"), Grant::ALL)
                .await,
        );
    }
    let mut dice = fastrand::Rng::with_seed(seed);
    let jobs = Job::plan(&world, &mut dice, approved_writes);

    world.sandbox.set_chaos(Some(Chaos::seeded(seed)));
    let (next, ended) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let workers = agents.iter().enumerate().map(async |(number, agent)| {
        let mut done = Vec::new();
        while let Some(job) = jobs.get(next.fetch_add(1, SeqCst)) {
            done.push(Done {
                job: job.clone(),
                agent: number,
                operations: crate::within(&job.tag, work(&world, agent, job)).await,
            });
            ended.fetch_add(1, SeqCst);
        }
        done
    });
    let (done, mut report) = tokio::join!(
        futures::future::join_all(workers),
        kill_at_random(&world, dice, &ended, jobs.len())
    );

    world.sandbox.set_chaos(None);
    // The last kill may have cut a rotation that no write has run into since.
    world.call(RunChecks {}).await.expect("the checks");
    reconnect_after_cut_rotation(&world, &mut report).await;
    audit::audit(
        &world,
        &agents,
        &done.into_iter().flatten().collect::<Vec<_>>(),
        &mut report,
    )
    .await;
    world.assert_no_leaks();
    report
}

/// Acts as an MCP client that repeats a call after any error, and as the owner who answers it.
async fn work(world: &World, agent: &Agent, job: &Job) -> BTreeSet<String> {
    let mut operations = BTreeSet::new();
    loop {
        let mut call = agent.start(job.tool, job.arguments.clone());
        let result = loop {
            let approvals = world
                .call(ListApprovals {})
                .await
                .map(|list| list.approvals)
                .unwrap_or_default();
            for approval in approvals
                .iter()
                .filter(|approval| json!(approval.write).to_string().contains(&job.tag))
            {
                operations.insert(approval.id.clone());
                // An answer that is lost with the body is given again.
                let _ = if job.approved {
                    world.approve(approval).await
                } else {
                    world.deny(approval, None).await
                };
            }
            if let Ok(result) = tokio::time::timeout(Duration::from_millis(10), &mut call).await {
                break result.expect("the tool call");
            }
        };
        match result
            .as_ref()
            .map(|result| (result["status"].as_str(), &result["operation"]))
        {
            Ok((Some("failed" | "pending" | "running"), _)) | Err(_) => {
                tokio::time::sleep(Duration::from_millis(25)).await
            }
            Ok((_, operation)) => {
                operations.extend(Value::as_str(operation).map(str::to_owned));
                return operations;
            }
        }
    }
}

async fn kill_at_random(
    world: &World,
    mut dice: fastrand::Rng,
    ended: &AtomicUsize,
    jobs: usize,
) -> Report {
    let (mut report, mut due) = (Report::default(), 0);
    while ended.load(SeqCst) < jobs {
        if ended.load(SeqCst) >= due {
            tokio::time::sleep(Duration::from_micros(dice.u64(..40_000))).await;
            world.restart().await;
            report.kills += 1;
            due = ended.load(SeqCst) + dice.usize(WRITES_BETWEEN_KILLS);
        }
        reconnect_after_cut_rotation(world, &mut report).await;
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
    report
}

/// GitHub ends the old tokens as it issues new ones, so a kill while that answer is on its way
/// loses the sign-in, and no client can prevent it. That one case is counted apart, and the owner
/// reconnects.
async fn reconnect_after_cut_rotation(world: &World, report: &mut Report) {
    if world.account(Provider::Github).await.status != AccountStatus::Reconnect {
        return;
    }
    let requests = world.sandbox.requests();
    let refreshes: Vec<_> = requests
        .iter()
        .enumerate()
        .filter(|(_, request)| {
            request.host == "github.com" && request.field("refresh_token").is_some()
        })
        .collect();
    let [.., (rotated_at, rotation), (_, repeat)] = refreshes[..] else {
        panic!("GitHub was lost with no refresh")
    };
    let bearers = |requests: &[vestibule_sandbox::Request]| -> BTreeSet<String> {
        requests
            .iter()
            .filter(|request| request.host == "api.github.com")
            .filter_map(|request| Some(request.bearer()?.to_owned()))
            .collect()
    };
    let never_used = bearers(&requests[rotated_at..]).is_subset(&bearers(&requests[..rotated_at]));
    assert!(
        rotation.body == repeat.body && never_used,
        "GitHub was lost although its new tokens had arrived"
    );
    report.kills_during_github_rotation += 1;
    let start = StartGithub {
        account: Some(github::OWNER.to_owned()),
    };
    eventually("GitHub to reconnect", || async {
        world
            .sign_in_github(start.clone(), Consent::allow())
            .await
            .ok()
    })
    .await;
}
