use super::*;

pub async fn quoted_history_is_folded_and_can_be_asked_for(route: ApiRoute) {
    let reader = Reader::by(route, &[OWNER]).await;
    let latest = reader.find("Workshop venue");
    let thread = reader.thread(&latest).await;
    assert_eq!(thread.to_string().matches("garden room").count(), 1);
    assert_has(
        &thread["messages"][0],
        json!({"quoted_history_folded": null}),
    );
    assert!(text(&thread["messages"][2]["quoted_history_folded"]).contains("quoted: true"));
    assert!(
        text(&reader.read(&latest).await["text"])
            .ends_with("should we expect?\n\n[quoted text folded]")
    );

    let whole = reader
        .call("mail_thread", json!({"id": latest.thread, "quoted": true}))
        .await;
    assert_eq!(whole.to_string().matches("garden room").count(), 3);
    let whole = reader
        .call("mail_read", json!({"id": latest.id, "quoted": true}))
        .await;
    assert!(
        text(&whole["text"]).contains("garden room") && whole["quoted_history_folded"].is_null()
    );
}

#[tokio::test]
async fn drafts_sent_mail_spam_and_trash_are_marked() {
    let reader = Reader::start().await;
    let first = reader.deliver(Mail::new(SENDER, "Plans").text("Start."));
    let marks = ["sent", "draft", "spam", "trash"];
    for mark in marks {
        reader.deliver(
            Mail::new(OWNER, "Re: Plans")
                .text("More.")
                .answering(&first)
                .labels([&*mark.to_uppercase()]),
        );
    }
    let thread = reader.thread(&first).await;
    let marks_of = |message: &Value| {
        marks
            .into_iter()
            .filter(|mark| message[mark] == true)
            .collect::<String>()
    };
    let found: Vec<_> = thread["messages"]
        .as_array()
        .unwrap()
        .iter()
        .map(marks_of)
        .collect();
    assert_eq!(found, ["", "sent", "draft", "spam", "trash"]);
}

pub async fn a_long_thread_gives_its_newest_messages_first_and_the_rest_by_cursor(route: ApiRoute) {
    let reader = Reader::by(route, &[OWNER]).await;
    let mail = |hours| {
        Mail::new(SENDER, "Plans")
            .text(&"Many words. ".repeat(150))
            .hours_ago(hours)
    };
    let first = reader.deliver(mail(40));
    let mut ids = vec![first.id.clone()];
    ids.extend(
        (1..40)
            .rev()
            .map(|hours| reader.deliver(mail(hours).answering(&first)).id),
    );

    let newest = reader.thread(&first).await;
    let shown = column(&newest["messages"], "id");
    assert_eq!(shown, ids[40 - shown.len()..]);
    assert_has(
        &newest,
        json!({"total": 40, "earlier_messages": 40 - shown.len()}),
    );

    reader.deliver(mail(0).answering(&first));
    reader.mailbox(|mailbox| mailbox.delete(shown[0]));
    let mut pages = reader
        .pages(
            "mail_thread",
            json!({"id": first.thread, "cursor": newest["cursor"]}),
        )
        .await;
    pages.reverse();
    assert_eq!(
        column_of_pages(&pages, "messages", "id"),
        ids[..40 - shown.len()]
    );
}
