//! Files as the Markdown-like text that a person would see in them. Nothing here does I/O.
//!
//! The libraries below can be made to loop or to fill the memory, so a stranger's file is given to
//! [`convert`] only in a process of its own.

mod excel;
mod format;
mod legacy;
pub mod limits;
mod open_document;
mod package;
mod pdf;
mod plain;
mod sight;
mod slides;
mod text;
mod theme;
mod word;
mod xml;

pub use vestibule_protocol::files::{Declared, Document, Unreadable};

use format::Format;
use package::Package;
use text::Text;

pub fn convert(bytes: Vec<u8>, declared: &Declared) -> Result<Document, Unreadable> {
    let mut text = Text::default();
    match Format::of(&bytes, declared)? {
        Format::Pdf => pdf::read(bytes, &mut text)?,
        Format::Zip => read_package(&bytes, &mut text)?,
        Format::Legacy(kind) => {
            read_package(&legacy::modernize(bytes, kind, &mut text)?, &mut text)?
        }
        Format::Text => plain::read(&bytes, declared, &mut text)?,
    }
    text.finish()
}

fn read_package(bytes: &[u8], text: &mut Text) -> Result<(), Unreadable> {
    let package = Package::open(bytes)?;
    if package.has("content.xml") {
        open_document::read_package(&package, text)?;
    } else {
        let main = package.main_part()?;
        match &*main.root.name {
            "document" => word::read(&package, &main, text),
            "workbook" => excel::read(&package, &main, text),
            "presentation" => slides::read(&package, &main, text),
            _ => return Err(Unreadable::UnknownFormat),
        }
    }
    package.report_to(text);
    Ok(())
}
