//! Colours as Office's drawings give them, and the theme that names some.

use crate::package::Part;
use crate::sight::{Backdrop, Color, LEAST_OPACITY};
use crate::xml::Element;
use std::collections::HashMap;

#[derive(Default)]
pub struct Theme(HashMap<String, Color>);

/// How a shape or a text is filled.
#[derive(Clone, Copy)]
pub enum Fill {
    Clear,
    Painted(Backdrop),
}

impl Theme {
    pub fn of(part: Option<Part>) -> Self {
        let mut theme = Self::default();
        for entry in part
            .iter()
            .flat_map(|part| part.root.under("themeElements/clrScheme"))
        {
            theme.0.extend(
                theme
                    .color(entry)
                    .map(|color| (entry.name.to_string(), color)),
            );
        }
        theme
    }

    /// Adds the names that a slide master gives to the theme's colours, such as `bg1`.
    pub fn with_roles(mut self, map: Option<&Element>) -> Self {
        for role in ["bg1", "tx1", "bg2", "tx2"] {
            let color = map.and_then(|map| self.named(map.get(role)?));
            self.0.extend(color.map(|color| (role.to_owned(), color)));
        }
        self
    }

    pub fn named(&self, name: &str) -> Option<Color> {
        self.0.get(name).copied()
    }

    /// The colour within `holder`. `None` for one that is changed further, as by a tint.
    pub fn color(&self, holder: &Element) -> Option<Color> {
        let color = holder
            .children()
            .next()
            .filter(|color| color.children().next().is_none())?;
        match (&*color.name, color.get("val")?) {
            ("srgbClr", hex) => Color::from_hex(hex),
            ("sysClr", _) => Color::from_hex(color.get("lastClr")?),
            ("schemeClr", name) => self.named(name),
            ("prstClr", "white") => Some(Color::WHITE),
            _ => None,
        }
    }

    /// The fill among these properties, if they set one.
    pub fn fill(&self, properties: &Element) -> Option<Fill> {
        let opacity = |fill: &Element| Some(fill.find("alpha")?.number::<f64>("val")? / 100_000.0);
        properties.children().find_map(|fill| match &*fill.name {
            "noFill" => Some(Fill::Clear),
            "solidFill" if opacity(fill).is_some_and(|opacity| opacity < LEAST_OPACITY) => {
                Some(Fill::Clear)
            }
            "solidFill" => Some(Fill::Painted(self.color(fill))),
            "gradFill" | "blipFill" | "pattFill" | "grpFill" => Some(Fill::Painted(None)),
            _ => None,
        })
    }
}
