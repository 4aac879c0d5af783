//! What the body and its converter say to each other: a file, and its text or why it has none.

use crate::{Code, Problem};
use serde::{Deserialize, Serialize};

/// Gmail takes attachments of 25 MB.
pub const MAX_FILE_BYTES: usize = 32 * 1024 * 1024;
/// Bytes of text that are given. A note says that there was more.
pub const MAX_TEXT_BYTES: usize = 4 * 1024 * 1024;

/// What the sender says of a file.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Declared {
    pub name: String,
    /// With its parameters.
    pub media_type: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Document {
    /// Never empty.
    pub text: String,
    /// What was dropped because a person would not see it, such as "hidden sheets".
    pub hidden: Vec<String>,
    /// What could not be read, or cannot be relied on, in plain sentences.
    pub problems: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Unreadable {
    Empty,
    OnlyHidden,
    OnlyPictures,
    UnknownLetters,
    Locked,
    UnknownFormat,
    Damaged,
    TooLarge,
    UnpacksTooLarge,
}

impl From<Unreadable> for Problem {
    fn from(unreadable: Unreadable) -> Self {
        let too_large = format!(
            "The file is larger than {} MiB, which is the most that Vestibule reads.",
            MAX_FILE_BYTES >> 20
        );
        let (code, cause) = match unreadable {
            Unreadable::Empty => (Code::BadRequest, "The file has no text in it."),
            Unreadable::OnlyHidden => (
                Code::BadRequest,
                "All the text in the file is hidden from a person who opens it, so none is given.",
            ),
            Unreadable::OnlyPictures => (
                Code::BadRequest,
                "The file is a picture or a scan, with no text in it. Vestibule does not \
                 recognise text in pictures.",
            ),
            Unreadable::UnknownLetters => (
                Code::BadRequest,
                "The file's fonts do not say which letters they draw, so its text cannot be read.",
            ),
            Unreadable::Locked => (Code::BadRequest, "The file is locked with a password."),
            Unreadable::UnknownFormat => (
                Code::BadRequest,
                "Vestibule cannot read the file's format. It reads PDF, Word, Excel, PowerPoint, \
                 OpenDocument, CSV, HTML, plain text, invitations and messages.",
            ),
            Unreadable::Damaged => (Code::BadRequest, "The file is damaged or cut off."),
            Unreadable::TooLarge => (Code::TooLarge, &*too_large),
            Unreadable::UnpacksTooLarge => (
                Code::TooLarge,
                "The file unpacks to more than Vestibule reads.",
            ),
        };
        code.saying(format!(
            "{cause} Do not try again; the owner can open it themselves."
        ))
    }
}
