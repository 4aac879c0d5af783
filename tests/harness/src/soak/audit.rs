//! Compares what the body reported with what the fakes hold.

use super::{Done, job};
use crate::{Agent, World};
use serde_json::json;
use std::collections::BTreeMap;
use vestibule_protocol::{AccountStatus, ListAccounts, RunChecks};

#[derive(Debug, Default, serde::Serialize)]
pub struct Report {
    pub approved: usize,
    pub denied: usize,
    pub kills: usize,
    pub kills_during_github_rotation: usize,
    /// How many operations ended in each status.
    pub statuses: BTreeMap<String, usize>,
    /// Every duplicate, unapproved write, false status and lost account. Must be empty.
    pub violations: Vec<String>,
}

pub(super) async fn audit(world: &World, agents: &[Agent], done: &[Done], report: &mut Report) {
    let (written, sent) = (job::written_at_fakes(world), job::sent_to_trackers(world));
    for Done {
        job,
        agent,
        operations,
    } in done
    {
        let mut statuses = Vec::new();
        for operation in operations {
            let status = agents[*agent]
                .call("operation_status", json!({"operation": operation}))
                .await
                .expect("an operation that is remembered");
            let status = status["status"].as_str().expect("a status").to_owned();
            *report.statuses.entry(status.clone()).or_default() += 1;
            statuses.push(status);
        }
        // A false `failed` shows as a second copy, because the job was then asked for again.
        statuses.retain(|status| status != "failed");
        let copies = written.iter().filter(|text| **text == job.tag).count();
        if sent.iter().filter(|text| text.contains(&job.tag)).count() > 1 {
            report
                .violations
                .push(format!("{} {} was sent twice", job.tool, job.arguments));
        }
        *(if job.approved {
            &mut report.approved
        } else {
            &mut report.denied
        }) += 1;
        match (
            job.approved,
            statuses
                .iter()
                .map(String::as_str)
                .collect::<Vec<_>>()
                .as_slice(),
            copies,
        ) {
            (true, ["confirmed"], 1) | (true, ["unknown"], 0 | 1) | (false, ["denied"], 0) => {}
            _ => report.violations.push(format!(
                "{} {}: {statuses:?} with {copies} copies",
                job.tool, job.arguments
            )),
        }
    }
    let checks = world.call(RunChecks {}).await.expect("the checks").checks;
    report.violations.extend(
        checks
            .iter()
            .filter(|check| !check.ok)
            .map(|check| format!("{}: {}", check.name, check.detail)),
    );
    let accounts = world
        .call(ListAccounts {})
        .await
        .expect("the accounts")
        .accounts;
    let lost = accounts
        .iter()
        .filter(|account| account.status != AccountStatus::Connected);
    report
        .violations
        .extend(lost.map(|account| format!("{} is {}", account.provider, account.status)));
}
