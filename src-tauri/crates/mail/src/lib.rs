//! Mail as the text that a person would see, and drafts as MIME. Nothing here does I/O, fails or
//! panics, and [`limits`] bounds the work for any input.

mod charsets;
mod compose;
mod differences;
mod fields;
mod fold;
mod headers;
mod html;
mod invisible;
mod invitation;
pub mod limits;
mod mime;
mod notes;
mod plain;
mod read;
mod recipient;

pub use compose::{
    MARKER_HEADER, Outgoing, compose, forward_subject, forwarded, quote, reply_subject, sign,
};
pub use differences::differences;
pub use fold::FOLD_MARK;
pub use headers::Headers;
pub use html::{html_to_text, text_or_html};
pub use invisible::{Visible, visible};
pub use invitation::calendar_to_text;
pub use mime::Part;
pub use read::{Readable, read, read_parts};
pub use recipient::parse_recipient;
