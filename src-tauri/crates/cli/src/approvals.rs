//! `vestibule approvals`.

use crate::operator::Operator;
use crate::output::Exit;
use crate::text::{fields, lines, local_time, paragraphs, quoted};
use crate::{Context, input, operations};
use std::path::PathBuf;
use vestibule_protocol::*;

pub const EXAMPLES: &str = "Examples:
  vestibule approvals
  vestibule approvals approve ID
  vestibule approvals edit ID --subject \"Invoice 4711\" --body-file reply.txt
  vestibule approvals deny ID --note \"Make it shorter\"
  vestibule approvals deny --agent claude-code --note \"Not today\"";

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
    /// Change it before you approve it, and show the new version
    Edit {
        id: String,
        #[command(flatten)]
        changes: Edits,
        /// Refuse unless the request is still the one that had this digest
        #[arg(long)]
        digest: Option<String>,
    },
    /// Refuse one or more; nothing is written
    Deny {
        #[arg(value_name = "ID", required_unless_present = "agent")]
        ids: Vec<String>,
        /// All of this agent's
        #[arg(long, value_name = "NAME")]
        agent: Option<String>,
        /// For the agent
        #[arg(long)]
        note: Option<String>,
    },
}

#[derive(clap::Args)]
#[group(required = true, multiple = true)]
pub struct Edits {
    /// A draft's recipient, in place of all that it has. Repeat it for several
    #[arg(long, value_name = "ADDRESS")]
    to: Vec<String>,
    /// The same for Cc; "" for nobody
    #[arg(long, value_name = "ADDRESS")]
    cc: Vec<String>,
    /// A draft's subject
    #[arg(long)]
    subject: Option<String>,
    /// An issue's title
    #[arg(long)]
    title: Option<String>,
    /// The new text in UTF-8, without the signature and the quoted original; - for stdin
    #[arg(long, value_name = "FILE")]
    body_file: Option<PathBuf>,
}

impl Edits {
    fn read(self) -> Result<Changes> {
        let list = |items: Vec<String>| (!items.is_empty()).then_some(FieldValue::List(items));
        let given = [
            ("to", list(self.to)),
            ("cc", list(self.cc)),
            ("subject", self.subject.map(FieldValue::Text)),
            ("title", self.title.map(FieldValue::Text)),
            (
                "body",
                self.body_file
                    .as_deref()
                    .map(input::text_file)
                    .transpose()?
                    .map(FieldValue::Text),
            ),
        ];
        Ok(given
            .into_iter()
            .filter_map(|(name, value)| Some((name.to_owned(), value?)))
            .collect())
    }
}

pub async fn run(action: Option<Action>, Context { home, output }: &Context) -> Exit {
    let operator = Operator::open(home)?;
    let decide = async |id, digest, approve, note| {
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
    };
    match action.unwrap_or(Action::List) {
        Action::List => output.show(&operator.call(ListApprovals {}).await?, describe_all),
        Action::Approve { id, digest } => {
            let digest = match digest {
                Some(digest) => digest,
                None if operator.on_desktop().await => String::new(),
                None => current_digest(&operator, &id).await?,
            };
            decide(id, digest, true, None).await
        }
        Action::Edit {
            id,
            changes,
            digest,
        } => {
            let edit = EditApproval {
                id,
                digest: digest.unwrap_or_default(),
                changes: changes.read()?,
            };
            output.show(&operator.call(edit).await?, describe)
        }
        Action::Deny {
            mut ids,
            agent: None,
            note,
        } if ids.len() == 1 => decide(ids.remove(0), String::new(), false, note).await,
        Action::Deny { ids, agent, note } => {
            let describe =
                |denied: &Operations| paragraphs(denied.operations.iter().map(operations::receipt));
            output.show(
                &operator.call(DenyMany { ids, agent, note }).await?,
                describe,
            )
        }
    }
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
        sheet
            .marks()
            .into_iter()
            .map(|(value, marks)| ("Marked", format!("{value}: {marks}"))),
    );
    rows.extend(
        Some(approval.background.edited.join(", "))
            .filter(|it| !it.is_empty())
            .map(|fields| ("You edited", fields)),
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
            "{} \"{}\" from {}",
            approval.source_title(),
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
        lines(approval.background.comparison.as_ref().map(compared)),
        lines(source),
        fields(reads),
        lines(warnings),
        format!(
            "vestibule approvals approve {id} --digest {}\nvestibule approvals deny {id}",
            approval.digest
        ),
    ])
}

/// In the notation of `git diff --word-diff`.
fn compared(comparison: &Comparison) -> String {
    let marked = |passage: &Passage| match passage {
        Passage::Kept(text) => text.clone(),
        Passage::Removed(text) => format!("[-{text}-]"),
        Passage::Added(text) => format!("{{+{text}+}}"),
    };
    let text: String = comparison.text.iter().map(marked).collect();
    let changed = Sheet {
        fields: comparison.fields.clone(),
        ..Sheet::default()
    };
    let parts = [
        fields(changed.rows()),
        if text.is_empty() { text } else { quoted(&text) },
    ];
    lines(
        [format!("{}:", reveal_line(&comparison.title))]
            .into_iter()
            .chain(parts)
            .filter(|part| !part.is_empty()),
    )
}
