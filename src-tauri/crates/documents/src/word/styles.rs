//! Word's styles, as far as they hide text or make a heading or a list.

use crate::sight::{Backdrop, Color, Ink};
use crate::xml::Element;
use std::collections::HashMap;

/// A style may be based on itself.
const MAX_BASES: usize = 20;

pub struct Styles<'a> {
    by_id: HashMap<&'a str, &'a Element>,
    usual_paragraph: Option<&'a str>,
    defaults: Option<&'a Element>,
}

/// Elements that may each hold a setting. The first that has it decides.
pub struct Layers<'a>(Vec<&'a Element>);

impl<'a> Styles<'a> {
    pub fn of(styles: &'a Element) -> Self {
        let is_usual = |style: &&Element| {
            style.get("type") == Some("paragraph") && style.flag("default") == Some(true)
        };
        Self {
            by_id: styles
                .all("style")
                .filter_map(|style| Some((style.get("styleId")?, style)))
                .collect(),
            usual_paragraph: styles
                .all("style")
                .find(is_usual)
                .and_then(|style| style.get("styleId")),
            defaults: styles.at("docDefaults/rPrDefault"),
        }
    }

    fn chain<'s>(&'s self, id: Option<&str>) -> impl Iterator<Item = &'a Element> + use<'a, 's> {
        let style = move |id: Option<&str>| self.by_id.get(id?).copied();
        std::iter::successors(style(id), move |derived| style(derived.value("basedOn")))
            .take(MAX_BASES)
    }

    fn paragraph_chain<'s>(
        &'s self,
        paragraph: &Element,
    ) -> impl Iterator<Item = &'a Element> + use<'a, 's> {
        self.chain(paragraph.value("pPr/pStyle").or(self.usual_paragraph))
    }

    pub fn of_paragraph(&self, paragraph: &'a Element) -> Layers<'a> {
        Layers(
            [paragraph]
                .into_iter()
                .chain(self.paragraph_chain(paragraph))
                .collect(),
        )
    }

    pub fn of_run(&self, run: &'a Element, paragraph: &Element) -> Layers<'a> {
        let styles = self
            .chain(run.value("rPr/rStyle"))
            .chain(self.paragraph_chain(paragraph));
        Layers(
            [run]
                .into_iter()
                .chain(styles)
                .chain(self.defaults)
                .collect(),
        )
    }

    /// Such a style colours rows by their place, which is not followed here.
    pub fn shades(&self, table: &Element) -> bool {
        let mut settings = self
            .chain(table.value("tblPr/tblStyle"))
            .flat_map(Element::descendants);
        settings.any(|setting| *setting.name == *"shd" && shading(setting).is_some())
    }
}

impl<'a> Layers<'a> {
    pub fn at(&self, path: &str) -> Option<&'a Element> {
        self.0.iter().find_map(|layer| layer.at(path))
    }

    pub fn value(&self, path: &str) -> Option<&'a str> {
        self.at(path)?.get("val")
    }

    pub fn is_on(&self, path: &str) -> bool {
        self.at(path)
            .is_some_and(|setting| setting.flag("val").unwrap_or(true))
    }

    /// The level of a paragraph that is a heading, from 1.
    pub fn heading(&self) -> Option<usize> {
        let outline = self
            .value("pPr/outlineLvl")
            .and_then(|level| level.parse::<usize>().ok());
        let by_name = || match self.value("name")?.to_lowercase().as_str() {
            "title" => Some(1),
            name => name.strip_prefix("heading ")?.parse().ok(),
        };
        outline
            .filter(|level| *level < 9)
            .map(|level| level + 1)
            .or_else(by_name)
    }

    /// Whether a run is hidden, in a paragraph with this backdrop.
    pub fn hides(&self, backdrop: Backdrop) -> bool {
        let number = |path| {
            self.value(path)
                .and_then(|number| number.parse::<f64>().ok())
        };
        let ink = Ink {
            color: self.value("rPr/color").and_then(Color::from_hex),
            points: number("rPr/sz").map(|half_points| half_points / 2.0),
            is_off: self.is_on("rPr/vanish")
                || number("rPr/w").is_some_and(|percent| percent < 10.0),
        };
        let highlight = self
            .value("rPr/highlight")
            .filter(|name| *name != "none")
            .map(|name| match name {
                "white" => Some(Color::WHITE),
                "black" => Some(Color::BLACK),
                _ => None,
            });
        ink.is_hidden_on(
            highlight
                .or(self.at("rPr/shd").and_then(shading))
                .unwrap_or(backdrop),
        )
    }
}

/// `None` if it lets through what is behind it.
pub fn shading(setting: &Element) -> Option<Backdrop> {
    match setting.get("val").unwrap_or("clear") {
        "nil" => None,
        "clear" => setting.get("fill").and_then(Color::from_hex).map(Some),
        _ => Some(None),
    }
}
