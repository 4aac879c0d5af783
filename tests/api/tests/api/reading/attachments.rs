use super::*;
use vestibule_sandbox::files;

const GRANTS: [Grant; 2] = [Grant::MailRead, Grant::MailAttachments];
const UNKNOWN: &str = "application/octet-stream";

fn with(name: &str, content: impl Into<Vec<u8>>) -> Mail {
    Mail::new(SENDER, "Files")
        .text("Attached.")
        .attach(name, UNKNOWN, content)
}

#[tokio::test]
async fn an_invoices_total_is_read_from_its_pdf_and_that_is_on_record() {
    let reader = Reader::allowed(&[OWNER], &GRANTS).await;
    let row = &reader.search("subject:2041").await["messages"][0];
    assert!(
        row["has_attachments"] == true
            && reader.search("Lunch").await["messages"][0]["has_attachments"].is_null()
    );
    let read = reader
        .call(
            "mail_attachment",
            json!({"id": row["id"], "attachment": "Invoice-2041.pdf"}),
        )
        .await;
    assert!(
        text(&read["text"]).ends_with("| Delivery |  | 150.00 EUR |\n| Total |  | 1,250.00 EUR |"),
        "{read:#}"
    );
    assert!(
        reader
            .world
            .cli(&["activity", "invoice-2041.pdf"])
            .await
            .success()
            .contains("reader")
    );
}

#[tokio::test]
async fn each_of_several_is_found_by_its_number_and_read_by_its_content() {
    let reader = Reader::allowed(&[OWNER], &GRANTS).await;
    let invitation = "BEGIN:VCALENDAR\r\nBEGIN:VEVENT\r\nSUMMARY:Review\r\nDTSTART;TZID=Europe/Berlin:20270301T090000\r\nEND:VEVENT\r\nEND:VCALENDAR\r\n";
    let message =
        "From: desk@example.org\r\nSubject: Inner\r\nMIME-Version: 1.0\r\n\r\nEnclosed words";
    let files = [
        (files::docx("A letter"), "A letter"),
        (
            files::xlsx(&[("One", "a,1"), ("Two", "b,2")]),
            "## Sheet: Two\n\n| b | 2 |",
        ),
        (files::pptx("A slide"), "## Slide 1\n\nA slide"),
        (invitation.into(), "When: 2027-03-01 09:00 (Europe/Berlin)"),
        (message.into(), "Subject: Inner\n\nEnclosed words"),
        ("<html><p>Seen</p><p hidden>Unseen</p>".into(), "Seen"),
        ("a;b\r\n1;2\r\n".into(), "a;b\n1;2"),
    ];
    let mail = files.iter().fold(
        Mail::new(SENDER, "Files").text("Attached."),
        |mail, (bytes, _)| mail.attach("file", UNKNOWN, bytes.clone()),
    );
    let id = reader.deliver(mail).id;
    let listed = reader.call("mail_read", json!({"id": id})).await;
    for (attachment, (_, expected)) in listed["attachments"].as_array().unwrap().iter().zip(files) {
        let read = reader
            .call(
                "mail_attachment",
                json!({"id": id, "attachment": attachment["number"]}),
            )
            .await;
        assert!(
            text(&read["text"]).contains(expected) && !text(&read["text"]).contains("Unseen"),
            "{read:#}"
        );
        assert_eq!(read["hidden_text_dropped"] == true, expected == "Seen");
    }
    for (wanted, code) in [
        (json!("file"), Code::BadRequest),
        (Value::Null, Code::BadRequest),
        (json!(8), Code::NotFound),
    ] {
        let problem = reader
            .refused(
                "mail_attachment",
                json!({"id": id, "attachment": wanted}),
                code,
            )
            .await;
        assert!(problem.message.contains("from 1 to 7"));
    }
}

#[tokio::test]
async fn a_long_file_is_downloaded_once_and_a_secret_between_two_pages_is_withheld() {
    let reader = Reader::allowed(&[OWNER], &GRANTS).await;
    let lines: Vec<_> = (0..2500)
        .map(|_| "Your verification code is 730 418.")
        .collect();
    let id = reader
        .deliver(with("long.docx", files::docx(&lines.join("\n"))))
        .id;
    let pages = reader.pages("mail_attachment", json!({"id": id})).await;
    assert_eq!(
        pages
            .iter()
            .map(|page| text(&page["text"]))
            .collect::<String>(),
        lines.join("\n\n")
    );

    let agent = reader
        .world
        .add_agent_with("careful", &GRANTS, &["--withhold-secrets"])
        .await;
    let reader = Reader { agent, ..reader };
    let pages = reader.pages("mail_attachment", json!({"id": id})).await;
    assert!(
        pages.len() > 4
            && pages
                .iter()
                .all(|page| !text(&page["text"]).contains("730 ")
                    && !text(&page["text"]).contains("418."))
    );
    assert_eq!(
        reader
            .world
            .sandbox
            .requests_to("GET", "/attachments/")
            .len(),
        1
    );
    reader
        .world
        .evidence()
        .with_files(reader.world.folder())
        .find(&["verification code is"])
        .iter()
        .for_each(|leak| assert_eq!(leak.source, "tool results"));
}

#[tokio::test]
async fn a_file_that_cannot_be_read_says_why_and_costs_only_its_call() {
    let reader = Reader::allowed(&[OWNER], &GRANTS).await;
    let nested = format!("BEGIN:VCALENDAR\r\n{}", "BEGIN:VEVENT\r\n".repeat(200_000));
    for (content, code, words) in [
        (
            files::pdf(&["500 0 0 700 50 50 cm /Picture Do"]),
            Code::BadRequest,
            "a scan",
        ),
        (
            files::zip(&[("notes.txt", "Hello")]),
            Code::BadRequest,
            "format",
        ),
        (
            files::docx("Cut off")[..200].to_vec(),
            Code::BadRequest,
            "damaged",
        ),
        (files::docx(""), Code::BadRequest, "no text"),
        // It overflows the parser's stack.
        (nested.into(), Code::TooLarge, "damaged"),
    ] {
        let id = reader.deliver(with("file", content)).id;
        let problem = reader
            .refused("mail_attachment", json!({"id": id}), code)
            .await;
        assert!(problem.message.contains(words), "{problem}");
    }
    let id = reader.deliver(with("fine.txt", "Still here")).id;
    assert_eq!(
        reader.call("mail_attachment", json!({"id": id})).await["text"],
        "Still here"
    );
}
