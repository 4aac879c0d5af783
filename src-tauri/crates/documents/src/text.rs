//! The text that is being written, with what was dropped from it.

use crate::limits::MAX_TEXT_BYTES;
use crate::{Document, Unreadable};
use std::collections::BTreeSet;

pub const CUT: &str = "The file is too long or partly damaged, so not all of it was read.";
pub const NO_CHARTS: &str = "Charts and diagrams were not read.";

#[derive(Default)]
pub struct Text {
    text: String,
    /// Whether there is more than the names of pages and sheets.
    has_content: bool,
    is_in_block: bool,
    /// Pictures, which may hold text.
    pub has_pictures: bool,
    pub unpacks_too_large: bool,
    hidden: BTreeSet<&'static str>,
    problems: BTreeSet<String>,
}

impl Text {
    pub fn is_full(&self) -> bool {
        self.text.len() > MAX_TEXT_BYTES
    }

    /// Follows the line before it without a gap, as a list's items do.
    pub fn line(&mut self, line: &str) {
        let line = line.trim_end();
        if line.trim_start().is_empty() || self.is_full() {
            return;
        }
        if !self.text.is_empty() {
            self.text
                .push_str(if self.is_in_block { "\n" } else { "\n\n" });
        }
        self.text.push_str(line);
        (self.has_content, self.is_in_block) = (true, true);
    }

    pub fn end_block(&mut self) {
        self.is_in_block = false;
    }

    pub fn block(&mut self, block: &str) {
        self.end_block();
        self.line(block);
        self.end_block();
    }

    /// `level` counts from 1.
    pub fn heading(&mut self, level: usize, title: &str) {
        if !title.trim().is_empty() {
            self.block(&format!(
                "{} {}",
                "#".repeat(level.clamp(1, 6)),
                one_line(title)
            ));
        }
    }

    /// Our own words, such as a page's number.
    pub fn signpost(&mut self, words: &str) {
        let had_content = self.has_content;
        self.block(&one_line(words));
        self.has_content = had_content;
    }

    /// Rows and columns with nothing in them are left out.
    pub fn table(&mut self, rows: &[Vec<String>]) {
        let is_filled = |cell: &String| !cell.trim().is_empty();
        let filled = rows
            .iter()
            .flat_map(|row| row.iter().enumerate().filter(|(_, cell)| is_filled(cell)));
        let columns: BTreeSet<usize> = filled.map(|(column, _)| column).collect();
        self.end_block();
        for (index, row) in rows
            .iter()
            .filter(|row| row.iter().any(is_filled))
            .enumerate()
        {
            if self.is_full() {
                break;
            }
            let cell = |column: &usize| {
                row.get(*column)
                    .map(|cell| one_line(cell).replace('|', "\\|"))
                    .unwrap_or_default()
            };
            self.line(&format!(
                "| {} |",
                columns.iter().map(cell).collect::<Vec<_>>().join(" | ")
            ));
            if index == 0 {
                self.line(&format!("|{}", " --- |".repeat(columns.len())));
            }
        }
        self.end_block();
    }

    /// What `write` writes, apart from this text, as for a table's cell.
    pub fn aside(&mut self, write: impl FnOnce(&mut Self)) -> String {
        let outer = (
            std::mem::take(&mut self.text),
            self.has_content,
            self.is_in_block,
        );
        write(self);
        let written = std::mem::take(&mut self.text);
        (self.text, self.has_content, self.is_in_block) = outer;
        written
    }

    /// Notes that something was dropped, if it was. Gives `is_hidden`.
    pub fn hide_if(&mut self, is_hidden: bool, what: &'static str) -> bool {
        self.hidden.extend(is_hidden.then_some(what));
        is_hidden
    }

    pub fn report(&mut self, problem: &str) {
        self.problems.insert(problem.to_owned());
    }

    pub fn report_unless(&mut self, is_well: bool, problem: &str) {
        if !is_well {
            self.report(problem);
        }
    }

    pub fn finish(mut self) -> Result<Document, Unreadable> {
        self.report_unless(!self.is_full(), CUT);
        let seen =
            vestibule_mail::visible(&self.text[..self.text.floor_char_boundary(MAX_TEXT_BYTES)]);
        self.hide_if(seen.hidden_dropped, "invisible characters");
        match () {
            () if self.has_content && !seen.text.trim().is_empty() => Ok(Document {
                text: seen.text,
                hidden: self.hidden.into_iter().map(str::to_owned).collect(),
                problems: self.problems.into_iter().collect(),
            }),
            () if self.unpacks_too_large => Err(Unreadable::UnpacksTooLarge),
            () if self.problems.contains(CUT) => Err(Unreadable::Damaged),
            () if self.has_pictures => Err(Unreadable::OnlyPictures),
            () if !self.hidden.is_empty() => Err(Unreadable::OnlyHidden),
            () => Err(Unreadable::Empty),
        }
    }
}

pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// A link as mail's text has it. One whose words already give its target stays as it is.
pub fn link(words: &str, target: Option<&str>) -> String {
    let is_web = |target: &&str| {
        ["http://", "https://", "mailto:"]
            .iter()
            .any(|scheme| target.starts_with(scheme))
    };
    match target.filter(is_web) {
        Some(target)
            if !words.trim().is_empty()
                && !target
                    .trim_end_matches('/')
                    .ends_with(words.trim().trim_end_matches('/')) =>
        {
            format!("{words} <{target}>")
        }
        _ => words.to_owned(),
    }
}

/// Adds text that is struck through to a line, as one stretch with any just before it.
pub fn push_struck(line: &mut String, struck: &str) {
    match line.strip_suffix("~~").map(str::len) {
        _ if struck.trim().is_empty() => return line.push_str(struck),
        Some(open) => line.truncate(open),
        None => line.push_str("~~"),
    }
    line.extend([struck, "~~"]);
}

/// `number` in the system whose first numeral is `first`: 1, a, A, i or I.
pub fn numeral(number: u32, first: &str) -> String {
    const ROMAN: [(u32, &str); 13] = [
        (1000, "m"),
        (900, "cm"),
        (500, "d"),
        (400, "cd"),
        (100, "c"),
        (90, "xc"),
        (50, "l"),
        (40, "xl"),
        (10, "x"),
        (9, "ix"),
        (5, "v"),
        (4, "iv"),
        (1, "i"),
    ];
    match first {
        _ if !(1..4000).contains(&number) => number.to_string(),
        "A" | "I" => numeral(number, &first.to_lowercase()).to_uppercase(),
        "a" => char::from(b'a' + ((number - 1) % 26) as u8)
            .to_string()
            .repeat(number.div_ceil(26) as usize),
        "i" => {
            let (mut rest, mut written) = (number, String::new());
            for (value, letters) in ROMAN {
                written += &letters.repeat((rest / value) as usize);
                rest %= value;
            }
            written
        }
        _ => number.to_string(),
    }
}
