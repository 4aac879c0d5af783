//! The zip archive of an Office file, and how its parts point to each other.

use crate::Unreadable;
use crate::limits::MAX_UNPACKED_BYTES;
use crate::text::{CUT, Text};
use crate::xml::{self, Element};
use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::io::{BufReader, Cursor, Read};
use zip::ZipArchive;

pub struct Package<'a> {
    archive: RefCell<ZipArchive<Cursor<&'a [u8]>>>,
    /// How many more bytes may be unpacked. The sizes that an archive declares can lie.
    room: Cell<u64>,
    is_whole: Cell<bool>,
}

pub struct Part {
    pub root: Element,
    folder: String,
    /// By id: the last word of the relationship's type, and its target.
    relations: HashMap<String, (String, String)>,
}

impl<'a> Package<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self, Unreadable> {
        let archive = ZipArchive::new(Cursor::new(bytes)).map_err(|_| Unreadable::Damaged)?;
        Ok(Self {
            archive: archive.into(),
            room: MAX_UNPACKED_BYTES.into(),
            is_whole: true.into(),
        })
    }

    pub fn has(&self, path: &str) -> bool {
        self.archive.borrow().index_for_name(path).is_some()
    }

    pub fn xml(&self, path: &str) -> Option<Element> {
        let mut archive = self.archive.borrow_mut();
        let mut source = BufReader::new(archive.by_name(path).ok()?.take(self.room.get()));
        let (root, is_whole) = xml::parse(&mut source);
        self.room.set(source.get_ref().limit());
        self.is_whole.set(self.is_whole.get() && is_whole);
        root
    }

    pub fn main_part(&self) -> Result<Part, Unreadable> {
        let package = self.with_relations(Element::default(), "");
        let path = package
            .target_of_kind("officeDocument")
            .ok_or(Unreadable::UnknownFormat)?;
        // Such as Excel's binary workbook.
        if !path.ends_with(".xml") {
            return Err(Unreadable::UnknownFormat);
        }
        self.follow(&package, path).ok_or(if self.room.get() == 0 {
            Unreadable::UnpacksTooLarge
        } else {
            Unreadable::Damaged
        })
    }

    /// The part of this kind that belongs to `from`, such as its `styles`.
    pub fn related(&self, from: &Part, kind: &str) -> Option<Part> {
        self.follow(from, from.target_of_kind(kind)?)
    }

    /// The part that an element of `from` points to.
    pub fn pointed_to(&self, from: &Part, element: &Element) -> Option<Part> {
        self.follow(from, from.target(element)?)
    }

    fn follow(&self, from: &Part, target: &str) -> Option<Part> {
        let start = if target.starts_with('/') {
            ""
        } else {
            &from.folder
        };
        let mut steps = Vec::new();
        for step in start.split('/').chain(target.split('/')) {
            match step {
                "" | "." => {}
                ".." => drop(steps.pop()),
                _ => steps.push(step),
            }
        }
        let path = steps.join("/");
        let root = self.xml(&path);
        self.is_whole.set(self.is_whole.get() && root.is_some());
        Some(self.with_relations(root?, &path))
    }

    fn with_relations(&self, root: Element, path: &str) -> Part {
        let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
        let listed = self
            .xml(format!("{folder}/_rels/{name}.rels").trim_start_matches('/'))
            .unwrap_or_default();
        let relations = listed.children().filter_map(|it| {
            let kind = it.get("Type")?.rsplit('/').next()?;
            Some((
                it.get("Id")?.to_owned(),
                (kind.to_owned(), it.get("Target")?.to_owned()),
            ))
        });
        Part {
            root,
            folder: folder.to_owned(),
            relations: relations.collect(),
        }
    }

    pub fn report_to(&self, text: &mut Text) {
        text.report_unless(self.is_whole.get(), CUT);
        text.unpacks_too_large = self.room.get() == 0;
    }
}

impl Part {
    /// Where an element of this part points to.
    pub fn target(&self, element: &Element) -> Option<&str> {
        self.relations
            .get(element.relation()?)
            .map(|(_, target)| target.as_str())
    }

    pub fn target_of_kind(&self, kind: &str) -> Option<&str> {
        self.relations
            .values()
            .find(|(own, _)| own == kind)
            .map(|(_, target)| target.as_str())
    }
}
