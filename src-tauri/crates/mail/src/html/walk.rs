//! One pass over the document, without recursion, that writes what shows into an outline.

use ego_tree::iter::Edge;
use scraper::node::Element;
use scraper::{ElementRef, Html};

use super::cascade::{Cascade, Reach};
use super::display::Display;
use super::links::{self, bare, target};
use super::lists::Counter;
use super::outline::{BLANK_LINE, Container, KEPT_SPACE, NEW_LINE, Outline};
use super::style::{Spaces, Style};
use super::table::Table;
use crate::notes::Notes;

pub(super) fn outline(document: &Html, notes: &mut Notes) -> Outline {
    let mut walk = Walk {
        cascade: Cascade::of(document, notes),
        outline: Outline::new(notes),
        notes,
        open: Vec::new(),
        tables: Vec::new(),
        lists: Vec::new(),
        base: links::base(document),
        label: String::new(),
        last_target: String::new(),
        words_at_last_link: 0,
        words: 0,
        images: 0,
        is_striking: false,
    };
    for edge in document.tree.root().traverse() {
        match edge {
            Edge::Open(node) => match (ElementRef::wrap(node), node.value().as_text()) {
                (Some(element), _) => walk.enter(element),
                (_, Some(text)) => walk.text(text),
                _ => {}
            },
            Edge::Close(node) if node.value().is_element() => walk.leave(),
            Edge::Close(_) => {}
        }
    }
    walk.strike(false);
    walk.outline
}

struct Walk<'a> {
    cascade: Cascade,
    notes: &'a mut Notes,
    outline: Outline,
    open: Vec<Open<'a>>,
    tables: Vec<Table>,
    lists: Vec<Counter>,
    base: Option<url::Url>,
    /// The words since the last link began.
    label: String,
    last_target: String,
    words_at_last_link: usize,
    words: usize,
    images: usize,
    is_striking: bool,
}

struct Open<'a> {
    element: &'a Element,
    style: Style,
    reach: Reach,
    children_reach: usize,
    is_container: bool,
    /// The counts when the element began.
    pieces: usize,
    words: usize,
    images: usize,
}

impl<'a> Walk<'a> {
    fn enter(&mut self, node: ElementRef<'a>) {
        let element = node.value();
        let (parent, reach) = match self.open.last_mut() {
            Some(parent) => (
                parent.style,
                parent.reach.child(node, &mut parent.children_reach),
            ),
            None => (Style::PAGE, Reach::default().child(node, &mut 0)),
        };
        let style = if parent.takes_room() {
            self.cascade.style(node, &parent, reach, self.notes)
        } else {
            parent
        };
        let (pieces, words, images) = (self.outline.pieces.len(), self.words, self.images);
        let mut open = Open {
            element,
            style,
            reach,
            children_reach: 0,
            is_container: false,
            pieces,
            words,
            images,
        };
        if style.takes_room() {
            self.edge(&open);
            open.is_container = self
                .container(node, &style)
                .is_some_and(|container| self.outline.open(container));
        }
        self.open.push(open);
        match element.name() {
            "img" => self.image(element, &style),
            _ if !style.takes_room() => {}
            "br" => self.outline.line_break(),
            "table" => self.tables.push(Table::new(element)),
            "a" => self.label.clear(),
            // Without the mark, ten squared would read as a hundred and two.
            "sup" if style.shows_text() && starts_with_digit(node) => self.outline.word("^"),
            "input"
                if matches!(
                    element.attr("type"),
                    None | Some("text" | "submit" | "button")
                ) =>
            {
                self.text(element.attr("value").unwrap_or_default());
            }
            _ => {}
        }
    }

    fn leave(&mut self) {
        let Some(open) = self.open.pop().filter(|open| open.style.takes_room()) else {
            return;
        };
        self.edge(&open);
        match (open.element.name(), self.tables.last_mut()) {
            ("a", _) => self.link(&open),
            ("table", _) => drop(self.tables.pop()),
            ("ul" | "menu" | "ol", _) => drop(self.lists.pop()),
            ("tr", Some(table)) => table.end_row(&mut self.outline),
            ("td" | "th", Some(table)) if open.style.display == Display::Cell => {
                let is_spacer = open.style.has_width || self.images > open.images;
                table.add_cell(
                    open.element,
                    open.pieces..self.outline.pieces.len(),
                    is_spacer,
                );
            }
            _ => {}
        }
        if open.is_container {
            self.outline.close();
        }
    }

    /// What parts an element from its neighbours.
    fn edge(&mut self, open: &Open) {
        let is_paragraph = matches!(
            open.element.name(),
            "p" | "pre" | "blockquote" | "h1" | "h2" | "h3" | "h4" | "h5" | "h6" | "hr"
        );
        match open.style.display {
            Display::None | Display::Inline => {}
            Display::InlineBlock if open.element.name() == "img" => {}
            Display::InlineBlock => self.outline.space(),
            _ if is_paragraph && !open.style.has_no_gap_below => self.outline.gap(BLANK_LINE),
            _ => self.outline.gap(NEW_LINE),
        }
    }

    fn text(&mut self, source: &str) {
        let Some(&Open { style, element, .. }) = self.open.last() else {
            return;
        };
        if !style.shows_text() {
            let is_code = matches!(element.name(), "style" | "script");
            self.notes.hidden_dropped |= !is_code && has_content(source);
            if style.takes_room() && source.contains(char::is_whitespace) {
                self.outline.space();
            }
            return;
        }
        let text = self.notes.visible(source);
        if style.spaces == Spaces::Collapsed {
            return self.words(&text, &style);
        }
        for (index, line) in text.split('\n').enumerate() {
            if index > 0 {
                self.outline.line_break();
            }
            match style.spaces {
                Spaces::Kept => {
                    self.words(&line.replace('\t', "    ").replace(' ', "\u{a0}"), &style)
                }
                _ => self.words(line, &style),
            }
        }
    }

    fn words(&mut self, text: &str, style: &Style) {
        if style.spaces != Spaces::Kept && text.trim().is_empty() {
            // A no-break space alone is how editors write an empty line, or a space between two
            // elements.
            if !text.is_empty() {
                let in_cell = self
                    .open
                    .last()
                    .is_some_and(|open| open.style.display == Display::Cell);
                self.outline.blank(text.contains(KEPT_SPACE) && !in_cell);
            }
            return;
        }
        for (index, word) in text.split([' ', '\t', '\n']).enumerate() {
            if index > 0 {
                self.outline.space();
            }
            if !word.is_empty() {
                self.strike(style.is_struck);
                self.outline.word(word);
                self.label.push_str(word);
                self.words += 1;
            }
        }
    }

    /// Struck text stands between `~~` marks, or an old price would read like the new one.
    fn strike(&mut self, is_struck: bool) {
        match (
            std::mem::replace(&mut self.is_striking, is_struck),
            is_struck,
        ) {
            (false, true) => self.outline.word("~~"),
            (true, false) => self.outline.append("~~"),
            _ => {}
        }
    }

    fn image(&mut self, element: &Element, style: &Style) {
        let alt = self
            .notes
            .visible_line(element.attr("alt").unwrap_or_default());
        if !style.shows_image() {
            self.notes.hidden_dropped |= !alt.is_empty();
            return;
        }
        // Mail draws emoji as images.
        let is_emoji = (1..=8).contains(&alt.chars().count())
            && !alt.contains(|c: char| c.is_ascii() || c.is_alphanumeric());
        if !is_emoji && !self.notes.names_images {
            return;
        }
        self.images += 1;
        if !alt.is_empty() {
            self.words(
                &if is_emoji {
                    alt
                } else {
                    format!(" [image: {alt}] ")
                },
                style,
            );
        }
    }

    fn link(&mut self, open: &Open) {
        let has_words = self.words > open.words;
        let href = open
            .element
            .attr("href")
            .map(|href| self.notes.visible(href));
        let Some(target) = href.and_then(|href| target(&href, self.base.as_ref())) else {
            return;
        };
        if !has_words && self.images == open.images {
            return;
        }
        // A picture and the title beside it often lead to the same place.
        let is_repeat = target == self.last_target && open.words == self.words_at_last_link;
        if !is_repeat && bare(&self.label) != bare(&target) {
            if !has_words {
                self.words(" [image] ", &open.style);
            }
            self.outline.append(&format!(" <{target}>"));
        }
        (self.last_target, self.words_at_last_link) = (target, self.words);
    }

    fn container(&mut self, node: ElementRef, style: &Style) -> Option<Container> {
        let element = node.value();
        match element.name() {
            "ul" | "menu" | "ol" => {
                self.lists.push(Counter::of(node));
                Some(Container::List)
            }
            "li" if style.display == Display::ListItem => {
                self.outline.marks.push(
                    style
                        .numbering
                        .mark(self.lists.last_mut()?.number_of(element)),
                );
                Some(Container::Item(self.outline.marks.len() - 1))
            }
            "blockquote" if !is_indent(element) => Some(Container::Quote),
            // Yahoo marks its quote only by this class.
            "div"
                if element
                    .classes()
                    .any(|class| class.ends_with("yahoo_quoted")) =>
            {
                Some(Container::Quote)
            }
            _ => None,
        }
    }
}

/// Editors indent the writer's own text with a `blockquote` that has no bar.
fn is_indent(blockquote: &Element) -> bool {
    let style = blockquote
        .attr("style")
        .unwrap_or_default()
        .replace(' ', "");
    blockquote.attr("type").is_none()
        && style.contains("border:none")
        && !style.contains("border-left")
}

fn starts_with_digit(node: ElementRef) -> bool {
    let text = node.first_child().and_then(|child| child.value().as_text());
    text.is_some_and(|text| text.starts_with(|c: char| c.is_ascii_digit()))
}

/// Spacer cells hold a no-break space or a dot.
fn has_content(text: &str) -> bool {
    text.contains(|c: char| !c.is_whitespace() && c != '.')
}
