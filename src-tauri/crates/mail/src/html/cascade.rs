//! Which declarations reach an element, and in what order.

use std::collections::HashMap;
use std::rc::Rc;

use scraper::selector::Simple;
use scraper::{ElementRef, Html};
use selectors::matching::{
    MatchingContext, MatchingForInvalidation, MatchingMode, NeedsSelectorFlags, QuirksMode,
    SelectorCaches, matches_selector,
};
use selectors::parser::{Combinator, Component, Selector};

use super::css::{self, Declaration};
use super::dom::attribute_bytes;
use super::style::Style;
use crate::limits::{MAX_CSS_DEPTH, MAX_SELECTOR_BYTES};
use crate::notes::{Notes, Problem};

/// States that a message is not in when it opens, and boxes that hold none of its text.
const NEVER_MATCHING: &str =
    "hover|active|focus|visited|checked|target|before|after|marker|selection|placeholder|-";

/// What a selector may have to look through, from an element up to the root.
#[derive(Clone, Copy, Default)]
pub(super) struct Reach {
    own: usize,
    ancestors: usize,
    with_siblings: usize,
}

impl Reach {
    /// The reach of the next child. `earlier` adds up the children so far.
    pub fn child(self, element: ElementRef, earlier: &mut usize) -> Self {
        let own = 1 + attribute_bytes(element.value()) / 128;
        *earlier += own;
        Self {
            own,
            ancestors: self.ancestors + own,
            with_siblings: self.with_siblings + *earlier,
        }
    }
}

struct Rule {
    selector: Selector<Simple>,
    bytes: usize,
    /// What it may look through wherever its element is.
    least_reach: usize,
    declarations: Rc<[Declaration]>,
}

#[derive(Default)]
pub(super) struct Cascade {
    rules: Vec<Rule>,
    /// Rules by an id, class or tag that their element must have; under "" if there is none.
    by_name: HashMap<String, Vec<usize>>,
    caches: SelectorCaches,
}

impl Cascade {
    pub fn of(document: &Html, notes: &mut Notes) -> Self {
        let mut sources = Vec::new();
        let elements = document
            .tree
            .root()
            .descendants()
            .filter_map(ElementRef::wrap);
        for sheet in elements.filter(|element| element.value().name() == "style") {
            let is_css = sheet
                .attr("type")
                .is_none_or(|kind| kind.is_empty() || kind.eq_ignore_ascii_case("text/css"));
            if let Some(text) = sheet
                .first_child()
                .and_then(|child| child.value().as_text())
                && is_css
                && !sheet
                    .ancestors()
                    .any(|ancestor| ancestor.value().is_fragment())
            {
                css::add_rules(
                    text,
                    sheet.attr("media").unwrap_or_default(),
                    &mut sources,
                    notes,
                );
            }
        }
        let mut cascade = Self::default();
        for css::Rule {
            selector: source,
            declarations,
        } in sources
        {
            if let Some(selector) = selector(source, notes) {
                cascade
                    .by_name
                    .entry(required_name(&selector))
                    .or_default()
                    .push(cascade.rules.len());
                let least_reach = if counts_by_type(&selector) {
                    document.tree.values().len()
                } else {
                    1
                };
                cascade.rules.push(Rule {
                    selector,
                    least_reach,
                    bytes: source.len(),
                    declarations,
                });
            }
        }
        cascade
    }

    pub fn style(
        &mut self,
        element: ElementRef,
        parent: &Style,
        reach: Reach,
        notes: &mut Notes,
    ) -> Style {
        let matching = self.matching(element, reach, notes).unwrap_or_else(|| {
            notes.report(Problem::StylesNotApplied);
            Vec::new()
        });
        let inline = element
            .attr("style")
            .map(|style| css::declarations(style, notes))
            .unwrap_or_default();
        let from_rules = matching
            .iter()
            .flat_map(|(_, index)| self.rules[*index].declarations.iter());
        let mut declarations: Vec<&Declaration> = from_rules.chain(&inline).collect();
        declarations.sort_by_key(|declaration| declaration.important);
        Style::of(element.value(), parent, &declarations)
    }

    /// The specificity and place of each matching rule, weakest first. `None` once the budget is
    /// spent.
    fn matching(
        &mut self,
        element: ElementRef,
        reach: Reach,
        notes: &mut Notes,
    ) -> Option<Vec<(u32, usize)>> {
        let mut context = MatchingContext::new(
            MatchingMode::Normal,
            None,
            &mut self.caches,
            QuirksMode::NoQuirks,
            NeedsSelectorFlags::No,
            MatchingForInvalidation::No,
        );
        let names = ["", element.value().name()]
            .into_iter()
            .chain(element.value().id())
            .chain(element.value().classes());
        let mut matching = Vec::new();
        for index in names.filter_map(|name| self.by_name.get(name)).flatten() {
            let rule = &self.rules[*index];
            let looked_at = rule
                .selector
                .iter_raw_match_order()
                .map(|component| match component {
                    Component::Combinator(Combinator::LaterSibling | Combinator::NextSibling) => {
                        reach.with_siblings
                    }
                    Component::Combinator(_) => reach.ancestors,
                    _ => reach.own,
                });
            notes
                .style_steps
                .spend(
                    looked_at
                        .fold(rule.least_reach, usize::max)
                        .saturating_mul(4 + rule.bytes / 4),
                )
                .then_some(())?;
            if matches_selector(&rule.selector, 0, None, &element, &mut context) {
                let cost = rule
                    .declarations
                    .iter()
                    .map(|declaration| declaration.bytes)
                    .sum();
                notes.style_steps.spend(cost).then_some(())?;
                matching.push((rule.selector.specificity(), *index));
            }
        }
        matching.sort_unstable();
        Some(matching)
    }
}

fn selector(source: &str, notes: &mut Notes) -> Option<Selector<Simple>> {
    if source.len() > MAX_SELECTOR_BYTES {
        notes.report(Problem::StylesNotApplied);
        return None;
    }
    // The matcher knows no states, but every link is unvisited.
    let source = source
        .replace(":link", "[href]")
        .replace(":any-link", "[href]");
    let mut input = cssparser::Parser::new(&source);
    input.set_nested_block_limit(MAX_CSS_DEPTH);
    let parsed = input
        .parse_entirely(|input| Selector::parse(&scraper::selector::Parser, input))
        .ok();
    let is_harmless = match &parsed {
        Some(selector) => selector.iter_raw_match_order().all(is_cheap),
        None => {
            let lower = source.to_ascii_lowercase();
            let mut pseudo = lower.split(':').skip(1).peekable();
            let never_matches = |name: &str| {
                NEVER_MATCHING
                    .split('|')
                    .any(|never| name.starts_with(never))
            };
            !lower.contains(":not(") && (pseudo.peek().is_none() || pseudo.any(never_matches))
        }
    };
    if !is_harmless {
        notes.report(Problem::StylesNotApplied);
    }
    parsed.filter(|_| is_harmless)
}

/// Searches inside searches take exponential time.
fn is_cheap(component: &Component<Simple>) -> bool {
    match component {
        Component::Has(_) | Component::NthOf(_) | Component::Invalid(_) => false,
        Component::Is(list) | Component::Where(list) | Component::Negation(list) => {
            let mut inner = list.slice().iter().flat_map(Selector::iter_raw_match_order);
            inner.all(|component| !component.is_combinator() && is_cheap(component))
        }
        _ => true,
    }
}

/// `:nth-of-type` and its kin go through all siblings for each tag name.
fn counts_by_type(selector: &Selector<Simple>) -> bool {
    selector
        .iter_raw_match_order()
        .any(|component| match component {
            Component::Nth(nth) => nth.ty.is_of_type(),
            Component::Is(list) | Component::Where(list) | Component::Negation(list) => {
                list.slice().iter().any(counts_by_type)
            }
            _ => false,
        })
}

fn required_name(selector: &Selector<Simple>) -> String {
    let names = selector.iter().filter_map(|component| match component {
        Component::ID(name) | Component::Class(name) => Some((0, &name.0)),
        Component::LocalName(tag) => Some((1, &tag.lower_name.0)),
        _ => None,
    });
    names
        .min_by_key(|(rank, _)| *rank)
        .map(|(_, name)| name.to_string())
        .unwrap_or_default()
}
