//! OpenDocument's styles, as far as they hide something or number a list.

use crate::sight::{Backdrop, Color, Ink};
use crate::text::numeral;
use crate::xml::Element;
use std::collections::HashMap;

/// A style may be its own parent.
const MAX_PARENTS: usize = 20;

pub struct Styles<'a>(HashMap<&'a str, &'a Element>);

/// What an element has from those around it.
#[derive(Clone, Copy)]
pub struct Look {
    pub ink: Ink,
    pub backdrop: Backdrop,
    pub is_struck: bool,
}

impl<'a> Styles<'a> {
    /// Of styles with one name, the later root's counts.
    pub fn of(roots: impl Iterator<Item = &'a Element>) -> Self {
        let styles =
            roots.flat_map(|root| root.under("styles").chain(root.under("automatic-styles")));
        Self(
            styles
                .filter_map(|style| Some((style.get("name")?, style)))
                .collect(),
        )
    }

    /// A setting of the element's style, in whichever group of properties.
    fn setting(&self, style: Option<&str>, name: &str) -> Option<&'a str> {
        let named = |style: Option<&str>| self.0.get(style?).copied();
        let chain =
            std::iter::successors(named(style), |style| named(style.get("parent-style-name")));
        chain
            .take(MAX_PARENTS)
            .flat_map(Element::children)
            .find_map(|properties| properties.get(name))
    }

    pub fn hides(&self, element: &Element) -> bool {
        let settings = |name| {
            [
                element.get(name),
                self.setting(element.get("style-name"), name),
            ]
        };
        let mut values = ["display", "visibility"]
            .into_iter()
            .flat_map(settings)
            .flatten();
        values.any(|value| matches!(value, "none" | "false" | "hidden" | "collapse" | "filter"))
    }

    pub fn look(&self, style: Option<&str>, outer: Look) -> Look {
        let setting = |name| self.setting(style, name);
        let is_filled = setting("fill").is_some_and(|fill| fill != "none");
        let backdrop = match setting("background-color").and_then(Color::from_hex) {
            None if is_filled => None,
            color => color.or(outer.backdrop),
        };
        let is_automatic = setting("use-window-font-color") == Some("true");
        Look {
            ink: Ink {
                color: setting("color")
                    .and_then(Color::from_hex)
                    .or(outer.ink.color)
                    .filter(|_| !is_automatic),
                points: setting("font-size")
                    .and_then(|size| size.strip_suffix("pt")?.parse().ok())
                    .or(outer.ink.points),
                is_off: false,
            },
            backdrop,
            is_struck: setting("text-line-through-style")
                .map_or(outer.is_struck, |line| line != "none"),
        }
    }

    /// What stands before an item of a list. `place` counts from 0, and `level` from 1.
    pub fn label(&self, list_style: Option<&str>, level: usize, place: u32) -> String {
        let rule = list_style.and_then(|style| {
            self.0
                .get(style)?
                .children()
                .find(|it| it.number("level") == Some(level))
        });
        let Some(rule) = rule.filter(|rule| *rule.name == *"list-level-style-number") else {
            return "*".to_owned();
        };
        let [before, first, after] = ["num-prefix", "num-format", "num-suffix"]
            .map(|name| rule.get(name).unwrap_or_default());
        format!(
            "{before}{}{after}",
            numeral(
                place.saturating_add(rule.number("start-value").unwrap_or(1)),
                first
            )
        )
    }
}
