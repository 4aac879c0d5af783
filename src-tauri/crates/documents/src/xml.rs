//! An XML part as a tree. Names go without their prefixes, so that Office's strict and usual
//! namespaces read alike. A part that is damaged or too large gives its beginning.

use crate::limits::{MAX_XML_DEPTH, MAX_XML_NODES};
use quick_xml::escape::resolve_predefined_entity;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};
use std::io::BufRead;
use std::str::FromStr;

#[derive(Default)]
pub struct Element {
    pub name: Box<str>,
    /// With their prefixes.
    attributes: Box<[(Box<str>, Box<str>)]>,
    pub content: Vec<Node>,
}

pub enum Node {
    Element(Element),
    Text(String),
}

/// The root, and whether all of it was read.
pub fn parse(source: impl BufRead) -> (Option<Element>, bool) {
    let (mut reader, mut buffer, mut open, mut nodes) = (
        Reader::from_reader(source),
        Vec::new(),
        vec![Element::default()],
        0,
    );
    let is_whole = loop {
        buffer.clear();
        match reader.read_event_into(&mut buffer) {
            _ if nodes > MAX_XML_NODES || open.len() > MAX_XML_DEPTH => break false,
            Ok(Event::Start(start)) => open.push(Element::of(&start, &mut nodes)),
            Ok(Event::Empty(start)) => {
                open.push(Element::of(&start, &mut nodes));
                close(&mut open);
            }
            Ok(Event::End(_)) => close(&mut open),
            Ok(Event::Text(text)) => add_text(&mut open, &text.xml10_content(), &mut nodes),
            Ok(Event::CData(text)) => add_text(&mut open, &text.xml10_content(), &mut nodes),
            Ok(Event::GeneralRef(reference)) => {
                let letter = reference
                    .resolve_char_ref()
                    .ok()
                    .flatten()
                    .map(String::from);
                let text = letter
                    .as_deref()
                    .or(resolve_predefined_entity(&reference.xml10_content()));
                add_text(&mut open, text.unwrap_or_default(), &mut nodes);
            }
            Ok(Event::Eof) => break open.len() == 1,
            Ok(_) => {}
            Err(_) => break false,
        }
    };
    while open.len() > 1 {
        close(&mut open);
    }
    let root = open
        .into_iter()
        .flat_map(|document| document.content)
        .find_map(|node| match node {
            Node::Element(root) => Some(root),
            Node::Text(_) => None,
        });
    (root, is_whole)
}

fn close(open: &mut Vec<Element>) {
    if open.len() > 1
        && let (Some(mut closed), Some(parent)) = (open.pop(), open.last_mut())
    {
        closed.content.shrink_to_fit();
        parent.content.push(Node::Element(closed));
    }
}

fn add_text(open: &mut [Element], text: &str, nodes: &mut usize) {
    let Some(parent) = open.last_mut() else {
        return;
    };
    match parent.content.last_mut() {
        Some(Node::Text(before)) => before.push_str(text),
        _ => {
            *nodes += 1;
            parent.content.push(Node::Text(text.to_owned()));
        }
    }
}

impl Element {
    fn of(start: &BytesStart, nodes: &mut usize) -> Self {
        let mut attributes = start.attributes();
        // The check for repeated names takes quadratic time.
        let attributes = attributes
            .with_checks(false)
            .map_while(Result::ok)
            .filter_map(|attribute| {
                Some((
                    attribute.key.0.into(),
                    attribute
                        .normalized_value(XmlVersion::Implicit1_0)
                        .ok()?
                        .into(),
                ))
            });
        let attributes: Box<[_]> = attributes.collect();
        *nodes += 1 + attributes.len();
        Self {
            name: without_prefix(start.name().0).into(),
            attributes,
            content: Vec::new(),
        }
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.attributes
            .iter()
            .find(|(own, _)| without_prefix(own) == name)
            .map(|(_, value)| &**value)
    }

    pub fn number<T: FromStr>(&self, name: &str) -> Option<T> {
        self.get(name)?.trim().parse().ok()
    }

    pub fn flag(&self, name: &str) -> Option<bool> {
        self.get(name)
            .map(|value| !matches!(value, "0" | "false" | "off"))
    }

    /// The id of the relationship by which it points to another part or a web page.
    pub fn relation(&self) -> Option<&str> {
        self.attributes
            .iter()
            .find(|(name, _)| name.ends_with(":id"))
            .map(|(_, value)| &**value)
    }

    pub fn children(&self) -> impl Iterator<Item = &Self> {
        self.content.iter().filter_map(|node| match node {
            Node::Element(element) => Some(element),
            Node::Text(_) => None,
        })
    }

    pub fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Self> {
        self.children().filter(move |child| *child.name == *name)
    }

    /// The first element at a path such as `pPr/shd`.
    pub fn at(&self, path: &str) -> Option<&Self> {
        path.split('/').try_fold(self, |parent, name| {
            parent.children().find(|child| *child.name == *name)
        })
    }

    /// The children of the element at `path`.
    pub fn under(&self, path: &str) -> impl Iterator<Item = &Self> + use<'_> {
        self.at(path).into_iter().flat_map(Self::children)
    }

    /// The `val` of the element at `path`, which is how Office gives most settings.
    pub fn value(&self, path: &str) -> Option<&str> {
        self.at(path)?.get("val")
    }

    /// All below it, in the order of the file.
    pub fn descendants(&self) -> impl Iterator<Item = &Self> {
        let mut open = vec![self.children()];
        std::iter::from_fn(move || {
            loop {
                match open.last_mut()?.next() {
                    Some(next) => {
                        open.push(next.children());
                        return Some(next);
                    }
                    None => drop(open.pop()),
                }
            }
        })
    }

    pub fn find(&self, name: &str) -> Option<&Self> {
        self.descendants().find(|element| *element.name == *name)
    }

    /// Its own text, without that of its children.
    pub fn text(&self) -> &str {
        match self.content.first() {
            Some(Node::Text(text)) => text,
            _ => "",
        }
    }
}

fn without_prefix(name: &str) -> &str {
    name.rsplit(':').next().unwrap_or(name)
}
