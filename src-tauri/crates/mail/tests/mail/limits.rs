//! Tests run on 2 MiB stacks, as the body's blocking threads do.

use vestibule_mail::limits::*;
use vestibule_mail::read;

use crate::{assert_problem, multipart, read_one};

#[test]
fn mime_past_a_limit_gives_its_beginning() {
    let sections: String = (0..5000).map(|n| format!(";\r\n name*{n}=x")).collect();
    for (rest, problem) in [
        (
            "Content-Type: message/rfc822\r\n\r\n".repeat(50_000),
            "nested too deeply",
        ),
        (
            multipart("mixed", "c", &vec!["\r\nx"; 2 * MAX_PARTS]),
            "too many parts",
        ),
        (
            format!("Content-Type: image/png{sections}\r\n\r\n"),
            "headers are too long",
        ),
        (
            format!("X: {}\r\n\r\n", "x".repeat(MAX_HEADER_BYTES)),
            "headers are too long",
        ),
        (
            format!("\r\n{}", "x".repeat(MAX_TEXT_BYTES)),
            "text is too long",
        ),
    ] {
        let message = read(multipart("mixed", "b", &["\r\nfirst", &rest]).as_bytes());
        assert!(message.text.starts_with("first"));
        assert_problem(&message, problem);
    }
}

#[test]
fn html_past_a_limit_gives_its_beginning() {
    let attributes = |count| (0..count).map(|n| format!(" a{n}")).collect::<String>();
    let kinds: String = (0..20_000).map(|n| format!("<x{n}></x{n}>")).collect();
    let style_rules = "[a] ~ i{display:none}".repeat(5000);
    for (rest, problem) in [
        ("<div>".repeat(100_000), "too complex"),
        (
            format!("<pre>{}", "x\n".repeat(MAX_HTML_LINES)),
            "text is too long",
        ),
        (
            format!("<body{}>", attributes(100)).repeat(100),
            "too complex",
        ),
        (
            format!("<style>:nth-last-of-type(2){{top:0}}</style>{kinds}"),
            "hidden text may remain",
        ),
        ("<table><td>".repeat(100_000), "too complex"),
        (
            format!("<p{}>", attributes(2 * MAX_ATTRIBUTES)),
            "too complex",
        ),
        (
            format!("<p{}>", " a".repeat(2 * MAX_TAG_WORDS)),
            "too complex",
        ),
        (
            format!(
                "<p><a href='https://example.org/{}'>{}",
                "x".repeat(50_000),
                "<p>x".repeat(5000)
            ),
            "too complex",
        ),
        (
            format!("<style>{style_rules}</style>{}", "<i>x</i>".repeat(5000)),
            "hidden text may remain",
        ),
        (
            format!(
                "<style>{}p{{display:none}}</style>",
                "@media all{".repeat(50_000)
            ),
            "hidden text may remain",
        ),
        (
            format!("<p style='opacity:{}'>", "calc(".repeat(50_000)),
            "hidden text may remain",
        ),
    ] {
        let message = read_one("", "text/html", &format!("<p>first</p>{rest}"));
        assert!(message.text.starts_with("first") && message.text.len() < 10 * rest.len());
        assert_problem(&message, problem);
    }
}

#[test]
fn huge_spans_and_deep_quotes_keep_their_text() {
    let spans = "<table><td colspan=4000000000 rowspan=4000000000>a<td>b<tr><td>c</table>";
    let message = read_one(
        "",
        "text/html",
        &format!("{spans}{}deep", "<blockquote>".repeat(300)),
    );
    assert_eq!(message.text.replace(['|', '>', ' ', '\n'], ""), "abcdeep");
    assert_eq!(message.text.matches('>').count(), MAX_INDENT);
}

#[test]
fn a_message_with_25_mb_of_attachments_reads() {
    let size = 25_000_000;
    let file = format!(
        "Content-Type: application/zip; name=a.zip\r\n\r\n{}",
        "x".repeat(size)
    );
    let message = read(multipart("mixed", "b", &[&file, "\r\nhello"]).as_bytes());
    assert_eq!(
        (
            &*message.text,
            message.attachments[0].size,
            message.problems.len()
        ),
        ("hello", size as u64, 0)
    );
}
