use vestibule_mail::{Headers, Part, read, read_parts};

use crate::{assert_problem, mailbox, multipart, read_one, text_part};

const PLAIN: &str = "Content-Type: text/plain\r\n\r\nplain";
const HTML: &str = "Content-Type: text/html\r\n\r\n<p>rich</p>";
const IMAGE: &str =
    "Content-Type: image/png; name=logo.png\r\nContent-Transfer-Encoding: base64\r\n\r\nAAAA";

#[test]
fn nested_parts_give_the_html_and_every_inline_text() {
    let related = multipart("related", "b1r", &[HTML, IMAGE]);
    let alternative = multipart(
        "alternative",
        "b1",
        &[PLAIN, &related, "Content-Type: text/calendar\r\n\r\nBEGIN"],
    );
    let file = "Content-Disposition: attachment; filename*0*=utf-8''caf%C3%A9; filename*1=.txt\r\n\
        \r\nfile";
    let message = read(
        multipart(
            "mixed",
            "b",
            &[&alternative, file, "\r\nfooter, with --b in it"],
        )
        .as_bytes(),
    );
    assert_eq!(message.text, "rich\n\nfooter, with --b in it");
    let listed: Vec<_> = message
        .attachments
        .iter()
        .map(|file| (&*file.name, &*file.media_type, file.size))
        .collect();
    assert_eq!(
        listed,
        [
            ("logo.png", "image/png", 3),
            ("noname", "text/calendar", 5),
            ("café.txt", "text/plain", 4)
        ]
    );
    assert_eq!((message.problems.len(), message.hidden_dropped), (1, false));
    assert_problem(&message, "invitation could not be read");
}

#[test]
fn html_wins_in_any_order_and_even_when_it_was_not_fetched() {
    assert_eq!(
        read(multipart("alternative", "b", &[HTML, PLAIN]).as_bytes()).text,
        "rich"
    );
    let children = vec![
        text_part("text/plain", "unseen"),
        Part {
            text: None,
            ..text_part("text/html", "rich")
        },
    ];
    let root = Part {
        media_type: "multipart/alternative".into(),
        children,
        ..Part::default()
    };
    let message = read_parts(Headers::default(), &root);
    assert_eq!(message.text, "");
    assert_problem(&message, "not available");
}

#[test]
fn text_is_decoded_exactly_once() {
    let raw = "Content-Type: text/plain; charset=ISO-2022-JP\r\n\r\n\x1b$BF|K\\\x1b(B";
    assert_eq!(read(raw.as_bytes()).text, "日本");
    assert_eq!(
        read_one("", "text/plain; charset=ISO-2022-JP", "日本").text,
        "日本"
    );
    assert_eq!(
        read(b"Content-Type: text/plain; charset=Shift_JIS\r\n\r\n\x93\xfa\x96\x7b").text,
        "日本"
    );
    assert_eq!(
        read(b"Content-Type: text/plain; charset=iso-8859-1\r\n\r\n\x93caf\xe9\x94").text,
        "“café”"
    );
    assert_problem(&read(b"Subject: a\r\n\r\ncaf\xe9"), "could not be decoded");
}

#[test]
fn a_long_ticket_is_read_whole() {
    let rows: String = (0..5000)
        .map(|row| format!("<tr><td>Leg {row}<td>Seat {row}"))
        .collect();
    let message = read_one("", "text/html", &format!("<table>{rows}</table>"));
    assert_eq!(
        (message.text.lines().count(), message.text.lines().last()),
        (5000, Some("Leg 4999 | Seat 4999"))
    );
}

#[test]
fn enclosed_messages_are_shown_and_never_folded() {
    let inner = "From: billing@example.org\r\nSubject: Re: Bill\r\n\r\nPaid\r\n\r\n> old";
    let raw = multipart(
        "mixed",
        "b",
        &[
            PLAIN,
            &format!("Content-Type: message/rfc822\r\n\r\n{inner}"),
        ],
    );
    let message = read(format!("Subject: Re: Bill\r\n{raw}").as_bytes());
    let enclosed = "---------- Enclosed message ----------\n\nFrom: billing@example.org\nSubject: \
        Re: Bill\n\nPaid\n\n> old";
    assert_eq!(
        (message.text, message.folded),
        (format!("plain\n\n{enclosed}"), None)
    );
    assert_eq!(read_one("", "message/rfc822", inner).text, enclosed);
}

#[test]
fn delivery_reports_give_their_status() {
    let raw = multipart(
        "report",
        "b",
        &[
            PLAIN,
            "Content-Type: message/delivery-status\r\n\r\nStatus: 5.1.1",
        ],
    );
    assert_eq!(read(raw.as_bytes()).text, "plain\n\nStatus: 5.1.1");
}

#[test]
fn flowed_text_is_joined() {
    let raw = "Content-Type: text/plain; format=Flowed\r\n\r\none \r\ntwo\r\n> three \r\n> four \
        \r\n-- \r\nOwner";
    assert_eq!(
        read(raw.as_bytes()).text,
        "one two\n> three four\n--\nOwner"
    );
    assert_eq!(
        read_one("", "text/plain; format=flowed; delsp=yes", "example. \norg").text,
        "example.org"
    );
}

#[test]
fn damaged_messages_give_what_they_can() {
    let stray = "Content-Transfer-Encoding: quoted-printable\r\n\r\ncaf=C3=\r\n=A9 ?k=v&t=YQ== end";
    assert_eq!(read(stray.as_bytes()).text, "café ?k=v&t=YQ== end");
    let cut_off = "Content-Type: multipart/mixed; boundary=b\n\n--b\nContent-Transfer-Encoding: \
        base64\n\naGVsbG8h";
    for (raw, problem) in [
        (cut_off, "cut off"),
        (
            "Content-Type: multipart/mixed; boundary=b\n\nhello!",
            "damaged",
        ),
        ("Content-Transfer-Encoding: base64\n\naGVs*bG8h", "encoding"),
        ("hello!", "no headers"),
    ] {
        let message = read(raw.as_bytes());
        assert_eq!(message.text, "hello!");
        assert_problem(&message, problem);
    }
    assert_problem(
        &read(multipart("encrypted", "b", &[IMAGE]).as_bytes()),
        "encrypted",
    );
}

#[test]
fn headers_come_decoded_or_encoded_in_any_case() {
    let headers = Headers::from_pairs([
        ("FROM", "=?UTF-8?B?57WM55CG?= <billing@example.org>"),
        (
            "to",
            "Büro, Süd <office@example.org>, Team: owner@example.com;",
        ),
        ("Subject", "Grüße"),
        ("Date", "Thu, 1 Jan 1970 02:00:00 +0100"),
        ("Message-Id", "<c@example.org>"),
        ("References", "<a@example.org>\r\n <b@example.org>"),
    ]);
    let expected = Headers {
        from: vec![mailbox("経理", "billing@example.org")],
        to: vec![
            mailbox("Büro, Süd", "office@example.org"),
            mailbox("", "owner@example.com"),
        ],
        subject: "Grüße".into(),
        date: Some(3600),
        message_id: Some("c@example.org".into()),
        references: vec!["a@example.org".into(), "b@example.org".into()],
        ..Headers::default()
    };
    assert_eq!(headers, expected);
}

#[test]
fn addresses_without_brackets_or_commas_are_told_apart() {
    let headers = Headers::from_pairs([
        ("From", "The Office a@example.org"),
        ("To", "a@example.org b@example.org"),
    ]);
    assert_eq!(headers.from, [mailbox("The Office", "a@example.org")]);
    assert_eq!(
        headers.to,
        [mailbox("", "a@example.org"), mailbox("", "b@example.org")]
    );
}

#[test]
fn headers_cannot_be_forged_or_hide_text() {
    let headers = Headers::from_pairs([
        ("Subject", "a\u{e0041}\r\nReply-To: other@example.net"),
        ("From", "Bil\u{200b}ling <billing@exam\u{200b}ple.org>"),
    ]);
    assert_eq!(
        (&*headers.subject, &*headers.reply_to),
        ("a Reply-To: other@example.net", &[][..])
    );
    assert_eq!(
        headers.from,
        [mailbox("Billing", "billing@exam\u{fffd}ple.org")]
    );
    assert!(read_parts(headers, &Part::default()).hidden_dropped);
    assert_eq!(
        read(b"Subject: a\r\nFr om: other@example.net\r\n\r\n")
            .headers
            .from,
        []
    );
}

#[test]
fn a_character_set_is_known_by_each_of_its_labels() {
    for (labels, bytes, text) in [
        (
            &["cp949", "MS949", "x-windows-949", "ks_c_5601-1987"][..],
            &b"\xc7\xd1\x8c\x63"[..],
            "한똠",
        ),
        (
            &["cp932", "x-sjis", "windows-31j"],
            b"\x93\xfa\x96\x7b",
            "日本",
        ),
        (&["cp936", "x-gbk"], b"\xd6\xd0", "中"),
        (&["cp1251", "x-cp1251"], b"\xe4\xe0", "да"),
    ] {
        let escaped = |sign| {
            bytes
                .iter()
                .map(|byte| format!("{sign}{byte:02X}"))
                .collect::<String>()
        };
        for label in labels {
            let word = format!("=?{label}?Q?{}?=", escaped('='));
            let head = format!(
                "From: {word} <a@example.org>\r\nSubject: {word}\r\nContent-Type: text/plain; \
                 charset={label}\r\n\r\n"
            );
            let message = read(&[head.as_bytes(), bytes].concat());
            let name = message.headers.from[0].name.as_deref().unwrap();
            assert_eq!(
                [&*message.text, &*message.headers.subject, name],
                [text; 3],
                "{label}"
            );
            let file = format!(
                "Content-Disposition: attachment; filename*={label}''{}\r\n\r\nx",
                escaped('%')
            );
            assert_eq!(
                read(multipart("mixed", "b", &[PLAIN, &file]).as_bytes()).attachments[0].name,
                text,
                "{label}"
            );
        }
    }
    assert_eq!(
        read(b"Subject: a*=cp949' =?cp949?\r\n\r\nx")
            .headers
            .subject,
        "a*=cp949' =?cp949?"
    );
}
