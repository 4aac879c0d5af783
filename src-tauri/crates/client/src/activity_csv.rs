//! The activity log as a file for a spreadsheet.

use crate::BodyConnection;
use vestibule_protocol::{ActivityEntry, Code, ListActivity, Result, reveal_line};

const COLUMNS: [&str; 10] = [
    "time", "kind", "who", "action", "account", "what", "status", "withheld", "messages", "link",
];

/// Every entry that fits the request.
pub async fn activity_as_csv(body: &impl BodyConnection, request: ListActivity) -> Result<Vec<u8>> {
    let (mut entries, mut before) = (Vec::new(), None);
    loop {
        let page = body
            .call(ListActivity {
                limit: Some(u32::MAX),
                before,
                ..request.clone()
            })
            .await?;
        entries.extend(page.entries);
        before = page.next;
        if before.is_none() {
            return write(&entries);
        }
    }
}

/// It begins with a byte order mark, without which Excel misreads UTF-8.
fn write(entries: &[ActivityEntry]) -> Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::from("\u{feff}"));
    let rows = entries.iter().map(|entry| {
        [
            entry.at.to_string(),
            entry.kind.to_string(),
            entry.actor.clone(),
            entry.action_in_words().to_owned(),
            entry.account.clone().unwrap_or_default(),
            entry.summary.clone(),
            entry
                .status
                .map(|status| entry.status_title(status))
                .unwrap_or_default(),
            entry.withheld_in_words().unwrap_or_default(),
            entry.disclosed.join(" | "),
            entry.link.clone().unwrap_or_default(),
        ]
        .map(|cell| as_text(&cell))
    });
    let mut all = [COLUMNS.map(str::to_owned)].into_iter().chain(rows);
    all.try_for_each(|row| writer.write_record(row))
        .map_err(|_| Code::Internal)?;
    writer.into_inner().map_err(|_| Code::Internal.into())
}

/// A spreadsheet runs a cell that begins like a formula. In some countries a semicolon begins a
/// cell, so what follows one is guarded too.
fn as_text(cell: &str) -> String {
    let guarded = |part: &str| match part
        .trim_start_matches([' ', '\t', '"'])
        .starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
    {
        true => format!("'{part}"),
        false => part.to_owned(),
    };
    reveal_line(cell)
        .split(';')
        .map(guarded)
        .collect::<Vec<_>>()
        .join(";")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_cell_is_a_formula() {
        for (cell, text) in [
            ("=1+1", "'=1+1"),
            ("\t@SUM(A1)", "'\t@SUM(A1)"),
            ("a;-2", "a;'-2"),
            ("a\n=b", "a⟦U+000A⟧=b"),
            ("a-b", "a-b"),
        ] {
            assert_eq!(as_text(cell), text);
        }
    }
}
