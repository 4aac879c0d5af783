//! `vestibule activity`.

use crate::Context;
use crate::operator::Operator;
use crate::output::Exit;
use crate::text::{lines, local_time, or_dash, paragraphs, table_or};
use vestibule_protocol::{Activity, ListActivity};

pub const EXAMPLES: &str = "Examples:
  vestibule activity
  vestibule activity claude invoice --limit 10";

#[derive(clap::Args)]
pub struct Args {
    /// Words that must all occur in an entry
    #[arg(value_name = "WORD")]
    words: Vec<String>,
    /// The most entries to show
    #[arg(long, value_name = "COUNT")]
    limit: Option<u32>,
    /// Continue where an earlier page ended
    #[arg(long, value_name = "MARK")]
    before: Option<i64>,
}

pub async fn run(
    Args {
        words,
        limit,
        before,
    }: Args,
    Context { home, output }: &Context,
) -> Exit {
    let query = (!words.is_empty()).then(|| words.join(" "));
    output.show(
        &Operator::open(home)?
            .call(ListActivity {
                query,
                limit,
                before,
            })
            .await?,
        describe,
    )
}

fn describe(
    Activity {
        entries,
        next,
        retention_days,
    }: &Activity,
) -> String {
    let rows = entries.iter().map(|it| {
        let summary = it.status.map_or_else(
            || it.summary.clone(),
            |status| format!("{} ({status})", it.summary),
        );
        let summary = std::iter::once(summary)
            .chain(it.withheld_in_words())
            .chain(it.disclosed.iter().cloned())
            .collect::<Vec<_>>()
            .join(" · ");
        [
            local_time(it.at),
            it.actor.clone(),
            it.action.clone(),
            or_dash(it.account.as_ref()),
            summary,
        ]
    });
    let empty = format!("No such activity in the last {retention_days} days.");
    paragraphs([
        table_or(&empty, ["WHEN", "WHO", "ACTION", "ACCOUNT", "WHAT"], rows),
        lines(next.map(|mark| format!("For earlier entries, add --before {mark}"))),
    ])
}
