use vestibule_mail::{
    MARKER_HEADER, Outgoing, compose, differences, parse_recipient, quote, read, reply_subject,
};

use crate::{mailbox, multipart};

pub fn draft() -> Outgoing {
    Outgoing {
        from: mailbox("Owner", "owner@example.com"),
        to: vec![mailbox("Billing", "billing@example.org")],
        cc: vec![mailbox("", "office@example.org")],
        subject: "Re: Bill".into(),
        text: "Paid".into(),
        in_reply_to: Some("b@example.org".into()),
        references: vec!["a@example.org".into(), "b@example.org".into()],
        ..Outgoing::default()
    }
}

fn composed(draft: &Outgoing) -> String {
    String::from_utf8(compose(draft, "m4rk")).unwrap()
}

#[test]
fn any_script_survives_and_the_html_twin_shows_the_same_text() {
    for words in [
        "経理部 — Büro, \"Süd\" 🙂".repeat(6),
        "=?utf-8?B?YQ==?= b".into(),
    ] {
        let text = format!("{words}\n\n  a   <b> &amp;\n{}end", "long ".repeat(400));
        let draft = Outgoing {
            cc: vec![mailbox(&words, "office@example.org")],
            subject: words,
            text,
            ..draft()
        };
        let raw = composed(&draft);
        assert!(raw.is_ascii() && raw.lines().all(|line| line.len() < 998));
        let stored = read(raw.as_bytes());
        assert_eq!(
            (stored.headers.cc, stored.headers.subject, stored.text),
            (draft.cc, draft.subject, draft.text)
        );
    }
}

#[test]
fn the_marker_is_in_two_headers_only() {
    let raw = composed(&draft());
    let marked: Vec<_> = raw.lines().filter(|line| line.contains("m4rk")).collect();
    assert_eq!(
        marked,
        [
            "Message-ID: <m4rk@vestibule.invalid>",
            &format!("{MARKER_HEADER}: m4rk")
        ]
    );
}

#[test]
fn no_field_can_add_a_header() {
    let hostile = || "a>\r\nBcc: <other@example.net".to_owned();
    let person = || mailbox(&hostile(), &hostile());
    let (in_reply_to, references) = (Some(hostile()), vec![hostile()]);
    let draft = Outgoing {
        from: person(),
        to: vec![person()],
        subject: hostile(),
        in_reply_to,
        references,
        ..draft()
    };
    let raw = String::from_utf8(compose(&draft, &hostile())).unwrap();
    assert!(!raw.lines().any(|line| line.starts_with("Bcc")), "{raw}");
}

#[test]
fn each_change_is_named() {
    let raw = composed(&draft());
    for (from, to, expected) in [
        ("owner@example.com", "other@example.com", &["from"][..]),
        ("billing@", "other@", &["to"]),
        ("\"Billing\"", "\"Other\"", &["to"]),
        ("Cc:", "Bcc:", &["cc", "bcc"]),
        ("Subject:", "To: billing@example.org\r\nSubject:", &["to"]),
        ("Subject:", "Subject: Re: Bill\r\nSubject:", &["subject"]),
        ("Re: Bill", "Re: Bill\u{200b}", &["subject"]),
        ("\nPaid", "\nUnpaid", &["body"]),
        (">Paid", ">Unpaid", &["html"]),
        ("multipart/alternative", "multipart/mixed", &["body"]),
        ("text/html", "image/png", &["html", "attachments"]),
        ("<a@example.org>", "", &["reply headers"]),
        (
            "Subject:",
            "Reply-To: other@example.net\r\nSubject:",
            &["reply headers"],
        ),
    ] {
        assert_eq!(
            differences(&draft(), raw.replace(from, to).as_bytes()),
            expected,
            "{from} to {to}"
        );
    }
    assert!(differences(&draft(), b"").contains(&"body"));
}

#[test]
fn a_provider_may_encode_it_afresh() {
    let head = "Received: by example.com\nMessage-Id: <new@example.com>\nFrom: Other Name \
        <Owner@example.com>\nto: =?utf-8?q?Billing?= <billing@example.org>\nCC: \
        office@example.org\nSubject: =?utf-8?q?Re:_Bill?=\nIn-Reply-To: <b@example.org>\n\
        References: <a@example.org>\n <b@example.org>\n";
    let parts = [
        "Content-Transfer-Encoding: base64\n\nUGFpZA0K",
        "Content-Type: text/html\n\n<div dir=\"auto\">Paid</div>\n",
    ];
    let stored = format!("{head}{}", multipart("alternative", "b", &parts));
    assert_eq!(differences(&draft(), stored.as_bytes()), [""; 0]);
}

#[test]
fn a_long_chain_of_references_keeps_its_first_and_newest() {
    let draft = Outgoing {
        references: (0..5000).map(|n| format!("{n}@example.org")).collect(),
        ..draft()
    };
    let raw = compose(&draft, "m4rk");
    let references = read(&raw).headers.references;
    assert_eq!(
        [&references[0], &references[1], &references[49]],
        ["0@example.org", "4951@example.org", "4999@example.org"]
    );
    assert_eq!(differences(&draft, &raw), [""; 0]);
}

#[test]
fn a_recipient_is_exactly_one_mailbox() {
    assert_eq!(
        parse_recipient(" a+b@example.org "),
        Some(mailbox("", "a+b@example.org"))
    );
    assert_eq!(
        parse_recipient("経理 <a@example.org>"),
        Some(mailbox("経理", "a@example.org"))
    );
    assert_eq!(
        parse_recipient(r#""Office, \"S\"" <a@example.org>"#),
        Some(mailbox("Office, \"S\"", "a@example.org"))
    );
    let refused = "|a|a@|a@example|a@@example.org|a b@example.org|a..b@example.org|a@-example.org|\
        a@example.org\n|a@example.org, b@example.org|a@example.org <b@example.org>|A \
        <a@example.org>, B <b@example.org>|Team: a@example.org;|A <a@example.org> b|A\u{202e} \
        <a@example.org>|a@exam\u{200b}ple.org|\"A <a@example.org>";
    for text in refused.split('|') {
        assert_eq!(parse_recipient(text), None, "{text:?}");
    }
}

#[test]
fn replies_get_one_prefix_and_a_quote() {
    assert_eq!(
        ["Bill", "RE: Bill", "日本", ""].map(reply_subject),
        ["Re: Bill", "RE: Bill", "Re: 日本", "Re:"]
    );
    let quoted = quote(
        "a\r\n\r\n> b\r\n",
        &mailbox("Billing", "billing@example.org"),
        "3 May 2026",
    );
    assert_eq!(
        quoted,
        "On 3 May 2026, Billing <billing@example.org> wrote:\n> a\n>\n> > b"
    );
}

#[test]
fn a_hundred_of_the_longest_recipients_are_read_back() {
    let longest = format!("{} <{}@example.org>", "🙂".repeat(50), "a".repeat(242));
    let draft = Outgoing {
        to: vec![parse_recipient(&longest).unwrap(); 100],
        ..draft()
    };
    assert_eq!(differences(&draft, &compose(&draft, "m4rk")), [""; 0]);
    assert_eq!(parse_recipient(&format!("a{longest}")), None);
}
