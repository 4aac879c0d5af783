//! `vestibule approvals`.

use crate::operator::Operator;
use crate::output::Exit;
use crate::text::{fields, lines, local_time, paragraphs, quoted};
use crate::{Context, operations};
use vestibule_protocol::*;

pub const EXAMPLES: &str = "Examples:
  vestibule approvals
  vestibule approvals approve ID
  vestibule approvals deny ID --note \"Make it shorter\"";

#[derive(clap::Subcommand)]
pub enum Action {
    /// Show each waiting write whole (the default)
    List,
    /// Write it. While the desktop app hosts the body, this raises the write's own dialog
    Approve {
        id: String,
        /// Refuse unless the request is still the one that had this digest
        #[arg(long)]
        digest: Option<String>,
    },
    /// Refuse it; nothing is written
    Deny {
        id: String,
        /// For the agent
        #[arg(long)]
        note: Option<String>,
    },
}

pub async fn run(action: Option<Action>, Context { home, output }: &Context) -> Exit {
    let operator = Operator::open(home)?;
    let (id, digest, approve, note) = match action.unwrap_or(Action::List) {
        Action::List => return output.show(&operator.call(ListApprovals {}).await?, describe_all),
        Action::Approve { id, digest } => (id, digest, true, None),
        Action::Deny { id, note } => (id, None, false, note),
    };
    let digest = match digest {
        Some(digest) => digest,
        None if !approve || operator.on_desktop().await => String::new(),
        None => current_digest(&operator, &id).await?,
    };
    let operation = operator
        .call(Decide {
            id,
            digest,
            approve,
            note,
        })
        .await?;
    let wanted = if approve {
        Status::Confirmed
    } else {
        Status::Denied
    };
    output.show_outcome(operation.status == wanted, &operation, operations::receipt)
}

async fn current_digest(operator: &Operator, id: &str) -> Result<String> {
    let approval = operator
        .call(ListApprovals {})
        .await?
        .approvals
        .into_iter()
        .find(|approval| approval.id == id);
    approval.map(|approval| approval.digest).ok_or_else(|| {
        Code::StaleApproval.saying(
            "No request with that id waits; it may have been answered. Run `vestibule approvals`.",
        )
    })
}

fn describe_all(Approvals { approvals }: &Approvals) -> String {
    if approvals.is_empty() {
        return "Nothing waits for you.".to_owned();
    }
    paragraphs(approvals.iter().map(describe))
}

fn describe(approval: &Approval) -> String {
    let (id, sheet) = (&approval.id, approval.sheet());
    let mut rows = vec![
        ("Agent", approval.agent.clone()),
        (
            "Account",
            format!("{} ({})", approval.account, approval.provider.title()),
        ),
        ("Asked", local_time(approval.created)),
        ("Expires", local_time(approval.expires)),
    ];
    rows.extend(sheet.rows());
    rows.extend(
        approval
            .new_recipients
            .iter()
            .map(|address| ("First mail to", address.clone())),
    );
    rows.extend(
        approval
            .replaces_link
            .iter()
            .map(|link| ("Replaces", link.clone())),
    );
    let warnings = sheet.warnings.iter().map(|warning| {
        format!(
            "{}: {}",
            if warning.severe { "WARNING" } else { "Note" },
            reveal_line(&warning.text)
        )
    });
    let source = approval.source.iter().map(|source| {
        let heading = format!(
            "It answers \"{}\" from {}",
            source.subject,
            list_mailboxes(&source.from)
        );
        format!("{}:\n{}", reveal_line(&heading), quoted(&source.text))
    });
    let reads = approval
        .recent_reads
        .iter()
        .map(|read| ("Agent read", read.summary.clone()));
    paragraphs([
        format!("── {}: {id} ──\n{}", reveal_line(&sheet.verb), fields(rows)),
        lines(
            sheet
                .replaced_text
                .as_ref()
                .map(|text| format!("Text to be overwritten:\n{}", quoted(text))),
        ),
        lines(
            sheet
                .text
                .as_ref()
                .map(|text| format!("Text to be written:\n{}", quoted(text))),
        ),
        lines(source),
        fields(reads),
        lines(warnings),
        format!(
            "vestibule approvals approve {id} --digest {}\nvestibule approvals deny {id}",
            approval.digest
        ),
    ])
}
