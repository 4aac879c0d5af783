//! Whatever is cached, each call shows the mailbox as it is now.

use super::*;

/// Fills the cache, changes the mailbox, lets `hinder` spoil Gmail's history, and looks again.
async fn changes_show(hinder: impl FnOnce(&Reader)) {
    let reader = Reader::start().await;
    let mail = |hours| Mail::new(SENDER, "Bulk").text("Hello.").hours_ago(hours);
    let kept = reader.deliver(mail(3));
    let deleted = reader.deliver(mail(2).answering(&kept));
    reader.search("subject:Bulk").await;
    assert_eq!(reader.read(&kept).await["unread"], true);
    assert_eq!(
        column(&reader.thread(&kept).await["messages"], "id"),
        [&kept.id, &deleted.id]
    );

    let new = reader.deliver(mail(1).answering(&kept));
    reader.mailbox(|mailbox| {
        mailbox.set_labels(&kept.id, &["STARRED", "Label_2"]);
        mailbox.delete(&deleted.id);
        mailbox.labels.insert("Label_2".into(), "Journeys".into());
    });
    hinder(&reader);

    reader
        .refused("mail_read", json!({"id": deleted.id}), Code::NotFound)
        .await;
    let found = reader.search("subject:Bulk").await;
    assert_eq!(column(&found["messages"], "id"), [&new.id, &kept.id]);
    assert_has(
        &found["messages"][1],
        json!({"unread": false, "labels": ["STARRED", "Journeys"]}),
    );
    assert_eq!(
        column(&reader.thread(&kept).await["messages"], "id"),
        [&kept.id, &new.id]
    );

    reader.mailbox(|mailbox| mailbox.set_labels(&kept.id, &["TRASH", "UNREAD"]));
    assert_has(
        &reader.thread(&kept).await["messages"][0],
        json!({"unread": true, "trash": true}),
    );
    assert_has(
        &reader.read(&kept).await,
        json!({"unread": true, "trash": true}),
    );
    reader.world.sandbox.clear_faults();
    reader.mailbox(|mailbox| mailbox.set_labels(&kept.id, &["INBOX"]));
    assert_eq!(
        reader.search("subject:Bulk").await["messages"][1]["labels"],
        json!(["INBOX"])
    );
}

#[tokio::test]
async fn hits_labels_deletions_and_threads_are_fresh() {
    changes_show(|_| ()).await;
}

#[tokio::test]
async fn also_when_the_history_has_expired() {
    changes_show(|reader| reader.mailbox(Mailbox::expire_history)).await;
}

#[tokio::test]
async fn also_when_the_history_fails() {
    changes_show(|reader| {
        reader
            .world
            .sandbox
            .on("GET", "/history")
            .always()
            .fail(503)
    })
    .await;
}

#[tokio::test]
async fn also_when_the_history_is_longer_than_a_page() {
    changes_show(|reader| {
        reader
            .world
            .sandbox
            .google(|google| google.switches.page_cap = 2)
    })
    .await;
}

#[tokio::test]
async fn a_label_that_changes_while_its_row_is_under_way_is_not_kept() {
    let reader = Reader::start().await;
    let mail = reader.deliver(Mail::new(SENDER, "Bulk").text("Hello."));
    let gate = reader.world.sandbox.on("GET", &mail.id).hold_after();
    let slow = reader
        .agent
        .start("mail_search", json!({"query": "subject:Bulk"}));
    gate.arrived().await;
    reader.mailbox(|mailbox| mailbox.set_labels(&mail.id, &["INBOX"]));
    reader.search("subject:Lunch").await;
    gate.release().await;
    slow.await.unwrap().unwrap();
    assert_eq!(
        reader.search("subject:Bulk").await["messages"][0]["unread"],
        false
    );
}

#[tokio::test]
async fn a_draft_shows_its_latest_text() {
    let reader = Reader::start().await;
    let draft = reader.mailbox(|mailbox| mailbox.add_draft(raw_mail("text/plain", "First try.")));
    let saved = reader.find("Handmade");
    assert_has(
        &reader.read(&saved).await,
        json!({"draft": true, "text": "First try."}),
    );
    reader.mailbox(|mailbox| mailbox.edit_draft(&draft, "Second try."));
    assert_eq!(
        column(&reader.thread(&saved).await["messages"], "text"),
        ["Second try."]
    );
    reader
        .refused("mail_read", json!({"id": saved.id}), Code::NotFound)
        .await;
}
