//! Laying out replies so that outside text stays in its place.

use comfy_table::{ContentArrangement, Table, presets};
use jiff::tz::TimeZone;
use vestibule_protocol::{Timestamp, reveal_line};

/// Wraps to the terminal's width; in a pipe each row is one line.
pub fn table<const N: usize>(
    header: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> String {
    let mut table = Table::new();
    table
        .load_style(presets::NOTHING)
        .set_content_arrangement(ContentArrangement::Dynamic)
        .set_header(header);
    table.add_rows(
        rows.into_iter()
            .map(|row| row.map(|cell| reveal_line(&cell).replace('\t', " "))),
    );
    for column in table.column_iter_mut() {
        column.set_padding((0, 2));
    }
    table.trim_fmt()
}

/// Like [`table`], with a sentence in place of one that has no rows.
pub fn table_or<const N: usize>(
    empty: &str,
    header: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
) -> String {
    let mut rows = rows.peekable();
    if rows.peek().is_some() {
        table(header, rows)
    } else {
        empty.to_owned()
    }
}

/// One label and value on each line.
pub fn fields<'a>(rows: impl IntoIterator<Item = (&'a str, String)>) -> String {
    let rows: Vec<_> = rows.into_iter().collect();
    let width = rows
        .iter()
        .map(|(label, _)| label.len() + 1)
        .max()
        .unwrap_or_default();
    lines(
        rows.iter()
            .map(|(label, value)| format!("{:width$} {}", format!("{label}:"), reveal_line(value))),
    )
}

/// Marks every line of a long text, so that none can pass for one of ours.
pub fn quoted(text: &str) -> String {
    lines(text.split('\n').map(|line| format!("│ {line}")))
}

pub fn lines(lines: impl IntoIterator<Item = String>) -> String {
    lines.into_iter().collect::<Vec<_>>().join("\n")
}

/// Leaves out those that are empty.
pub fn paragraphs(paragraphs: impl IntoIterator<Item = String>) -> String {
    paragraphs
        .into_iter()
        .filter(|paragraph| !paragraph.is_empty())
        .collect::<Vec<_>>()
        .join("\n\n")
}

pub fn listed(items: impl IntoIterator<Item = impl ToString>, empty: &str) -> String {
    let items: Vec<_> = items.into_iter().map(|item| item.to_string()).collect();
    if items.is_empty() {
        empty.to_owned()
    } else {
        items.join(", ")
    }
}

pub fn or_dash(value: Option<impl ToString>) -> String {
    listed(value, "-")
}

pub fn yes_no(yes: bool) -> String {
    if yes { "yes" } else { "no" }.to_owned()
}

pub fn local_time(at: Timestamp) -> String {
    at.to_zoned_datetime(TimeZone::system())
        .strftime("%Y-%m-%d %H:%M")
        .to_string()
}
