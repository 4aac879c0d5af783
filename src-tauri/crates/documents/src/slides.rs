//! PowerPoint presentations: each slide that is shown, with its title first and its notes last.

use crate::package::{Package, Part};
use crate::sight::{Backdrop, Color, Ink};
use crate::text::{NO_CHARTS, Text, link, push_struck};
use crate::theme::{Fill, Theme};
use crate::xml::Element;
use hayro_interpret::kurbo::{Point, Rect, Size};
use std::collections::HashMap;

/// What a slide has from its layout and its master.
#[derive(Default)]
struct Design {
    theme: Theme,
    /// `None` if neither sets one.
    background: Option<Backdrop>,
    scenery: Vec<Painted>,
}

/// The place of a shape that paints over the background, if that is known, and its colour.
type Painted = (Option<Rect>, Backdrop);

struct Slide<'a> {
    part: &'a Part,
    design: &'a Design,
    area: Option<Rect>,
    background: Backdrop,
}

pub fn read(package: &Package, main: &Part, text: &mut Text) {
    let area = main
        .root
        .at("sldSz")
        .and_then(|size| Some(Rect::new(0.0, 0.0, size.number("cx")?, size.number("cy")?)));
    let mut designs = HashMap::new();
    for (index, entry) in main.root.under("sldIdLst").enumerate() {
        let Some(part) = package.pointed_to(main, entry) else {
            continue;
        };
        if text.hide_if(part.root.flag("show") == Some(false), "hidden slides") {
            continue;
        }
        let layout = part.target_of_kind("slideLayout").map(str::to_owned);
        let design = &*designs
            .entry(layout)
            .or_insert_with(|| Design::of(package, &part).unwrap_or_default());
        let background = background(&part, &design.theme)
            .or(design.background)
            .unwrap_or(Some(Color::WHITE));
        text.signpost(&format!("## Slide {}", index + 1));
        if let Some(shapes) = part.root.at("cSld/spTree") {
            Slide {
                part: &part,
                design,
                area,
                background,
            }
            .shapes(shapes, &design.scenery, text);
        }

        let Some(notes) = package.related(&part, "notesSlide") else {
            continue;
        };
        let page = Slide {
            part: &notes,
            design,
            area: None,
            background: None,
        };
        let bodies = notes
            .root
            .under("cSld/spTree")
            .filter(|shape| matches!(role(shape), Some("body") | None));
        let words = text.aside(|text| bodies.for_each(|shape| page.paragraphs(shape, None, text)));
        if !words.is_empty() {
            text.block(&format!("Speaker's notes: {words}"));
        }
    }
}

impl Design {
    fn of(package: &Package, slide: &Part) -> Option<Self> {
        let layout = package.related(slide, "slideLayout")?;
        let master = package.related(&layout, "slideMaster")?;
        let roles = layout
            .root
            .at("clrMapOvr/overrideClrMapping")
            .or(master.root.at("clrMap"));
        let theme = Theme::of(package.related(&master, "theme")).with_roles(roles);
        let shapes = [&master, &layout]
            .into_iter()
            .flat_map(|part| part.root.under("cSld/spTree"));
        Some(Self {
            background: background(&layout, &theme).or_else(|| background(&master, &theme)),
            scenery: shapes.filter_map(|shape| painted(shape, &theme)).collect(),
            theme,
        })
    }
}

fn background(part: &Part, theme: &Theme) -> Option<Backdrop> {
    let background = part.root.at("cSld/bg")?;
    // The theme's first kind of background is the plain one.
    let from_theme = || {
        theme.color(
            background
                .at("bgRef")
                .filter(|it| it.get("idx") == Some("1001"))?,
        )
    };
    Some(match background.at("bgPr").and_then(|it| theme.fill(it)) {
        Some(Fill::Painted(color)) => color,
        _ => from_theme(),
    })
}

fn place(shape: &Element) -> Option<Rect> {
    let frame = ["spPr/xfrm", "grpSpPr/xfrm", "xfrm"]
        .iter()
        .find_map(|path| shape.at(path))?;
    let (corner, size) = (frame.at("off")?, frame.at("ext")?);
    Some(Rect::from_origin_size(
        Point::new(corner.number("x")?, corner.number("y")?),
        Size::new(size.number("cx")?, size.number("cy")?),
    ))
}

fn painted(shape: &Element, theme: &Theme) -> Option<Painted> {
    let has_styled_fill = shape
        .at("style/fillRef")
        .is_some_and(|it| it.get("idx") != Some("0"));
    match (&*shape.name, shape.at("spPr").and_then(|it| theme.fill(it))) {
        ("pic" | "grpSp", _) => Some((place(shape), None)),
        ("sp", Some(Fill::Painted(color))) => Some((place(shape), color)),
        ("sp", None) if has_styled_fill => Some((place(shape), None)),
        _ => None,
    }
}

/// Which placeholder of the layout it fills.
fn role(shape: &Element) -> Option<&str> {
    Some(shape.at("nvSpPr/nvPr/ph")?.get("type").unwrap_or("body"))
}

fn is_title(shape: &Element) -> bool {
    matches!(role(shape), Some("title" | "ctrTitle"))
}

impl Slide<'_> {
    fn shapes(&self, group: &Element, scenery: &[Painted], text: &mut Text) {
        // Within a group, places are in the group's own measure.
        let is_top = *group.name == *"spTree";
        let (mut behind, mut shapes) = (scenery.to_vec(), Vec::new());
        for shape in group.children() {
            let shape = if *shape.name == *"AlternateContent" {
                shape.find("sp").unwrap_or(shape)
            } else {
                shape
            };
            let place = place(shape).filter(|_| is_top);
            let overlaps = |(other, _): &&Painted| {
                place
                    .zip(*other)
                    .is_none_or(|(own, other)| own.overlaps(other))
            };
            let own = painted(shape, &self.design.theme);
            let backdrop = match (own, behind.iter().rfind(overlaps)) {
                (Some((_, color)), _) => color,
                (None, Some((Some(other), color)))
                    if place.is_some_and(|own| other.contains_rect(own)) =>
                {
                    *color
                }
                (None, Some(_)) => None,
                (None, None) => self.background,
            };
            // Shapes come in the order of stacking. A person reads one before those straight below
            // it.
            let is_below = |(_, other, ..): &(_, Option<Rect>, _, _)| {
                place.zip(*other).is_some_and(|(own, other)| {
                    other.y0 > own.center().y && other.x0 < own.x1 && own.x0 < other.x1
                })
            };
            let index = shapes.iter().position(is_below).unwrap_or(shapes.len());
            shapes.insert(index, (shape, place, backdrop, behind.len()));
            behind.extend(own);
        }
        shapes.sort_by_key(|(shape, ..)| !is_title(shape));

        for (shape, place, backdrop, count_behind) in shapes {
            let is_off = shape
                .children()
                .next()
                .and_then(|it| it.at("cNvPr")?.flag("hidden"))
                == Some(true);
            if is_off
                || place
                    .zip(self.area)
                    .is_some_and(|(place, area)| !place.overlaps(area))
            {
                text.hide_if(shape.find("t").is_some(), "hidden shapes");
                continue;
            }
            match &*shape.name {
                "sp" if is_title(shape) => {
                    let title = text.aside(|text| self.paragraphs(shape, backdrop, text));
                    text.heading(3, &title);
                }
                "sp" if role(shape) != Some("sldNum") => self.paragraphs(shape, backdrop, text),
                "grpSp" => self.shapes(shape, &behind[..count_behind], text),
                "pic" => text.has_pictures = true,
                "graphicFrame" => match shape.find("tbl") {
                    Some(table) => self.table(table, text),
                    None => text.report(NO_CHARTS),
                },
                _ => {}
            }
        }
    }

    fn table(&self, table: &Element, text: &mut Text) {
        let mut words = |cell: &Element| {
            // Without a fill of its own, the table's style may give it one.
            let backdrop = match cell.at("tcPr").and_then(|it| self.design.theme.fill(it)) {
                Some(Fill::Painted(color)) => color,
                _ => None,
            };
            let is_covered = ["hMerge", "vMerge"]
                .iter()
                .any(|name| cell.flag(name) == Some(true));
            if is_covered {
                String::new()
            } else {
                text.aside(|text| self.paragraphs(cell, backdrop, text))
            }
        };
        let rows: Vec<Vec<_>> = table
            .all("tr")
            .map(|row| row.all("tc").map(&mut words).collect())
            .collect();
        text.table(&rows);
    }

    fn paragraphs(&self, shape: &Element, backdrop: Backdrop, text: &mut Text) {
        text.end_block();
        for paragraph in shape.under("txBody").filter(|it| *it.name == *"p") {
            let mut line = String::new();
            for run in paragraph.children() {
                let (words, settings) = (run.at("t").map_or("", Element::text), run.at("rPr"));
                let is_hidden = !words.trim().is_empty()
                    && settings.is_some_and(|it| self.ink(it).is_hidden_on(backdrop));
                if *run.name == *"br" || text.hide_if(is_hidden, "hidden text") {
                    line.push(' ');
                } else if settings
                    .and_then(|it| it.get("strike"))
                    .is_some_and(|strike| strike != "noStrike")
                {
                    push_struck(&mut line, words);
                } else {
                    line += &link(
                        words,
                        run.at("rPr/hlinkClick").and_then(|it| self.part.target(it)),
                    );
                }
            }
            let level = paragraph
                .at("pPr")
                .and_then(|it| it.number::<usize>("lvl"))
                .unwrap_or(0);
            text.line(&format!("{}{}", "  ".repeat(level.min(9)), line.trim()));
        }
    }

    fn ink(&self, settings: &Element) -> Ink {
        let fill = self.design.theme.fill(settings);
        let is_outlined =
            settings.at("ln/solidFill").is_some() || settings.at("highlight").is_some();
        Ink {
            color: match fill {
                Some(Fill::Painted(color)) if !is_outlined => color,
                _ => None,
            },
            points: settings
                .number::<f64>("sz")
                .map(|hundredths| hundredths / 100.0),
            is_off: matches!(fill, Some(Fill::Clear)) && !is_outlined,
        }
    }
}
