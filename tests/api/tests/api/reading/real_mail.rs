//! Mail and answers as real accounts have them.

use super::*;
use vestibule_protocol::Provider;

const INVITATION: &str = "BEGIN:VCALENDAR\r\nMETHOD:REQUEST\r\nBEGIN:VEVENT\r\nSUMMARY:Cover\r\n  \
    review\r\nDTSTART;TZID=Europe/Berlin:20270308T093000\r\n\
    DTEND;TZID=Europe/Berlin:20270308T100000\r\nLOCATION:Room 2\\, upstairs\r\nEND:VEVENT\r\n\
    END:VCALENDAR\r\n";

impl Reader {
    async fn read_raw(&self, raw: Vec<u8>) -> Value {
        self.read(&self.mailbox(|mailbox| mailbox.deliver_raw(raw)))
            .await
    }
}

fn alternatives(parts: &[(&str, &str)]) -> Vec<u8> {
    let parts: String = parts
        .iter()
        .map(|(kind, text)| format!("--b\r\nContent-Type: {kind}\r\n\r\n{text}\r\n"))
        .collect();
    raw_mail("multipart/alternative; boundary=b", parts + "--b--\r\n")
}

pub async fn a_message_is_never_an_unexplained_blank(route: ApiRoute) {
    let reader = Reader::by(route, &[OWNER]).await;
    for html in ["", " \r\n", "<html><body><div><br></div></body></html>"] {
        let message = reader
            .read_raw(alternatives(&[
                ("text/plain", "The text."),
                ("text/html", html),
            ]))
            .await;
        assert_eq!(message["text"], "The text.", "{html:?}");
    }
    let message = reader.read_raw(raw_mail("text/plain", "")).await;
    assert!(
        message["text"] == "" && message["problems"][0].is_string(),
        "{message:#}"
    );
}

pub async fn a_plain_part_that_nobody_sees_is_left_out_or_marked(route: ApiRoute) {
    let reader = Reader::by(route, &[OWNER]).await;
    let beside = |html| alternatives(&[("text/plain", "Unseen."), ("text/html", html)]);
    let hidden = reader
        .read_raw(beside("<p style=\"display:none\">Unseen.</p>"))
        .await;
    assert!(
        hidden["text"] == "" && hidden["problems"][0].is_string(),
        "{hidden:#}"
    );

    reader
        .read_raw(beside("<img src=\"https://example.org/offer.png\">"))
        .await;
    let found = reader.agent.call("mail_search", json!({})).await.unwrap();
    let row = found["messages"]
        .as_array()
        .unwrap()
        .iter()
        .find(|row| row["snippet"] == "Unseen.")
        .unwrap();
    assert!(
        text(&row["problems"][0]).contains("people may not see"),
        "{row:#}"
    );
}

#[tokio::test]
async fn an_invitation_gives_its_title_time_and_place() {
    let reader = Reader::start().await;
    let calendar = ("text/calendar; method=REQUEST", INVITATION);
    let beside = alternatives(&[
        ("text/plain", "Please come."),
        ("text/html", "<p>Please come.</p>"),
        calendar,
    ]);
    let attached = (
        "text/calendar\r\nContent-Disposition: attachment",
        INVITATION,
    );
    for (raw, opening) in [
        (raw_mail(calendar.0, calendar.1), "Invitation"),
        (beside, "Please come."),
        (
            alternatives(&[("text/plain", "Please come."), attached]),
            "Please come.",
        ),
    ] {
        let message = reader.read_raw(raw).await;
        for words in [
            opening,
            "Cover review",
            "2027-03-08 09:30 (Europe/Berlin)",
            "Room 2, upstairs",
        ] {
            assert!(
                text(&message["text"]).contains(words),
                "{words} is missing from {message:#}"
            );
        }
        assert!(!message.to_string().contains("noname"), "{message:#}");
    }
}

pub async fn thousands_of_recipients_are_counted_or_the_cut_is_named(route: ApiRoute) {
    let reader = Reader::by(route, &[OWNER]).await;
    for count in [5_000, 100_000] {
        let people: Vec<_> = (0..count)
            .map(|number| format!("person{number}@example.org"))
            .collect();
        let raw = format!(
            "From: {SENDER}\r\nSubject: All\r\nTo: {}\r\n\r\nHello.",
            people.join(",\r\n ")
        );
        let message = reader.read_raw(raw.into()).await;
        let (last, shown) = message["to"].as_array().unwrap().split_last().unwrap();
        let is_exact = text(last) == format!("… and {} more", count - shown.len());
        assert!(
            is_exact || text(last).contains("too long to be read whole"),
            "{last}"
        );
        assert_eq!(message["text"], "Hello.");
    }
}

pub async fn spam_and_trash_are_searched_when_named_and_an_empty_result_says_so(route: ApiRoute) {
    let reader = Reader::by(route, &[OWNER]).await;
    assert!(text(&reader.search("cruise").await["note"]).contains("in:anywhere"));
    for query in [
        "cruise in:spam",
        "in:anywhere cruise",
        "sale IN:TRASH",
        "(label:spam) cruise",
    ] {
        assert_eq!(
            column(&reader.search(query).await["messages"], "id").len(),
            1,
            "{query}"
        );
    }
}

#[tokio::test]
async fn a_passing_400_is_tried_again_and_is_never_a_missing_mailbox() {
    let reader = Reader::start().await;
    reader
        .world
        .sandbox
        .google(|google| google.switches.passing_400_every = 9);
    assert_eq!(
        column(&reader.search("in:inbox").await["messages"], "subject").len(),
        20
    );
    reader
        .world
        .sandbox
        .google(|google| google.switches.passing_400_every = 1);
    reader
        .refused("mail_search", json!({}), Code::ProviderUnavailable)
        .await;
    assert_eq!(reader.world.account(Provider::Google).await.problem, None);
}

#[tokio::test]
async fn an_empty_success_is_an_error_and_is_not_remembered() {
    let reader = Reader::start().await;
    let lunch = reader.find("Lunch");
    for body in ["", "{}", "null"] {
        reader
            .world
            .sandbox
            .on("GET", "googleapis.com")
            .always()
            .answer(200, body);
        for (tool, arguments) in [
            ("mail_read", json!({"id": lunch.id})),
            ("mail_thread", json!({"id": lunch.thread})),
            ("mail_search", json!({})),
            ("calendar_events", json!({})),
            ("drive_search", json!({})),
            ("drive_file", json!({"id": "a"})),
        ] {
            reader
                .refused(tool, arguments, Code::BadProviderReply)
                .await;
        }
        reader.world.sandbox.clear_faults();
    }
    assert!(text(&reader.read(&lunch).await["text"]).contains("Thursday"));
}

#[tokio::test]
async fn one_odd_value_in_an_answer_costs_only_that_value() {
    let reader = Reader::start().await;
    let at =
        r#""start":{"dateTime":"2021-03-13T12:00:00Z"},"end":{"dateTime":"2021-03-13T13:00:00Z"}"#;
    let events = format!(
        r#"{{"timeZone":"Nowhere/Unknown","items":[{{"id":"a","summary":"party \ud83c",{at}}},
        {{"id":"b","summary":"Odd guests","attendees":7,"location":[],{at}}},7]}}"#
    );
    reader
        .world
        .sandbox
        .on("GET", "/calendar/v3/")
        .always()
        .answer(200, events);
    let found = reader
        .call("calendar_events", json!({"start": "2021-03-13"}))
        .await;
    assert_eq!(
        column(&found["events"], "title"),
        ["party \u{fffd}", "Odd guests"]
    );
    assert!(!found["left_out"].is_null(), "{found:#}");

    let files = column(
        &reader.call("drive_search", json!({})).await["files"],
        "name",
    )
    .len();
    reader
        .world
        .sandbox
        .on("GET", "/drive/v3/")
        .edit(|list| list["files"][0]["modifiedTime"] = json!({}));
    assert_eq!(
        column(
            &reader.call("drive_search", json!({})).await["files"],
            "name"
        )
        .len(),
        files
    );

    reader
        .world
        .sandbox
        .on("GET", "/messages/")
        .edit(|message| message["internalDate"] = json!([]));
    assert_eq!(
        reader.read(&reader.find("Lunch")).await["subject"],
        "Lunch on Thursday?"
    );
}
