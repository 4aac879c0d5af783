//! Google's own approval of a read is the owner's to give.

use super::*;

#[tokio::test]
async fn each_of_googles_questions_gets_the_owners_answer_and_no_other() {
    let (world, agent) = by_mcp().await;
    let [first, second] = ["One", "Two"]
        .map(|text| json!({"id": deliver(&world, Mail::new(SENDER, "Outside").text(text)).id}));
    switch(&world, |own| own.needs_approval = vec!["get_message"]);
    let answers = || {
        let all = calls(&world, "get_message")
            .into_iter()
            .map(|mut call| call["inputResponses"]["approval_choice"].take());
        all.filter(|answer| !answer.is_null()).collect::<Vec<_>>()
    };

    let asked = world.ask(&agent, "mail_read", first.clone()).await;
    assert!(
        asked
            .approval
            .sheet()
            .text
            .as_ref()
            .unwrap()
            .contains("outside your organisation")
    );
    assert!(answers().is_empty());
    asked.approve().await.unwrap();
    assert_eq!(asked.result().await.unwrap()["text"], "One");
    assert_eq!(
        answers(),
        [json!({"action": "accept", "content": {"approval_choice": "ALLOW_ONCE"}})]
    );

    for arguments in [second, first] {
        let asked = world.ask(&agent, "mail_read", arguments).await;
        asked.deny(None).await.unwrap();
        assert_eq!(code(asked.result().await), Code::ConsentDenied);
    }
    assert_eq!(
        answers()[1..],
        [json!({"action": "decline"}), json!({"action": "decline"})]
    );
    assert_kept_to_the_route(&world);
}

#[tokio::test]
async fn a_question_about_a_write_or_in_an_unknown_form_is_not_answered() {
    let (world, agent) = by_mcp().await;
    switch(&world, |own| {
        own.needs_approval = vec!["create_draft", "list_events"]
    });
    let receipt = world
        .approved(&agent, "mail_draft", vestibule_harness::draft("Hello"))
        .await;
    assert_eq!(
        (&receipt["status"], calls(&world, "create_draft").len()),
        (&json!("failed"), 1)
    );
    world
        .sandbox
        .on("POST", "calendarmcp")
        .containing("list_events")
        .edit(|answer| {
            let form = &mut answer["result"]["inputRequests"]["approval_choice"]["params"];
            form["requestedSchema"]["properties"]["approval_choice"]["enum"] =
                json!(["A", "B", "C"]);
        });
    refused(&agent, "calendar_events", json!({}), Code::BadProviderReply).await;
    assert!(world.approvals().await.is_empty());
}
