//! Word documents: headers, body, footers, and the notes and comments that visible text refers to.

mod numbering;
mod styles;
mod symbols;

use crate::limits::MAX_COLUMNS;
use crate::package::{Package, Part};
use crate::sight::{Backdrop, Color};
use crate::text::{Text, link, one_line, push_struck};
use crate::theme::{Fill, Theme};
use crate::xml::Element;
use numbering::Numbering;
use std::collections::{HashMap, HashSet};
use styles::{Styles, shading};

struct Reader<'a> {
    /// The one that is being read.
    part: &'a Part,
    styles: Styles<'a>,
    numbering: Numbering<'a>,
    /// The kind and id of each note that has been referred to. Its number is its place here.
    notes: Vec<(&'a str, &'a str)>,
}

/// A paragraph's words, and the text boxes that hang on it.
#[derive(Default)]
struct Paragraph {
    words: String,
    boxes: Vec<String>,
}

pub fn read(package: &Package, main: &Part, text: &mut Text) {
    let root_of = |kind| {
        package
            .related(main, kind)
            .map(|part| part.root)
            .unwrap_or_default()
    };
    let (styles, numbering) = (root_of("styles"), root_of("numbering"));
    let margins = |name: &str| -> Vec<Part> {
        let references = main.root.descendants().filter(|it| *it.name == *name);
        let mut seen = HashSet::new();
        references
            .filter(|it| seen.insert(it.relation()))
            .filter_map(|it| package.pointed_to(main, it))
            .collect()
    };
    let (headers, footers) = (margins("headerReference"), margins("footerReference"));
    let note_parts: Vec<_> = ["footnotes", "endnotes", "comments"]
        .iter()
        .filter_map(|kind| package.related(main, kind))
        .collect();

    let mut reader = Reader {
        part: main,
        styles: Styles::of(&styles),
        numbering: Numbering::of(&numbering),
        notes: Vec::new(),
    };
    let mut seen = HashSet::new();
    for part in headers.iter().chain([main]).chain(&footers) {
        reader.part = part;
        let backdrop = page_backdrop(main, part);
        match part.root.at("body") {
            Some(body) => reader.blocks(body, backdrop, text),
            None => {
                let margin = text.aside(|text| reader.blocks(&part.root, backdrop, text));
                if seen.insert(margin.clone()) {
                    text.block(&margin);
                }
            }
        }
    }

    let notes = note_parts
        .iter()
        .flat_map(|part| part.root.children().map(move |note| (part, note)));
    let notes: HashMap<_, _> = notes
        .filter_map(|(part, note)| Some(((&*note.name, note.get("id")?), (part, note))))
        .collect();
    text.end_block();
    for (index, reference) in std::mem::take(&mut reader.notes).iter().enumerate() {
        let Some((part, note)) = notes.get(reference).filter(|_| !text.is_full()) else {
            continue;
        };
        reader.part = part;
        let words = one_line(&text.aside(|text| reader.blocks(note, Some(Color::WHITE), text)));
        let author = note
            .get("author")
            .map(|author| format!("Comment by {author}: "))
            .unwrap_or_default();
        text.line(&format!("[^{}]: {author}{words}", index + 1));
    }
}

/// Unknown where a picture or a shape lies behind the text, as on a cover page.
fn page_backdrop(main: &Part, part: &Part) -> Backdrop {
    let has_scenery = part
        .root
        .descendants()
        .any(|it| *it.name == *"anchor" && it.flag("behindDoc") == Some(true));
    let page = main
        .root
        .at("background")
        .and_then(|it| Color::from_hex(it.get("color")?));
    Some(page.unwrap_or(Color::WHITE)).filter(|_| !has_scenery)
}

/// The children that count. Of two forms of one thing that is the first, and of a control its
/// content.
fn parts_of(parent: &Element) -> Box<dyn Iterator<Item = &Element> + '_> {
    Box::new(
        parent
            .children()
            .flat_map(|child| -> Box<dyn Iterator<Item = &Element>> {
                match &*child.name {
                    "AlternateContent" => Box::new(child.children().take(1).flat_map(parts_of)),
                    "sdt" | "sdtContent" | "customXml" | "ins" | "moveTo" | "smartTag" => {
                        parts_of(child)
                    }
                    _ => Box::new(std::iter::once(child)),
                }
            }),
    )
}

impl<'a> Reader<'a> {
    fn blocks(&mut self, parent: &'a Element, backdrop: Backdrop, text: &mut Text) {
        for block in parts_of(parent) {
            match &*block.name {
                "p" => self.paragraph(block, backdrop, text),
                "tbl" => self.table(block, backdrop, text),
                "altChunk" => {
                    text.report("A part that was pasted in from another format was not read.")
                }
                _ => {}
            }
        }
    }

    fn paragraph(&mut self, element: &'a Element, backdrop: Backdrop, text: &mut Text) {
        let settings = self.styles.of_paragraph(element);
        let backdrop = settings.at("pPr/shd").and_then(shading).unwrap_or(backdrop);
        let mut paragraph = Paragraph::default();
        self.inline(element, (element, backdrop), &mut paragraph, text);
        let words = paragraph.words.trim();
        let level = settings
            .value("pPr/numPr/ilvl")
            .and_then(|level| level.parse().ok())
            .unwrap_or(0);
        let is_counted =
            element.at("pPr/rPr/del").is_none() && element.at("pPr/rPr/vanish").is_none();
        let label = settings
            .value("pPr/numPr/numId")
            .filter(|_| is_counted)
            .and_then(|list| self.numbering.next(list, level));
        match (settings.heading(), label) {
            _ if words.is_empty() => {}
            (Some(level), label) => {
                text.heading(level, &format!("{} {words}", label.unwrap_or_default()))
            }
            (None, Some(label)) => text.line(&format!("{}{label} {words}", "  ".repeat(level))),
            (None, None) => text.block(words),
        }
        paragraph.boxes.iter().for_each(|words| text.block(words));
    }

    /// `within` is the paragraph and its backdrop.
    fn inline(
        &mut self,
        parent: &'a Element,
        within: (&'a Element, Backdrop),
        into: &mut Paragraph,
        text: &mut Text,
    ) {
        for child in parts_of(parent) {
            match &*child.name {
                "r" => self.run(child, within, into, text),
                "del" | "moveFrom" => drop(text.hide_if(true, "deleted revisions")),
                "hyperlink" => {
                    let start = into.words.len();
                    self.inline(child, within, into, text);
                    let words = into.words.split_off(into.words.floor_char_boundary(start));
                    into.words += &link(&words, self.part.target(child));
                }
                // The parts of an equation, whose digits would otherwise run together.
                "num" | "den" | "sup" => {
                    into.words += match &*child.name {
                        "num" => "(",
                        "den" => "/(",
                        _ => "^(",
                    };
                    self.inline(child, within, into, text);
                    into.words.push(')');
                }
                "pPr" | "sdtPr" => {}
                _ => self.inline(child, within, into, text),
            }
        }
    }

    fn run(
        &mut self,
        run: &'a Element,
        (paragraph, backdrop): (&'a Element, Backdrop),
        into: &mut Paragraph,
        text: &mut Text,
    ) {
        let settings = self.styles.of_run(run, paragraph);
        let (mut words, is_off) = (String::new(), settings.is_on("rPr/vanish"));
        for part in parts_of(run) {
            match &*part.name {
                "t" => words += part.text(),
                "tab" | "ptab" => words.push('\t'),
                "br" | "cr" => words.push('\n'),
                "noBreakHyphen" => words.push('-'),
                "sym" => words.push(symbols::symbol(part)),
                "fldChar" => words.extend(symbols::checkbox(part)),
                "ruby" => part
                    .at("rubyBase")
                    .into_iter()
                    .for_each(|base| self.inline(base, (paragraph, backdrop), into, text)),
                "footnoteReference" | "endnoteReference" | "commentReference" if !is_off => {
                    self.notes.push((
                        part.name.trim_end_matches("Reference"),
                        part.get("id").unwrap_or_default(),
                    ));
                    into.words += &format!("{}[^{}]", std::mem::take(&mut words), self.notes.len());
                }
                "drawing" | "pict" | "object" if !is_off => self.drawing(part, None, into, text),
                _ => {}
            }
        }
        if text.hide_if(
            !words.trim().is_empty() && settings.hides(backdrop),
            "hidden text",
        ) {
            into.words.push(' ');
        } else if settings.is_on("rPr/strike") || settings.is_on("rPr/dstrike") {
            push_struck(&mut into.words, &words);
        } else {
            let is_power = settings.value("rPr/vertAlign") == Some("superscript")
                && into.words.ends_with(char::is_numeric)
                && words.starts_with(|it: char| it.is_numeric() || it == '-');
            into.words.extend(is_power.then_some('^'));
            into.words += &words;
        }
    }

    fn drawing(
        &mut self,
        parent: &'a Element,
        backdrop: Backdrop,
        into: &mut Paragraph,
        text: &mut Text,
    ) {
        if text.hide_if(
            parent.at("docPr").and_then(|it| it.flag("hidden")) == Some(true),
            "hidden shapes",
        ) {
            return;
        }
        let backdrop = match parent
            .at("spPr")
            .and_then(|shape| Theme::default().fill(shape))
        {
            Some(Fill::Painted(fill)) => fill,
            _ => backdrop,
        };
        for child in parts_of(parent) {
            match &*child.name {
                "txbxContent" => into
                    .boxes
                    .push(text.aside(|text| self.blocks(child, backdrop, text))),
                "pic" | "imagedata" => text.has_pictures = true,
                "chart" | "relIds" => text.report(crate::text::NO_CHARTS),
                _ => self.drawing(child, backdrop, into, text),
            }
        }
    }

    fn table(&mut self, table: &'a Element, backdrop: Backdrop, text: &mut Text) {
        let backdrop = table
            .at("tblPr/shd")
            .and_then(shading)
            .unwrap_or(backdrop.filter(|_| !self.styles.shades(table)));
        let count =
            |element: &Element, path| element.at(path).and_then(|it| it.number::<usize>("val"));
        let mut rows = Vec::new();
        for row in parts_of(table).filter(|it| *it.name == *"tr") {
            if text.hide_if(row.at("trPr/del").is_some(), "deleted revisions") {
                continue;
            }
            let mut cells =
                vec![String::new(); count(row, "trPr/gridBefore").unwrap_or(0).min(MAX_COLUMNS)];
            for cell in parts_of(row).filter(|it| *it.name == *"tc") {
                let backdrop = cell.at("tcPr/shd").and_then(shading).unwrap_or(backdrop);
                let end = cells.len()
                    + count(cell, "tcPr/gridSpan")
                        .unwrap_or(1)
                        .clamp(1, MAX_COLUMNS);
                cells.push(text.aside(|text| self.blocks(cell, backdrop, text)));
                cells.resize(end.min(MAX_COLUMNS).max(cells.len()), String::new());
            }
            rows.push(cells);
        }
        // Such a table only lays the page out, so its cells keep their lines.
        if table.descendants().any(|it| *it.name == *"tbl")
            || rows.iter().all(|cells| cells.len() == 1)
        {
            rows.iter().flatten().for_each(|cell| text.block(cell));
        } else {
            text.table(&rows);
        }
    }
}
