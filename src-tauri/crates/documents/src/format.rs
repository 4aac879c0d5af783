//! Telling a file's format. Its content decides, because senders' programs often declare nothing
//! better than `application/octet-stream`.

use crate::limits::MAX_FILE_BYTES;
use crate::{Declared, Unreadable};
use office_oxide::DocumentFormat;
use office_oxide::cfb::CfbReader;
use std::io::Cursor;

/// The container of Office files from before 2007, and of every locked one.
const COMPOUND_FILE: &[u8] = b"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1";
const PICTURES: [&[u8]; 5] = [b"\xFF\xD8\xFF", b"\x89PNG", b"GIF8", b"II*\0", b"MM\0*"];

pub enum Format {
    Pdf,
    Zip,
    Legacy(DocumentFormat),
    /// Or nothing that is known.
    Text,
}

impl Format {
    pub fn of(bytes: &[u8], declared: &Declared) -> Result<Self, Unreadable> {
        // Viewers let a PDF begin anywhere in the first kilobyte. A text may only speak of one.
        let is_pdf = bytes.starts_with(b"%PDF-")
            || (!declared.media_type.starts_with("text/")
                && !declared.media_type.starts_with("message/")
                && bytes.windows(5).take(1024).any(|it| it == b"%PDF-"));
        match bytes {
            [] => Err(Unreadable::Empty),
            _ if bytes.len() > MAX_FILE_BYTES => Err(Unreadable::TooLarge),
            [b'P', b'K', 3, 4, ..] => Ok(Self::Zip),
            _ if bytes.starts_with(COMPOUND_FILE) => legacy(bytes).map(Self::Legacy),
            _ if is_pdf => Ok(Self::Pdf),
            _ if PICTURES.iter().any(|start| bytes.starts_with(start))
                || declared.media_type.starts_with("image/") =>
            {
                Err(Unreadable::OnlyPictures)
            }
            _ => Ok(Self::Text),
        }
    }
}

fn legacy(bytes: &[u8]) -> Result<DocumentFormat, Unreadable> {
    let file = CfbReader::new(Cursor::new(bytes)).map_err(|_| Unreadable::Damaged)?;
    let kinds = [
        ("EncryptedPackage", Err(Unreadable::Locked)),
        ("WordDocument", Ok(DocumentFormat::Doc)),
        ("PowerPoint Document", Ok(DocumentFormat::Ppt)),
        ("Workbook", Ok(DocumentFormat::Xls)),
        ("Book", Ok(DocumentFormat::Xls)),
    ];
    kinds
        .into_iter()
        .find(|(stream, _)| file.has_stream(stream))
        .map_or(Err(Unreadable::UnknownFormat), |(_, kind)| kind)
}
