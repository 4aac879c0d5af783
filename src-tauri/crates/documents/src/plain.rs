//! Files that are text: HTML, invitations, messages, flat OpenDocument, and all else as it is.

use crate::text::Text;
use crate::{Declared, Unreadable, open_document, xml};
use encoding_rs::{Encoding, UTF_8};
use vestibule_protocol::list_mailboxes;

const MAX_HEADER_LINES: usize = 1000;

pub fn read(bytes: &[u8], declared: &Declared, text: &mut Text) -> Result<(), Unreadable> {
    let media_type = declared
        .media_type
        .parse()
        .unwrap_or(mime::APPLICATION_OCTET_STREAM);
    let charset = media_type
        .get_param(mime::CHARSET)
        .and_then(|label| Encoding::for_label(label.as_str().as_bytes()));
    let (source, _, is_garbled) = charset.unwrap_or(UTF_8).decode(bytes);

    let opening = source
        .trim_start()
        .chars()
        .take(2000)
        .collect::<String>()
        .to_lowercase();
    let name = declared.name.to_lowercase();
    let is = |essence: &str, endings: &[&str]| {
        media_type.essence_str() == essence || endings.iter().any(|it| name.ends_with(it))
    };
    let has_header = |name: &str| {
        let mut headers = source
            .trim_start()
            .lines()
            .take(MAX_HEADER_LINES)
            .take_while(|line| !line.is_empty());
        headers.any(|line| {
            line.get(..name.len())
                .is_some_and(|it| it.eq_ignore_ascii_case(name))
        })
    };
    if is("message/rfc822", &[".eml"]) || (has_header("from:") && has_header("mime-version:")) {
        message(bytes, text);
        return Ok(());
    }
    if source.contains('\0') || opening.starts_with("{\\rtf") {
        return Err(Unreadable::UnknownFormat);
    }
    let is_markup = |tag: &str| opening.starts_with('<') && opening.contains(tag);
    let may_be_fragment =
        !opening.starts_with("<?xml") && !is("text/markdown", &[".md", ".txt", ".xml"]);
    if opening.starts_with("begin:vcalendar") {
        text.block(&vestibule_mail::calendar_to_text(&source).ok_or(Unreadable::Damaged)?);
    } else if is_markup("<office:document ") {
        let (document, is_whole) = xml::parse(source.as_bytes());
        open_document::read(&document.ok_or(Unreadable::Damaged)?, None, text);
        text.report_unless(is_whole, crate::text::CUT);
    } else if is("text/html", &[".html", ".htm"])
        || is_markup("<html")
        || (may_be_fragment
            && ["<body", "<table", "<div", "<p>"]
                .into_iter()
                .any(is_markup))
    {
        let page = vestibule_mail::html_to_text(&source);
        text.hide_if(page.hidden_dropped, "hidden text");
        text.block(&page.text);
    } else {
        text.block(&source);
    }
    text.report_unless(
        !is_garbled,
        "Some characters could not be decoded and are shown as \u{fffd}.",
    );
    Ok(())
}

fn message(bytes: &[u8], text: &mut Text) {
    let message = vestibule_mail::read(bytes);
    let headers = &message.headers;
    let date = headers
        .date
        .and_then(|seconds| vestibule_protocol::Timestamp::from_second(seconds).ok());
    let attachments: Vec<_> = message
        .attachments
        .iter()
        .map(|it| it.name.as_str())
        .collect();
    let fields = [
        ("From", list_mailboxes(&headers.from)),
        ("To", list_mailboxes(&headers.to)),
        ("Cc", list_mailboxes(&headers.cc)),
        (
            "Date",
            date.map(|date| date.to_string()).unwrap_or_default(),
        ),
        ("Subject", headers.subject.clone()),
        ("Attachments", attachments.join(", ")),
    ];
    for (name, value) in fields.iter().filter(|(_, value)| !value.is_empty()) {
        text.line(&format!("{name}: {value}"));
    }
    text.block(&message.text);
    text.hide_if(message.hidden_dropped, "hidden text");
    message
        .problems
        .iter()
        .for_each(|problem| text.report(problem));
}
