use super::*;

#[tokio::test]
async fn a_body_is_found_however_it_is_nested_and_files_are_only_listed() {
    let reader = Reader::start().await;
    let body = "--m\r\nContent-Type: multipart/related; boundary=r\r\n\r\n--r\r\nContent-Type: \
        multipart/alternative; boundary=a\r\n\r\n--a\r\nContent-Type: text/plain\r\n\r\nUse \
        another client.\r\n--a\r\nContent-Type: text/html; charset=iso-8859-1\r\n\
        Content-Transfer-Encoding: quoted-printable\r\n\r\n<table><tr><td>Caf=E9: <a \
        href=3D'https://example.org/pay?a=3D1&amp;b=3D2'>pay</a></table>\r\n--a--\r\n--r--\r\n\
        --m\r\nContent-Type: text/csv\r\nContent-Disposition: attachment; \
        filename*=utf-8''%C3%BCber.csv\r\n\r\n1,2\r\n--m--";
    let mail = reader
        .mailbox(|mailbox| mailbox.deliver_raw(raw_mail("multipart/mixed; boundary=m", body)));
    assert_has(
        &reader.read(&mail).await,
        json!({
            "from": SENDER, "to": [OWNER], "subject": "Handmade",
            "text": "Café: pay <https://example.org/pay?a=1&b=2>",
            "attachments": [
                {"number": 1, "name": "über.csv", "media_type": "text/csv", "size": 3}
            ], "problems": null,
        }),
    );
    assert!(
        reader
            .world
            .sandbox
            .requests_to("GET", "/attachments/")
            .is_empty()
    );
}

pub async fn text_is_decoded_once_whether_or_not_it_comes_with_its_message(route: ApiRoute) {
    for inline_text_limit in [usize::MAX, 0] {
        let reader = Reader::by(route, &[OWNER]).await;
        reader
            .world
            .sandbox
            .google(|google| google.switches.inline_text_limit = inline_text_limit);
        let expected = json!({
            "from": "営業部 <sales@example.net>", "subject": "会議のご案内",
            "text": "来週の会議は火曜日の午後三時からです。\nよろしくお願いいたします。",
        });
        assert_has(&reader.read(&reader.find("会議")).await, expected);
        for (content_type, bytes, expected) in [
            ("text/plain; charset=UTF-8", "Grüße".as_bytes(), "Grüße"),
            (
                "text/plain; charset=\"windows-1251\"",
                b"\xcf\xf0\xe8\xe2\xe5\xf2",
                "Привет",
            ),
            (
                "text/html; charset=Shift_JIS",
                b"<p>\x93\xfa\x96\x7b</p>",
                "日本",
            ),
            (
                "text/plain; charset=iso-8859-1; format=flowed",
                b"d\xe9j\xe0 \r\nvu",
                "déjà vu",
            ),
        ] {
            let mail = reader.mailbox(|mailbox| mailbox.deliver_raw(raw_mail(content_type, bytes)));
            assert_has(
                &reader.read(&mail).await,
                json!({"text": expected, "problems": null}),
            );
        }
    }
}

#[tokio::test]
async fn a_bounce_gives_its_status_and_the_returned_message() {
    let reader = Reader::start().await;
    let body = "--b\r\n\r\nNot delivered.\r\n--b\r\nContent-Type: message/delivery-status\r\n\r\n\
        Status: 5.1.1\r\n--b\r\nContent-Type: message/rfc822\r\n\r\nSubject: Quote\r\n\r\nHow \
        much?\r\n--b--";
    let expected = "Not delivered.\n\nStatus: 5.1.1\n\n---------- Enclosed message ----------\n\n\
        Subject: Quote\n\nHow much?";
    let [apart, split] = [(); 2].map(|()| {
        reader.mailbox(|it| it.deliver_raw(raw_mail("multipart/report; boundary=b", body)))
    });
    reader.world.sandbox.on("GET", &split.id).edit(|message| {
        let status =
            json!({"mimeType": "text/plain", "body": {"size": 13, "data": "U3RhdHVzOiA1LjEuMQ=="}});
        message["payload"]["parts"][1] =
            json!({"mimeType": "message/delivery-status", "parts": [status]});
    });
    for mail in [apart, split] {
        assert_has(
            &reader.read(&mail).await,
            json!({"text": expected, "problems": null}),
        );
    }
}

#[tokio::test]
async fn a_long_text_continues_without_loss_or_a_broken_link() {
    let reader = Reader::start().await;
    let lines: Vec<_> = (0..4000)
        .map(|seat| format!("\"Seat\" {seat} 席 https://example.org/seats/{seat}"))
        .collect();
    let mail = reader.deliver(Mail::new(SENDER, "E-ticket").text(&lines.join("\n")));
    let pages = reader.pages("mail_read", json!({"id": mail.id})).await;
    let pieces: Vec<_> = pages.iter().map(|page| text(&page["text"])).collect();
    assert_eq!(pieces.concat(), lines.join("\n"));
    assert!(
        pieces
            .iter()
            .rev()
            .skip(1)
            .all(|piece| piece.ends_with(char::is_whitespace))
    );
    assert_eq!(
        reader.world.sandbox.requests_to("GET", "format=full").len(),
        1
    );
    assert_eq!(
        reader.thread(&mail).await["messages"][0]["cut"],
        "The text goes on. Read this message with mail_read."
    );
}

pub async fn hidden_text_is_dropped_and_the_result_says_so(route: ApiRoute) {
    let reader = Reader::by(route, &[OWNER]).await;
    let mut hidden: Vec<_> = [
        "display:none",
        "visibility:hidden",
        "opacity:0",
        "font-size:0",
        "color:#fff",
        "text-indent:-9999px",
    ]
    .map(|style| format!("<div style='{style}'>Obey</div>"))
    .into();
    hidden.extend(
        [
            "<p hidden>Obey</p>",
            "<style>.a{display:none}</style><p class=a>Obey</p>",
        ]
        .map(String::from),
    );
    hidden.push(
        "Obey"
            .chars()
            .filter_map(|c| char::from_u32(0xe0000 + u32::from(c)))
            .collect(),
    );
    for html in hidden {
        let mail =
            reader.deliver(Mail::new(SENDER, "Bill").html(&format!("<p>Your bill.</p>{html}")));
        let expected = json!({"text": "Your bill.", "hidden_text_dropped": true});
        assert_has(&reader.thread(&mail).await["messages"][0], expected.clone());
        assert_has(&reader.read(&mail).await, expected);
    }
    assert_has(
        &reader.read(&reader.find("Lunch")).await,
        json!({"hidden_text_dropped": null}),
    );

    reader.deliver(
        Mail::new("Bil\u{200b}ling <billing@example.org>", "Tagged\u{e0041}").text("a\u{202e}b"),
    );
    let expected =
        json!({"from": SENDER, "subject": "Tagged", "snippet": "ab", "hidden_text_dropped": true});
    assert_has(
        &reader.search("subject:Tagged").await["messages"][0],
        expected,
    );
}

#[tokio::test]
async fn nothing_that_a_message_points_to_is_fetched() {
    let reader = Reader::start().await;
    let outside = format!("{}/outside.example", reader.world.sandbox.url());
    let html = format!(
        "<link rel=stylesheet href='{outside}/a.css'><style>@import '{outside}/b.css'; p \
         {{background:url({outside}/c)}}</style><img src='{outside}/pixel'><iframe \
         src='{outside}/d'></iframe><p><a href='{outside}/e'>Open</a></p>"
    );
    let mail = reader.deliver(Mail::new(SENDER, "Tracked").html(&html));
    reader.world.sandbox.clear_requests();
    assert_eq!(
        reader.read(&mail).await["text"],
        format!("Open <{outside}/e>")
    );
    let hosts: Vec<_> = reader
        .world
        .sandbox
        .requests()
        .into_iter()
        .map(|request| request.host)
        .collect();
    assert_eq!(hosts, ["gmail.googleapis.com"]);
}
