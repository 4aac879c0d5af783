//! `vestibule doctor --live`, and the report that an owner can send us.

use super::describe;
use crate::operations;
use crate::operator::Operator;
use crate::output::{Exit, Output, Spinner, note};
use crate::text::paragraphs;
use serde::Serialize;
use serde_json::{Value, json};
use std::path::{Path, PathBuf};
use vestibule_protocol::*;

#[derive(clap::Args)]
#[group(id = "live_args")]
pub struct Args {
    /// Check only this account. Needed when several Google accounts can save drafts
    #[arg(long, requires = "live")]
    account: Option<String>,
    /// Also ask for a test write there, as PROVIDER:PLACE, such as github:OWNER/REPO or linear:TEAM
    #[arg(long = "project", value_name = "PROJECT", requires = "live")]
    projects: Vec<String>,
    /// Write which assumptions held and the shapes of the answers, with no content, address or
    /// token
    #[arg(long, value_name = "FILE", requires = "live")]
    report: Option<PathBuf>,
}

#[derive(Serialize)]
struct Findings {
    #[serde(flatten)]
    draft: Option<LiveReport>,
    accounts: Vec<AccountReads>,
    issues: Vec<LiveReport>,
}

impl Findings {
    fn writes(&self) -> impl Iterator<Item = &LiveReport> {
        self.draft.iter().chain(&self.issues)
    }

    fn all_held(&self) -> bool {
        let mut checks = self
            .accounts
            .iter()
            .flat_map(|it| &it.checks)
            .chain(self.writes().flat_map(|it| &it.checks));
        checks.all(|check| check.ok)
            && self
                .writes()
                .all(|write| write.operation.status == Status::Confirmed)
    }
}

pub async fn run(
    Args {
        account,
        projects,
        report,
    }: Args,
    operator: &Operator,
    output: Output,
) -> Exit {
    let draft_from = account_for_draft(operator.accounts().await?, account.as_deref())?;
    let accounts = operator
        .call(CheckLiveReads {
            account: account.clone(),
        })
        .await?
        .accounts;
    let mut findings = Findings {
        draft: None,
        accounts,
        issues: Vec::new(),
    };
    // The reads are worth reporting even if a write then fails or is never answered.
    let save = |findings: &Findings| {
        report
            .iter()
            .try_for_each(|path| write_report(path, findings))
    };
    save(&findings)?;
    if draft_from.is_some() {
        findings.draft = Some(
            check_write(
                operator,
                StartLiveCheck {
                    account: draft_from,
                    project: None,
                },
            )
            .await?,
        );
        save(&findings)?;
    }
    for project in projects {
        let start = StartLiveCheck {
            account: account.clone(),
            project: Some(project),
        };
        findings.issues.push(check_write(operator, start).await?);
        save(&findings)?;
    }
    if let Some(path) = &report {
        note(format!(
            "The report is in {}. It has no content, address or token; look it over before you \
             send it.",
            path.display()
        ));
    }
    output.show_outcome(findings.all_held(), &findings, |findings| {
        let reads = findings.accounts.iter().map(|it| {
            format!(
                "{} ({})\n{}",
                it.provider.title(),
                reveal_line(&it.account),
                describe(&it.checks)
            )
        });
        paragraphs(
            reads.chain(
                findings
                    .writes()
                    .flat_map(|it| [operations::receipt(&it.operation), describe(&it.checks)]),
            ),
        )
    })
}

fn account_for_draft(accounts: &Accounts, name: Option<&str>) -> Result<Option<String>> {
    let can_draft = |row: &&Account| {
        row.capabilities.contains(&Grant::MailDraft) && name.is_none_or(|name| row.is_named(name))
    };
    match &accounts
        .accounts
        .iter()
        .filter(can_draft)
        .filter_map(|row| row.id.clone())
        .collect::<Vec<_>>()[..]
    {
        several @ [_, _, ..] => Err(Code::AccountAmbiguous.saying(format!(
            "Several accounts can save drafts. Set --account to one of: {}.",
            several.join(", ")
        ))),
        one => Ok(one.first().cloned()),
    }
}

async fn check_write(operator: &Operator, start: StartLiveCheck) -> Result<LiveReport> {
    let issue = start
        .project
        .as_ref()
        .map(|project| format!("A test write in {project}"));
    let Operation {
        operation, account, ..
    } = operator.call(start).await?;
    note(format!(
        "{} waits for your approval.",
        issue.unwrap_or_else(|| format!("A test draft to {account}"))
    ));
    if !operator.on_desktop().await {
        note(format!(
            "Answer on a paired device, or run in another terminal: vestibule approvals approve \
             {operation}"
        ));
    }
    let _spinner = Spinner::start("Waiting for your answer");
    loop {
        let report = operator
            .call_quietly(FinishLiveCheck {
                operation: operation.clone(),
            })
            .await?;
        if !matches!(report.operation.status, Status::Pending | Status::Running) {
            return Ok(report);
        }
    }
}

/// Built field by field, so that nothing gets in that names an account or quotes its content.
fn write_report(path: &Path, findings: &Findings) -> Result<()> {
    let held = |checks: &[Check]| -> Value {
        checks
            .iter()
            .map(|check| json!({"assumption": check.name, "ok": check.ok, "detail": check.detail}))
            .collect()
    };
    let reads = findings.accounts.iter().map(
        |AccountReads {
             provider,
             method,
             checks,
             shapes,
             ..
         }| {
            json!({
                "provider": provider,
                "sign_in": method,
                "assumptions": held(checks),
                "shapes": shapes
            })
        },
    );
    let writes = findings.writes().map(
        |LiveReport {
             operation,
             checks,
             shapes,
         }| {
            let Operation {
                provider,
                status,
                differences,
                problem,
                ..
            } = operation;
            let error = problem.as_ref().map(|problem| problem.error);
            json!({
                "provider": provider,
                "status": status,
                "error": error,
                "differences": differences,
                "assumptions": held(checks),
                "shapes": shapes
            })
        },
    );
    let report = json!({
        "version": env!("CARGO_PKG_VERSION"),
        "system": std::env::consts::OS,
        "reads": reads.collect::<Value>(),
        "writes": writes.collect::<Value>(),
    });
    std::fs::write(path, format!("{report:#}\n")).map_err(|error| {
        Code::StorageFailed.saying(format!(
            "{} cannot be written: {}. Choose another --report.",
            path.display(),
            error.kind()
        ))
    })
}
