//! Mail that is enormous, broken or made to be slow.

use super::*;

#[tokio::test]
async fn a_message_with_25_mb_of_attachments_reads() {
    let reader = Reader::start().await;
    let file = "--b\r\nContent-Type: application/zip; name=scans.zip\r\n\r\n";
    let body = format!(
        "--b\r\n\r\nThe scans.\r\n{file}{}\r\n--b--",
        "x".repeat(25_000_000)
    );
    let mail = reader
        .mailbox(|mailbox| mailbox.deliver_raw(raw_mail("multipart/mixed; boundary=b", body)));
    let attachments = json!([{"number": 1, "name": "scans.zip", "media_type": "application/zip",
        "size": 25_000_000}]);
    assert_has(
        &reader.read(&mail).await,
        json!({"text": "The scans.", "attachments": attachments}),
    );
}

#[tokio::test]
async fn an_enormous_text_gives_its_beginning_and_says_so() {
    let reader = Reader::start().await;
    let body = format!(
        "The log:\r\n{}",
        format!("{}\r\n", "x".repeat(998)).repeat(4500)
    );
    let mail = reader.mailbox(|mailbox| mailbox.deliver_raw(raw_mail("text/plain", body)));
    let message = reader.read(&mail).await;
    assert!(text(&message["text"]).starts_with("The log:\nxxx"));
    assert_has(
        &message,
        json!({"more": true, "problems": ["The text is too long; only its beginning was read."]}),
    );
}

#[tokio::test]
async fn huge_headers_crowd_out_neither_the_text_nor_other_rows() {
    let reader = Reader::start().await;
    let long = "\\\"".repeat(400);
    let people = |count| {
        (0..count)
            .map(|n| format!("\"{long}\" <r{n}@example.org>"))
            .collect::<Vec<_>>()
            .join(",\r\n ")
    };
    let lists = ["From", "To", "Cc", "Bcc", "Reply-To"]
        .map(|name| format!("{name}: {}\r\n", people(20)))
        .concat();
    let file = format!("--b\r\nContent-Type: image/png; name=\"{long}\"\r\n\r\nx\r\n");
    let raw = format!(
        "{lists}Subject: Crowded {long}\r\nContent-Type: multipart/mixed; boundary=b\r\n\r\n--b\r\n\
         \r\n{}\r\n{}--b--",
        long.repeat(50),
        file.repeat(100),
    );
    let first = reader.mailbox(|mailbox| mailbox.deliver_raw(raw.clone()));
    for _ in 0..11 {
        reader.mailbox(|mailbox| {
            mailbox.store(raw.clone().into(), Some(&first.thread), &["INBOX"], 0)
        });
    }
    let message = reader.read(&first).await;
    assert!(text(&message["text"]).len() > 2000);
    assert!(text(message["attachments"].as_array().unwrap().last().unwrap()).ends_with(" more"));
    for (tool, arguments) in [
        (
            "mail_search",
            json!({"query": "subject:Crowded", "limit": 50}),
        ),
        ("mail_thread", json!({"id": first.thread})),
    ] {
        assert_eq!(
            column_of_pages(&reader.pages(tool, arguments).await, "messages", "id").len(),
            12
        );
    }
}

pub async fn broken_messages_fail_neither_their_thread_nor_a_search(route: ApiRoute) {
    let reader = Reader::by(route, &[OWNER]).await;
    reader.mailbox(Mailbox::clear);
    let sound = reader.deliver(Mail::new(SENDER, "Plans").text("All is well."));
    let nested: String = (0..40)
        .map(|n| {
            format!(
                "--{n}\r\nContent-Type: multipart/mixed; boundary={}\r\n\r\n",
                n + 1
            )
        })
        .collect();
    for raw in [
        Vec::new(),
        (0..=255).collect(),
        raw_mail(
            "multipart/mixed; boundary=b",
            "--b\r\nContent-Transfer-Encoding: base64\r\n\r\nSGVsb!!",
        ),
        raw_mail("text/plain; charset=unheard-of", b"caf\xe9"),
        raw_mail("multipart/mixed; boundary=0", nested),
        raw_mail("text/html", format!("<p>Start</p>{}", "<div>".repeat(5000))),
    ] {
        reader.mailbox(|mailbox| mailbox.store(raw, Some(&sound.thread), &["INBOX"], 0));
    }
    assert_eq!(
        column(&reader.search("in:inbox").await["messages"], "id").len(),
        7
    );
    let messages = &reader.thread(&sound).await["messages"];
    assert_eq!(
        [5, 6].map(|at| text(&messages[at]["text"])),
        ["Start", "All is well."]
    );
    assert!(text(&messages[5]["problems"][0]).contains("too complex"));
}

#[tokio::test]
async fn an_answer_that_cannot_be_read_costs_only_its_own_message() {
    let reader = Reader::start().await;
    let mail = |words, hours| Mail::new(SENDER, "Plans").text(words).hours_ago(hours);
    let deep = reader.deliver(mail("Deep.", 4));
    let [garbled, failing] =
        [3, 2].map(|hours| reader.deliver(mail("Lost.", hours).answering(&deep)));
    reader.deliver(mail("All is well.", 1).answering(&deep));

    let sandbox = &reader.world.sandbox;
    let too_deep = format!(
        "{{\"payload\":{}{{}}{}}}",
        "{\"parts\":[".repeat(100),
        "]}".repeat(100)
    );
    sandbox
        .on("GET", &format!("messages/{}?format=full", deep.id))
        .answer(200, too_deep);
    sandbox
        .on("GET", &format!("threads/{}?format=full", deep.thread))
        .answer(200, "{\"messages\":[");
    sandbox.on("GET", &garbled.id).times(2).answer(200, "{");
    sandbox.on("GET", &failing.id).always().fail(500);
    let messages = &reader.thread(&deep).await["messages"];
    assert_has(&messages[0], json!({"from": SENDER, "text": "Deep."}));
    assert!(
        messages[1]["subject"] == "Plans"
            && text(&messages[1]["problems"][0]).contains("open its link")
    );
    assert_eq!(messages[2]["unreadable"]["error"], "provider_unavailable");
    assert_eq!(messages[3]["text"], "All is well.");
}

#[tokio::test]
async fn a_message_that_is_slow_to_convert_holds_up_nobody_else() {
    // With one thread for all calls, any conversion that ran on it would stop them.
    let world = World::setup()
        .env("TOKIO_WORKER_THREADS", "1")
        .start()
        .await;
    world.connect_google(OWNER, &GRANTS).await;
    let reader = Reader {
        agent: world.add_agent("reader", &GRANTS).await,
        world,
    };
    let html = format!(
        "<style>{}</style>{}",
        "[a] ~ i{display:none}".repeat(5000),
        "<i>x</i>".repeat(5000)
    );
    let mail = reader.deliver(Mail::new(SENDER, "Slow").html(&html));
    let gate = reader.world.sandbox.on("GET", &mail.id).hold_after();
    let slow = reader.agent.start("mail_read", json!({"id": mail.id}));
    gate.arrived().await;
    gate.release().await;
    for subject in ["Lunch", "Invoice 2041"] {
        assert!(text(&reader.read(&reader.find(subject)).await["subject"]).starts_with(subject));
    }
    assert!(!slow.is_finished());
    assert!(text(&slow.await.unwrap().unwrap()["problems"][0]).contains("hidden text may remain"));
}
