//! The crate through its public functions.

mod drafts;
mod folding;
mod hidden;
mod layout;
mod limits;
mod properties;
mod reading;

use vestibule_mail::{Headers, Part, Readable, read_parts};
use vestibule_protocol::Mailbox;

fn mailbox(name: &str, address: &str) -> Mailbox {
    Mailbox {
        name: (!name.is_empty()).then(|| name.into()),
        address: address.into(),
    }
}

fn text_part(media_type: &str, text: &str) -> Part {
    Part {
        media_type: media_type.into(),
        size: text.len() as u64,
        text: Some(text.into()),
        ..Part::default()
    }
}

fn read_one(subject: &str, media_type: &str, text: &str) -> Readable {
    read_parts(
        Headers::from_pairs([("Subject", subject)]),
        &text_part(media_type, text),
    )
}

fn multipart(subtype: &str, boundary: &str, parts: &[&str]) -> String {
    let parts: String = parts
        .iter()
        .map(|part| format!("--{boundary}\r\n{part}\r\n"))
        .collect();
    format!(
        "Content-Type: multipart/{subtype}; boundary=\"{boundary}\"\r\n\r\n\
         {parts}--{boundary}--\r\n"
    )
}

#[track_caller]
fn assert_problem(message: &Readable, words: &str) {
    assert!(
        message
            .problems
            .iter()
            .any(|problem| problem.contains(words)),
        "{words:?} not in {:?}",
        message.problems
    );
}
