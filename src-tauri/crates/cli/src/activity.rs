//! `vestibule activity`.

use crate::Context;
use crate::operator::{Asking, Operator};
use crate::output::Exit;
use crate::text::{lines, local_time, or_dash, paragraphs, table_or};
use jiff::{civil::Date, tz::TimeZone};
use std::io::Write;
use std::process::ExitCode;
use vestibule_client::activity_as_csv;
use vestibule_protocol::{Activity, ActivityKind, ListActivity};

pub const EXAMPLES: &str = "Examples:
  vestibule activity
  vestibule activity claude invoice --limit 10
  vestibule activity --agent claude --day 2027-01-04 --csv > monday.csv";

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
    /// Only this agent's
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
    /// Only this account's
    #[arg(long)]
    account: Option<String>,
    #[arg(long, value_name = "read|write|setup")]
    kind: Option<ActivityKind>,
    /// Only this day's, in this machine's time zone
    #[arg(long, value_name = "YYYY-MM-DD")]
    day: Option<Date>,
    /// Print every entry that fits as CSV, with one row for a write
    #[arg(long, conflicts_with_all = ["limit", "before"])]
    csv: bool,
}

pub async fn run(args: Args, Context { home, output }: &Context) -> Exit {
    let start_of = |day: Date| Some(day.to_zoned_datetime(TimeZone::system()).ok()?.timestamp());
    let request = ListActivity {
        query: (!args.words.is_empty()).then(|| args.words.join(" ")),
        limit: args.limit,
        before: args.before,
        agent: args.agent,
        account: args.account,
        kind: args.kind,
        since: args.day.and_then(start_of),
        until: args.day.and_then(|day| start_of(day.tomorrow().ok()?)),
        // Scripts get every entry.
        one_per_write: args.csv || !output.json,
    };
    let operator = Operator::open(home)?;
    if !args.csv {
        return output.show(&operator.call(request).await?, describe);
    }
    let file = activity_as_csv(&Asking(&operator), request).await?;
    // A reader that has closed the pipe wants no more.
    let _ = std::io::stdout().write_all(&file);
    Ok(ExitCode::SUCCESS)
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
            |status| format!("{}: {} ({status})", it.status_title(status), it.summary),
        );
        let summary = std::iter::once(summary)
            .chain(it.withheld_in_words())
            .chain(it.disclosed.iter().cloned())
            .collect::<Vec<_>>()
            .join(" · ");
        [
            local_time(it.at),
            it.actor.clone(),
            it.action_in_words().to_owned(),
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
