//! `vestibule operations`.

use crate::Context;
use crate::operator::Operator;
use crate::output::Exit;
use crate::text::{fields, lines, local_time, paragraphs, quoted, table_or};
use vestibule_protocol::Status;
use vestibule_protocol::*;

#[derive(clap::Subcommand)]
pub enum Action {
    /// Show those that are running or unknown, and the latest that ended (the default)
    List,
    /// Show a write's receipt, after looking for it again if its outcome is unknown
    Check { id: String },
    /// Stop looking for it
    Dismiss { id: String },
    /// Show what it wrote, or would have written
    Show { id: String },
    /// Make a new request of one that was denied, has expired or has failed
    Again { id: String },
}

pub async fn run(action: Option<Action>, Context { home, output }: &Context) -> Exit {
    let operator = Operator::open(home)?;
    match action.unwrap_or(Action::List) {
        Action::List => output.show(&operator.call(ListOperations {}).await?, describe),
        Action::Check { id } => output.show(&operator.call(CheckOperation { id }).await?, receipt),
        Action::Show { id } => output.show(&operator.call(ShowOperation { id }).await?, |sheet| {
            paragraphs([
                fields(sheet.rows()),
                lines(sheet.text.as_deref().map(quoted)),
            ])
        }),
        Action::Again { id } => output.show(&operator.call(AskAgain { id }).await?, |new| {
            format!(
                "It waits as request {}. See `vestibule approvals`.",
                new.operation
            )
        }),
        Action::Dismiss { id } => {
            output.show(&operator.call(DismissOperation { id }).await?, receipt)
        }
    }
}

fn describe(
    Operations {
        operations,
        set_aside,
    }: &Operations,
) -> String {
    let rows = operations.iter().map(|it| {
        [
            it.operation.clone(),
            local_time(it.updated),
            it.status.to_string(),
            it.agent.clone(),
            shorten(&it.summary, 80),
        ]
    });
    // A table would wrap a link.
    let hint = operations
        .first()
        .map(|_| "For a receipt with its link: vestibule operations check ID".to_owned());
    paragraphs([
        table_or(
            "No writes yet.",
            ["ID", "WHEN", "STATUS", "AGENT", "WRITE"],
            rows,
        ),
        lines(hint),
        lines(set_aside_warning(*set_aside)),
    ])
}

pub fn receipt(operation: &Operation) -> String {
    let words = match operation.status {
        Status::Failed => format!("{}.", operation.status_title()),
        _ => operation.provider.named_in(&operation.meaning()),
    };
    let mut rows = vec![
        ("Status", format!("{}. {}", operation.status, words)),
        ("Write", operation.summary.clone()),
        ("Account", operation.account.clone()),
    ];
    rows.extend(operation.link.iter().map(|link| ("Link", link.clone())));
    rows.extend(
        operation
            .problem
            .iter()
            .map(|problem| ("Because", problem.to_string())),
    );
    rows.extend(
        operation
            .differences
            .iter()
            .map(|field| ("Differs in", field.clone())),
    );
    rows.extend(
        operation
            .allowed_for
            .iter()
            .map(|change| ("Allowed for", change.clone())),
    );
    rows.extend(
        operation
            .candidates
            .iter()
            .map(|link| ("Might be", link.clone())),
    );
    rows.extend(
        operation
            .replaces_link
            .iter()
            .map(|link| ("Old draft to delete", link.clone())),
    );
    rows.extend(
        operation
            .edited
            .keys()
            .map(|field| ("You edited", field.clone())),
    );
    rows.extend(
        operation
            .attachments_left_behind
            .iter()
            .map(|name| ("Left behind", name.clone())),
    );
    if operation.status == Status::Unknown {
        rows.push((
            "Next",
            format!("vestibule operations check {}", operation.operation),
        ));
    }
    fields(rows)
}
