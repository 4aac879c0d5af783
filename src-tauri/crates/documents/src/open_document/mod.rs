//! OpenDocument texts, spreadsheets and presentations, which share their elements.

mod styles;

use crate::Unreadable;
use crate::limits::{MAX_COLUMNS, MAX_TEXT_BYTES};
use crate::package::Package;
use crate::sight::{Color, Ink};
use crate::text::{CUT, Text, link, one_line, push_struck};
use crate::xml::{Element, Node};
use std::collections::HashMap;
use styles::{Look, Styles};

/// These describe something, and are not drawn.
const NOT_DRAWN: [&str; 8] = [
    "title",
    "desc",
    "creator",
    "date",
    "note-citation",
    "binary-data",
    "scripts",
    "ruby-text",
];

struct Reader<'a> {
    styles: Styles<'a>,
    is_spreadsheet: bool,
    slides: usize,
    /// How many items the lists of each style have had at their top level.
    items: HashMap<Option<&'a str>, u32>,
    /// Footnotes and comments, which follow the text.
    notes: Vec<String>,
}

pub fn read_package(package: &Package, text: &mut Text) -> Result<(), Unreadable> {
    if package
        .xml("META-INF/manifest.xml")
        .is_some_and(|manifest| manifest.find("encryption-data").is_some())
    {
        return Err(Unreadable::Locked);
    }
    read(
        &package.xml("content.xml").ok_or(Unreadable::Damaged)?,
        package.xml("styles.xml").as_ref(),
        text,
    );
    Ok(())
}

pub fn read(content: &Element, styles: Option<&Element>, text: &mut Text) {
    let Some(body) = content.under("body").next() else {
        return;
    };
    let mut reader = Reader {
        styles: Styles::of(styles.into_iter().chain([content])),
        is_spreadsheet: *body.name == *"spreadsheet",
        slides: 0,
        items: HashMap::new(),
        notes: Vec::new(),
    };
    let paper = Look {
        ink: Ink::default(),
        backdrop: Some(Color::WHITE),
        is_struck: false,
    };
    reader.blocks(body, paper, text);
    // A text's headers and footers, which hold such things as an invoice's bank details.
    let page = styles
        .unwrap_or(content)
        .at("master-styles/master-page")
        .filter(|_| *body.name == *"text");
    page.into_iter()
        .for_each(|page| reader.blocks(page, paper, text));
    text.end_block();
    for (index, note) in reader.notes.iter().enumerate() {
        text.line(&format!("[^{}]: {note}", index + 1));
    }
}

impl<'a> Reader<'a> {
    /// `None` for an element that is not seen.
    fn look(&self, element: &Element, outer: Look, text: &mut Text) -> Option<Look> {
        let what = match &*element.name {
            name if NOT_DRAWN.contains(&name) && element.get("data-style-name").is_none() => {
                return None;
            }
            "tracked-changes" => {
                text.hide_if(element.find("deletion").is_some(), "deleted revisions");
                return None;
            }
            "table" => "hidden sheets",
            "page" => "hidden slides",
            "table-row" | "table-row-group" => "hidden rows or columns",
            _ => "hidden text",
        };
        if self.styles.hides(element)
            || *element.name == *"hidden-text"
            || element.at("hidden-paragraph").is_some()
        {
            text.hide_if(!element.content.is_empty(), what);
            return None;
        }
        let look = self.styles.look(element.get("style-name"), outer);
        // A slide's master and a floating frame can have anything behind them.
        Some(if matches!(&*element.name, "page" | "frame") {
            Look {
                backdrop: None,
                ..look
            }
        } else {
            look
        })
    }

    fn blocks(&mut self, parent: &'a Element, outer: Look, text: &mut Text) {
        parent
            .children()
            .for_each(|block| self.block(block, outer, text));
    }

    fn block(&mut self, block: &'a Element, outer: Look, text: &mut Text) {
        self.slides += usize::from(*block.name == *"page");
        let Some(look) = self.look(block, outer, text) else {
            return;
        };
        match &*block.name {
            "p" | "h" => {
                let mut line = String::new();
                self.inline(block, look, &mut line, text);
                match *block.name == *"h" {
                    true => text.heading(block.number("outline-level").unwrap_or(1), &line),
                    false => text.block(line.trim()),
                }
            }
            "list" => self.list(block, (None, 1), look, text),
            "table" => {
                if self.is_spreadsheet {
                    text.signpost(&format!(
                        "## Sheet: {}",
                        block.get("name").unwrap_or_default()
                    ));
                }
                let mut table = Table::default();
                self.rows(block, look, &mut table, text);
                text.table(&table.rows);
            }
            "page" => {
                text.signpost(&format!("## Slide {}", self.slides));
                self.blocks(block, look, text);
            }
            "notes" => {
                let words = text.aside(|text| self.blocks(block, look, text));
                if !words.is_empty() {
                    text.block(&format!("Speaker's notes: {words}"));
                }
            }
            "annotation" => {
                let note = text.aside(|text| self.blocks(block, look, text));
                text.block(&self.refer_to(format!("Comment: {note}")));
            }
            "image" => text.has_pictures = true,
            _ => self.blocks(block, look, text),
        }
    }

    fn refer_to(&mut self, note: String) -> String {
        self.notes.push(one_line(&note));
        format!("[^{}]", self.notes.len())
    }

    fn inline(&mut self, parent: &'a Element, look: Look, line: &mut String, text: &mut Text) {
        for node in &parent.content {
            let child = match node {
                Node::Element(child) => child,
                Node::Text(words) => {
                    let words = words.replace(['\n', '\t'], " ");
                    if text.hide_if(
                        !words.trim().is_empty() && look.ink.is_hidden_on(look.backdrop),
                        "hidden text",
                    ) {
                        line.push(' ');
                    } else if look.is_struck {
                        push_struck(line, &words);
                    } else {
                        *line += &words;
                    }
                    continue;
                }
            };
            match &*child.name {
                "s" => line.push(' '),
                "tab" => line.push('\t'),
                "line-break" => line.push('\n'),
                "note" => {
                    let note = text.aside(|text| self.blocks(child, look, text));
                    *line += &self.refer_to(note);
                }
                "annotation" | "frame" | "custom-shape" | "g" => {
                    *line += &format!(" {} ", text.aside(|text| self.block(child, look, text)))
                }
                _ => {
                    let mut words = String::new();
                    self.look(child, look, text)
                        .into_iter()
                        .for_each(|look| self.inline(child, look, &mut words, text));
                    *line += &link(&words, child.get("href"));
                }
            }
        }
    }

    fn list(
        &mut self,
        list: &'a Element,
        (outer_style, level): (Option<&'a str>, usize),
        look: Look,
        text: &mut Text,
    ) {
        let style = list.get("style-name").or(outer_style);
        let goes_on = level == 1
            && (list.get("continue-list").is_some()
                || list.flag("continue-numbering") == Some(true));
        let mut place = if goes_on {
            self.items.get(&style).copied().unwrap_or(0)
        } else {
            0
        };
        for item in list.children() {
            place = item
                .number::<u32>("start-value")
                .map_or(place, |start| start.saturating_sub(1));
            let mut label =
                (*item.name == *"list-item").then(|| self.styles.label(style, level, place));
            place = place.saturating_add(label.is_some().into());
            for part in item.children() {
                if *part.name == *"list" {
                    self.list(part, (style, level + 1), look, text);
                    continue;
                }
                let words = text.aside(|text| self.block(part, look, text));
                if !words.is_empty() {
                    text.line(&format!(
                        "{}{} {words}",
                        "  ".repeat(level - 1),
                        label.take().unwrap_or_default()
                    ));
                }
            }
        }
        if level == 1 {
            self.items.insert(style, place);
        }
    }

    fn rows(&mut self, parent: &'a Element, outer: Look, table: &mut Table<'a>, text: &mut Text) {
        for child in parent.children() {
            if *child.name == *"table-column" {
                let count = child.number("number-columns-repeated").unwrap_or(1);
                table.columns.extend(
                    std::iter::repeat_n(child, count).take(MAX_COLUMNS - table.columns.len()),
                );
                continue;
            }
            let Some(look) = self.look(child, outer, text) else {
                continue;
            };
            if *child.name != *"table-row" {
                self.rows(child, look, table, text);
                continue;
            }
            let cells = self.cells(child, look, &table.columns, text);
            // The empty rest of a sheet is one row that repeats a million times.
            let count = if cells.is_empty() {
                0
            } else {
                child.number("number-rows-repeated").unwrap_or(1_usize)
            };
            for _ in 0..count {
                table.size += cells.iter().map(|cell| cell.len() + 1).sum::<usize>();
                if table.size > MAX_TEXT_BYTES {
                    return text.report(CUT);
                }
                table.rows.push(cells.clone());
            }
        }
    }

    fn cells(
        &mut self,
        row: &'a Element,
        outer: Look,
        columns: &[&Element],
        text: &mut Text,
    ) -> Vec<String> {
        let (mut cells, mut first) = (Vec::new(), 0_usize);
        for cell in row.children() {
            let end = first.saturating_add(cell.number("number-columns-repeated").unwrap_or(1));
            let style = cell.get("style-name").or(columns
                .get(first)
                .and_then(|it| it.get("default-cell-style-name")));
            let look = self.styles.look(style, outer);
            let mut words = text.aside(|text| self.blocks(cell, look, text));
            if !words.is_empty() || cell.content.is_empty() {
                // A date as it is shown depends on the reader's country.
                let unshown = cell.get("value").filter(|_| words.is_empty());
                words = cell
                    .get("date-value")
                    .map(|date| date.replace('T', " "))
                    .or(unshown.map(str::to_owned))
                    .unwrap_or(words);
            }
            if *cell.name == *"table-cell" && !words.is_empty() {
                text.report_unless(end <= MAX_COLUMNS, CUT);
                for column in first..end.min(MAX_COLUMNS) {
                    if !text.hide_if(
                        columns.get(column).is_some_and(|it| self.styles.hides(it)),
                        "hidden rows or columns",
                    ) {
                        cells.resize(column, String::new());
                        cells.push(words.clone());
                    }
                }
            }
            first = end;
        }
        cells
    }
}

#[derive(Default)]
struct Table<'a> {
    columns: Vec<&'a Element>,
    rows: Vec<Vec<String>>,
    /// Of the rows' text, in bytes.
    size: usize,
}
