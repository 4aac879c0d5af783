//! The numbers before a list's items. People cite a contract by them, and the file has only the
//! rules for counting.

use crate::xml::Element;
use std::collections::{HashMap, HashSet};

const LEVELS: usize = 9;

pub struct Numbering<'a> {
    lists: HashMap<&'a str, &'a Element>,
    schemes: HashMap<&'a str, &'a Element>,
    /// For each scheme, the present number at each level. Lists with one scheme count together.
    counts: HashMap<&'a str, [Option<u32>; LEVELS]>,
    begun: HashSet<(&'a str, usize)>,
}

impl<'a> Numbering<'a> {
    pub fn of(numbering: &'a Element) -> Self {
        let by_id = |name, id| {
            numbering
                .all(name)
                .filter_map(|it| Some((it.get(id)?, it)))
                .collect()
        };
        Self {
            lists: by_id("num", "numId"),
            schemes: by_id("abstractNum", "abstractNumId"),
            counts: HashMap::new(),
            begun: HashSet::new(),
        }
    }

    /// Counts an item, and gives what stands before it.
    pub fn next(&mut self, list_id: &'a str, level: usize) -> Option<String> {
        let list = *self.lists.get(list_id).filter(|_| level < LEVELS)?;
        let (scheme_id, scheme) = self.schemes.get_key_value(list.value("abstractNumId")?)?;
        let at_level = |parent: &'a Element, name, level| {
            parent.all(name).find(|it| it.number("ilvl") == Some(level))
        };
        let rule = |level| {
            at_level(list, "lvlOverride", level)
                .and_then(|it| it.at("lvl"))
                .or(at_level(scheme, "lvl", level))
        };
        let start = |level| {
            rule(level)
                .and_then(|rule| rule.at("start")?.number("val"))
                .unwrap_or(1)
        };

        let restart = at_level(list, "lvlOverride", level)
            .and_then(|it| it.at("startOverride")?.number("val"));
        let restart = restart.filter(|_| self.begun.insert((list_id, level)));
        let counts = self.counts.entry(scheme_id).or_default();
        counts[level] = Some(
            restart
                .or(counts[level].map(|count| count.saturating_add(1)))
                .unwrap_or_else(|| start(level)),
        );
        counts[level + 1..].fill(None);

        let style = |level| {
            rule(level)
                .and_then(|rule| rule.value("numFmt"))
                .unwrap_or("decimal")
        };
        if style(level) == "bullet" {
            return Some("*".to_owned());
        }
        let pattern = rule(level)?.value("lvlText").unwrap_or_default().to_owned();
        Some((0..=level).fold(pattern, |label, level| {
            label.replace(
                &format!("%{}", level + 1),
                &crate::text::numeral(
                    counts[level].unwrap_or_else(|| start(level)),
                    match style(level) {
                        "lowerLetter" => "a",
                        "upperLetter" => "A",
                        "lowerRoman" => "i",
                        "upperRoman" => "I",
                        _ => "1",
                    },
                ),
            )
        }))
    }
}
