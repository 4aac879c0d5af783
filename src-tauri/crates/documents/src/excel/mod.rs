//! Excel workbooks: each visible sheet as a table of what its cells show.

mod styles;

use crate::limits::{MAX_COLUMNS, MAX_TEXT_BYTES};
use crate::package::{Package, Part};
use crate::sight::{Backdrop, Color};
use crate::text::{CUT, NO_CHARTS, Text};
use crate::theme::Theme;
use crate::xml::Element;
use ssfmt::{DateSystem, FormatOptions};
use styles::Style;

/// Narrower than a tenth of a letter, or lower than a point, nothing shows.
const LEAST_WIDTH: f64 = 0.1;
const LEAST_HEIGHT: f64 = 1.0;

struct Workbook<'a> {
    strings: Vec<&'a Element>,
    styles: Vec<Style>,
    theme: Theme,
    options: FormatOptions,
}

pub fn read(package: &Package, main: &Part, text: &mut Text) {
    let root_of = |kind| {
        package
            .related(main, kind)
            .map(|part| part.root)
            .unwrap_or_default()
    };
    let (strings, theme) = (
        root_of("sharedStrings"),
        Theme::of(package.related(main, "theme")),
    );
    let date_system = match main
        .root
        .at("workbookPr")
        .and_then(|it| it.flag("date1904"))
    {
        Some(true) => DateSystem::Date1904,
        _ => DateSystem::Date1900,
    };
    let workbook = Workbook {
        strings: strings.all("si").collect(),
        styles: styles::read(&root_of("styles"), &theme),
        theme,
        options: FormatOptions {
            date_system,
            ..FormatOptions::default()
        },
    };
    for entry in main.root.under("sheets") {
        if text.is_full()
            || text.hide_if(
                entry.get("state").is_some_and(|state| state != "visible"),
                "hidden sheets",
            )
        {
            continue;
        }
        text.signpost(&format!(
            "## Sheet: {}",
            entry.get("name").unwrap_or_default()
        ));
        if let Some(sheet) = package.pointed_to(main, entry) {
            let rows = workbook.rows(&sheet.root, text);
            text.table(&rows);
            text.report_unless(sheet.root.at("drawing").is_none(), NO_CHARTS);
        }
    }
}

impl Workbook<'_> {
    fn rows(&self, sheet: &Element, text: &mut Text) -> Vec<Vec<String>> {
        let is_hidden = |line: &Element, size: &str, least: f64| {
            line.flag("hidden") == Some(true)
                || line.number::<f64>(size).is_some_and(|size| size < least)
        };
        let mut hidden_columns = [false; MAX_COLUMNS];
        for columns in sheet
            .under("cols")
            .filter(|columns| is_hidden(columns, "width", LEAST_WIDTH))
        {
            let [first, last] =
                ["min", "max"].map(|bound| columns.number::<usize>(bound).unwrap_or(1));
            hidden_columns
                .iter_mut()
                .take(last)
                .skip(first.saturating_sub(1))
                .for_each(|it| *it = true);
        }
        // These colour cells by rules that are not followed here.
        let is_painted = ["tableParts", "conditionalFormatting", "picture"]
            .iter()
            .any(|name| sheet.under(name).next().is_some());
        let backdrop = Some(Color::WHITE).filter(|_| !is_painted);

        let (mut rows, mut size) = (Vec::new(), 0);
        for row in sheet.under("sheetData") {
            let (mut cells, mut next) = (Vec::new(), 0);
            for cell in row.all("c") {
                let column = cell.get("r").and_then(column_of).unwrap_or(next);
                next = column + 1;
                let shown = self.shown(cell, backdrop, text);
                let Some(is_in_hidden_column) =
                    hidden_columns.get(column).filter(|_| !shown.is_empty())
                else {
                    text.report_unless(shown.is_empty(), CUT);
                    continue;
                };
                if !text.hide_if(
                    *is_in_hidden_column || is_hidden(row, "ht", LEAST_HEIGHT),
                    "hidden rows or columns",
                ) {
                    size += shown.len();
                    cells.resize(cells.len().max(next), String::new());
                    cells[column] = shown;
                }
            }
            size += cells.len();
            rows.push(cells);
            if size > MAX_TEXT_BYTES {
                text.report(CUT);
                break;
            }
        }
        rows
    }

    fn shown(&self, cell: &Element, backdrop: Backdrop, text: &mut Text) -> String {
        let plain = Style::default();
        let style = self
            .styles
            .get(cell.number("s").unwrap_or(0))
            .unwrap_or(&plain);
        let backdrop = style.fill.unwrap_or(backdrop);
        let value = cell.at("v").map_or("", Element::text);
        let mut rich = |string: Option<&Element>| {
            string
                .map(|string| self.string(string, backdrop, text))
                .unwrap_or_default()
        };
        let shown = match cell.get("t").unwrap_or("n") {
            "s" => rich(
                value
                    .trim()
                    .parse()
                    .ok()
                    .and_then(|index: usize| self.strings.get(index).copied()),
            ),
            "inlineStr" => rich(cell.at("is")),
            // The program that wrote the file did not work the formula out.
            "n" if value.is_empty() => cell
                .at("f")
                .map(|formula| format!("={}", formula.text()))
                .unwrap_or_default(),
            "n" => value.trim().parse().map_or_else(
                |_| value.to_owned(),
                |number| style.show(number, &self.options),
            ),
            "b" => if value == "0" { "FALSE" } else { "TRUE" }.to_owned(),
            _ => value.to_owned(),
        };
        let is_text = matches!(cell.get("t"), Some("s" | "str" | "inlineStr"));
        let is_hidden = is_text && style.hides_text || style.ink.is_hidden_on(backdrop);
        if text.hide_if(!shown.trim().is_empty() && is_hidden, "hidden text") {
            String::new()
        } else {
            shown
        }
    }

    fn string(&self, string: &Element, backdrop: Backdrop, text: &mut Text) -> String {
        let mut words = string.at("t").map_or("", Element::text).to_owned();
        for run in string.all("r") {
            let run_words = run.at("t").map_or("", Element::text);
            let is_hidden = run
                .at("rPr")
                .is_some_and(|font| styles::ink(font, &self.theme).is_hidden_on(backdrop));
            words += if text.hide_if(is_hidden && !run_words.trim().is_empty(), "hidden text") {
                " "
            } else {
                run_words
            };
        }
        // Excel's way to write a carriage return.
        words.replace("_x000D_", "")
    }
}

/// From 0, of a reference such as `AB12`.
fn column_of(reference: &str) -> Option<usize> {
    let letters = reference.bytes().take_while(u8::is_ascii_uppercase).take(4);
    letters
        .fold(0_usize, |column, letter| {
            column * 26 + usize::from(letter - b'A') + 1
        })
        .checked_sub(1)
}
